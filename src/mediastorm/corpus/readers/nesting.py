"""Which columns a table's records get, when their fields are nested or their keys are open-ended."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from mediastorm.corpus.columns import names_a_text
from mediastorm.corpus.readers.table import Fields, Record
from mediastorm.errors import InputError

MAX_COLUMNS = 5_000
# How many more keys all the rows together may have than the fullest row. Fixed fields come nowhere near.
MAX_SPARE_NESTED_KEYS = 100
MAX_SPARE_FIELDS = 200
TOO_MANY_FIELDS = (
    f"its records have too many field names. The limit is {MAX_SPARE_FIELDS:,} more than the fullest record has, and "
    f'{MAX_COLUMNS:,} in all. Put keys such as counted words under one field, as in "counts": {{"storm": 2}}.'
)

as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def is_open_ended(keys: int, most_in_a_row: int, spare: int = MAX_SPARE_NESTED_KEYS) -> bool:
    """Whether a dictionary's keys are data, as in word counts, so that a column for each would fill memory."""
    return keys > min(most_in_a_row + spare, MAX_COLUMNS)


class Flattener:
    """Turns one table's records into text, and learns meanwhile which of their dictionaries are open-ended.

    Such a dictionary stays one column of JSON. The values in any other get names such as `source.name`.
    """

    def __init__(self) -> None:
        self._keys: defaultdict[str | None, set[str]] = defaultdict(set)  # by dictionary; None is the record itself
        self._most_in_a_row: defaultdict[str | None, int] = defaultdict(int)
        self._open_ended: set[str] = set()

    def fields(self, record: Record) -> Fields:
        is_flat = {str, type(None)}.issuperset(map(type, record.values()))
        return record if is_flat else dict(self._flattened(record, ""))

    def columns(self, records: Callable[[], Iterable[Record]]) -> list[str]:
        """Return the columns of all records. Call this before `fields`, since any record may bring a new key."""
        known, columns = len(self._open_ended), {}
        for record in records():
            if self._overflows(None, record, MAX_SPARE_FIELDS):
                raise InputError(TOO_MANY_FIELDS)
            columns.update(self.fields(record))
        if len(self._open_ended) > known:  # the first records gave its keys columns of their own
            return self.columns(records)
        if len(columns) > MAX_COLUMNS:
            raise InputError(TOO_MANY_FIELDS)
        return list(columns)

    def _flattened(self, record: Record, prefix: str) -> Iterator[tuple[str, str | None]]:
        for key, value in record.items():
            name = f"{prefix}{key}"  # in a pandas frame, a key may be a number or a pair of words
            if isinstance(value, dict) and value.keys() == {"$date"}:  # MongoDB
                value = value["$date"]
            if value is None or isinstance(value, str):
                yield name, value
            elif isinstance(value, dict) and self._stays_whole(name, value):
                yield name, as_json(dict(zip(map(str, value), value.values(), strict=True)))
            elif isinstance(value, dict):
                yield from self._flattened(value, f"{name}.")
            elif isinstance(value, list) and names_a_text(str(key)):  # paragraphs
                yield name, "\n".join(str(paragraph) for paragraph in value if paragraph)
            else:
                yield name, as_json(value)

    def _stays_whole(self, name: str, dictionary: Record) -> bool:
        if name not in self._open_ended and self._overflows(name, dictionary, MAX_SPARE_NESTED_KEYS):
            self._open_ended.add(name)
        return name in self._open_ended

    def _overflows(self, name: str | None, keys: Collection[str], spare: int) -> bool:
        self._keys[name].update(keys)
        self._most_in_a_row[name] = max(self._most_in_a_row[name], len(keys))
        return is_open_ended(len(self._keys[name]), self._most_in_a_row[name], spare)
