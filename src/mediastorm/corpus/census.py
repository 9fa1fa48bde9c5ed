"""A corpus's articles, counted by outlet."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from mediastorm.arrays import Array, numbered
from mediastorm.corpus.duplicates import first_texts


@dataclass(frozen=True)
class Census:
    articles: pl.DataFrame  # an index: with day, outlet, outlet_as_given, fingerprints, and a repeat's first_copy
    starts: Array  # the row with which each partition starts

    @cached_property
    def counted(self) -> Array:
        """The rows that are no repeats."""
        return np.flatnonzero(self.articles["first_copy"].is_null().to_numpy())

    @cached_property
    def days(self) -> Array:
        """Each counted article's, in days since 1970."""
        return np.asarray(self.articles["day"].to_physical().to_numpy()[self.counted])

    @cached_property
    def names(self) -> pl.Series:
        """The outlets, in the order of their first articles."""
        return self.articles["outlet"].gather(self.counted).unique(maintain_order=True)

    @cached_property
    def outlets(self) -> Array:
        """Each counted article's place among the names."""
        return np.asarray(numbered(self.articles["outlet"].gather(self.counted), self.names))

    @cached_property
    def originals(self) -> Array:
        """For each counted article, the place among those of the first with its text."""
        partitions = np.searchsorted(self.starts, self.counted, "right")
        return first_texts(
            self.articles.select("outlet", "day", "body", "copy")[self.counted].with_columns(partition=partitions)
        )

    @cached_property
    def daily(self) -> pl.DataFrame:
        """The counted `articles` of each `outlet` and `day` that has any, in that order."""
        by_name, first = self.names.arg_sort(), int(self.days.min(initial=0))
        ranks = np.argsort(by_name.to_numpy())
        cells, counts = np.unique(ranks[self.outlets] << 32 | self.days - first, return_counts=True)
        days = pl.Series(cells % 2**32 + first).cast(pl.Date)
        return pl.DataFrame({"outlet": self.names.gather(by_name).gather(cells >> 32), "day": days, "articles": counts})

    @cached_property
    def spellings(self) -> pl.DataFrame:
        """The counted `articles` and the `duplicates` of each `outlet` and `outlet_as_given`."""
        spellings = self.articles.lazy().group_by("outlet", "outlet_as_given")
        counts = spellings.agg(articles=pl.len(), duplicates=pl.count("first_copy")).collect(engine="streaming")
        return counts.with_columns(pl.col("articles") - pl.col("duplicates"))
