"""Passages that an outlet repeats over many articles: footers, cookie notices, its name after a headline."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl
import xxhash

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.corpus.visible import visible_start
from mediastorm.vectors.words import Texts

# A passage's key sums a product for each pair of letters. That leaves numbers out, and so catches daily templates.
_LETTERS = np.array([xxhash.xxh3_64_intdigest(bytes([byte])) * (byte >= ord("A")) for byte in range(256)], np.uint64)
_WIDE_ENDS = tuple(int.from_bytes(mark.encode()) for mark in "–—。！？｜।")  # three bytes each
_ENDS = np.isin(np.arange(256), [*b"\n.!?|-_", *(mark % 256 for mark in _WIDE_ENDS)])
OUTLET_BITS = np.uint64(28)  # only a key's last bits depend on the outlet, so all uses of a passage sort together
SHORTEST_HEADLINE_BYTES = 20  # a shorter one, such as a name, is in the body because the body is about it
FOOTER_BYTES = 150  # that may follow the headline in a footer


class Passages(NamedTuple):
    """In the order of their keys, and then of the text."""

    keys: Array  # a hash of the passage and its outlet
    articles: Array
    starts: Array
    ends: Array


def texts_of(articles: pl.DataFrame, body_characters: int) -> Texts:
    """Return each `title` and the start of its `text`, less HTML and a repeat of the title near the end.

    That leaves the same words in every footer such as "The post HEADLINE appeared first on", so it is boilerplate.
    """
    texts = Texts.of(articles["title"], visible_start(articles["text"], body_characters))
    _blank_repeated_titles(texts.utf8, texts.bounds)
    return texts


def find_passages(texts: Texts, outlet_hashes: Array) -> Passages:
    columns = _scan(texts.utf8, texts.bounds, outlet_hashes % (np.uint64(1) << OUTLET_BITS))
    order = pl.Series(columns[0]).arg_sort().to_numpy()
    return Passages(*(column[order] for column in columns))


def blank_boilerplate(
    texts: Texts, passages: Passages, earlier_keys: Iterable[Array], days: Array, min_articles: int
) -> None:
    """Blank each passage that, by the end of its day, the outlet has used in `min_articles` articles."""
    earlier = np.zeros(len(passages.keys), np.int64)
    for keys in earlier_keys:
        _add_uses(passages.keys, keys, earlier)
    _blank(texts.utf8, *passages, earlier, days, min_articles)


@compiled
def _blank_repeated_titles(utf8: Array, bounds: Array) -> None:
    for field in range(0, len(bounds) - 1, 2):
        title, body, end = bounds[field], bounds[field + 1], bounds[field + 2]
        size = body - title
        if size >= SHORTEST_HEADLINE_BYTES:
            for at in range(max(body, end - size - FOOTER_BYTES), end - size + 1):
                same = 0
                while same < size and utf8[np.uint64(at + same)] == utf8[np.uint64(title + same)]:
                    same += 1
                if same == size:
                    utf8[at : at + size] = 0x0A


@compiled
def _scan(utf8: Array, bounds: Array, outlet_hashes: Array) -> tuple[Array, Array, Array, Array]:
    """Cut out sentences, lines, and what a dash or a bar sets off."""
    most = len(utf8) // 2 + len(bounds)
    keys, articles = np.empty(most, np.uint64), np.empty(most, np.int32)
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    found = 0
    for field in range(len(bounds) - 1):
        at, end = bounds[field], bounds[field + 1]
        while at < end:
            start, key, previous = at, np.uint64(0), np.uint64(0)
            while at < end:
                byte = utf8[np.uint64(at)]
                at += 1
                key, previous = key + (previous >> np.uint64(7)) * _LETTERS[byte], _LETTERS[byte]
                if _ENDS[byte] and at < end:
                    last = np.int64(utf8[max(at - 3, 0)]) << 16 | np.int64(utf8[max(at - 2, 0)]) << 8 | np.int64(byte)
                    if _ends_passage(last, np.int64(utf8[at])):
                        break
            if key != 0:
                keys[found] = key ^ outlet_hashes[field // 2]
                articles[found], starts[found], ends[found] = field // 2, start, at
                found += 1
    return keys[:found], articles[:found], starts[:found], ends[:found]


@compiled
def _ends_passage(last: np.int64, following: np.int64) -> bool:
    """Say whether three bytes, of which the last is one of _ENDS, end a passage. No space comes before Han."""
    if last & 0x80:
        return last in _WIDE_ENDS
    return bool(last & 0xFF == 0x0A or following == 0x20 or following >= 0xE3)


@compiled
def _add_uses(keys: Array, earlier_keys: Array, uses: Array) -> None:
    """Add each key's count in the earlier keys to its first place. Both ascend."""
    place = 0
    for key in earlier_keys:
        while place < len(keys) and keys[place] < key:
            place += 1
        if place < len(keys) and keys[place] == key:
            uses[place] += 1


@compiled
def _blank(
    utf8: Array, keys: Array, articles: Array, starts: Array, ends: Array, earlier: Array, days: Array, least: int
) -> None:
    first = uses = 0
    while first < len(keys):
        if first == 0 or keys[first] != keys[first - 1]:
            uses = earlier[first]
        last = first
        while last < len(keys) and keys[last] == keys[first] and days[articles[last]] == days[articles[first]]:
            uses += last == first or articles[last] != articles[last - 1]
            last += 1
        if uses >= least:
            for passage in range(first, last):
                utf8[starts[passage] : ends[passage]] = 0x20
        first = last
