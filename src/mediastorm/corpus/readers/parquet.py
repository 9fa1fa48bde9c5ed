"""Parquet."""

import functools

import polars as pl

from mediastorm.corpus.readers.files import File, read_whole
from mediastorm.corpus.readers.frames import table_of
from mediastorm.corpus.readers.table import Table
from mediastorm.errors import printable
from mediastorm.settings import Reading


def read(file: File, reading: Reading) -> list[Table]:
    scan = functools.partial(pl.scan_parquet, glob=False, hive_partitioning=False)
    if not file.is_plain:
        frame = scan(read_whole(file))
    elif printable(path := file.path.absolute()) == str(path):
        frame = scan(path)
    else:  # polars takes no path that is not UTF-8. It keeps a handle of its own to an open file
        with path.open("rb") as stream:
            frame = scan(stream)
    return [table_of(str(file), frame)]
