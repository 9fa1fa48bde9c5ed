"""A group's key terms: its heaviest words, each grown into the phrase that it mostly stands in."""

from typing import NamedTuple

import numpy as np
import polars as pl

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.storms.constants import KEY_TERMS, PHRASE_PAIRS, PHRASE_SHARE, PHRASE_WORDS
from mediastorm.storms.labels.headlines import UNSPACED_LETTERS, Headlines
from mediastorm.vectors.words import joined

NO_WORD = -1


class GroupWords(NamedTuple):
    """Each distinct word of each group, in order of group."""

    weight: Array
    headlines: Array  # in how many it stands for its term
    rank: Array  # in the alphabet
    term: Array
    before: Array  # the word that mostly stands before it, or NO_WORD
    after: Array
    paired: Array  # whether it is a letter pair of a script without spaces
    extends: Array  # whether it may join another word's phrase


def key_terms(headlines: Headlines) -> pl.DataFrame:
    """Return the `key_terms` of each group that has any, by its `place`."""
    is_first = headlines.same_word == np.arange(len(headlines.words))
    firsts, word_of = np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[headlines.same_word]
    spellings = _commonest(word_of, headlines.spellings, len(firsts))[0]
    beside = np.flatnonzero(np.diff(headlines.title_of) == 0)
    uses, terms = np.bincount(word_of), headlines.terms[firsts]
    # A stop word joins a phrase only as part of a name: New York, Covid 19. In Thai it is also part of words.
    in_names = headlines.vocabulary.str.contains(r"^(\d+$|[\p{Lu}ก-๚].)").to_numpy()
    words = GroupWords(
        weight=headlines.weights[firsts],
        headlines=np.bincount(word_of[headlines.counted], minlength=len(firsts)),
        rank=headlines.words[firsts],
        term=terms,
        before=_usual_neighbours(word_of[beside + 1], word_of[beside], uses),
        after=_usual_neighbours(word_of[beside], word_of[beside + 1], uses),
        paired=headlines.vocabulary.str.contains(f"^[{UNSPACED_LETTERS}]").to_numpy()[spellings],
        extends=(terms > 0) | in_names[spellings],
    )
    places, numbers, chosen = _phrases(words, np.searchsorted(firsts, headlines.title_starts[headlines.group_starts])).T
    return _written(places, numbers, headlines.vocabulary.gather(spellings[chosen]))


def _commonest(words: Array, values: Array, count: int) -> tuple[Array, Array]:
    """Return each word's commonest value, the lowest in a tie, and how often it has that."""
    size = values.max(initial=0) + 1
    pairs, times = np.unique(words * size + values, return_counts=True)
    words, values = np.divmod(pairs, size)
    most, commonest = np.zeros(count, np.int64), np.full(count, size)
    np.maximum.at(most, words, times)
    best = times == most[words]
    np.minimum.at(commonest, words[best], values[best])
    return commonest, most


def _usual_neighbours(words: Array, neighbours: Array, uses: Array) -> Array:
    repeated = (uses[words] > 1) & (uses[neighbours] > 1)
    commonest, times = _commonest(words[repeated], neighbours[repeated], len(uses))
    return np.where((times > 1) & (times > PHRASE_SHARE * uses), commonest, NO_WORD)


def _written(places: Array, numbers: Array, spellings: pl.Series) -> pl.DataFrame:
    starts = np.flatnonzero(np.diff(numbers, prepend=-1))
    ends = np.append(starts, len(numbers))[1:]
    long, listed = np.flatnonzero(ends - starts > 1), spellings.to_list()
    phrases = [joined(listed[start:end]) for start, end in zip(starts[long].tolist(), ends[long].tolist(), strict=True)]
    written = spellings.gather(starts).scatter(long, pl.Series(phrases, dtype=pl.String))
    return pl.DataFrame({"place": places[starts], "key_terms": written}).group_by("place").agg("key_terms")


@compiled
def _phrases(words: GroupWords, starts: Array) -> Array:
    """Return a row for each word of each key term: the group's place, the key term's number, and the word."""
    rows = np.empty(((len(starts) - 1) * KEY_TERMS * PHRASE_PAIRS, 3), np.int64)
    # For each term, the last group that has said it in a phrase, or has tried it as the core of one.
    said = np.full(words.term.max() + 1 if len(words.term) else 0, -1)
    tried = said.copy()
    written = number = 0
    for group in range(len(starts) - 1):
        last_number = number + KEY_TERMS
        for _ in range(KEY_TERMS + 4):
            core = _heaviest(words, starts[group], starts[group + 1], tried, group)
            if core == NO_WORD or number == last_number:
                break
            tried[words.term[core]] = group
            repeats = said[words.term[core]] == group
            # A letter pair that mostly overlaps a pair of an earlier phrase is only that phrase's edge.
            for near in (words.before[core], words.after[core]):
                repeats |= words.paired[core] and near != NO_WORD and said[words.term[near]] == group
            if repeats:
                continue
            for word in _grown(words, core, said, group):
                rows[written, 0], rows[written, 1], rows[written, 2] = group, number, word
                said[words.term[word]] = group if words.term[word] else -1
                written += 1
            number += 1
    return rows[:written]


@compiled
def _heaviest(words: GroupWords, start: int, end: int, tried: Array, group: int) -> int:
    best, best_key = NO_WORD, (0.0, 0, 0)
    for word in range(start, end):
        key = (words.weight[word], words.headlines[word], -words.rank[word])
        if key > best_key and words.headlines[word] and tried[words.term[word]] != group:
            best, best_key = word, key
    return best


@compiled
def _grown(words: GroupWords, core: int, said: Array, group: int) -> list[int]:
    phrase = [core]
    for neighbours, end in ((words.after, -1), (words.before, 0)):
        while len(phrase) < (PHRASE_PAIRS if words.paired[core] else PHRASE_WORDS):
            beyond = neighbours[phrase[end]]
            if beyond == NO_WORD or beyond in phrase or said[words.term[beyond]] == group or not words.extends[beyond]:
                break
            phrase.insert(len(phrase) if end else 0, beyond)
    return phrase
