"""Nexis Uni's download for Word, of one article or many."""

import re
from collections.abc import Iterator
from typing import IO

from mediastorm.corpus.columns import DATABASE, NEXIS
from mediastorm.corpus.date_words import WRITTEN_DAY, ZONE_HOURS
from mediastorm.corpus.readers.files import File, as_zip, check_whole_size
from mediastorm.corpus.readers.markup import MAX_MARKUP_BYTES, read_markup, xml_elements
from mediastorm.corpus.readers.records import listed
from mediastorm.corpus.readers.table import Fields, Table
from mediastorm.errors import InputError
from mediastorm.settings import Reading

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PART = "word/document.xml"
_END, _BODY = "End of Document", "Body"
_AFTER_BODY = re.compile(r"(Classification|Graphic|Notes|Load-Date:.*)")
_HEADINGS = ("ABSTRACT", "FULL TEXT")
_TIME = re.compile(r"\d{1,2}:\d\d(?: [AP]M)? ([A-Z]+)\b(?:[+-][\d:]+)?")


def read(file: File, reading: Reading) -> list[Table]:
    with as_zip(read_markup(file)) as package:
        if _PART not in package.namelist():
            raise InputError("it is not a Word document, despite its name. Give it its true extension.")
        check_whole_size(package.getinfo(_PART).file_size, MAX_MARKUP_BYTES)
        with package.open(_PART) as part:
            records = [_fields(*document) for document in _documents(part)]
    if not records:
        raise InputError(
            f"of Word files we read only Nexis Uni's, and this has no '{_END}'. Download full documents with "
            "the interface in English, or leave it out."
        )
    return [listed(str(file), records)]


def _documents(part: IO[bytes]) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each article's lines above "Body", and those below it."""
    head: list[str] = []
    body: list[str] | None = None
    for paragraph in xml_elements(part, _WORD + "p"):
        pieces = paragraph.iter(_WORD + "t", _WORD + "br", _WORD + "tab")
        line = " ".join("".join(piece.text or " " for piece in pieces).split())
        if line == _END:
            yield head, body or []
            head, body = [], None
        elif line == _BODY and body is None and head:
            body = []
        elif line:
            (head if body is None else body).append(line)
        if body is None and paragraph.find(f"{_WORD}pPr/{_WORD}sectPr") is not None:
            head = []  # the cover page and the list of results are sections of their own
    if body is not None:
        raise InputError(f"its last article lacks '{_END}', so it is cut off. Download it again.")


def _fields(head: list[str], body: list[str]) -> Fields:
    at = next((at for at, line in enumerate(head[:6]) if at and _is_date_line(line)), 2)
    *title, outlet, date = [*head, "", "", ""][: at + 1]
    labelled = dict(line.split(": ", 1) for line in head[at:] if ": " in line)
    end = next((end for end, line in enumerate(body) if _AFTER_BODY.fullmatch(line)), len(body))
    return {
        "date": _without_edition(date),
        "outlet": outlet,
        "title": " ".join(title),
        "text": "\n".join(line for line in body[:end] if line not in _HEADINGS),
        "author": labelled.get("Byline"),
        "section": labelled.get("Section"),
        DATABASE: NEXIS,
    }


def _is_date_line(line: str) -> bool:
    return bool((day := WRITTEN_DAY.search(line)) and line[: day.start()].count(" ") <= 1)  # after a weekday at most


def _without_edition(line: str) -> str:
    """Keep the day, and the time if its zone is known."""
    day, time = WRITTEN_DAY.search(line), _TIME.search(line)
    return f"{day[0]} {time[0] if time and time[1].lower() in ZONE_HOURS else ''}" if day else line
