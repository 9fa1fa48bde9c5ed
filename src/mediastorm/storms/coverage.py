"""Who published when: all that the storm rules need to know of a corpus besides its words."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.corpus.voices import voices_of
from mediastorm.storms.constants import REACH_DAYS


@dataclass(frozen=True)
class Coverage:
    """The counted articles, in order of day. Days are numbered from the corpus's first, outlets and stories from 0."""

    days: Array
    outlets: Array
    stories: Array
    first_day: int  # in days since 1970
    output: sparse.csr_array  # articles by day and outlet, for reading curves against
    known_output: pl.DataFrame  # the `articles` of each `outlet` and `day`, for outlets whose whole output is known
    shares_unknown: bool  # the corpus is only a part of the output, and nobody knows of what
    originals: Array  # for each article, the row of the first one with its text
    totals: pl.DataFrame | None  # the true `articles` of each `outlet` and `day`, if the corpus is only a part of them

    @classmethod
    def of(
        cls,
        days: Array,
        outlets: Array,
        stories: Array,
        first_day: int = 0,
        totals: pl.DataFrame | None = None,
        unknown: bool = False,
        originals: Array | None = None,
    ) -> "Coverage":
        # Counted by outlet, the articles are already in order of day, which spares a sort.
        output = sparse.csc_array((np.ones(len(days)), (days, outlets))).tocsr()
        own = output.tocoo()
        known = pl.DataFrame({"day": own.row, "outlet": own.col, "articles": own.data})
        if totals is not None:
            known = totals.select("day", "outlet", "articles")
            given_days, given_outlets, given = (column.to_numpy() for column in known)
            output.resize(max(output.shape[0], given_days.max() + 1), max(output.shape[1], given_outlets.max() + 1))
            output = sparse.csr_array((given.astype(float), (given_days, given_outlets)), output.shape).maximum(output)
        elif unknown:  # so it is taken to be steady
            known, every = known.clear(), np.arange(output.shape[0])
            output = sparse.csr_array((np.full(len(every), len(days) / len(every)), (every, 0 * every)), output.shape)
        originals = np.arange(len(days), dtype=np.int32) if originals is None else originals
        return cls(days, outlets, stories, first_day, output, known.cast(pl.Int32), unknown, originals, totals)

    def only(self, kept: Array) -> "Coverage":
        """Keep the articles that are marked, each as a text of its own."""
        days, outlets, stories = (each[kept] for each in (self.days, self.outlets, self.stories))
        return Coverage.of(days, outlets, stories, self.first_day, self.totals, self.shares_unknown)

    @cached_property
    def is_original(self) -> Array:
        return np.asarray(self.originals == np.arange(len(self.days), dtype=np.int32))

    @cached_property
    def voices(self) -> Array:
        """For each outlet, the one that stands for all with which it shares most of its copy."""
        return voices_of(self.outlets, self.originals)

    def until(self, day: int) -> "Coverage":
        """Leave out all that is later than a day."""
        rows = slice(np.searchsorted(self.days, day, "right"))
        return replace(
            self,
            days=self.days[rows],
            outlets=self.outlets[rows],
            stories=self.stories[rows],
            originals=self.originals[rows],
            output=self.output[: day + 1],
            known_output=self.known_output.filter(pl.col("day") <= day),
        )

    @cached_property
    def volumes(self) -> Array:
        """Articles on each day."""
        return np.asarray(self.output.sum(axis=1))

    @cached_property
    def by_story(self) -> sparse.csr_array:
        return self.members(self.stories, np.arange(len(self.days), dtype=np.int32))

    @cached_property
    def _day_starts(self) -> Array:
        return np.searchsorted(self.days, np.arange(len(self.volumes) + 1, dtype=self.days.dtype))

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

    def between(self, members: sparse.csr_array, firsts: Array, lasts: Array) -> Array:
        """Mark each group's stored members from one day to another."""
        starts, stops = (np.repeat(rows, np.diff(members.indptr)) for rows in self.rows_on(firsts, lasts + 1))
        return np.asarray((members.indices >= starts) & (members.indices < stops))

    def with_copies(self, members: sparse.csr_array) -> sparse.csr_array:
        """Turn groups of distinct texts into groups of all the articles that have them, up to the last text's day."""
        rows, texts = np.arange(len(self.days), dtype=np.int32), np.cumsum(self.is_original, dtype=np.int32) - 1
        spread = members @ self.members(texts[self.originals], rows)
        spread.sort_indices()
        last_texts = np.flatnonzero(self.is_original)[members.indices[members.indptr[1:] - 1]]
        return only(spread, self.days[spread.indices] <= self.days[last_texts][groups_of(spread)])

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
