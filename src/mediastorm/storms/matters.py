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
    scored: Array  # for each group, whether those scores are probabilities
    followed: Array  # for each group, whether it was followed. If not, it has neither rise nor novelty
    rises: Array  # its peak over its usual level, or NaN if no other days show that
    novelties: Array  # the share of the use of its main terms that is above their usual level

    @classmethod
    def unfollowed(cls, members: sparse.csr_array) -> "Matters":
        groups = members.shape[0]
        return cls(members, *np.zeros((2, groups), np.bool_), *np.full((2, groups), np.nan))

    @classmethod
    def stack(cls, parts: Sequence["Matters"]) -> "Matters":
        figures = map(np.concatenate, zip(*(part.figures.values() for part in parts), strict=True))
        return cls(sparse.vstack([part.members for part in parts], format="csr"), *figures)

    @classmethod
    def of_table(cls, table: pl.DataFrame, articles: int) -> "Matters":
        return cls(members_in(table, articles), *(table[field.name].to_numpy() for field in fields(cls)[1:]))

    def table(self) -> pl.DataFrame:
        """Return a row for each group."""
        listed = {"rows": self.members.indices.astype(np.int32), "scores": self.members.data}
        return pl.DataFrame(
            {name: lists_of(values, self.members.indptr) for name, values in listed.items()} | self.figures
        )

    def __len__(self) -> int:
        return len(self.rises)

    @property
    def figures(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)[1:]}

    @property
    def sizes(self) -> Array:
        return np.asarray(np.diff(self.members.indptr))

    def take(self, wanted: Array) -> "Matters":
        """Keep the groups that are marked or listed."""
        groups = np.arange(len(self))[wanted]
        return Matters(self.members[groups], *(figure[groups] for figure in self.figures.values()))

    def only(self, wanted: Array) -> "Matters":
        """Keep the stored members that are marked."""
        return replace(self, members=only(self.members, wanted))

    def merged(self, left: Array, right: Array) -> "Matters":
        """Fold groups into their larger partners, whose figures hold, and leave each article to its best match."""
        old, (hosts, leading) = self.members, merge_into_larger(self.sizes, left, right)
        kept, starts = _share_out(old.indptr, old.indices, old.data, hosts, len(leading), old.shape[1])
        members = sparse.csr_array((old.data[kept], old.indices[kept], starts), (len(leading), old.shape[1]))
        return Matters(members, *(figure[leading] for figure in self.figures.values()))


def members_in(table: pl.DataFrame, articles: int) -> sparse.csr_array:
    """Take a table with lists of `rows` and their `scores`."""
    starts = offsets(table["rows"].list.len().to_numpy()).astype(np.int32)
    rows, scores = (table[name].explode().drop_nulls().to_numpy(writable=True) for name in ("rows", "scores"))
    return sparse.csr_array((scores, rows, starts), (table.height, articles))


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
