"""One module for each format. To add one, write `read(file, reading) -> list[Table]` and list it in FORMATS."""

import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from mediastorm.corpus.columns import header_likeness
from mediastorm.corpus.readers import (
    delimited,
    excel,
    factiva_html,
    json_document,
    json_lines,
    nexis,
    parquet,
    proquest,
    sqlite,
    xml_document,
)
from mediastorm.corpus.readers.archives import is_archive, is_side_table, members_of, pass_over
from mediastorm.corpus.readers.files import File, open_archive, open_bytes
from mediastorm.corpus.readers.table import FAULT, Table
from mediastorm.corpus.rejects import NoRecordsError
from mediastorm.errors import InputError
from mediastorm.settings import Reading

ZIP = b"PK\x03\x04"


@dataclass(frozen=True)
class Format:
    name: str
    endings: tuple[str, ...]  # of a file's name, in lower case
    read: Callable[[File, Reading], Iterable[Table]]
    signatures: tuple[bytes, ...] = ()  # how the files of a binary format start


FORMATS = (
    Format("CSV", (".csv",), delimited.read),
    Format("TSV", (".tsv", ".tab"), delimited.read),
    Format("Excel", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), excel.read, (ZIP, b"\xd0\xcf\x11\xe0")),
    Format("Parquet", (".parquet", ".pq"), parquet.read, (b"PAR1",)),
    Format("JSON", (".json",), json_document.read),
    Format("JSON Lines", (".jsonl", ".ndjson"), json_lines.read),
    Format("SQLite", (".db", ".sqlite", ".sqlite3", ".db3"), sqlite.read, (b"SQLite format 3",)),
    Format("Nexis Uni", (".docx",), nexis.read, (ZIP,)),
    Format("Factiva HTML", (".html", ".htm"), factiva_html.read),
    Format("Factiva XML", (".xml",), xml_document.read),
    Format("ProQuest text", (".txt",), proquest.read),
    Format("RSS or Atom", (".rss", ".atom", ".rdf"), xml_document.read),
)


def format_of(file: File) -> Format:
    """Return the format that a file's name ends in."""
    name = file.name.lower().removesuffix(".gz")
    for known in FORMATS:
        if name.endswith(known.endings):
            return known
    if name.endswith((".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar")):
        raise InputError(f"{file}: of archives we open only .zip and .gz. Unpack it, and give the folder.")
    listed = ", ".join(f"{known.name} ({known.endings[0]})" for known in FORMATS)
    raise InputError(
        f"{file}: this is not a format that we read. We read {listed}, plain, gzipped (.gz) or in a .zip. "
        "That covers NELA, Media Cloud, news-please, NewsAPI and GDELT. Convert the file, or leave it out."
    )


def tables_in(paths: Iterable[Path], reading: Reading, among_others: bool = False) -> Iterator[Table]:
    """Yield the tables of some files and archives. Every name is checked before any file is read."""
    try:
        files: dict[File, Format] = {}
        for given in map(File, paths):
            with explained(str(given), reading):
                found = members_of(given, aloud=True) if is_archive(given) else [given]
            files |= {file: format_of(file) for file in found}
        for file, known in files.items():
            with explained(str(file), reading):
                yield from (_articles_only if among_others or len(files) > 1 else _read)(file, known, reading)
    finally:
        open_archive.cache_clear()


def _read(file: File, known: Format, reading: Reading) -> Iterable[Table]:
    _check_start(file, known)
    return known.read(file, reading)


def _articles_only(file: File, known: Format, reading: Reading) -> Iterator[Table]:
    """Among several files, pass over one that lists nothing, and a data set's table of its outlets."""
    try:
        for table in _read(file, known, reading):
            if is_side_table(file) and not _has_articles(table, reading):
                pass_over(table.name, "by its name and columns it describes the data")
            else:
                yield table
    except NoRecordsError:
        pass_over(str(file), "it lists no articles")


def _has_articles(table: Table, reading: Reading) -> bool:
    top = next(table.chunks(), pl.DataFrame())
    return header_likeness(top.columns, reading) >= 3 and (FAULT not in top or top[FAULT].has_nulls())


@contextmanager
def explained(name: str, reading: Reading) -> Iterator[None]:
    """Turn whatever goes wrong in reading an input into an error that names it and a remedy."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except UnicodeError:
        raise InputError(
            f"{name}: it is not {reading.encoding} text, or it is cut off. Pass its encoding: --encoding cp1252 "
            "for most files from Excel on Windows, or --encoding utf-16 for its 'Unicode text'."
        ) from None
    except gzip.BadGzipFile:
        raise InputError(f"{name}: it is damaged or not gzipped. Download it again, or drop the .gz.") from None
    except (zipfile.BadZipFile, EOFError, zlib.error, NotImplementedError):
        raise InputError(f"{name}: it is cut off, or not packed as its name says. Download it again.") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}. Check that it is whole and may be read.") from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{name}: it is cut off or damaged ({cause}). Download or export it again.") from error


def _check_start(file: File, labelled: Format) -> None:
    with open_bytes(file) as stream:
        start = stream.read(1024)
    if len(start) < 1024 and not start.removeprefix(b"\xef\xbb\xbf").strip():
        raise NoRecordsError("it is empty. Download or export it again, or leave it out.")
    if start.startswith(b"\x1f\x8b"):
        raise InputError("it is gzipped. Add .gz to its name.")
    if start.startswith(labelled.signatures):
        return
    likely = {other.name: other.endings[0] for other in FORMATS if start.startswith(other.signatures)}
    if likely := likely | ({"an archive": ".zip"} if start.startswith(ZIP) else {}):
        names, endings = " or ".join(likely), " or ".join(likely.values())
        raise InputError(f"it looks like {names}, not {labelled.name}. End its name in {endings}.")
    if labelled.signatures:
        raise InputError(f"it is not {labelled.name}, despite its name. Give it its true extension, such as .csv.")
