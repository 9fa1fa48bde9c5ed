"""Opening files: plain, gzipped or inside zip archives."""

import codecs
import functools
import gzip
import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from mediastorm.corpus.readers.table import MAX_PACKING_RATIO, MAX_RECORD_BYTES, MAX_WHOLE_FILE_BYTES
from mediastorm.errors import InputError, printable

RECORD_TOO_LARGE = f"a record is over the limit of {MAX_RECORD_BYTES // 10**6} MB. Remove or shorten it."
PACKED_TOO_WELL = (
    f"it unpacks to over {MAX_PACKING_RATIO} times its size, which is the limit. If you trust it, unpack it first."
)


@dataclass(frozen=True)
class File:
    """A file on disk or in an archive. It holds nothing open, and prints as its user would name it."""

    path: Path
    members: tuple[str, ...] = ()  # the way to it through the archive at `path` and those inside that

    def __str__(self) -> str:
        return "/".join([printable(self.path), *self.members])

    @property
    def name(self) -> str:
        return self.members[-1].rpartition("/")[2] if self.members else self.path.name

    @property
    def is_gzipped(self) -> bool:
        return self.name.lower().endswith(".gz")

    @property
    def is_plain(self) -> bool:
        """Whether a library can read it at `path`."""
        return not self.members and not self.is_gzipped

    @property
    def archive(self) -> zipfile.ZipFile:
        """The archive that holds it."""
        return open_archive(File(self.path, self.members[:-1]))

    @property
    def unpacked_limit(self) -> int:
        if self.members:
            return MAX_PACKING_RATIO * self.archive.getinfo(self.members[-1]).compress_size
        return max(MAX_PACKING_RATIO * self.path.stat().st_size, 4 * MAX_RECORD_BYTES)


class _BoundedGzip(gzip.GzipFile):
    """Refuses to unpack to far more than any real text does."""

    def __init__(self, packed: BinaryIO, limit: int) -> None:
        super().__init__(fileobj=packed, mode="rb")
        self.packed, self.limit = packed, limit

    def read(self, size: int | None = -1) -> bytes:
        return self._checked(super().read(size))

    def read1(self, size: int = -1) -> bytes:
        return self._checked(super().read1(size))

    def close(self) -> None:
        super().close()
        self.packed.close()

    def _checked(self, data: bytes) -> bytes:
        if self.tell() > self.limit:
            raise InputError(PACKED_TOO_WELL)
        return data


@functools.lru_cache(maxsize=4)
def open_archive(file: File) -> zipfile.ZipFile:
    """Cached, or an archive's list of members would be read again for each. Clear the cache to close them."""
    return as_zip(file.path if file.is_plain else read_whole(file))


def as_zip(source: Path | bytes) -> zipfile.ZipFile:
    """Open an archive, or a document that is one, if all its members can be unpacked."""
    archive = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
    for entry in archive.infolist():
        if entry.header_offset < 0:
            raise zipfile.BadZipFile("a stretch is missing")
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("it is locked by a password, or packed by a rare method. Unpack it, or save it anew.")
    return archive


def open_bytes(file: File) -> BinaryIO:
    stream = cast(BinaryIO, file.archive.open(file.members[-1])) if file.members else file.path.open("rb")
    return cast(BinaryIO, _BoundedGzip(stream, file.unpacked_limit)) if file.is_gzipped else stream


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def open_text(file: File, encoding: str, offset: int = 0) -> TextIO:
    """Open a file as text from a byte offset, without its byte-order mark and with line ends as they are."""
    stream = open_bytes(file)
    stream.seek(offset)
    return io.TextIOWrapper(stream, "utf-8-sig" if is_utf8(encoding) else encoding, newline="")


def lines_of(text: TextIO) -> Iterator[str]:
    while line := text.readline(MAX_RECORD_BYTES + 1):
        if len(line) > MAX_RECORD_BYTES:
            raise InputError(RECORD_TOO_LARGE)
        yield line


def check_whole_size(size: int, limit: int = MAX_WHOLE_FILE_BYTES) -> None:
    if size > limit:
        raise InputError(
            f"it holds over {limit // 10**6:,} MB, the limit for its format, which is read whole. "
            "Split it, or save it as CSV, JSON Lines or plain Parquet."
        )


def read_whole(file: File, limit: int = MAX_WHOLE_FILE_BYTES) -> bytes:
    size = file.archive.getinfo(file.members[-1]).file_size if file.members else file.path.stat().st_size
    check_whole_size(size, limit)
    whole = io.BytesIO()
    with open_bytes(file) as stream:
        while block := stream.read(1 << 16):
            whole.write(block)
            check_whole_size(whole.tell(), limit)
    return whole.getvalue()


@contextmanager
def on_disk(file: File) -> Iterator[Path]:
    """Give a path to a file's content, which for a packed file is a temporary copy."""
    if file.is_plain:
        yield file.path
        return
    with tempfile.TemporaryDirectory(prefix="mediastorm-", ignore_cleanup_errors=True) as folder:
        with open_bytes(file) as packed, Path(folder, "unpacked").open("wb") as copy:
            shutil.copyfileobj(packed, copy)
        yield Path(folder, "unpacked")
