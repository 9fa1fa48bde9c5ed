"""Which groups of articles are about one thing."""

import numpy as np
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.stories.neighbours import find_neighbours
from mediastorm.storms.coverage import groups_of
from mediastorm.storms.memo import Memo, mixed
from mediastorm.storms.signatures import TermProfiles

JOIN_REACH_DAYS = 30
JOIN_EFFORT = 2000


def alike_pairs(members: sparse.csr_array, profiles: TermProfiles, least: float, memo: Memo) -> tuple[Array, Array]:
    """Return the pairs of groups for which the cosine of their words times the root of that of their curves is high.

    The groups share no article, so each is known by its first.
    """
    coverage, names = profiles.coverage, members.indices[members.indptr[:-1]]
    middles = np.add.reduceat(coverage.dated(members)[1], members.indptr[:-1], dtype=np.int64) / np.diff(members.indptr)
    by_time = np.lexsort((names, middles))
    firsts, ends = (np.searchsorted(middles[by_time], middles[by_time] + side * JOIN_REACH_DAYS) for side in (-1, 1))

    def partners(asking: Array) -> sparse.csr_array:
        edges = np.bincount(firsts[asking], minlength=len(ends) + 1) - np.bincount(
            ends[asking], minlength=len(ends) + 1
        )
        near = np.flatnonzero(np.cumsum(edges))
        groups, own = members[by_time[near]], np.searchsorted(near, asking)
        starts, stops = np.zeros((2, len(near)), np.int64)
        starts[own], stops[own] = np.searchsorted(near, firsts[asking]), np.searchsorted(near, ends[asking])
        pairs = find_neighbours(profiles.centroids(groups, memo), starts, stops, least, JOIN_EFFORT)
        apart = pairs.rows != pairs.others
        left, right = pairs.rows[apart], pairs.others[apart]
        alike = pairs.similarities[apart] * np.sqrt(_timing(coverage.curves(groups), left, right)) >= least
        places = (np.searchsorted(own, left[alike]), names[by_time[near[right[alike]]]])
        return sparse.csr_array((np.ones(alike.sum(), np.bool_), places), (len(asking), members.shape[1]))

    # A group's partners depend on all the groups that it is compared with.
    keys = memo.keys(members, coverage.spans(members)[1])[by_time]
    running = np.append(np.uint64(0), np.cumsum(keys))
    found = memo.recall("partners", mixed(keys, running[ends] - running[firsts]), sparse.csr_array, partners)
    by_name = np.argsort(names)
    return by_time[groups_of(found)], by_name[np.searchsorted(names[by_name], found.indices)]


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
