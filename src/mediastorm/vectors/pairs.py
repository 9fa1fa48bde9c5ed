"""Which letter pairs of Chinese text are words, told from counts and not from a dictionary."""

import numpy as np

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.vectors.words import Words, is_unspaced

RARER = 3


def without_straddlers(words: Words, days: Array, language: str) -> Words:
    """Blank each pair that, by the end of its day, is much rarer than a pair that it overlaps.

    Such a pair spans two words. Being rare, it would outweigh them both. In the other unspaced scripts, words are
    longer and share common pairs, so the rule would blank their telling parts.
    """
    if language != "zh":
        return words
    is_pair = np.array([len(word) > 1 and is_unspaced(word[0]) for word in words.spellings], np.bool_)
    day_starts = words.article_starts[np.r_[0, np.flatnonzero(np.diff(days)) + 1, len(days)]]
    return Words([*words.spellings, ""], _blank(words.numbers, day_starts, is_pair), words.cases, words.article_starts)


@compiled
def _blank(uses: Array, day_starts: Array, is_pair: Array) -> Array:
    """A run of letters ends in a lone one, so pairs that are neighbours overlap."""
    kept, counts = uses.copy(), np.zeros(len(is_pair), np.int64)
    for day in range(len(day_starts) - 1):
        first, end = day_starts[day], day_starts[day + 1]
        for use in uses[first:end]:
            counts[use] += is_pair[use]
        for at in range(first, end):
            before, after = uses[max(at - 1, first)], uses[min(at + 1, end - 1)]
            if 0 < RARER * counts[uses[at]] < max(counts[before], counts[after]):
                kept[at] = len(is_pair)
    return kept
