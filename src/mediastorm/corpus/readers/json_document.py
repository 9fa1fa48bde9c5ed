"""JSON: a list of articles, an object that holds such a list, one article, or pandas' columns."""

import contextlib
import json
from typing import Any

from mediastorm.corpus.columns import header_likeness
from mediastorm.corpus.readers import json_lines
from mediastorm.corpus.readers.files import File, is_utf8, lines_of, open_text, read_whole
from mediastorm.corpus.readers.nesting import Flattener
from mediastorm.corpus.readers.records import as_record, listed, parse_json
from mediastorm.corpus.readers.table import HEADER_SEARCH_ROWS, MAX_NESTING, MAX_RECORD_BYTES, Table
from mediastorm.errors import InputError
from mediastorm.settings import Reading


def read(file: File, reading: Reading) -> list[Table]:
    if _has_an_object_a_line(file, reading):
        return json_lines.read(file, reading)
    try:
        document = parse_json(read_whole(file).decode("utf-8-sig" if is_utf8(reading.encoding) else reading.encoding))
    except json.JSONDecodeError as error:
        raise InputError(
            f"it is cut off or not JSON ({error.msg}: line {error.lineno}, column {error.colno}). "
            "Download or export it again, or give it its true extension."
        ) from None
    return [listed(str(file), map(as_record, _records(document, reading)))]


def _has_an_object_a_line(file: File, reading: Reading) -> bool:
    """Spark, pandas and MongoDB all write JSON Lines under the extension .json."""
    with open_text(file, reading.encoding) as text:
        first = text.readline(MAX_RECORD_BYTES).strip()
        if not (first.startswith("{") and first.endswith("}")):
            return False
        return next((line.strip() for line in lines_of(text) if line.strip()), "").startswith("{")


def _records(document: Any, reading: Reading) -> list[Any]:
    """Return the first of the ways in which the document holds something like articles."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else []

    def roles_in(records: list[Any]) -> int:
        names = {name for record in records[:HEADER_SEARCH_ROWS] for name in Flattener().fields(as_record(record))}
        return header_likeness(list(names), reading)

    values = list(document.values())
    lists = _lists_in(document, MAX_NESTING)
    if articles := [record for records in lists if roles_in(records) >= 3 for record in records]:
        return articles
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        with contextlib.suppress(TypeError, ValueError):
            return [dict(zip(map(str, document["columns"]), row, strict=True)) for row in document["data"]]
    if all(isinstance(value, list) for value in values) and len(set(map(len, values))) == 1 and len(values) > 2:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if all(isinstance(value, dict) for value in values):
        if roles_in(values) >= 3:
            return values
        if roles_in([dict.fromkeys(document)]) >= 3:
            keys = {key: None for value in values for key in value}
            return [{name: column.get(key) for name, column in document.items()} for key in keys]
    # An article that lacks a field still has its empty lists, and is not a response without results.
    return [document] if roles_in([document]) >= 2 else max(lists, key=len, default=[document])


def _lists_in(document: dict[str, Any], levels_left: int) -> list[list[Any]]:
    found = []
    for value in document.values():
        if isinstance(value, list):
            found.append(value)
        elif isinstance(value, dict) and levels_left:
            found += _lists_in(value, levels_left - 1)
    return found
