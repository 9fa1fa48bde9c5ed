"""A study's articles, as they are stored."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.arrays import Array
from mediastorm.corpus.census import Census
from mediastorm.corpus.stacking import stack
from mediastorm.storage.files import scan_table
from mediastorm.storage.folder import DATA, Manifest

OPENING_CHARACTERS = 140


@dataclass(frozen=True)
class Corpus:
    """The periods' files, end to end, have the rows of the index."""

    periods: list[Path]
    index_file: Path
    rejects_file: Path
    sample_file: Path  # a few titles and texts, from which a search is told

    @classmethod
    def of(cls, path: Path, manifest: Manifest) -> "Corpus":
        tables = {name: path / DATA / file for name, file in manifest["tables"].items()}
        return cls(
            [path / DATA / period["file"] for period in manifest["periods"]],
            tables["index"],
            tables["rejects"],
            tables["sample"],
        )

    @cached_property
    def index(self) -> pl.DataFrame:
        """The date, day and outlet, the fingerprints, the `period`, and the row of a repeat's `first_copy`."""
        return scan_table(self.index_file).collect()

    @cached_property
    def starts(self) -> Array:
        numbers = np.arange(len(self.periods) + 1, dtype=np.int32)
        return np.searchsorted(self.index["period"].to_numpy(), numbers)

    @cached_property
    def census(self) -> Census:
        return Census(self.index)

    @property
    def counted(self) -> Array:
        return self.census.counted

    @cached_property
    def counted_starts(self) -> Array:
        return np.searchsorted(self.counted, self.starts)

    @cached_property
    def contents(self) -> Array:
        """Each counted article's hash."""
        return np.asarray(self.index["content"].to_numpy()[self.counted])

    def rejects(self) -> pl.DataFrame:
        """Return the file, row and reason of each."""
        return scan_table(self.rejects_file).drop("record").collect()

    def sample(self) -> pl.DataFrame:
        return scan_table(self.sample_file).collect()

    def counted_in(self, period: int) -> Array:
        return self.counted[self.counted_starts[period] : self.counted_starts[period + 1]]

    def scan(self) -> pl.LazyFrame:
        return stack([scan_table(period) for period in self.periods])

    def look_up(self, rows: Array, *columns: str | pl.Expr) -> pl.DataFrame:
        """Return some columns of some rows, reading only the periods that have any."""
        wanted, places = np.unique(rows, return_inverse=True)
        parts = np.split(wanted, np.searchsorted(wanted, self.starts[1:-1]))
        found = [
            scan_table(file).select(columns).select(pl.all().gather(part - start)).collect()
            for file, start, part in zip(self.periods, self.starts, parts, strict=False)
            if len(part)
        ]
        return pl.concat(found or [scan_table(self.periods[0]).select(columns).clear().collect()])[places]

    def headlines(self, rows: Array) -> pl.Series:
        """Return the titles of some rows, or the start of the text where there is none."""
        titles = self.look_up(rows, "title").to_series()
        untitled = np.flatnonzero((titles == "").to_numpy())
        openings = self.look_up(rows[untitled], pl.col("text").str.head(OPENING_CHARACTERS)).to_series()
        return titles.scatter(untitled, openings.str.replace_all(r"\s+", " "))
