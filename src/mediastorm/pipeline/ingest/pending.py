"""Articles that have been read, and wait until all are in and the partitions are known."""

import datetime as dt
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import xxhash

from mediastorm.corpus import rejects
from mediastorm.corpus.duplicates import fingerprint
from mediastorm.corpus.gdelt.records import layout_of
from mediastorm.corpus.inputs import Input
from mediastorm.corpus.readers.files import File
from mediastorm.corpus.reading import Batch, read_articles
from mediastorm.settings import Reading
from mediastorm.storage.files import scan_table
from mediastorm.workers import Workers

HELD_BYTES = 500_000_000  # beyond this, batches wait on disk, and the space saved is worth compressing partitions
SPILL_ROW_GROUP = 512  # a partition takes only a few rows of an unsorted batch
OWN_TASK_BYTES = 4_000_000  # on a cluster, a table of this size is read by a worker of its own
SAMPLE_ARTICLES = 400
INDEXED = ("date", "day", "has_time", "outlet", "outlet_as_given")
HASHES = {"content": "\0content", "others": "\0others"}  # no file's own column is so named

Parts = list[tuple[frozenset[dt.date], pl.LazyFrame]]  # batches, with their days


@dataclass
class PendingArticles:
    """Batches of articles, with what the index needs of them."""

    parts: Parts = field(default_factory=list)
    indexes: list[pl.DataFrame] = field(default_factory=list)
    rejects: list[pl.DataFrame] = field(default_factory=lambda: [rejects.SCHEMA.to_frame()])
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

    def sample(self) -> pl.DataFrame:
        return sampled(pl.concat(self.samples))


def on_days(parts: Parts, days: frozenset[dt.date]) -> Parts:
    """Return the articles of some consecutive days."""
    wanted = pl.col("day").is_between(min(days), max(days))
    return [(own & days, part.filter(wanted)) for own, part in parts if not own.isdisjoint(days)]


def sampled(articles: pl.DataFrame) -> pl.DataFrame:
    """Keep the articles with the lowest hashes, which are the same in whatever order they came."""
    lowest = articles.select("content", "title", "text").bottom_k(SAMPLE_ARTICLES, by="content").sort("content")
    return lowest.with_columns(pl.col("title", "text") + "")  # a copy, which lets go of the whole batch


def read_pending(
    inputs: Sequence[Input],
    reading: Reading,
    spill: Path,
    workers: Workers,
    partial: bool = False,
    known: pl.DataFrame | None = None,
) -> PendingArticles:
    """Read some inputs, less the rows whose hashes are among the `known` ones."""
    if not workers.remote:
        return gather(
            workers.progress.showing("Reading", read_articles(inputs, reading, partial)), spill, HELD_BYTES, known
        )
    alone = [source for source in inputs if _stands_alone(source)]
    groups = [*([source] for source in alone), [source for source in inputs if not _stands_alone(source)]]
    partial = partial or bool(alone)
    futures = [workers.executor.submit(_read_group, group, reading, spill, partial, known) for group in groups if group]
    pending = PendingArticles()
    for future in workers.progress.showing("Reading", futures):
        pending.take(future.result())
    return pending


def gather(
    batches: Iterable[Batch], spill: Path | None, held_bytes: int = 0, known: pl.DataFrame | None = None
) -> PendingArticles:
    """Hold some bytes of articles in memory and write the rest to a folder. With no folder, only index them."""
    pending = PendingArticles()
    for batch in batches:
        articles, others = batch.articles, batch.articles.drop("date", "day", "outlet", "title", "text", "url")
        kinds = pl.Series([xxhash.xxh3_64_intdigest(repr(others.schema).encode())], dtype=pl.UInt64)
        index = articles.select(INDEXED).hstack(fingerprint(articles)).with_columns(others=others.hash_rows() ^ kinds)
        if known is not None:
            new = index.with_row_index().join(known, on=list(HASHES), how="anti", maintain_order="left")["index"]
            articles, index = articles[new], index[new]
        pending.indexes.append(index)
        pending.rejects.append(batch.rejects)
        pending.outlets |= batch.outlets
        pending.samples = [sampled(pl.concat([*pending.samples, articles.select(index["content"], "title", "text")]))]
        pending.size += int(articles.estimated_size())
        if spill and articles.height:
            part = with_hashes(articles.lazy(), index)
            if pending.size > held_bytes:
                file = spill / f"{uuid.uuid4().hex}.parquet"
                part.sort("day").collect().write_parquet(file, compression="lz4", row_group_size=SPILL_ROW_GROUP)
                part = scan_table(file)
            pending.parts.append((frozenset(index["day"].unique()), part))
            del part
        del batch, articles, others  # or two batches would be in memory at once
    return pending


def with_hashes(articles: pl.LazyFrame, index: pl.DataFrame) -> pl.LazyFrame:
    return pl.concat([articles, index.select(*HASHES).rename(HASHES).lazy()], how="horizontal")


def _read_group(
    inputs: list[Input], reading: Reading, spill: Path, partial: bool, known: pl.DataFrame | None
) -> PendingArticles:
    return gather(read_articles(inputs, reading, partial), spill, 0, known)


def _stands_alone(source: Input) -> bool:
    """Other files can need each other: small ones are judged together, and GDELT's are joined."""
    tables = {".parquet", ".pq", ".jsonl", ".ndjson", ".tsv", ".csv"}
    if not isinstance(source, Path) or source.stat().st_size < OWN_TASK_BYTES:
        return False
    suffixes = {suffix.lower() for suffix in source.suffixes}
    return not suffixes.isdisjoint(tables) and not layout_of(File(source))
