"""Records with named fields, as JSON holds them, turned into a table."""

import itertools
import json
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

import polars as pl

from mediastorm.corpus.columns import names_a_text
from mediastorm.corpus.readers import table
from mediastorm.corpus.readers.files import RECORD_TOO_LARGE
from mediastorm.corpus.readers.table import FAULT, MAX_NESTING, RAW, ROW, Fields, Table, column_names, text_series
from mediastorm.corpus.rejects import NO_ROWS, NoRecordsError
from mediastorm.errors import InputError

TOO_DEEP = f"it is nested deeper than the limit of {MAX_NESTING} levels. Export flatter records."


def parse_json(text: str) -> Any:
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None, parse_int=_whole_number)
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def _whole_number(digits: str) -> int | str:
    return int(digits) if len(digits) < 100 else digits  # Python refuses very long ones


def fields_of(record: Any) -> Fields:
    """Return a record's values as text. Those of a nested object get names such as `source.name`."""
    if not isinstance(record, dict):
        return {} if record is None else {FAULT: "not a JSON object", RAW: json.dumps(record)}
    _check_nesting(record, MAX_NESTING)
    return dict(_flattened(record, ""))


def table_of(name: str, records: Callable[[], Iterable[tuple[int, Fields]]]) -> Table:
    """Make a table of numbered records. A first pass finds the columns, since any record may bring a new one."""
    first_pass = iter(records())
    top = list(itertools.islice(first_pass, table.FEW_RECORDS + 1))
    columns = columns_of(fields for _, fields in itertools.chain(top, first_pass))
    if not columns:
        raise NoRecordsError(NO_ROWS)

    def frame(rows: list[Fields], numbers: list[int]) -> pl.DataFrame:
        return frame_of(rows, columns).with_columns(pl.Series(ROW, numbers, pl.Int64))

    def chunks() -> Iterator[pl.DataFrame]:
        rows, numbers, size = [], [], 0
        for row, fields in records():
            rows.append(fields)
            numbers.append(row)
            size += size_of(fields)
            if len(rows) >= table.CHUNK_ROWS or size >= table.CHUNK_BYTES:
                yield frame(rows, numbers)
                rows, numbers, size = [], [], 0
        yield frame(rows, numbers)

    is_small = len(top) <= table.FEW_RECORDS and sum(size_of(fields) for _, fields in top) <= table.CHUNK_BYTES
    return Table(name, chunks, top if is_small else ())


def listed(name: str, records: Iterable[Fields]) -> Table:
    """Make a table of records that are all in memory."""
    return table_of(name, list(enumerate(records, 1)).__iter__)


def size_of(fields: Fields) -> int:
    if (size := sum(len(value) for value in fields.values() if value)) > table.MAX_RECORD_BYTES:
        raise InputError(RECORD_TOO_LARGE)
    return size


def frame_of(records: Collection[Fields], columns: list[str]) -> pl.DataFrame:
    values = (text_series([fields.get(column) for fields in records]) for column in columns)
    return pl.DataFrame(dict(zip(column_names(columns), values, strict=True)))


def columns_of(records: Iterable[Fields]) -> list[str]:
    return list({column: None for fields in records for column in fields})


def _check_nesting(container: dict[str, Any] | list[Any], levels_left: int) -> None:
    if not levels_left:
        raise InputError(TOO_DEEP)
    for value in container.values() if isinstance(container, dict) else container:
        if isinstance(value, dict | list):
            _check_nesting(value, levels_left - 1)


def _flattened(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, str | None]]:
    for key, value in record.items():
        if isinstance(value, dict) and "$date" in value:  # MongoDB
            value = value["$date"]
        if value is None or isinstance(value, str):
            yield prefix + key, value
        elif isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list) and names_a_text(key):  # paragraphs
            yield prefix + key, "\n".join(str(paragraph) for paragraph in value if paragraph)
        else:
            yield prefix + key, json.dumps(value, ensure_ascii=False, default=str)
