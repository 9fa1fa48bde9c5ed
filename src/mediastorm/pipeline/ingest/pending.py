"""Articles that have been read, and wait until all are in and the partitions are known."""

import datetime as dt
import itertools
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl
import xxhash

from mediastorm.corpus.columns import DATABASE
from mediastorm.corpus.duplicates import fingerprint
from mediastorm.corpus.reading import Batch
from mediastorm.storage.files import save_table, scan_table

HELD_BYTES = 500_000_000  # beyond this, batches wait on disk, and the space saved is worth compressing partitions
HELD_REJECTS_BYTES = 20_000_000
SPILL_ROW_GROUP = 512  # a partition takes only a few rows of an unsorted batch
SAMPLE_ARTICLES = 400
INDEXED = ("date", "day", "has_time", "outlet", "outlet_as_given")
CONTENT = "\0content"  # no file's own column is so named

Parts = list[tuple[frozenset[dt.date], pl.LazyFrame]]  # batches with a column CONTENT, and their days


@dataclass
class PendingArticles:
    parts: Parts = field(default_factory=list)
    indexes: list[pl.DataFrame] = field(default_factory=list)  # what the index needs of each part
    rejects: list[pl.LazyFrame] = field(default_factory=list)
    samples: list[pl.DataFrame] = field(default_factory=list)
    outlets: set[str] = field(default_factory=set)
    size: int = 0

    @property
    def large(self) -> bool:
        return self.size > HELD_BYTES

    def take(self, other: "PendingArticles") -> None:
        self.parts += other.parts
        self.indexes += other.indexes
        self.rejects += other.rejects
        self.samples += other.samples
        self.outlets |= other.outlets
        self.size += other.size

    def only(self, wanted: pl.Expr) -> "PendingArticles":
        """Keep the articles whose rows in the index meet a condition."""
        marks = pl.concat(self.indexes).select(wanted).to_series() if self.indexes else pl.Series()
        starts = itertools.accumulate(map(len, self.indexes), initial=0)
        kept = replace(self, parts=[], indexes=[])
        for (_, part), index, start in zip(self.parts, self.indexes, starts, strict=False):
            if (own := index.filter(marks.slice(start, index.height))).height:
                rows = (
                    part if own.height == index.height else part.filter(pl.col(CONTENT).is_in(own["content"].implode()))
                )
                kept.parts.append((days_of(own), rows))
                kept.indexes.append(own)
        return kept

    def sample(self) -> pl.DataFrame:
        return _sampled(pl.concat(self.samples))


def gather(batches: Iterable[Batch], spill: Path | None, shared: bool = False) -> PendingArticles:
    """Hold some articles and rejects in memory, and write the rest to a folder. With no folder, only index them.

    Articles that are `shared` with other processes are all written.
    """
    pending, rejects = PendingArticles(), list[pl.DataFrame]()
    for batch in batches:
        articles, index = batch.articles, _indexed(batch.articles)
        pending.outlets |= batch.outlets
        pending.samples = [_sampled(pl.concat([*pending.samples, _for_sample(articles, index)]))]
        pending.size += int(articles.estimated_size())
        if articles.height or not spill:
            pending.indexes.append(index)
        if spill and articles.height:
            articles = articles.with_columns(index["content"].alias(CONTENT))
            part = _spilled(articles.sort("day"), spill) if shared or pending.large else articles.lazy()
            pending.parts.append((days_of(index), part))
            del part
        rejects.append(batch.rejects if spill else batch.rejects.drop("record"))
        if spill and sum(each.estimated_size() for each in rejects) > HELD_REJECTS_BYTES:
            pending.rejects.append(_spilled(pl.concat(rejects), spill))
            rejects.clear()
        del batch, articles  # or two batches would be in memory at once
    if any(map(len, rejects)):
        pending.rejects.append(pl.concat(rejects).lazy())
    return pending


def days_of(index: pl.DataFrame) -> frozenset[dt.date]:
    return frozenset(index["day"].unique())


def on_days(parts: Parts, days: frozenset[dt.date]) -> list[pl.LazyFrame]:
    """Return the articles of some consecutive days."""
    wanted = pl.col("day").is_between(min(days), max(days))
    return [part.filter(wanted) for own, part in parts if not own.isdisjoint(days)]


def _indexed(articles: pl.DataFrame) -> pl.DataFrame:
    """`others` changes with the other columns, and with polars. It only tells which files need writing again."""
    others = articles.drop("date", "day", "outlet", "title", "text", "url")
    kinds = pl.Series([xxhash.xxh3_64_intdigest(repr(others.schema).encode())], dtype=pl.UInt64)
    return articles.select(INDEXED).hstack(fingerprint(articles)).with_columns(others=others.hash_rows() ^ kinds)


def _for_sample(articles: pl.DataFrame, index: pl.DataFrame) -> pl.DataFrame:
    database = pl.col(DATABASE) if articles.schema.get(DATABASE) == pl.String else pl.lit(None, pl.String)
    return articles.select(index["content"], "outlet", "title", "text", database.alias(DATABASE))


def _sampled(articles: pl.DataFrame) -> pl.DataFrame:
    """Keep the articles with the lowest hashes, which are the same in whatever order they came."""
    last = pl.col("content").unique().bottom_k(SAMPLE_ARTICLES).max()
    lowest = (
        articles.filter(pl.col("content") <= last)
        .sort("content", DATABASE)
        .unique("content", keep="last", maintain_order=True)
    )
    return lowest.with_columns(pl.exclude("content") + "")  # a copy, which lets go of the whole batch


def _spilled(rows: pl.DataFrame, spill: Path) -> pl.LazyFrame:
    save_table(file := spill / f"{uuid.uuid4().hex}.parquet", rows, compression="lz4", row_group=SPILL_ROW_GROUP)
    return scan_table(file)
