"""Which groups of articles are about one thing."""

import numpy as np
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.stories.neighbours import find_neighbours
from mediastorm.storms.constants import JOIN_EFFORT, JOIN_REACH_DAYS
from mediastorm.storms.news import News
from mediastorm.storms.signatures import centroids_of


def alike_pairs(members: sparse.csr_array, news: News, least: float) -> tuple[Array, Array]:
    """Return the pairs of groups for which the cosine of their words times the root of that of their curves is high."""
    coverage, starts = news.coverage, members.indptr[:-1]
    middles = np.add.reduceat(coverage.dated(members)[1], starts, dtype=np.int64) / np.diff(members.indptr)
    by_time = np.lexsort((members.indices[starts], middles))
    firsts, ends = (np.searchsorted(middles[by_time], middles[by_time] + side * JOIN_REACH_DAYS) for side in (-1, 1))
    pairs = find_neighbours(centroids_of(members[by_time], news), firsts, ends, least, JOIN_EFFORT)
    apart = pairs.rows != pairs.others
    left, right = by_time[pairs.rows[apart]], by_time[pairs.others[apart]]
    alike = pairs.similarities[apart] * np.sqrt(_timing(coverage.curves(members), left, right)) >= least
    return left[alike], right[alike]


def overlapping_pairs(members: sparse.csr_array, share: float) -> tuple[Array, Array]:
    """Return the pairs of groups in which one has some share of its articles in the other."""
    sizes = np.diff(members.indptr)
    held = sparse.csr_array((np.ones(members.nnz, np.int32), members.indices, members.indptr), members.shape)
    shared = (held @ held.T).tocoo()
    within = shared.data >= share * np.minimum(sizes[shared.row], sizes[shared.col])
    return shared.row[within], shared.col[within]


def merge_into_larger(sizes: Array, left: Array, right: Array) -> tuple[Array, Array]:
    """Number groups anew, largest first. Each goes to the first partner that has not itself gone to a larger one.

    Return each group's new number, and the group that leads each of those.
    """
    largest_first = np.argsort(-sizes, kind="stable")
    ranks = np.argsort(largest_first)
    larger, smaller = np.minimum(ranks[left], ranks[right]), np.maximum(ranks[left], ranks[right])
    order = np.lexsort((larger, smaller))
    hosts = list(range(len(sizes)))
    for host, guest in zip(larger[order].tolist(), smaller[order].tolist(), strict=True):
        if hosts[host] == host and hosts[guest] == guest:
            hosts[guest] = host
    leading, numbers = np.unique(np.array(hosts, np.int64), return_inverse=True)
    return numbers[ranks], largest_first[leading]


def _timing(curves: sparse.csr_array, left: Array, right: Array) -> Array:
    """Return the cosine of the three-day counts of each pair of groups."""
    days = curves.shape[1]
    three_day = sparse.diags_array([1.0] * 3, offsets=[0, 1, 2], shape=(days, days + 2))
    one, other = curves[left] @ three_day, curves[right] @ three_day
    return np.asarray((one * other).sum(axis=1) / np.sqrt((one * one).sum(axis=1) * (other * other).sum(axis=1)))
