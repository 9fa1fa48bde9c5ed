"""All that a storm rule reads of a corpus."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from mediastorm.arrays import Array
from mediastorm.storms.coverage import Coverage
from mediastorm.vectors.store import VectorStore


@dataclass(frozen=True)
class News:
    coverage: Coverage
    vectors: VectorStore | None  # none if the stories are the user's own coding
    language: str
    look_up_headlines: Callable[[Array], pl.Series]
    hours: Array  # each article's time

    @cached_property
    def distinct(self) -> "News":
        """The first article with each text, and none of its copies."""
        kept = self.coverage.is_original
        if kept.all():
            return self
        rows, vectors = np.flatnonzero(kept), self.vectors and self.vectors.only(kept)
        return News(
            self.coverage.only(kept), vectors, self.language, lambda some: self.headlines(rows[some]), self.hours[rows]
        )

    def headlines(self, rows: Array) -> pl.Series:
        if rows.max(initial=-1) >= len(self.coverage.days):
            raise IndexError("a headline was asked for that is later than this news")
        return self.look_up_headlines(rows)

    def until(self, day: int) -> "News":
        """Leave out all that is later than a day, so that a result cannot depend on it."""
        if day >= len(self.coverage.volumes) - 1:
            return self
        coverage = self.coverage.until(day)
        return replace(
            self,
            coverage=coverage,
            vectors=self.vectors and self.vectors.head(len(coverage.days)),
            hours=self.hours[: len(coverage.days)],
        )
