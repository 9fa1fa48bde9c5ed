"""Finding the articles that match a group's signature."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.settings import Surges
from mediastorm.storms.coverage import Coverage, groups_of
from mediastorm.storms.memo import Memo, fingerprints, mixed
from mediastorm.storms.signatures import Signatures, TermProfiles, quiet_days_of
from mediastorm.vectors.sparse import Vectors


@dataclass(frozen=True)
class Matches:
    scores: sparse.csr_array  # of the articles in each group's reach that are about its matter
    breadths: Array  # for each score, the cosine less all that one term gives
    novelties: Array


def match_signatures(seeds: sparse.csr_array, profiles: TermProfiles, settings: Surges, memo: Memo) -> Matches:
    coverage, store = profiles.coverage, profiles.store
    quiet, until = quiet_days_of(seeds, coverage), coverage.spans(seeds)[1]
    np.maximum.at(until, groups_of(quiet), quiet.indices)
    keys = mixed(memo.keys(seeds, until), fingerprints(quiet.indptr, quiet.indices))
    signatures = memo.recall(
        "signatures",
        keys,
        Signatures,
        lambda groups: profiles.signatures(seeds[groups], quiet[groups], settings.signature_terms, memo),
    )
    # A group's matches are kept by period, since a new day leaves all but the last as they were.
    reaches = np.column_stack(coverage.reaches(seeds))
    groups, periods = store.periods_with(*coverage.rows_on(*reaches.T))

    def work_out(pairs: Array) -> sparse.csr_array:
        order = np.argsort(periods[pairs], kind="stable")
        distinct, firsts = np.unique(periods[pairs[order]], return_index=True)
        asking = dict(zip(distinct.tolist(), np.split(groups[pairs[order]], firsts[1:]), strict=True))

        def arguments(period: int, rows: slice) -> tuple[object, ...]:
            near = asking[period]
            own = (signatures.weights.take(near).compact(), signatures.familiar.take(near).compact(), reaches[near])
            return *own, coverage.days[rows], rows.start, seeds.shape[1], settings.match_similarity

        return sparse.vstack(list(store.each(_match, distinct, arguments)), format="csr")[np.argsort(order)]

    versions = memo.version(coverage.days[store.starts[periods]])
    by_period = memo.recall("matches", mixed(keys[groups], versions), sparse.csr_array, work_out)
    starts = by_period.indptr[np.searchsorted(groups, np.arange(seeds.shape[0] + 1))]
    scores = sparse.csr_array((by_period.data.real.copy(), by_period.indices, starts), seeds.shape)
    return Matches(scores, by_period.data.imag, signatures.novelties)


def match_own_stories(seeds: sparse.csr_array, coverage: Coverage) -> Matches:
    """Match each seed to the articles of its story and no others."""
    whole = coverage.by_story[coverage.stories[seeds.indices[seeds.indptr[:-1]]]]
    firsts, stops = coverage.reaches(seeds)
    near = coverage.between(whole, firsts, stops - 1)
    return Matches(near, near.data, np.ones(seeds.shape[0]))


def _match(
    vectors: Vectors,
    weights: Vectors,
    familiar: Vectors,
    reaches: Array,
    days: Array,
    first_row: int,
    articles: int,
    threshold: float,
) -> sparse.csr_array:
    weighted, familiar_by_term = (part.over(vectors.terms).matrix.tocsc() for part in (weights, familiar))
    by_term = (weighted.indptr, weighted.indices, weighted.data, familiar_by_term.data)
    rows, groups, scores = _score((vectors.indptr, vectors.indices, vectors.data), by_term, days, reaches, threshold)
    return sparse.csr_array((scores, (groups, rows + np.int32(first_row))), (len(reaches), articles))


@compiled
def _score(
    articles: tuple[Array, Array, Array],
    by_term: tuple[Array, Array, Array, Array],
    days: Array,
    reaches: Array,
    threshold: float,
) -> tuple[Array, Array, Array]:
    """Score by cosine, less the most doubtful part that one term gives: a familiar name alone is no match.

    Return the row and group of each match, and its score and breadth as one complex number, which a matrix can hold.
    """
    indptr, indices, data = articles
    term_starts, groups, weights, familiar = by_term
    parts = np.zeros((len(reaches), 3), np.float32)  # the cosine, the most doubtful part and the largest
    touched = np.empty(len(reaches) + 1, np.uint32)
    rows, matched, scores = [np.int32(0)][:0], [np.int32(0)][:0], [np.complex64(0)][:0]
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
                parts[group, 2] = max(parts[group, 2], weight * weights[place])
        for group in touched[:reached]:
            score = parts[group, 0] - parts[group, 1]
            if score >= threshold and reaches[group, 0] <= days[row] < reaches[group, 1]:
                rows.append(np.int32(row))
                matched.append(np.int32(group))
                scores.append(np.complex64(complex(score, parts[group, 0] - parts[group, 2])))
            parts[group, 0] = parts[group, 1] = parts[group, 2] = 0
    return np.array(rows), np.array(matched), np.array(scores)
