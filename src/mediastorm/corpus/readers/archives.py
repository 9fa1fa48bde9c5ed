"""What a folder or a zip archive holds beside articles, and the files in an archive."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from mediastorm.corpus.readers.files import PACKED_TOO_WELL, File, open_archive
from mediastorm.errors import InputError, printable

MAX_ARCHIVE_DEPTH = 2

_HIDDEN = (".", "~$", "__MACOSX")
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "_success", "_metadata", "_common_metadata"}
_PAPERWORK = re.compile(
    r"(read_?me([-_][\w-]+)?|licen[cs]e|copying|citation|changelog|codebook|manifest|checksums?|(md5|sha\d+)sums?)"
    r"(\.(txt|rst|pdf|rtf|html?|cff|bib|docx?))?"
    r"|.*\.(md|md5|sha\d+)"
    r"|.*_doclist\.docx",  # the list of results that Nexis Uni adds to a download
    re.IGNORECASE,
)
_SIDE_TABLE = re.compile(r"(labels|sources|outlets|totals|metadata|codebook|manifest)\b", re.IGNORECASE)


def is_hidden(name: str) -> bool:
    return name.startswith(_HIDDEN) or name.endswith(".lock") or name.lower() in _SYSTEM_FILES


def is_paperwork(file: File, aloud: bool = True) -> bool:
    """Whether it is a README, a licence or the like. If so, the user is told that it is passed over."""
    if (found := bool(_PAPERWORK.fullmatch(file.name))) and aloud:
        pass_over(str(file), "by its name it describes the data")
    return found


def is_page_parts(folder: Path) -> bool:
    """Whether it holds the pictures and scripts that a browser saved beside a page."""
    page = re.sub(r"[-_](files|Dateien|fichiers|archivos|bestanden)$", "", folder.name)
    if found := page != folder.name and any(folder.with_name(page + end).is_file() for end in (".html", ".htm")):
        pass_over(str(folder), "it holds the parts of a saved page")
    return found


def is_side_table(file: File) -> bool:
    """Whether it is named like the tables that come with a data set, such as NELA's labels.csv."""
    return bool(_SIDE_TABLE.match(file.name))


def pass_over(name: str, why: str) -> None:
    logging.getLogger("mediastorm").warning("Passed over %r: %s.", printable(name), why)


def is_archive(file: File) -> bool:
    return file.name.lower().endswith(".zip")


def members_of(archive: File, aloud: bool = False) -> list[File]:
    """Return the files to read in an archive and in those inside it."""
    files, room = [], archive.unpacked_limit
    for member, size in _members(archive):
        if (room := room - size) < 0:  # zipfile never unpacks more than the size that a member declares
            raise InputError(PACKED_TOO_WELL)
        if not is_archive(member) and not is_paperwork(member, aloud):
            files.append(member)
    if not files:
        raise InputError("this archive holds no file to read. Download it again, or leave it out.")
    return files


def _members(archive: File) -> Iterator[tuple[File, int]]:
    if len(archive.members) >= MAX_ARCHIVE_DEPTH:
        raise InputError(f"it has archives nested deeper than the limit of {MAX_ARCHIVE_DEPTH}. Unpack it first.")
    entries = open_archive(archive).infolist()
    if len({entry.filename for entry in entries}) < len(entries):
        raise InputError("two of its files have the same name. Unpack it first, and keep both.")
    for entry in sorted(entries, key=lambda entry: entry.filename):
        if entry.is_dir() or any(is_hidden(part) for part in entry.filename.split("/") if part.strip(".")):
            continue
        member = File(archive.path, (*archive.members, entry.filename))
        yield member, entry.file_size
        if is_archive(member):
            yield from _members(member)
