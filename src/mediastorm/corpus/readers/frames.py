"""Tables that are already in Python: polars and pandas frames."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from mediastorm.corpus.readers import table
from mediastorm.corpus.readers.nesting import MAX_SPARE_NESTED_KEYS, Flattener, as_json, is_open_ended
from mediastorm.corpus.readers.records import as_record, frame_of
from mediastorm.corpus.readers.table import Record, Table, column_names, numbered

SLICE_BYTES = 100_000_000
FAR_DAYS = 3_000_000  # from 1970, past the year 9999


def table_of(name: str, frame: pl.DataFrame | pl.LazyFrame) -> Table:
    def chunks() -> Iterator[pl.DataFrame]:
        row = 1
        open_ended: dict[str, bool] = {}  # the first slice decides, so that all have the same columns
        for piece in _slices(frame.lazy()):
            piece = piece.rename(dict(zip(piece.columns, column_names(piece.columns), strict=True)))
            while structs := [column for column, kind in piece.schema.items() if kind == pl.Struct]:
                open_ended |= {name: _is_open_ended(piece[name]) for name in structs if name not in open_ended}
                piece = piece.with_columns(_as_json(piece[name]) for name in structs if open_ended[name])
                piece = piece.unnest([name for name in structs if not open_ended[name]], separator=".")
            yield numbered(pl.DataFrame([_printable(column) for column in piece]), row)
            row += piece.height

    return Table(name, chunks)


def _slices(frame: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """Each slice is sized by the one before. `collect_batches` would read several row groups ahead, in gigabytes."""
    least_row_bytes = 8 * _width(pl.Struct(frame.collect_schema()))
    offset, rows = 0, max(1, min(table.CHUNK_ROWS, SLICE_BYTES // least_row_bytes))
    while (piece := frame.slice(offset, rows).collect()).height:
        offset += piece.height
        rows = max(1, min(5 * table.CHUNK_ROWS, int(SLICE_BYTES * piece.height / max(1, piece.estimated_size()))))
        yield piece


def _width(kind: object) -> int:
    """Count the columns of a type, with its structs unnested."""
    return max(1, sum(_width(field.dtype) for field in kind.fields)) if isinstance(kind, pl.Struct) else 1


def _is_open_ended(struct: pl.Series) -> bool:
    if (keys := len(struct.struct.fields)) <= MAX_SPARE_NESTED_KEYS:
        return False
    return is_open_ended(keys, struct.struct.unnest().select(pl.sum_horizontal(pl.all().is_not_null()).max()).item())


def _as_json(struct: pl.Series) -> pl.Series:
    """A struct has a null for each key that only other rows have, and `json_encode` would write them all."""
    rows: list[Record] = [{} for _ in range(len(struct))]
    for field in struct.struct.unnest():
        for row, value in zip(field.is_not_null().arg_true().to_list(), field.drop_nulls().to_list(), strict=True):
            rows[row][field.name] = value
    return pl.Series(struct.name, map(as_json, rows), pl.String).set(struct.is_null(), None)


def is_pandas(source: object) -> bool:
    return any(kind.__name__ == "DataFrame" and kind.__module__.startswith("pandas") for kind in type(source).__mro__)


def from_pandas(frame: Any) -> pl.DataFrame:
    """Convert a pandas frame without pyarrow, which `pl.from_pandas` needs for text."""
    columns = [(str(name), column) for name, column in frame.items()]
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        name = "date" if name is None and values.dtype.kind == "M" else name
        if name is not None and name not in frame.columns:
            columns.append((str(name), values.to_series()))
    converted = [series for name, column in columns for series in _converted(name, column)]
    return pl.DataFrame(dict(zip(column_names([series.name for series in converted]), converted, strict=True)))


def _converted(name: str, column: Any) -> list[pl.Series]:
    if column.dtype.kind == "M" and getattr(column.dtype, "tz", None) is None:
        return [pl.Series(name, column.to_numpy(dtype="datetime64[us]"))]
    values = column.astype(object).where(column.notna(), None).tolist()
    if column.dtype.kind in "biuf":
        return [pl.Series(name, values, strict=False)]
    if any(isinstance(value, dict | list) for value in values):
        flattener, records = Flattener(), [{} if value is None else as_record({name: value}) for value in values]
        columns = flattener.columns(records.__iter__)
        return frame_of([*map(flattener.fields, records)], columns).get_columns()
    # As text, times keep their own offsets and columns of mixed types lose nothing.
    return [table.text_series([None if value is None else str(value) for value in values]).alias(name)]


def _printable(column: pl.Series) -> pl.Series:
    """Databases write "infinity" as a date so far off that polars cannot print it."""
    if column.dtype == pl.Date:
        per_day = 1
    elif isinstance(column.dtype, pl.Datetime) and column.dtype.time_unit != "ns":
        per_day = 86_400 * {"ms": 10**3, "us": 10**6}[column.dtype.time_unit]
    else:
        return column
    return column.to_physical().clip(-FAR_DAYS * per_day, FAR_DAYS * per_day).cast(column.dtype)
