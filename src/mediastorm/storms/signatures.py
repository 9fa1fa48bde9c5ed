"""A matter's signature is the terms that its coverage brought into the news."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mediastorm.arrays import Array, locate
from mediastorm.compiled import compiled
from mediastorm.storms import curves
from mediastorm.storms.constants import CENTROID_TERMS, FEWEST_QUIET_DAYS, QUIET_REACH_DAYS, TRUST_POWER
from mediastorm.storms.coverage import Coverage, groups_of
from mediastorm.storms.news import News
from mediastorm.vectors.language import calendar_terms, term_hashes
from mediastorm.vectors.sparse import Vectors

BATCH_DAYS = 256  # groups that start within this many days share one table of terms by day


@dataclass(frozen=True)
class Signatures:
    weights: Vectors  # of unit length
    familiar: Vectors  # the part of each weight that is not to be trusted alone
    novelties: Array  # of each whole group


def date_terms(language: str) -> Array:
    """The words of a date surge too, and tie one day's templates together, but say nothing of a matter."""
    return np.append(calendar_terms(language), term_hashes([*map(str, range(1, 32))], language))


def centroids_of(members: sparse.csr_array, news: News) -> Vectors:
    return mean_vectors(members, news).unit()


def mean_vectors(members: sparse.csr_array, news: News) -> Vectors:
    """Return the heaviest terms of each group's mean vector."""
    assert news.vectors
    by_article, dates = members.tocsc(), date_terms(news.language)
    partitions = np.flatnonzero(np.diff(by_article.indptr[news.vectors.starts]))
    parts = list(news.vectors.each(_sums, partitions, lambda rows: (by_article[:, rows].tocoo(), dates)))
    groups = np.concatenate([present for present, _ in parts])
    sums = Vectors.stack([part for _, part in parts]).sums(np.arange(len(groups)), groups, members.shape[0])
    return sums.heaviest(CENTROID_TERMS).scaled(1 / np.diff(members.indptr))


def signatures_of(members: sparse.csr_array, news: News, most: int) -> Signatures:
    """Keep some terms of each group: those that weigh most once their use on its quiet days is taken off."""
    centroids, quiet = centroids_of(members, news), quiet_days_of(members, news.coverage)
    novelty = np.ones(len(centroids.data), np.float32)
    batches, owners = news.coverage.spans(members)[0] // BATCH_DAYS, groups_of(centroids.matrix)
    batches[np.diff(quiet.indptr) < FEWEST_QUIET_DAYS] = -1
    for batch in np.unique(batches[batches >= 0]):
        groups = np.flatnonzero(batches == batch)
        novelty[batches[owners] == batch] = _novelty(centroids.take(groups), members[groups], quiet[groups], news)
    new = centroids.data * novelty
    new[np.lexsort((-new, owners))[np.arange(len(new)) - centroids.indptr[owners] >= most]] = 0
    weights = replace(centroids, data=new).unit()
    familiar = replace(centroids, data=weights.data * (1 - novelty**TRUST_POWER))
    novelties = replace(centroids, data=centroids.data**2 * novelty).totals()
    return Signatures(weights.only(new > 0), familiar.only(new > 0), novelties)


def _novelty(centroids: Vectors, members: sparse.csr_array, quiet: sparse.csr_array, news: News) -> Array:
    """Return the share of each term's uses, while its group runs, that is above the term's usual level."""
    centroids, coverage, running = centroids.compact(), news.coverage, news.coverage.curves(members)
    days = np.union1d(running.indices, quiet.indices)
    running, quiet = (
        (part.indptr.astype(np.int64), np.searchsorted(days, part.indices), part.data) for part in (running, quiet)
    )
    uses = daily_uses(centroids.terms, days, news)
    return _above_usual(centroids.indptr, centroids.indices, uses, coverage.volumes[days], running, quiet[:2])


