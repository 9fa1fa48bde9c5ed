"""Passages that several outlets print under unrelated headlines: cookie notices, a paywall's plea.

Wire copy and the much-quoted sentences of a running story are shared too, but their headlines have words in common,
with each other or with the passage.
"""

import numpy as np

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.vectors.boilerplate import OUTLET_BITS, Passages
from mediastorm.vectors.language import NO_TERM, term_hashes
from mediastorm.vectors.words import IN_TITLE, SPREAD, Texts, split_words

SHORTEST_NOTICE_BYTES = 20
RELATED_SHARE = 1 / 3  # headlines are related if more than this share have one term, or any term of the passage


def blank_notices(texts: Texts, passages: Passages, days: Array, min_headlines: int, language: str) -> None:
    """Blank each passage that, by the end of its day, has stood under `min_headlines` unrelated headlines."""
    uses, groups, is_new = _shared(texts.utf8, texts.bounds, *passages, min_headlines)
    if not len(uses):
        return
    words = split_words(
        Texts(*_with_headlines(texts.utf8, texts.bounds, *(each[uses[is_new]] for each in passages[1:])))
    )
    terms = np.unique(np.append(term_hashes(words.spellings, language), NO_TERM), return_inverse=True)[1]
    listed = (terms[words.numbers], words.cases == IN_TITLE, words.article_starts, len(terms))
    headlines = np.cumsum(is_new) - 1
    unrelated = _unrelated(groups[is_new], *listed, min_headlines)[headlines]
    # A use takes the verdict on the last use of its passage that day.
    own_days = days[passages.articles[uses]]
    lasts = np.flatnonzero(np.append((np.diff(groups) != 0) | (np.diff(own_days) != 0), True))
    notices = uses[np.repeat(unrelated[lasts], np.diff(lasts, prepend=-1))]
    _blank(texts.utf8, passages.starts[notices], passages.ends[notices])


@compiled
def _shared(
    utf8: Array, bounds: Array, keys: Array, articles: Array, starts: Array, ends: Array, least: int
) -> tuple[Array, Array, Array]:
    """Return, in order, each use of a passage that has `least` headlines, its passage, and if its headline is new."""
    uses, groups, is_new = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64), np.empty(len(keys), np.bool_)
    first = found = 0
    for last in range(1, len(keys) + 1):
        if last < len(keys) and keys[last] >> OUTLET_BITS == keys[first] >> OUTLET_BITS:
            continue
        if last - first >= least and keys[first] != keys[last - 1]:  # else it is one outlet's boilerplate
            seen, filled = {np.uint64(0)}, found
            for use in first + np.argsort(starts[first:last]):
                if ends[use] - starts[use] >= SHORTEST_NOTICE_BYTES:
                    headline = np.uint64(1)
                    for byte in utf8[bounds[2 * articles[use]] : bounds[2 * articles[use] + 1]]:
                        headline = headline * SPREAD + np.uint64(byte)
                    uses[filled], groups[filled], is_new[filled] = use, first, headline not in seen
                    seen.add(headline)
                    filled += 1
            if len(seen) > least:
                found = filled
        first = last
    return uses[:found], groups[:found], is_new[:found]


@compiled
def _with_headlines(utf8: Array, bounds: Array, articles: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Return texts of which each has an article's title, and a passage for its body."""
    most = (bounds[2 * articles + 1] - bounds[2 * articles] + ends - starts).sum()
    copied, copied_bounds = np.empty(most, np.uint8), np.zeros(2 * len(articles) + 1, np.int64)
    filled = 0
    for field in range(2 * len(articles)):
        use, title = field // 2, 2 * articles[field // 2]
        for at in range(starts[use], ends[use]) if field % 2 else range(bounds[title], bounds[title + 1]):
            copied[filled] = utf8[at]
            filled += 1
        copied_bounds[field + 1] = filled
    return copied, copied_bounds


@compiled
def _unrelated(groups: Array, terms: Array, in_title: Array, starts: Array, term_count: int, least: int) -> Array:
    """Say for each of a passage's headlines whether it and those before are enough, and unrelated. Term 0 is none."""
    verdicts = np.zeros(len(groups), np.bool_)
    having, last_use = np.zeros(term_count, np.int64), np.full(term_count, -1)
    first = most = echoes = 0
    for use in range(len(groups)):
        if groups[use] != groups[first]:
            first, most, echoes = use, 0, 0
        echo = False
        for word in range(starts[use], starts[use + 1]):
            term = terms[word]
            if term and not in_title[word]:
                echo |= last_use[term] == use
            elif term and last_use[term] != use:
                having[term] = having[term] + 1 if last_use[term] >= first else 1
                last_use[term], most = use, max(most, having[term])
        echoes += echo
        verdicts[use] = use - first + 1 >= least and max(most, echoes) <= RELATED_SHARE * (use - first + 1)
    return verdicts


@compiled
def _blank(utf8: Array, starts: Array, ends: Array) -> None:
    for passage in range(len(starts)):
        utf8[starts[passage] : ends[passage]] = 0x20
