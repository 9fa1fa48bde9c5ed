"""Cutting articles into words, in one pass over their bytes."""

import functools
import itertools
import unicodedata
from dataclasses import dataclass

import numpy as np
import polars as pl

from mediastorm.arrays import Array, offsets
from mediastorm.compiled import compiled

GAP, LOWER, UPPER, UNSPACED = range(4)
# Scripts that put no space between words: Thai and Lao, Myanmar, Khmer, kana, Han. Their words are letter pairs.
UNSPACED_SCRIPTS = [(0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF)]
UNSPACED_SCRIPTS += [(0xAC00, 0xD7A3)]  # Korean has spaces, but none before its particles, and it has no stemmer
SPREAD = np.uint64(0x9E3779B97F4A7C15)
IN_TITLE, LOWER_CASE, CAPITALISED = range(3)
JOINED_FIELDS = 2_000  # small copies reuse their memory, which is faster than getting new pages


@dataclass(frozen=True)
class Texts:
    """Articles end to end as UTF-8: the first title, the first body, the second title, and so on."""

    utf8: Array
    bounds: Array

    @classmethod
    def of(cls, titles: pl.Series, bodies: pl.Series) -> "Texts":
        in_turn = np.arange(2 * len(titles)).reshape(2, -1).T.ravel()
        fields = pl.concat([titles.alias(""), bodies.alias("")]).gather(in_turn)
        bounds = offsets(fields.str.len_bytes().to_numpy())
        utf8 = np.empty(bounds[-1], np.uint8)
        for first in range(0, len(fields), JOINED_FIELDS):
            joined = fields[first : first + JOINED_FIELDS].str.join("").cast(pl.Binary).item()
            utf8[bounds[first] : bounds[first] + len(joined)] = np.frombuffer(joined, np.uint8)
        return cls(utf8, bounds)


@dataclass(frozen=True)
class Words:
    """The words of some articles, in order."""

    spellings: list[str]  # each distinct word, as first written
    numbers: Array  # for each use, its place in `spellings`
    cases: Array  # for each use, IN_TITLE, LOWER_CASE or CAPITALISED
    article_starts: Array