def daily_uses(terms: Array, days: Array, news: News) -> Array:
    """Count the articles that have each of some ascending terms on each of some days."""
    assert news.vectors
    uses, coverage = np.zeros((len(terms), len(days)), np.int32), news.coverage
    partitions = news.vectors.partitions_with(*coverage.rows_on(days, days + 1))
    for own, counts in news.vectors.each(_uses_by_day, partitions, lambda rows: (coverage.days[rows], days, terms)):
        uses[:, own] = counts
    return uses


def quiet_days_of(members: sparse.csr_array, coverage: Coverage) -> sparse.csr_array:
    """Return the days that show the earlier level of each group's terms."""
    starts, days = _quiet_days(*coverage.dated(members), *coverage.reaches(members), coverage.volumes)
    return sparse.csr_array((np.ones(len(days)), days, starts), (members.shape[0], len(coverage.volumes)))


def _sums(vectors: Vectors, members: sparse.coo_array, left_out: Array) -> tuple[Array, Vectors]:
    present, groups = np.unique(members.row, return_inverse=True)
    sums = vectors.sums(members.col, groups, len(present))
    dropped = np.zeros(len(sums.terms) + 1, np.bool_)
    dropped[locate(sums.terms, left_out)] = True
    sums.data[dropped[sums.indices]] = 0
    return present, sums.heaviest(2 * CENTROID_TERMS)


def _uses_by_day(vectors: Vectors, article_days: Array, days: Array, terms: Array) -> tuple[slice, Array]:
    """Return which of some days are the partition's, and the articles that have each term on those."""
    own = slice(*np.searchsorted(days, [article_days[0], article_days[-1] + 1]))
    starts, ends = (vectors.indptr[np.searchsorted(article_days, days[own], side)] for side in ("left", "right"))
    return own, _count_uses(vectors.indices, starts, ends, locate(vectors.terms, terms), len(vectors.terms))


@compiled
def _count_uses(indices: Array, starts: Array, ends: Array, wanted: Array, term_count: int) -> Array:
    counts = np.empty((len(wanted), len(starts)), np.int32)
    for day in range(len(starts)):
        tally = np.zeros(term_count + 1, np.int32)  # a term that the partition lacks is -1, and gets the spare 0
        for term in indices[starts[day] : ends[day]]:
            tally[np.uint32(term)] += 1
        for place, term in enumerate(wanted):
            counts[place, day] = tally[term]
    return counts


@compiled
def _quiet_days(starts: Array, days: Array, firsts: Array, stops: Array, all_volumes: Array) -> tuple[Array, Array]:
    indptr, quiet = np.zeros(len(starts), np.int64), np.empty(len(firsts) * 2 * QUIET_REACH_DAYS, np.int32)
    filled = 0
    for group in range(len(firsts)):
        volumes = all_volumes[firsts[group] : stops[group]]
        counts = curves.daily_counts(days[starts[group] : starts[group + 1]], firsts[group], stops[group])
        first, last = curves.core(counts, volumes, *curves.crest(counts, volumes, np.int64(0), len(counts)))
        for day in curves.quiet_days(volumes, 0.0, first, last)[2]:
            quiet[filled] = firsts[group] + day
            filled += 1
        indptr[group + 1] = filled
    return indptr, quiet[:filled]


@compiled
def _above_usual(
    indptr: Array,
    terms: Array,
    uses: Array,
    volumes: Array,
    running: tuple[Array, Array, Array],
    quiet: tuple[Array, Array],
) -> Array:
    curve_starts, curve_days, counts = running
    quiet_starts, quiet_days = quiet
    novelty = np.empty(len(terms), np.float32)
    for group in range(len(indptr) - 1):
        earlier = quiet_days[quiet_starts[group] : quiet_starts[group + 1]]
        for entry in range(indptr[group], indptr[group + 1]):
            daily, now, articles = uses[terms[entry]], 0.0, 0.0
            for place in range(curve_starts[group], curve_starts[group + 1]):
                now += daily[curve_days[place]] * counts[place] / max(volumes[curve_days[place]], 1)
                articles += counts[place]
            novelty[entry] = max(1 - curves.usual_share(daily, volumes, earlier) * articles / now, 0)
    return novelty
