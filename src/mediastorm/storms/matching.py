"""Finding the articles that match a group's signature."""

import numpy as np
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.storms.coverage import Coverage, only
from mediastorm.storms.news import News
from mediastorm.storms.signatures import Signatures
from mediastorm.vectors.sparse import Vectors


def match_signatures(
    signatures: Signatures, reaches: tuple[Array, Array], news: News, threshold: float
) -> sparse.csr_array:
    """Return the scores of the articles that match each signature, in a range of days for each."""
    assert news.vectors
    days, (firsts, stops) = news.coverage.days, news.coverage.rows_on(*reaches)

    def arguments(rows: slice) -> tuple[object, ...]:
        near = np.flatnonzero((firsts < rows.stop) & (stops > rows.start))
        weights, familiar = (part.take(near).compact() for part in (signatures.weights, signatures.familiar))
        return weights, familiar, near, np.column_stack(reaches)[near], days[rows], rows.start, threshold

    parts = news.vectors.each(_match, news.vectors.partitions_with(firsts, stops), arguments)
    groups, rows, scores = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((scores, (groups, rows)), (len(firsts), len(days)))


def match_own_stories(seeds: sparse.csr_array, coverage: Coverage) -> sparse.csr_array:
    """Match each seed to the articles of its story and no others."""
    whole = coverage.by_story[coverage.stories[seeds.indices[seeds.indptr[:-1]]]]
    firsts, stops = coverage.reaches(seeds)
    return only(whole, coverage.between(whole, firsts, stops - 1))


def _match(
    vectors: Vectors,
    weights: Vectors,
    familiar: Vectors,
    groups: Array,
    reaches: Array,
    days: Array,
    first_row: int,
    threshold: float,
) -> tuple[Array, ...]:
    weighted, known = (part.over(vectors.terms).matrix.tocsc() for part in (weights, familiar))
    by_term = (weighted.indptr, weighted.indices, weighted.data, known.data)
    places, rows, scores = _score((vectors.indptr, vectors.indices, vectors.data), by_term, days, reaches, threshold)
    return groups.astype(np.int32)[places], rows + np.int32(first_row), scores


@compiled
def _score(
    articles: tuple[Array, Array, Array],
    by_term: tuple[Array, Array, Array, Array],
    days: Array,
    reaches: Array,
    threshold: float,
) -> tuple[Array, Array, Array]:
    """Score by cosine, less the most familiar part that one term gives: a familiar name alone is no match.

    Return the group, row and score of each match.
    """
    indptr, indices, data = articles
    term_starts, groups, weights, familiar = by_term
    parts = np.zeros((len(reaches), 2), np.float32)  # the cosine, and the most familiar part
    touched = np.empty(len(reaches) + 1, np.uint32)
    matched, rows, scores = [np.int32(0)][:0], [np.int32(0)][:0], [np.float32(0)][:0]
    for row in range(len(days)):
        reached = 0
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            term, weight = np.uint64(indices[entry]), data[entry]
            for place in range(np.uint64(term_starts[term]), np.uint64(term_starts[term + np.uint64(1)])):
                group = np.uint32(groups[place])
                touched[np.uint64(reached)] = group
                reached += parts[group, 0] == 0
                parts[group, 0] += weight * weights[place]
                parts[group, 1] = max(parts[group, 1], weight * familiar[place])
        for group in touched[:reached]:
            score = parts[group, 0] - parts[group, 1]
            if score >= threshold and reaches[group, 0] <= days[row] < reaches[group, 1]:
                rows.append(np.int32(row))
                matched.append(np.int32(group))
                scores.append(score)
            parts[group, 0] = parts[group, 1] = 0
    return np.array(matched), np.array(rows), np.array(scores)
