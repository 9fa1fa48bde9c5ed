"""A user's edits: renaming, merging, splitting, re-dating and dropping storms, and excluding articles."""

import contextlib
import datetime as dt
import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from mediastorm.arrays import Array, union
from mediastorm.errors import InputError
from mediastorm.storms.coverage import Coverage

KINDS = {
    "storm": str,
    "rename": str,
    "merge": list,
    "split": dt.date,
    "start": dt.date,
    "end": dt.date,
    "exclude": list,
    "drop": bool,
    "note": str,
}
EXPECTED = {
    str: "text in quotes",
    list: 'a list of ids, as in ["id"]',
    dt.date: "a day, as in 2024-03-09",
    bool: "true",
}


@dataclass(frozen=True)
class Edit:
    storm: str
    rename: str | None = None
    merge: Sequence[str] = ()
    split: dt.date | None = None
    start: dt.date | None = None
    end: dt.date | None = None
    exclude: Sequence[str] = ()
    drop: bool = False
    note: str = ""  # the user's reason

    @property
    def kinds(self) -> list[str]:
        done = {
            "rename": self.rename,
            "merge": self.merge,
            "split": self.split,
            "redate": self.start or self.end,
            "exclude": self.exclude,
            "drop": self.drop,
        }
        return [kind for kind, asked in done.items() if asked]


class CannotApply(Exception):
    """An edit does not fit the storms of this run, though it may fit those of another."""


def parse_edits(text: str) -> list[Edit]:
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{error}. Start each edit with a line [[edit]], and put ids and names in quotes.") from None
    entries = document.pop("edit", [])
    if document or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError("something stands outside an edit. Start each edit with a line [[edit]].")
    return [_edit(number, entry) for number, entry in enumerate(entries, 1)]


def _edit(number: int, entry: dict[str, object]) -> Edit:
    for name, value in entry.items():
        if name not in KINDS:
            raise InputError(f"edit {number} has `{name}`. Use only: {', '.join(KINDS)}.")
        if isinstance(value, str) and KINDS[name] is list:
            entry[name] = value = [value]
        if isinstance(value, str) and KINDS[name] is dt.date:
            with contextlib.suppress(ValueError):
                entry[name] = value = dt.date.fromisoformat(value)
        if type(value) is not KINDS[name] or (
            isinstance(value, list) and not all(isinstance(part, str) for part in value)
        ):
            raise InputError(f"in edit {number}, `{name}` cannot be {value!r}. Give {EXPECTED[KINDS[name]]}.")
    if "storm" not in entry:
        raise InputError(f'edit {number} names no storm. Add a line such as storm = "2024-03-09-flood".')
    return Edit(**entry)  # type: ignore[arg-type]


@dataclass
class Editor:
    """Storms as the rows of their articles, by id. A storm keeps its id through every edit."""

    storms: dict[str, Array]
    coverage: Coverage
    follow: Callable[[str, dict[str, Array]], str]  # from an id that is not among some storms to one that is
    contents: Array  # each article's hash, which is its id
    labels: dict[str, str] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    reshaped: set[str] = field(default_factory=set)

    def apply(self, edit: Edit) -> None:
        """Make a whole edit, or else none of it."""
        name, *others = (
            each if each in self.storms else self.follow(each, self.storms) for each in (edit.storm, *edit.merge)
        )
        merged = union([self.storms[each] for each in (name, *others)])
        rows = self._redated(merged, edit) if edit.start or edit.end else merged
        rows = np.setdiff1d(rows, self._rows_of(edit.exclude))
        later = self._days(rows) >= _number(edit.split) if edit.split else np.zeros(len(rows), np.bool_)
        if later.all() or (edit.split and not later.any()):
            raise CannotApply("it leaves a storm with no article")
        for other in set(others) - {name}:
            del self.storms[other]
        self.storms[name] = rows[~later]
        if edit.split:
            second = f"{edit.split}{edit.storm[len('yyyy-mm-dd') :]}"
            while second in self.storms:
                second += "_2"
            self.storms[second] = rows[later]
            self.reshaped.add(second)
        if set(edit.kinds) & {"merge", "split", "redate", "exclude"}:
            self.reshaped.add(name)
        if edit.rename:
            self.labels[name] = edit.rename
        if edit.drop:
            del self.storms[name]
            self.dropped.append(name)

    def _redated(self, rows: Array, edit: Edit) -> Array:
        """Added days bring the free articles of the stories that are mostly in the storm while it runs."""
        stories, days = self.coverage.stories, self._days(slice(None))
        during = (days >= days[rows[0]]) & (days <= days[rows[-1]])
        count = int(stories.max()) + 1
        own = 2 * np.bincount(stories[rows], minlength=count) > np.bincount(stories[during], minlength=count)
        offered = own[stories] & ~during
        offered[np.concatenate(list(self.storms.values()))] = False
        offered[rows] = True
        first = _number(edit.start) if edit.start else days[rows[0]]
        last = _number(edit.end) if edit.end else days[rows[-1]]
        return np.flatnonzero(offered & (days >= first) & (days <= last))

    def _rows_of(self, article_ids: Sequence[str]) -> Array:
        hashes = [int(name, 16) if re.fullmatch(r"[0-9a-f]{16}", name) else 0 for name in article_ids]
        rows = np.flatnonzero(np.isin(self.contents, np.array(hashes, np.uint64)))
        found = set(self.contents[rows].tolist())
        if unknown := [name for name, own in zip(article_ids, hashes, strict=True) if own not in found]:
            raise CannotApply(f"{unknown[0]} is not the article_id of a counted article")
        return rows

    def _days(self, rows: Array | slice) -> Array:
        return self.coverage.days[rows] + self.coverage.first_day


def _number(day: dt.date) -> int:
    return (day - dt.date(1970, 1, 1)).days
