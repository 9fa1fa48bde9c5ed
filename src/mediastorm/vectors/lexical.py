"""Articles as weighted terms. A day's weights use that day and earlier ones, so later days never change them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mediastorm.arrays import Array, union
from mediastorm.compiled import compiled
from mediastorm.vectors.language import NO_TERM, term_hashes
from mediastorm.vectors.sparse import Vectors
from mediastorm.vectors.words import CAPITALISED, IN_TITLE, LOWER_CASE, Words

# An entry of the counts packs the number of uses above one bit for each way in which the term is written.
USE = 8
TITLED, LOWERED, RAISED = 1 << IN_TITLE, 1 << LOWER_CASE, 1 << CAPITALISED


@dataclass(frozen=True)
class Tally:
    """For each term, the articles that have it at all, in the body, and in the body only with a capital."""

    terms: Array
    counts: Array
    articles: Array  # one number

    @classmethod
    def of(cls, counts: Vectors, distinct: Array | None = None) -> "Tally":
        """Tally the articles that are marked as `distinct`, so that copies of one text do not make its words common."""
        table, distinct = np.zeros((len(counts.terms), 3), np.int32), _all_or(distinct, counts)
        _tally(counts.indptr, counts.indices, counts.data, distinct, table, 0, len(counts))
        return cls(counts.terms, table, np.array(distinct.sum()))

    @classmethod
    def total(cls, parts: Sequence["Tally"], terms: Array | None = None) -> "Tally":
        """Add tallies up, for the given terms or for all."""
        terms = union([part.terms for part in parts]) if terms is None else terms
        table = np.zeros((len(terms), 3), np.int32)
        for part in parts:
            _add(part.terms, part.counts, terms, table)
        return cls(terms, table, np.array(sum(int(part.articles) for part in parts)))


def count_terms(words: Words, language: str) -> Vectors:
    hashes = term_hashes(words.spellings, language)
    terms, word_terms = np.unique(np.append(hashes, NO_TERM), return_inverse=True)  # NO_TERM sorts first
    columns = word_terms.astype(np.int32) - 1
    return Vectors(terms[1:], *_count(words.numbers, words.cases, words.article_starts, columns, len(terms)))


def uses_of(counts: Vectors) -> Vectors:
    """Return how often each article uses each term, however it is written."""
    return replace(counts, data=(counts.data // USE).astype(np.float32))


def weigh(
    counts: Vectors, days: Array, others: Tally, top_terms: int, dilution: float = 1, distinct: Array | None = None
) -> Vectors:
    """Return unit vectors. `others` tallies, for the same terms, the articles that count besides these.

    A search's hits stand for `dilution` times as many articles. Without that, its own keywords would weigh nothing.
    """
    weights = _weigh(
        counts.indptr,
        counts.indices,
        counts.data,
        days,
        _all_or(distinct, counts),
        others.counts.copy(),
        int(others.articles),
        float(dilution),
    )
    return Vectors(counts.terms, counts.indptr, counts.indices, weights).heaviest(top_terms).unit()


def _all_or(distinct: Array | None, counts: Vectors) -> Array:
    return np.ones(len(counts), np.bool_) if distinct is None else distinct


@compiled
def _count(
    numbers: Array, cases: Array, article_starts: Array, word_terms: Array, term_count: int
) -> tuple[Array, Array, Array]:
    """Return each article's terms, in the order of their first use, and their packed counts."""
    indptr = np.zeros(len(article_starts), np.int64)
    indices, data = np.empty(len(numbers), np.int32), np.empty(len(numbers), np.uint8)
    entry_of = np.full(term_count, -1, np.int64)
    filled = 0
    for article in range(len(article_starts) - 1):
        first = filled
        for use in range(np.uint64(article_starts[article]), np.uint64(article_starts[article + 1])):
            # No branches: a stop word, or a term seen before, writes to the next free entry without claiming it.
            term = word_terms[np.uint32(numbers[use])]
            indices[filled], data[filled] = term, 0
            known = entry_of[np.uint32(term + 1)]
            place = known if (known >= first) & (term >= 0) else filled
            entry_of[np.uint32(term + 1)] = place
            entry = data[place] | 1 << cases[use]
            data[place] = entry + USE * (entry < 256 - USE)
            filled += (place == filled) & (term >= 0)
        indptr[article + 1] = filled
    return indptr, indices[:filled], data[:filled]


@compiled
def _tally(indptr: Array, indices: Array, data: Array, distinct: Array, table: Array, first: int, end: int) -> None:
    for article in range(first, end):
        for entry in range(indptr[article], indptr[article + distinct[article]]):
            in_body = data[entry] & (LOWERED | RAISED)
            table[indices[entry], 0] += 1
            table[indices[entry], 1] += in_body != 0
            table[indices[entry], 2] += in_body == RAISED


@compiled
def _add(terms: Array, counts: Array, into_terms: Array, into: Array) -> None:
    place = 0
    for row, term in enumerate(terms):
        while place < len(into_terms) and into_terms[place] < term:
            place += 1
        if place < len(into_terms) and into_terms[place] == term:
            for column in range(3):
                into[place, column] += counts[row, column]


@compiled
def _weigh(
    indptr: Array,
    indices: Array,
    data: Array,
    days: Array,
    distinct: Array,
    table: Array,
    articles: int,
    dilution: float,
) -> Array:
    weights = np.empty(len(data), np.float32)
    entries = np.arange(256)
    by_count = 1 + np.log(np.maximum(entries // USE, 1) + (entries & TITLED))  # a use in the title counts twice
    by_term, weighed_at = np.empty(len(table), np.float32), np.full(len(table), -1, np.int32)
    first = end = 0
    while first < len(days):
        while end < len(days) and days[end] == days[first]:
            end += 1
        _tally(indptr, indices, data, distinct, table, first, end)
        articles += distinct[first:end].sum()
        for entry in range(indptr[first], indptr[end]):
            term = indices[entry]
            if weighed_at[term] != first:
                rarity = np.log1p(dilution * articles / (1 + table[term, 0]))
                name_share = table[term, 2] / max(table[term, 1], 1)
                by_term[term], weighed_at[term] = rarity * (1 + name_share / 2), first
            weights[entry] = by_count[data[entry]] * by_term[term]
        first = end
    return weights
