"""ProQuest's "text only" export."""

import itertools
import re
from collections.abc import Iterator

from mediastorm.corpus.columns import DATABASE, PROQUEST
from mediastorm.corpus.date_words import WRITTEN_DAY
from mediastorm.corpus.readers.files import RECORD_TOO_LARGE, File, lines_of, open_text
from mediastorm.corpus.readers.records import table_of
from mediastorm.corpus.readers.table import MAX_RECORD_BYTES, Fields, Table
from mediastorm.errors import InputError
from mediastorm.settings import Reading

_RULE = "_" * 40
# A label starts a field only after an empty line. The export sometimes drops a space in one.
_LABELS = (
    "Abstract|Author|Business indexing term|Classification|Company / organization|Copyright|Country of publication|"
    "Credit|Database|Document type|Document URL|First page|Full text|Identifier / keyword|Illustration Caption|ISSN|"
    "Language of publication|Last updated|Lexile score|Links|Location|Pages|People|Place of publication|"
    "ProQuest document ID|Publication (?:date|info|subject|title|year)|Publisher|Section|Source type|Subject|Title"
)
_FIELD = re.compile(rf"\n\n({_LABELS.replace(' ', ' ?')}): ?")
_NOTHING = ("None available.", "Not available.")


def read(file: File, reading: Reading) -> list[Table]:
    def records() -> Iterator[tuple[int, Fields]]:
        with open_text(file, reading.encoding) as text:
            row, labelled = 0, {}
            for labelled in map(_labelled, _between_rules(lines_of(text))):
                if "publicationinfo" in labelled or "proquestdocumentid" in labelled:
                    yield (row := row + 1), _fields(labelled)
        if not row:
            raise InputError(
                "of text files we read only ProQuest's, exported with the interface in English, and this holds none "
                "of its records. If it is a table, end its name in .csv. Otherwise leave it out."
            )
        if labelled.keys().isdisjoint(["proquestdocumentid", "database"]) and "Contact us" not in labelled["top"]:
            raise InputError("it is cut off in its last record. Export it again, or delete that record.")

    return [table_of(str(file), records)]


def _between_rules(lines: Iterator[str]) -> Iterator[str]:
    for is_rule, part in itertools.groupby(lines, lambda line: line.startswith(_RULE)):
        kept, size = [], 0
        for line in part:
            if (size := size + len(line)) > MAX_RECORD_BYTES:
                raise InputError(RECORD_TOO_LARGE)
            kept.append(line.rstrip().replace("\xa0", " "))
        if not is_rule and any(kept):
            yield "\n".join(kept)


def _labelled(record: str) -> dict[str, str]:
    top, *parts = _FIELD.split(record)
    fields = {"top": top.strip()}
    for label, value in zip(parts[::2], parts[1::2], strict=True):
        fields[label.replace(" ", "").lower()] = "" if value.strip() in _NOTHING else value.strip()
    return fields


def _fields(labelled: dict[str, str]) -> Fields:
    def line(label: str) -> str:
        return labelled.get(label, "").partition("\n")[0]

    cited = list(WRITTEN_DAY.finditer(line("publicationinfo")))
    return {
        "date": line("publicationdate") or (cited[-1][0] if cited else None),
        "outlet": line("publicationtitle"),
        "title": line("title") or line("top"),
        "text": labelled.get("fulltext") or labelled.get("abstract", "").partition("\n\n")[0],
        "url": line("publicationtitle") and line("documenturl"),  # or the library's host would be the outlet
        "author": line("author"),
        "section": line("section"),
        "document_id": line("proquestdocumentid"),
        DATABASE: PROQUEST,
    }
