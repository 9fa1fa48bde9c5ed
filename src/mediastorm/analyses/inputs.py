"""All that the analyses need to know of a study, which holds no text."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.settings import Analyses, StormRule
from mediastorm.storms.coverage import Coverage


@dataclass(frozen=True)
class AnalysisInputs:
    """Storms and outlets are numbered by their rows, and days from the corpus's first."""

    articles: pl.DataFrame  # those counted, in order of time: date, day, has_time, outlet, story, topic, wire
    members: pl.DataFrame  # the same for each storm's articles, with storm, article_id, confident and distinct
    storms: pl.DataFrame  # storm_id, label, cut_off, topic, and the day of its `onset`
    outlets: pl.DataFrame  # the table of that name
    topics: pl.DataFrame  # topic, name, terms
    first_day: int  # in days since 1970
    observed: Array  # whether the corpus has each day
    settings: Analyses
    rule: StormRule
    whole_outputs: bool = True  # false for the hits of a keyword search
    totals: pl.DataFrame | None = None  # outlet, day, articles: the true output of outlets, if it is known then

    def of_outlets(self, chosen: Array) -> "AnalysisInputs":
        """Keep the articles of the outlets in a mask. Every storm keeps its onset and its topic."""
        kept = pl.lit(pl.Series(chosen)).gather("outlet")
        totals = None if self.totals is None else self.totals.filter(kept)
        return dataclasses.replace(
            self,
            articles=self.articles.filter(kept),
            members=self.members.filter(kept),
            totals=None if totals is None or totals.is_empty() else totals,
        )

    @property
    def shares_unknown(self) -> bool:
        return not self.whole_outputs and self.totals is None

    @cached_property
    def coverage(self) -> Coverage:
        days, outlets, stories = (self.articles[name].to_numpy() for name in ("day", "outlet", "story"))
        return Coverage.of(days, outlets, stories, self.first_day, self.totals, self.shares_unknown)

    def by_storm(self) -> dict[int, pl.DataFrame]:
        """Return the members of each storm that has any."""
        parts = self.members.partition_by("storm")
        return {part["storm"][0]: part for part in sorted(parts, key=lambda part: part["storm"][0])}

    def of_storm(self, column: str) -> pl.Expr:
        return pl.lit(self.storms[column]).gather("storm").alias(column)

    def of_outlet(self, column: str) -> pl.Expr:
        return pl.lit(self.outlets[column]).gather("outlet").alias(column)

    def date_of(self, day: str) -> pl.Expr:
        return (pl.col(day) + self.first_day).cast(pl.Int32).cast(pl.Date)

    def knows(self, column: str) -> bool:
        """Whether an outlet column has a value for any outlet."""
        return self.outlets[column].null_count() < self.outlets.height


def cross_count(articles: pl.DataFrame, down: str, across: str, shape: tuple[int, int]) -> sparse.csr_array:
    """Count articles by the numbers in two of their columns."""
    places = (articles[down].to_numpy(), articles[across].to_numpy())
    return sparse.csr_array((np.ones(articles.height, np.float32), places), shape)
