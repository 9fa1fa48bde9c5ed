"""Small files read as one table. Each table costs some 20 ms, and some sources write a file for each article."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from mediastorm.corpus.readers import table
from mediastorm.corpus.readers.nesting import Flattener
from mediastorm.corpus.readers.records import size_of, table_of
from mediastorm.corpus.readers.table import FILE, Table
from mediastorm.errors import InputError

POOL_BYTES = 50_000_000


def pooled(tables: Iterable[Table]) -> Iterator[Table]:
    """Pass large tables on, and join the small ones that have the same columns."""
    flattener = Flattener()  # one for all, since a dictionary may prove open-ended only across many files
    held: list[Table] = []
    rows = size = 0
    for source in tables:
        if not source.few_records:
            yield source
            continue
        held.append(source)
        rows += len(source.few_records)
        size += sum(size_of(flattener.fields(record)) for _, record in source.few_records)
        if rows >= 5 * table.CHUNK_ROWS or size >= POOL_BYTES:
            yield from _pools(held, flattener)
            held, rows, size = [], 0, 0
    yield from _pools(held, flattener)


def _pools(tables: list[Table], flattener: Flattener) -> Iterator[Table]:
    pools: defaultdict[tuple[str, ...], list[Table]] = defaultdict(list)
    for source in tables:
        try:
            columns = flattener.columns([record for _, record in source.few_records].__iter__)
        except InputError as error:
            raise InputError(f"{source.name}: with the files before it, {error}") from None
        pools[tuple(columns)].append(source)
    return (_joined(pool, flattener) for pool in pools.values())


def _joined(tables: list[Table], flattener: Flattener) -> Table:
    name = tables[0].name + f" and {len(tables) - 1:,} like it" * (len(tables) > 1)
    records = [
        (row, flattener.fields(record) | {FILE: source.name}) for source in tables for row, record in source.few_records
    ]
    return Table(name, table_of(name, records.__iter__).chunks, records)
