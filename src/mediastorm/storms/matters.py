"""A matter is all the coverage of one thing, from its onset to its end."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array, lists_of, offsets
from mediastorm.compiled import compiled
from mediastorm.storms.coverage import only
from mediastorm.storms.joining import merge_into_larger


@dataclass(frozen=True)
class Matters:
    """Groups of articles, and how far each stands out from the usual."""

    members: sparse.csr_array  # a row for each group, with its articles' scores
    narrow: Array  # for each stored member, whether its match rests on little but one term
    followed: Array  # for each group, whether it was followed. If not, it has neither rise nor novelty
    rises: Array  # its peak over its usual level, or NaN if no other days show that
    novelties: Array  # the share of the use of its main terms that is above their usual level

    @classmethod
    def unfollowed(cls, members: sparse.csr_array) -> "Matters":
        groups = members.shape[0]
        return cls(members, np.zeros(members.nnz, np.bool_), np.zeros(groups, np.bool_), *np.full((2, groups), np.nan))

    @classmethod
    def stack(cls, parts: Sequence["Matters"]) -> "Matters":
        arrays = (np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)[1:])
        return cls(sparse.vstack([part.members for part in parts], format="csr"), *arrays)

    @classmethod
    def of_table(cls, table: pl.DataFrame, articles: int) -> "Matters":
        starts = offsets(table["rows"].list.len().to_numpy()).astype(np.int32)
        rows, scores, narrow = (
            table[name].explode().drop_nulls().to_numpy(writable=True) for name in table.columns[:3]
        )
        members = sparse.csr_array((scores, rows, starts), (table.height, articles))
        return cls(members, narrow, *(table[name].to_numpy() for name in table.columns[3:]))

    def table(self) -> pl.DataFrame:
        """Return a row for each group."""
        listed = {"rows": self.members.indices.astype(np.int32), "scores": self.members.data, "narrow": self.narrow}
        lists = {name: lists_of(values, self.members.indptr) for name, values in listed.items()}
        return pl.DataFrame({**lists, "followed": self.followed, "rise": self.rises, "novelty": self.novelties})

    def __len__(self) -> int:
        return len(self.rises)

    @property
    def sizes(self) -> Array:
        return np.asarray(np.diff(self.members.indptr))

    def take(self, wanted: Array) -> "Matters":
        """Keep the groups that are marked."""
        members, narrow = self.members[np.flatnonzero(wanted)], self.narrow[np.repeat(wanted, self.sizes)]
        return Matters(members, narrow, self.followed[wanted], self.rises[wanted], self.novelties[wanted])

    def only(self, wanted: Array) -> "Matters":
        """Keep the stored members that are marked."""
        return replace(self, members=only(self.members, wanted), narrow=self.narrow[wanted])

    def merged(self, left: Array, right: Array) -> "Matters":
        """Fold groups into their larger partners, whose figures hold, and leave each article to its best match."""
        old, (hosts, leading) = self.members, merge_into_larger(self.sizes, left, right)
        kept, starts = _share_out(old.indptr, old.indices, old.data, hosts, len(leading), old.shape[1])
        members = sparse.csr_array((old.data[kept], old.indices[kept], starts), (len(leading), old.shape[1]))
        return Matters(members, self.narrow[kept], self.followed[leading], self.rises[leading], self.novelties[leading])


@compiled
def _share_out(
    indptr: Array, rows: Array, scores: Array, hosts: Array, host_count: int, articles: int
) -> tuple[Array, Array]:
    """Give each article to the host of the first group where it scores best.

    Return the winning entries, by host and then by article, and where each host's start.
    """
    owners, best = np.full(articles, -1, np.int32), np.zeros(articles, np.int32)
    for group in range(len(hosts)):
        for entry in range(indptr[group], indptr[group + 1]):
            if owners[rows[entry]] < 0 or scores[entry] > scores[best[rows[entry]]]:
                owners[rows[entry]], best[rows[entry]] = hosts[group], entry
    starts = np.zeros(host_count + 2, np.int32)
    for owner in owners:
        starts[owner + 2] += owner >= 0
    for host in range(host_count):
        starts[host + 2] += starts[host + 1]
    kept = np.empty(starts[-1], np.int32)
    for row, owner in enumerate(owners):
        if owner >= 0:
            kept[starts[owner + 1]] = best[row]
            starts[owner + 1] += 1
    return kept, starts[:-1]
