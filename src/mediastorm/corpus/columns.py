"""Which of a table's columns hold the date, outlet, title, text and link."""

import functools
import re
from collections.abc import Mapping, Sequence

from mediastorm.errors import InputError
from mediastorm.settings import Reading

# Best first, in lower case and without spaces or punctuation.
_LEDE_NAMES = "description summary abstract lede lead leadparagraph snippet excerpt"
USUAL_NAMES = {
    "date": (
        "publishdate publicationdate datepublished datepublish publisheddate publishedat pubdate published "
        "publishedon publicationdatetime webpublicationdate articledate date publishtime publishedtime "
        "publicationtime datetime publishedutc timestamp createdat created seendate day datum fecha time"
    ),
    "outlet": (
        "outlet outletname newsoutlet mediaoutlet medianame publication publicationname publicationtitle pubtitle "
        "newspaper sourcename newssource source publisher publishername sourcedomain domain site sitename medium "
        "media host quelle sourcedomainid"
    ),
    "title": "title headline articletitle headlinetext headlinemain webtitle heading titel titre titulo",
    "text": (
        "text fulltext body bodytext maintext articletext articlebody content articlecontent article texte texto "
        + _LEDE_NAMES
    ),
    "url": "url link articleurl weburl storyurl canonicalurl permalink sourceurl href",
}
_TIME_NAMES = "publishtime publishedtime publicationtime pubtime time timeofday uhrzeit zeit heure hora"

# The readers of these databases name them in a column. What is downloaded from one is the hits of a search.
DATABASE = "database"
SEARCHED_DATABASES = NEXIS, FACTIVA, PROQUEST = "Nexis Uni", "Factiva", "ProQuest"


def find_columns(names: Sequence[str], reading: Reading) -> dict[str, str]:
    """Return the column for each role that has one, or say which flag would name a missing one."""
    by_key = {_key(name): name for name in reversed(names)}
    listed = ", ".join(repr(name[:40]) for name in names[:30])
    found: dict[str, str] = {}
    for role in USUAL_NAMES:
        if asked := getattr(reading, f"{role}_column"):
            if asked not in names and _key(asked) not in by_key:
                raise InputError(f"there is no column {asked!r}. Pass --{role}-column with one of: {listed}.")
            found[role] = asked if asked in names else by_key[_key(asked)]
    for role, usual in USUAL_NAMES.items():
        free = [by_key[key] for key in usual.split() if key in by_key and by_key[key] not in found.values()]
        if free:
            found.setdefault(role, free[0])
    for roles in (["date"], ["title", "text"], ["outlet", "url"]):
        if found.keys().isdisjoint(roles):
            flags = " or ".join(f"--{role}-column" for role in roles)
            raise InputError(f"found no {' or '.join(roles)} column among {listed}. Name it with {flags}.")
    return found


def find_aids(names: Sequence[str], columns: Mapping[str, str], reading: Reading) -> dict[str, str]:
    """Return the columns that complete the five main ones. A column that the user named gets no stand-in."""
    usual = {
        "time of day": _TIME_NAMES,
        # NELA's `published` is whatever the feed said, and its `date` is always a day.
        "spare date": "date" * (_key(columns["date"]) == "published" and not reading.date_column),
        "spare text": _LEDE_NAMES * (not reading.text_column),
        "outlet's site": "mediaurl" * (not reading.outlet_column),  # Media Cloud's, and a feed's
    }
    free = {_key(name): name for name in reversed(names) if name not in columns.values()}
    found = {role: [free[key] for key in keys.split() if key in free] for role, keys in usual.items()}
    return {role: candidates[0] for role, candidates in found.items() if candidates}


def find_named(names: Sequence[str], usual: str) -> str | None:
    """Return the column with the best of some usual names."""
    return next((name for key in usual.split() for name in names if _key(name) == key), None)


@functools.cache
def names_a_text(name: str) -> bool:
    return _key(name) in USUAL_NAMES["text"].split()


def header_likeness(cells: Sequence[str], reading: Reading) -> int:
    """Count the roles that a row's cells name."""
    keys = {_key(cell) for cell in cells if len(cell) < 200}
    asked = {role: getattr(reading, f"{role}_column") for role in USUAL_NAMES}
    return sum(
        not keys.isdisjoint([*usual.split(), _key(asked[role])] if asked[role] else usual.split())
        for role, usual in USUAL_NAMES.items()
    )


def holding_articles(headers: Mapping[str, Sequence[str]], reading: Reading) -> list[str]:
    """Return the sheets or tables that hold articles, or else the likeliest, for the error to list its columns."""
    likeness = {name: header_likeness(header, reading) for name, header in headers.items()}
    return [name for name in headers if likeness[name] >= 3] or [max(headers, key=likeness.__getitem__)]


@functools.lru_cache(maxsize=1000)
def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
