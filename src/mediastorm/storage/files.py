"""Saving and loading what a stage made: tables, and records of arrays."""

import dataclasses
import errno
import json
import math
import os
import re
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, Literal, TypeVar, cast

import numpy as np
import polars as pl

from mediastorm.arrays import Array
from mediastorm.errors import InputError, printable

Record = TypeVar("Record")
Compression = Literal["uncompressed", "lz4", "zstd"]
PARQUET_END, ARRAYS_END = b"PAR1", b"END\n"


def write_atomically(path: Path, write: Callable[[Path], object]) -> None:
    partial = path.with_name(f".{path.name[:40]}-{uuid.uuid4().hex}.partial")
    try:
        write(partial)
        partial.replace(path)
    except pl.exceptions.PolarsError as error:  # polars has its own error for a full disk
        if cause := re.search(r"[\w ]+(?= \(os error \d+\))", str(error)):
            raise OSError(None, cause[0].strip(), str(path)) from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def is_whole(path: Path) -> bool:
    """Whether a file of tables or arrays is there, and has not been cut short."""
    try:
        with path.open("rb") as stream:
            stream.seek(-2 * len(PARQUET_END), os.SEEK_END)  # which fails if the first mark is all that is left
            return stream.read().endswith((PARQUET_END, ARRAYS_END))
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.EINVAL):
            return False
        raise


def sync(*paths: Path) -> None:
    """Wait until files, or folders' lists of files, are on the disk. Windows cannot do so for a folder."""
    for path in paths:
        if os.name != "nt" or path.is_file():
            descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def check_utf8(folder: Path) -> None:
    if printable(folder := folder.absolute()) != str(folder):
        raise InputError(f"the name {printable(folder)} is not UTF-8, so no table can be kept there. Rename it.")


def save_table(
    path: Path, table: pl.DataFrame, compression: Compression = "uncompressed", row_group: int | None = None
) -> None:
    packing: dict[str, Any] = {"compression": compression, "compression_level": 1, "row_group_size": row_group}
    write_atomically(path, lambda partial: table.write_parquet(partial, **packing))


def scan_table(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)  # a study's path may hold [ or =


def save(path: Path, *records: object) -> None:
    """Save arrays, sparse matrices, tables and dataclasses of these, one after another."""

    def write(partial: Path) -> None:
        with partial.open("wb") as stream:
            for record in records:
                for array in _arrays_of(record):
                    _write_array(stream, array)
            stream.write(ARRAYS_END)

    write_atomically(path, write)


def load(path: Path, kind: type[Record]) -> Record:
    """Load a file's first record."""
    with path.open("rb") as stream:
        return read_record(stream, kind)


def read_record(stream: IO[bytes], kind: type[Record]) -> Record:
    record: Any
    if dataclasses.is_dataclass(kind):
        record = kind(*(read_record(stream, cast(Any, field.type)) for field in dataclasses.fields(kind)))
    elif kind is pl.DataFrame:
        record = pl.read_ipc(_read_array(stream).tobytes())
    elif kind.__name__ == "csr_array":
        *arrays, shape = (_read_array(stream) for _ in range(4))
        record = cast(Any, kind)(tuple(arrays), shape)
    else:
        record = _read_array(stream)
    return cast(Record, record)


def _arrays_of(record: Any) -> Iterator[Array]:
    if dataclasses.is_dataclass(record):
        for field in dataclasses.fields(record):
            yield from _arrays_of(getattr(record, field.name))
    elif isinstance(record, pl.DataFrame):
        yield np.frombuffer(record.write_ipc(None).getbuffer(), np.uint8)
    elif hasattr(record, "indptr"):  # told by its looks, since a finished study's reader need not load scipy
        yield from (record.data, record.indices, record.indptr, np.array(record.shape))
    else:
        yield record


def _write_array(stream: IO[bytes], array: Array) -> None:
    """Not as np.save does: np.load reads its header with `ast`, which in Python 3.11 can fail among threads."""
    stream.write(json.dumps([array.dtype.str, array.shape]).encode() + b"\n")
    stream.write(np.ravel(array).view(np.uint8).data)


def _read_array(stream: IO[bytes]) -> Array:
    kind, shape = json.loads(stream.readline())
    return np.fromfile(stream, kind, math.prod(shape)).reshape(shape)