def split_words(texts: Texts, keep_case: bool = False) -> Words:
    """Split at anything but letters, marks and digits. Unless case is kept, it makes no other word."""
    characters = _characters()
    if keep_case:
        characters = 4 * np.arange(len(characters), dtype=np.uint32) + characters % 4
    most = len(texts.utf8) // 2 + len(texts.bounds)
    numbers, cases = np.empty(most, np.int32), np.empty(most, np.uint8)
    bits = max(10, (len(texts.utf8) // 128).bit_length())
    while True:
        table = np.zeros((1 << bits, 2), np.uint64)
        spelled, starts = _scan(texts.utf8, texts.bounds, characters, table, numbers, cases)
        if len(starts):
            return Words(spelled.tobytes().decode().split(" ")[:-1], numbers[: starts[-1]], cases[: starts[-1]], starts)
        bits += 2


def is_unspaced(letter: str) -> bool:
    return not letter.isascii() and any(first <= ord(letter) <= last for first, last in UNSPACED_SCRIPTS)


def joined(words: list[str]) -> str:
    """Write neighbouring words as they stood. Letter pairs overlap."""
    phrase = words[0]
    for before, word in itertools.pairwise(words):
        sizes = range(1, min(len(before), len(word) + 1)) if is_unspaced(word[0]) else ()
        overlap = max((size for size in sizes if before.endswith(word[:size])), default=0)
        phrase += word[overlap:] if overlap else f" {word}"
    return phrase


@functools.cache
def _characters() -> Array:
    """Return, for each character in Unicode's basic plane, 4 * its lower case + its kind."""
    letters = list(map(chr, range(0x10000)))
    by_category = {"Lu": UPPER, "Lt": UPPER} | dict.fromkeys(["Ll", "Lo", "Lm", "Mn", "Mc", "Nd"], LOWER)
    kinds = np.array([by_category.get(category, GAP) for category in map(unicodedata.category, letters)], np.uint32)
    for first, last in UNSPACED_SCRIPTS:
        script = kinds[first : last + 1]
        script[script == LOWER] = UNSPACED
    kinds[0xFE00:0xFE10] = GAP  # the marks that turn a symbol into an emoji
    kinds[0xAD] = LOWER  # the soft hyphen, which German sites put inside long words
    lower = np.arange(0x10000, dtype=np.uint32)
    capitals = np.flatnonzero(kinds == UPPER)
    lower[capitals] = [ord(letters[capital].lower()[0]) for capital in capitals]
    return 4 * lower + kinds


@compiled
def _decode(text: Array, at: np.int64) -> tuple[np.int64, int]:
    """Return the character past ASCII that starts at a byte, and its width. Emoji read as a space."""
    lead, second = np.int64(text[at]), np.int64(text[at + 1] & 0x3F)
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | second, 2
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | second << 6 | np.int64(text[at + 2] & 0x3F), 3
    return np.int64(0x20), 4


@compiled
def _clings(before: np.int64, code: np.int64) -> bool:
    """Whether a Thai or Lao character belongs to the one before. Letters without their vowels tell too little."""
    leads = before >> 8 == 0x0E and 0x40 <= before & 0x7F <= 0x44  # a vowel that is written before its letter
    return bool(code >> 8 == 0x0E and (leads or 0x30 <= code & 0x7F <= 0x3C or 0x47 <= code & 0x7F <= 0x4E))


@compiled
def _cut(field: Array, characters: Array, found: Array) -> int:
    """Write each word's hash, start and end into `found`, and return how many there are.

    Where a word ends cannot be predicted, so ASCII takes no branch: every byte writes, and only an end moves on.
    """
    one, count, at, word, start = np.uint64(1), np.uint64(0), np.uint64(0), np.uint64(0), np.uint64(0)
    paired = False
    while at < np.uint64(len(field)):
        character, after = np.uint64(characters[field[at]]), at + one
        if field[at] >= 0x80:
            code, width = _decode(field, np.int64(at))
            character, after = np.uint64(characters[code]), at + np.uint64(width)
            if character & np.uint64(3) == UNSPACED:  # always three bytes wide
                if paired and _clings(_decode(field, np.int64(at) - 3)[0], code):
                    for last in range(max(int(count), 2) - 2, int(count)):  # the letter, and its pair
                        if found[last, 2] == at:
                            found[last, 0], found[last, 2] = found[last, 0] * SPREAD + character, after
                    start, at = after, after
                    continue
                found[count, 0], found[count, 1], found[count, 2] = word, start, at
                count += np.uint64(word != 0)
                if paired and found[count - one, 2] == at:  # the letter before now starts a pair
                    found[count - one, 0], found[count - one, 2] = found[count - one, 0] * SPREAD + character, after
                found[count, 0], found[count, 1], found[count, 2] = character, at, after
                paired, count, word, start, at = True, count + one, np.uint64(0), after, after
                continue
        gap = character & np.uint64(3) == GAP
        found[count, 0], found[count, 1], found[count, 2] = word, start, at
        count += np.uint64(gap & (word != 0))
        within = np.uint64(gap) - one
        word = (word * SPREAD + (character >> np.uint64(2))) & within
        start, at, paired = start & within | after & ~within, after, False
    found[count, 0], found[count, 1], found[count, 2] = word, start, at
    return int(count + np.uint64(word != 0))


@compiled
def _scan(
    utf8: Array, bounds: Array, characters: Array, table: Array, numbers: Array, cases: Array
) -> tuple[Array, Array]:
    """Number words through a table of hashes and numbers. Return no article starts if that gets half full."""
    longest = 0
    for field in range(len(bounds) - 1):
        longest = max(longest, bounds[field + 1] - bounds[field])
    found = np.empty((longest // 2 + 2, 3), np.uint64)
    spelled = np.empty(3 * len(utf8) + 1, np.uint8)  # pages that are never written cost no memory
    article_starts = np.zeros(len(bounds) // 2 + 1, np.int64)
    last_slot = np.uint64(len(table) - 1)
    used = distinct = written = 0
    for field in range(len(bounds) - 1):
        text = utf8[bounds[field] : bounds[field + 1]]
        for place in range(np.uint64(_cut(text, characters, found))):
            word, start = found[place, 0], found[place, 1]
            slot = (word * SPREAD) >> np.uint64(36) & last_slot
            while table[slot, 0] != word:
                if table[slot, 0] != 0:
                    slot = (slot + np.uint64(1)) & last_slot
                    continue
                table[slot, 0], table[slot, 1] = word, distinct
                distinct += 1
                if 2 * distinct > len(table):
                    return spelled, article_starts[:0]
                for at in range(start, found[place, 2]):
                    spelled[written] = text[at]
                    written += 1
                spelled[written] = 0x20
                written += 1
            code = np.int64(text[start])
            if code >= 0x80:
                code = _decode(text, np.int64(start))[0]
            numbers[np.uint64(used)] = table[slot, 1]
            cases[np.uint64(used)] = field % 2 * (LOWER_CASE + (characters[np.uint64(code)] & 3 == UPPER))
            used += 1
        article_starts[field // 2 + 1] = used
    return spelled[:written], article_starts
