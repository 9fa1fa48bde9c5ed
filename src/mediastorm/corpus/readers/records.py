"""Records with named fields, as JSON holds them, turned into a table."""

import itertools
import json
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

import polars as pl

from mediastorm.corpus.readers import table
from mediastorm.corpus.readers.files import RECORD_TOO_LARGE
from mediastorm.corpus.readers.nesting import Flattener
from mediastorm.corpus.readers.table import (
    FAULT,
    MAX_NESTING,
    RAW,
    ROW,
    Fields,
    Record,
    Table,
    column_names,
    text_series,
)
from mediastorm.corpus.rejects import NO_ROWS, NoRecordsError
from mediastorm.errors import InputError

TOO_DEEP = f"it is nested deeper than the limit of {MAX_NESTING} levels. Export flatter records."


def parse_json(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def _whole_number(digits: str) -> int | str:
    return int(digits) if len(digits) < 100 else digits  # Python refuses very long ones


_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None, parse_int=_whole_number)


def as_record(value: Any) -> Record:
    if not isinstance(value, dict):
        return {} if value is None else {FAULT: "not a JSON object", RAW: json.dumps(value)}
    _check_nesting(value, MAX_NESTING)
    return value


def table_of(name: str, records: Callable[[], Iterable[tuple[int, Record]]], same_fields: bool = False) -> Table:
    """Make a table of numbered records. A first pass finds the columns, unless all records have the `same_fields`."""
    flattener = Flattener()
    top = list(itertools.islice(records(), table.FEW_RECORDS + 1))
    is_whole = len(top) <= table.FEW_RECORDS
    columns = flattener.columns(lambda: (record for _, record in (top if is_whole or same_fields else records())))
    if not columns:
        raise NoRecordsError(NO_ROWS)

    def frame(rows: list[Fields], numbers: list[int]) -> pl.DataFrame:
        return frame_of(rows, columns).with_columns(pl.Series(ROW, numbers, pl.Int64))

    def chunks() -> Iterator[pl.DataFrame]:
        rows, numbers, size = [], [], 0
        for row, record in records():
            rows.append(fields := flattener.fields(record))
            numbers.append(row)
            size += size_of(fields)
            if len(rows) >= table.CHUNK_ROWS or size >= table.CHUNK_BYTES:
                yield frame(rows, numbers)
                rows, numbers, size = [], [], 0
        yield frame(rows, numbers)

    is_small = is_whole and sum(size_of(flattener.fields(record)) for _, record in top) <= table.CHUNK_BYTES
    return Table(name, chunks, top if is_small else ())


def listed(name: str, records: Iterable[Record]) -> Table:
    """Make a table of records that are all in memory."""
    return table_of(name, list(enumerate(records, 1)).__iter__)


def size_of(fields: Fields) -> int:
    if (size := sum(len(value) for value in fields.values() if value)) > table.MAX_RECORD_BYTES:
        raise InputError(RECORD_TOO_LARGE)
    return size


def frame_of(records: Collection[Fields], columns: list[str]) -> pl.DataFrame:
    values = (text_series([fields.get(column) for fields in records]) for column in columns)
    return pl.DataFrame(dict(zip(column_names(columns), values, strict=True)))


def _check_nesting(container: dict[str, Any] | list[Any], levels_left: int) -> None:
    if not levels_left:
        raise InputError(TOO_DEEP)
    for value in container.values() if isinstance(container, dict) else container:
        if isinstance(value, dict | list):
            _check_nesting(value, levels_left - 1)
