"""All that a storm rule reads of a corpus."""

from collections.abc import Callable
from dataclasses import dataclass, replace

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

    def headlines(self, rows: Array) -> pl.Series:
        if rows.max(initial=-1) >= len(self.coverage.days):
            raise IndexError("a headline was asked for that is later than this news")
        return self.look_up_headlines(rows)

    def until(self, day: int) -> "News":
        """Leave out all that is later than a day, so that a result cannot depend on it."""
        if day >= len(self.coverage.volumes) - 1:
            return self
        coverage = self.coverage.until(day)
        return replace(self, coverage=coverage, vectors=self.vectors and self.vectors.head(len(coverage.days)))
