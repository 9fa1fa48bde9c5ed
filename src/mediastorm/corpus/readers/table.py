"""What every reader returns, and the limits that all of them keep."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from mediastorm.corpus.columns import header_likeness
from mediastorm.settings import Reading

MAX_RECORD_BYTES = 16_000_000
MAX_NESTING = 32
MAX_WHOLE_FILE_BYTES = 1_000_000_000  # unpacked, for the formats that cannot be read in pieces
MAX_PACKING_RATIO = 200  # news text packs to about a third
HEADER_SEARCH_ROWS = 50

FEW_RECORDS = 200
CHUNK_ROWS = 10_000
CHUNK_BYTES = 4_000_000

# Columns that a reader adds to the file's own.
ROW = "__row__"  # where the user would find the row
FAULT = "__fault__"  # why the row could not be split into fields; null or absent if it could
RAW = "__raw__"  # such a row, as it was
FILE = "__file__"  # the row's own file, in a table that draws on several
BOOKKEEPING = (ROW, FAULT, RAW, FILE)

Record = dict[str, Any]  # as JSON holds it, perhaps nested
Fields = dict[str, str | None]  # a record's text in each column


@dataclass(frozen=True)
class Table:
    """A file, a sheet or a frame. Each call of `chunks` reads it from the start, always with the same columns."""

    name: str
    chunks: Callable[[], Iterator[pl.DataFrame]]
    few_records: Sequence[tuple[int, Record]] = ()  # all the numbered records of a small file, which can be pooled


def numbered(frame: pl.DataFrame, first: int) -> pl.DataFrame:
    """Add row numbers that count up from `first`."""
    return frame.with_columns(pl.int_range(first, first + frame.height, dtype=pl.Int64).alias(ROW))


def find_header(rows: Sequence[Sequence[str]], reading: Reading) -> int:
    """Return the index of the header among a table's top rows, which may start with a title and notes."""
    likeness = [header_likeness(row, reading) for row in rows]
    if max(likeness) >= 2:
        return likeness.index(max(likeness))
    filled = [sum(map(bool, row)) for row in rows]
    return next(index for index, count in enumerate(filled) if count >= min(3, max(filled)))


def column_names(header: Sequence[str]) -> list[str]:
    """Give every cell of a header a name of its own."""
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{position}"
        if name == "*" or (name.startswith("^") and name.endswith("$")):  # polars would take it for a pattern
            name = f"column_{name}"
        while name in names:
            name += f"_{position}"
        names.append(name)
    return names


def text_series(values: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(values, dtype=pl.String)
    except UnicodeEncodeError:  # half an emoji, left where an API cut a text short
        return pl.Series([value and value.encode(errors="replace").decode() for value in values], dtype=pl.String)
