"""Who published when: all that the storm rules need to know of a corpus besides its words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array, numbered, offsets

REACH_DAYS = 100  # how far before and after its known articles a matter is followed


@dataclass(frozen=True)
class Coverage:
    """The counted articles, in order of day. Days are numbered from the corpus's first, outlets and stories from 0."""

    days: Array
    outlets: Array
    stories: Array
    first_day: int  # in days since 1970
    totals: pl.DataFrame | None = None  # outlet, day, articles: the true output, where the corpus has only a part
    shares_unknown: bool = False  # it has only a part, and nobody knows of what

    @classmethod
    def of(
        cls, days: Array, outlets: Array, names: pl.Series, stories: Array, totals: pl.DataFrame | None, unknown: bool
    ) -> "Coverage":
        """Take days since 1970, and totals that have the outlets' names."""
        first_day = int(days[0])
        if totals is not None:
            first_day = min(first_day, totals["day"].cast(pl.Int32).to_numpy().min().item())
            outlet = pl.Series(numbered(totals["outlet"], names))
            totals = totals.with_columns(outlet=outlet, day=pl.col("day").cast(pl.Int32) - first_day).cast(pl.Int32)
        return cls(days - first_day, outlets, stories, first_day, totals, unknown)

    @cached_property
    def known_output(self) -> pl.DataFrame:
        """The `articles` of each outlet and day, for the outlets whose whole output is known."""
        if self.totals is not None:
            return self.totals
        own = self._own_output.tocoo()
        counts = pl.DataFrame({"day": own.row, "outlet": own.col, "articles": own.data}).cast(pl.Int32)
        return counts.clear() if self.shares_unknown else counts

    @cached_property
    def output(self) -> sparse.csr_array:
        """Articles by day and outlet, for reading curves against. An unknown output is taken to be steady."""
        own = self._own_output
        if self.shares_unknown:
            days = np.arange(own.shape[0])
            return sparse.csr_array((np.full(len(days), len(self.days) / len(days)), (days, 0 * days)), own.shape)
        if self.totals is None:
            return own
        days, outlets, articles = (self.totals[name].to_numpy() for name in ("day", "outlet", "articles"))
        shape = (max(own.shape[0], days.max() + 1), own.shape[1])
        return sparse.csr_array((articles.astype(np.float64), (days, outlets)), shape).maximum(
            sparse.csr_array((np.ones(len(self.days)), (self.days, self.outlets)), shape)
        )

    @cached_property
    def volumes(self) -> Array:
        """Articles on each day."""
        return np.asarray(self.output.sum(axis=1))

    @cached_property
    def _own_output(self) -> sparse.csr_array:
        # Counted by outlet, the articles are already in order of day, which spares a sort.
        return sparse.csc_array((np.ones(len(self.days)), (self.days, self.outlets))).tocsr()

    @cached_property
    def by_story(self) -> sparse.csr_array:
        return self.members(self.stories, np.arange(len(self.days), dtype=np.int32))

    @cached_property
    def _day_starts(self) -> Array:
        return offsets(self._own_output.sum(axis=1).astype(np.int64))

    def rows_on(self, starts: Array, stops: Array) -> tuple[Array, Array]:
        """Turn ranges of days into ranges of rows."""
        return self._day_starts.take(starts, mode="clip"), self._day_starts.take(stops, mode="clip")

    def dated(self, members: sparse.csr_array) -> tuple[Array, Array]:
        """Return where each group starts in a list of the members' days, and that list."""
        return members.indptr.astype(np.int64), self.days[members.indices]

    def spans(self, members: sparse.csr_array) -> tuple[Array, Array]:
        """Return the first and the last day of groups that have articles."""
        return self.days[members.indices[members.indptr[:-1]]], self.days[members.indices[members.indptr[1:] - 1]]

    def reaches(self, members: sparse.csr_array) -> tuple[Array, Array]:
        """Return the range of days over which each group's matter is followed."""
        firsts, lasts = (days.astype(np.int64) for days in self.spans(members))
        return np.maximum(firsts - REACH_DAYS, 0), np.minimum(lasts + REACH_DAYS + 1, len(self.volumes))

    def between(self, members: sparse.csr_array, firsts: Array, lasts: Array) -> sparse.csr_array:
        """Keep each group's members from one day to another."""
        starts, stops = (np.repeat(rows, np.diff(members.indptr)) for rows in self.rows_on(firsts, lasts + 1))
        return only(members, (members.indices >= starts) & (members.indices < stops))

    def members(self, groups: Array, rows: Array) -> sparse.csr_array:
        """Return a matrix with a row for each group, which holds a score of 1 for each of the group's articles."""
        places = (groups.astype(np.int32, copy=False), rows.astype(np.int32, copy=False))
        return sparse.csr_array((np.ones(len(rows), np.float32), places), (groups.max(initial=-1) + 1, len(self.days)))

    def curves(self, members: sparse.csr_array) -> sparse.csr_array:
        """Return each group's articles on each day."""
        places = (groups_of(members), self.days[members.indices])
        return sparse.csr_array((np.ones(members.nnz), places), (members.shape[0], len(self.volumes)))

    def listing(self, members: sparse.csr_array) -> pl.DataFrame:
        """Return the group, row, outlet and day of each member."""
        rows = members.indices
        columns = {"group": groups_of(members), "row": rows, "outlet": self.outlets[rows], "day": self.days[rows]}
        return pl.DataFrame(columns).cast(pl.Int32)


def groups_of(members: sparse.csr_array) -> Array:
    """Return the group of each stored member."""
    return np.repeat(np.arange(members.shape[0], dtype=np.int32), np.diff(members.indptr))


def only(members: sparse.csr_array, wanted: Array) -> sparse.csr_array:
    """Keep some of the stored members."""
    kept = np.flatnonzero(wanted)
    indptr = np.searchsorted(kept, members.indptr).astype(members.indices.dtype)
    return sparse.csr_array((members.data[kept], members.indices[kept], indptr), members.shape)
