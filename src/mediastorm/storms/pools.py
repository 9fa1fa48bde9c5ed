"""A matter's pool: its articles so far, and all others in the weeks around it that look like them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.storms.constants import (
    LANDMARKS,
    NEIGHBOURS,
    POOL_EXTRA_ARTICLES,
    POOL_FACTOR,
    POOL_LIKENESS,
    POOL_TERMS,
    QUIET_REACH_DAYS,
)
from mediastorm.storms.coverage import groups_of
from mediastorm.storms.matching import match_signatures
from mediastorm.storms.news import News
from mediastorm.storms.signatures import Signatures, mean_vectors
from mediastorm.vectors.sparse import Vectors

MOST_COSINES = 20_000_000  # of one pool, which takes fewer landmarks to stay near that
BATCH_ENTRIES = 1_000_000  # articles of pools whose vectors are in memory at once


@dataclass(frozen=True)
class Pool:
    """Articles in order of time. Each is compared with the landmarks, an even sample of them."""

    rows: Array
    found: Array  # whether each was among the matter's articles
    days: Array
    hours: Array
    stories: Array  # numbered within the pool, as the episodes are
    episodes: Array
    episode_sizes: Array  # of each article's whole episode, which is its story's articles of that day
    vectors: Vectors

    @cached_property
    def matrix(self) -> sparse.csr_array:
        return self.vectors.matrix

    @cached_property
    def by_term(self) -> sparse.csc_array:
        return self.matrix.T

    def direction(self, weights: Array) -> Array:
        """Return the weighted sum of the articles' vectors, at unit length."""
        total = self.by_term @ weights.astype(np.float32)
        return np.asarray(total / max(np.linalg.norm(total), 1e-9))

    @cached_property
    def holders(self) -> Array:
        """How many articles have each term."""
        return np.bincount(self.vectors.indices)

    @cached_property
    def owners(self) -> Array:
        """The article of each entry of the vectors."""
        return groups_of(self.matrix)

    def uses(self, weights: Array) -> Array:
        """Sum the weights of the articles that have each term."""
        return np.bincount(self.vectors.indices, weights[self.owners], len(self.vectors.terms))

    @cached_property
    def landmarks(self) -> Array:
        return np.unique(
            np.linspace(
                0,
                len(self.rows) - 1,
                min(LANDMARKS, len(self.rows), max(MOST_COSINES // len(self.rows), LANDMARKS // 4)),
            ).astype(np.int64)
        )

    @cached_property
    def cosines(self) -> Array:
        """Of each article to each landmark but itself."""
        own, by_term = self.vectors, self.matrix[self.landmarks].tocsc()
        cosines = _cosines(
            own.indptr, own.indices, own.data, by_term.indptr, by_term.indices, by_term.data, len(self.landmarks)
        )
        cosines[self.landmarks, np.arange(len(self.landmarks))] = 0
        return cosines

    @cached_property
    def neighbours(self) -> tuple[Array, Array]:
        """Each article's nearest landmarks, as places in the pool, and its cosines to them."""
        places, cosines = nearest(self.cosines, np.arange(len(self.landmarks)), NEIGHBOURS)
        return self.landmarks[places], cosines


def pools_of(members: sparse.csr_array, news: News) -> Iterator[Pool]:
    """Yield each group's pool. Groups that come in order of time share their reading."""
    assert news.vectors
    coverage, means = news.coverage, mean_vectors(members, news).heaviest(POOL_TERMS)
    typical = means.scaled(1 / np.maximum(replace(means, data=means.data**2).totals(), 1e-9))  # its members score 1
    firsts, lasts = coverage.spans(members)
    reaches = (firsts.astype(np.int64) - QUIET_REACH_DAYS, lasts.astype(np.int64) + QUIET_REACH_DAYS + 1)
    alike = match_signatures(
        Signatures(typical, replace(typical, data=0 * typical.data), firsts), reaches, news, POOL_LIKENESS
    )
    batch: list[tuple[Array, Array]] = []
    for group in range(members.shape[0]):
        own, near = (slice(*each.indptr[group : group + 2]) for each in (members, alike))
        likest = np.argsort(-alike.data[near], kind="stable")[
            : POOL_FACTOR * (own.stop - own.start) + POOL_EXTRA_ARTICLES
        ]
        batch.append((np.union1d(members.indices[own], alike.indices[near][likest]), members.indices[own]))
        if group == members.shape[0] - 1 or sum(len(rows) for rows, _ in batch) > BATCH_ENTRIES:
            yield from _read(batch, news)
            batch = []


def _read(batch: list[tuple[Array, Array]], news: News) -> Iterator[Pool]:
    assert news.vectors
    wanted, coverage = np.unique(np.concatenate([rows for rows, _ in batch])), news.coverage
    vectors = news.vectors.take(wanted)
    start, stop = coverage.rows_on(coverage.days[wanted[0]], coverage.days[wanted[-1]] + 1)
    everything = pl.DataFrame({"story": coverage.stories[start:stop], "day": coverage.days[start:stop]})
    sizes = everything.select(pl.len().over("story", "day")).to_series().to_numpy()
    for rows, found in batch:
        days, stories = coverage.days[rows], np.unique(coverage.stories[rows], return_inverse=True)[1]
        episodes = np.unique(stories * len(coverage.volumes) + days, return_inverse=True)[1]
        own = vectors.take(np.searchsorted(wanted, rows)).compact()
        yield Pool(rows, np.isin(rows, found), days, news.hours[rows], stories, episodes, sizes[rows - start], own)


@compiled
def _cosines(
    indptr: Array, terms: Array, weights: Array, starts: Array, others: Array, theirs: Array, count: int
) -> Array:
    cosines = np.zeros((len(indptr) - 1, count), np.float32)
    for row in range(len(cosines)):
        own = cosines[row]
        for entry in range(indptr[row], indptr[row + 1]):
            for place in range(np.uint64(starts[terms[entry]]), np.uint64(starts[terms[entry] + 1])):
                own[np.uint32(others[place])] += weights[entry] * theirs[place]
    return cosines


@compiled
def nearest(cosines: Array, columns: Array, count: int) -> tuple[Array, Array]:
    """Return which of some columns have each row's highest values, and those values. Missing ones are 0."""
    places, highest = np.zeros((len(cosines), count), np.int64), np.zeros((len(cosines), count), np.float32)
    for row in range(len(cosines)):
        own, best, where, least = cosines[row], highest[row], places[row], np.float32(0)
        for column in columns:
            if own[np.uint64(column)] > least:
                rank = count - 1
                while rank and best[rank - 1] < own[column]:
                    best[rank], where[rank] = best[rank - 1], where[rank - 1]
                    rank -= 1
                best[rank], where[rank] = own[column], column
                least = best[count - 1]
    return places, highest
