"""JSON Lines: one article on each line."""

import json
from collections.abc import Iterator

from mediastorm.corpus.readers.files import File, lines_of, open_text
from mediastorm.corpus.readers.records import as_record, parse_json, table_of
from mediastorm.corpus.readers.table import BOOKKEEPING, FAULT, RAW, Record, Table
from mediastorm.errors import InputError
from mediastorm.settings import Reading


def read(file: File, reading: Reading) -> list[Table]:
    def records() -> Iterator[tuple[int, Record]]:
        any_record = False
        with open_text(file, reading.encoding) as text:
            for row, line in enumerate(lines_of(text), 1):
                if line.isspace():
                    continue
                try:
                    record = as_record(parse_json(line))
                except json.JSONDecodeError:
                    if any_record and not line.endswith(("\n", "\r")):
                        raise InputError(
                            f"it is cut off in line {row}. Download or export it again, or delete that line."
                        ) from None
                    record = {FAULT: "not valid JSON", RAW: line.rstrip()}
                any_record = any_record or any(name not in BOOKKEEPING for name in record)
                yield row, record
        if not any_record:
            raise InputError("no line of it is a JSON object. Give it its true extension, such as .json or .csv.")

    return [table_of(str(file), records)]
