"""Episodes: average linkage within each day, without a dense matrix."""

import heapq
from dataclasses import dataclass

import numpy as np

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.settings import Stories
from mediastorm.stories.neighbours import MOST_NEIGHBOURS, dot, find_neighbours
from mediastorm.vectors.sparse import Vectors

DAY_EFFORT = 10  # a neighbour that is missed here costs another round of searching, so reading more is nearly free


@dataclass(frozen=True)
class Episodes:
    """Episodes in the order of their first articles."""

    of_article: Array
    days: Array
    sizes: Array
    means: Vectors  # the product of two means is the mean cosine between the episodes' articles


def find_episodes(vectors: Vectors, days: Array, settings: Stories) -> Episodes:
    """Merge the two most similar groups of a day for as long as their mean cosine reaches the threshold."""
    articles = np.arange(len(days))
    episodes = Episodes(articles, days, np.ones(len(days), np.int64), vectors)
    ends = articles
    while ends.any():
        rows, means = np.arange(len(episodes.days)), episodes.means
        firsts = np.searchsorted(episodes.days, episodes.days)
        pairs = find_neighbours(means, firsts, ends, settings.episode_similarity, DAY_EFFORT * settings.search_effort)
        order = np.argsort(-pairs.similarities, kind="stable")
        roots = _merge(
            (means.indptr, means.indices, means.data),
            len(means.terms),
            episodes.sizes.copy(),
            (pairs.rows[order], pairs.others[order], pairs.similarities[order]),
            settings.episode_similarity,
        )
        is_root = roots == rows
        if is_root.all():
            break
        merged_into = (np.cumsum(is_root) - 1)[roots]
        of_article = merged_into[episodes.of_article]
        sizes = np.bincount(of_article)
        means = vectors.sums(articles, of_article, len(sizes)).scaled(1 / sizes)
        episodes = Episodes(of_article, episodes.days[is_root], sizes, means)
        # A row with more neighbours than are kept may have missed a merge, so its group searches its whole day again.
        crowded = merged_into[np.bincount(pairs.rows, minlength=len(rows)) == MOST_NEIGHBOURS]
        ends = np.zeros(len(sizes), np.int64)
        ends[crowded] = np.searchsorted(episodes.days, episodes.days[crowded], "right")
    return episodes


@compiled
def _root(parents: Array, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@compiled
def _merge(
    means: tuple[Array, Array, Array],
    term_count: int,
    sizes: Array,
    pairs: tuple[Array, Array, Array],
    threshold: float,
) -> Array:
    """Return the first row of each row's group, given pairs from the most similar down.

    A merged group is never more like a third than the closer of its parts was. So an outdated similarity is an upper
    bound, and needs working out again only when it is the highest left.
    """
    indptr, indices, data = means
    rows, others, similarities = pairs
    parents, merged_at = np.arange(len(sizes)), np.zeros(len(sizes), np.int64)
    terms = [indices[indptr[row] : indptr[row + 1]] for row in range(len(sizes))]
    weights = [data[indptr[row] : indptr[row + 1]] for row in range(len(sizes))]
    heap = [(1.0, 0, 0, 0)]  # of pairs that were scored again; this one marks the end
    spread, spread_row = np.zeros(term_count, np.float32), -1
    scored_at = {-1: 0}
    clock = pair = 0
    while pair < len(rows) or len(heap) > 1:
        if pair < len(rows) and -similarities[pair] <= heap[0][0]:
            left, right, scored, pair = int(others[pair]), int(rows[pair]), 0, pair + 1
        else:
            _, left, right, scored = heapq.heappop(heap)
        first, second = _root(parents, left), _root(parents, right)
        first, second = min(first, second), max(first, second)
        changed = max(merged_at[first], merged_at[second])
        if first == second or (changed > scored and scored_at.get(first * len(sizes) + second, -1) >= changed):
            continue
        large, small = (first, second) if len(terms[first]) >= len(terms[second]) else (second, first)
        if spread_row == small and changed > scored:
            large, small = small, large
        if spread_row != large:
            if spread_row >= 0:
                spread[terms[spread_row]] = 0
            spread[terms[large]], spread_row = weights[large], large
        if changed > scored:
            scored_at[first * len(sizes) + second] = clock
            similarity = dot(spread, terms[small], weights[small], 0, len(terms[small]))
            if similarity >= threshold:
                heapq.heappush(heap, (-similarity, first, second, clock))
            continue
        size = sizes[first] + sizes[second]
        merged_terms = np.concatenate((terms[large], terms[small]))
        filled = len(terms[large])
        for place, term in enumerate(terms[small]):
            merged_terms[filled] = term
            filled += spread[term] == 0
            spread[term] += weights[small][place] * sizes[small] / sizes[large]
            if spread[term] == 0:  # neural weights can cancel, and 0 means a term that the group lacks
                spread[term] = 1e-20
        terms[first], weights[first] = merged_terms[:filled], np.empty(filled, np.float32)
        for place, term in enumerate(terms[first]):
            spread[term] *= sizes[large] / size
            weights[first][place] = spread[term]
        terms[second], weights[second] = indices[:0], data[:0]
        clock += 1
        parents[second], sizes[first], merged_at[first], spread_row = first, size, clock, first
    return np.array([_root(parents, row) for row in range(len(sizes))])
