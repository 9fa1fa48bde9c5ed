"""A study's articles, as they are stored."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.arrays import Array, offsets
from mediastorm.corpus import rejects
from mediastorm.corpus.census import Census
from mediastorm.corpus.columns import DATABASE
from mediastorm.corpus.stacking import stack
from mediastorm.corpus.visible import visible_start
from mediastorm.storage.files import scan_table
from mediastorm.storage.manifest import Manifest

OPENING_CHARACTERS = 140


@dataclass(frozen=True)
class Corpus:
    """The partitions' files, end to end, have the rows of the index."""

    partitions: list[Path]
    starts: Array  # each partition's first row, and the number of rows
    index_file: Path
    sample_file: Path  # a few titles and texts, from which a search is told
    rejects_files: list[Path]

    @classmethod
    def of(cls, manifest: Manifest) -> "Corpus":
        starts = offsets(np.array([partition.articles for partition in manifest.partitions]))
        return cls(
            manifest.partition_files(),
            starts,
            manifest.file("index"),
            manifest.file("sample"),
            manifest.rejects_files(),
        )

    @cached_property
    def index(self) -> pl.DataFrame:
        """The date, day and outlet, the fingerprints, and the row of a repeat's `first_copy`."""
        return scan_table(self.index_file).collect()

    @cached_property
    def census(self) -> Census:
        return Census(self.index, self.starts)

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

    @cached_property
    def hours(self) -> Array:
        """Each counted article's time, in hours since 1970."""
        return np.asarray(self.index["date"].dt.epoch("s").to_numpy()[self.counted] / 3600)

    def rejects(self) -> pl.DataFrame:
        """Return the file, row and reason of each."""
        return scan_rejects(self.rejects_files).drop("record").sort(pl.all()).collect()

    def sample(self) -> pl.DataFrame:
        """Return the `content`, `outlet`, `title`, `text` and `database` of a few articles."""
        sample = scan_table(self.sample_file).collect()
        if DATABASE in sample:
            return sample
        outlets = self.index.select("content", "outlet").join(sample, on="content").unique("content").sort("content")
        return outlets.with_columns(pl.lit(None, pl.String).alias(DATABASE))  # earlier versions kept neither

    def counted_in(self, partition: int) -> Array:
        return self.counted[self.counted_starts[partition] : self.counted_starts[partition + 1]]

    def scan(self) -> pl.LazyFrame:
        return stack([scan_table(partition) for partition in self.partitions])

    def look_up(self, rows: Array, *columns: str | pl.Expr) -> pl.DataFrame:
        """Return some columns of some rows, reading only the partitions that have any."""
        wanted, places = np.unique(rows, return_inverse=True)
        parts = np.split(wanted, np.searchsorted(wanted, self.starts[1:-1]))
        found = [
            scan_table(file).select(columns).select(pl.all().gather(part - start)).collect()
            for file, start, part in zip(self.partitions, self.starts, parts, strict=False)
            if len(part)
        ]
        return pl.concat(found or [scan_table(self.partitions[0]).select(columns).clear().collect()])[places]

    def headlines(self, rows: Array) -> pl.Series:
        """Return the titles of some rows, or the start of the text where there is none."""
        titles = self.look_up(rows, "title").to_series()
        untitled = np.flatnonzero((titles == "").to_numpy())
        openings = visible_start(self.look_up(rows[untitled], "text").to_series(), OPENING_CHARACTERS)
        return titles.scatter(untitled, openings.str.replace_all(r"\s+", " "))


def scan_rejects(files: list[Path]) -> pl.LazyFrame:
    return pl.concat([rejects.SCHEMA.to_frame().lazy(), *map(scan_table, files)])
