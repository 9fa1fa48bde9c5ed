"""Storing articles: put in order, split into partitions of whole days, and indexed."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
import xxhash

from mediastorm.arrays import Array, offsets
from mediastorm.corpus import rejects
from mediastorm.corpus.duplicates import NO_CORRECTIONS, first_copies
from mediastorm.corpus.reading import ARTICLE_COLUMNS
from mediastorm.corpus.stacking import as_text, stack
from mediastorm.errors import InputError
from mediastorm.pipeline.ingest.pending import CONTENT, Parts, PendingArticles, days_of, on_days
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import Compression, save_table, sync
from mediastorm.storage.folder import Folder
from mediastorm.storage.manifest import Manifest, PartitionEntry
from mediastorm.workers import Workers

PARTITION_ARTICLES = 20_000  # a partition ends with the day on which it reaches this many
PARTITION_ROW_GROUP = 2_000
ORDER = ("date", "content", "outlet_as_given", "has_time")


@dataclass(frozen=True)
class Settled:
    """What a study keeps as it is, while later articles are stored."""

    partitions: Sequence[Path] = ()
    sizes: Sequence[int] = ()
    index: pl.DataFrame | None = None  # of those partitions
    rejects: Sequence[Path] = ()
    corrections: pl.DataFrame = field(default_factory=lambda: NO_CORRECTIONS)


def store(
    folder: Folder, pending: PendingArticles, workers: Workers, settled: Settled, amendments: Parts | None = None
) -> tuple[Corpus, Manifest]:
    """Return the corpus, and a manifest of its files. `amendments` have newer values for the other columns."""
    if not pending.indexes:
        reasons = "; ".join(
            pl.concat([rejects.SCHEMA.to_frame().lazy(), *pending.rejects])
            .select(pl.col("reason").unique().sort())
            .collect()["reason"]
        )
        raise InputError(f"no article is left, since every row was rejected: {reasons}. Check those columns or flags.")
    index, starts = index_of(pending, settled)
    pending.indexes.clear()
    compression: Compression = "zstd" if pending.large else "uncompressed"
    jobs = []
    for start, end in itertools.pairwise(starts[len(settled.partitions) :].tolist()):
        own, days = index[start:end], days_of(index[start:end])
        hashes = (own[name].to_numpy().tobytes() for name in ("content", "others"))
        file = folder.table(__name__, f"articles-{min(days)}", own["date"].dtype, *hashes)
        jobs.append((file, on_days(pending.parts, days), on_days(amendments or [], days), compression))
    files = [*settled.partitions, *workers.building("Storing articles", _write_partition, jobs)]

    changes = settled.corrections.join(index, on="content", how="semi").sort(pl.all())
    tables = {
        name: folder.table(__name__, name, *files, changes.write_csv()) for name in ("index", "sample", "corrections")
    }
    folder.meanwhile(save_table, tables["index"], index)
    folder.meanwhile(sync, *files)  # so that the commit need not wait for the disk
    save_table(tables["sample"], pending.sample())
    if changes.height:
        save_table(tables["corrections"], changes)
    else:
        del tables["corrections"]
    manifest = Manifest(
        folder.path,
        articles_xxh3_128=articles_hash(index["content"]),
        partitions=tuple(map(PartitionEntry, (file.name for file in files), np.diff(starts).tolist())),
        corrected=changes.height,
        rejects=tuple(
            dict.fromkeys(file.name for file in [*settled.rejects, *_store_rejects(folder, pending.rejects)])
        ),
    ).with_tables(tables)
    corpus = Corpus.of(manifest)
    vars(corpus)["index"] = index  # spares reading it back
    return corpus, manifest


def articles_hash(contents: pl.Series) -> str:
    return xxhash.xxh3_128_hexdigest(contents.to_numpy().tobytes())


def index_of(pending: PendingArticles, settled: Settled) -> tuple[pl.DataFrame, Array]:
    """Return the index of the settled and the pending articles, and the row with which each partition starts."""
    index = pl.concat(pending.indexes).sort(*ORDER, "others")
    sizes, known = np.array([*settled.sizes, *_partition_sizes(index, settled.corrections)], np.int64), None
    if settled.index is not None:
        index, known = pl.concat([settled.index.drop("first_copy"), index]), settled.index["first_copy"]
    numbered = index.with_columns(partition=np.repeat(np.arange(len(sizes), dtype=np.int32), sizes))
    return index.with_columns(first_copies(numbered, known, settled.corrections)), offsets(sizes)


def _partition_sizes(index: pl.DataFrame, corrections: pl.DataFrame) -> list[int]:
    """Equal rows and corrected ones do not help to fill a partition, since a fresh run might not have them."""
    content = pl.col("content")
    fills = content.ne_missing(content.shift()) & ~content.is_in(corrections["content"].implode())
    days = index.select("day", fills=fills).group_by("day", maintain_order=True).agg(pl.len(), pl.sum("fills"))
    sizes, filled = list[int](), PARTITION_ARTICLES
    for _, rows, filling in days.rows():
        if filled >= PARTITION_ARTICLES:
            sizes, filled = [*sizes, 0], 0
        sizes[-1] += rows
        filled += filling
    return sizes


def _write_partition(
    target: Path, parts: list[pl.LazyFrame], amendments: list[pl.LazyFrame], compression: Compression
) -> None:
    articles = (_amended(parts, amendments) if amendments else stack(parts)).collect()
    order = [pl.selectors.by_name(CONTENT if name == "content" else name).as_expr() for name in ORDER]
    if articles[CONTENT].is_duplicated().any():  # equal articles go by their other columns
        order += [as_text(name, kind) for name, kind in articles.drop(*ARTICLE_COLUMNS, CONTENT).schema.items()]
    save_table(target, articles.sort(order).drop(CONTENT), compression, PARTITION_ROW_GROUP)


def _amended(parts: list[pl.LazyFrame], amendments: list[pl.LazyFrame]) -> pl.LazyFrame:
    """A newer value takes an older one's place. Among equal articles it only fills gaps, since it could be any's."""
    marked = [part.drop(ARTICLE_COLUMNS) for part in amendments]
    both, is_held = stack([*parts, *marked]).collect(), pl.col("date").is_not_null()
    held = both.filter(is_held)
    newer = both.filter(~is_held).drop(ARTICLE_COLUMNS).group_by(CONTENT).agg(pl.all().last(ignore_nulls=True))
    newer = held.select(CONTENT).join(newer, on=CONTENT, how="left", maintain_order="left").drop(CONTENT)
    alone = held[CONTENT].is_unique()
    return held.lazy().with_columns(
        new.zip_with(new.is_not_null() & (alone | held[new.name].is_null()), held[new.name]) for new in newer
    )


def _store_rejects(folder: Folder, parts: Iterable[pl.LazyFrame]) -> Iterable[Path]:
    for part in parts:
        if (rows := part.collect()).height:
            file = folder.table(__name__, "rejects", rows.hash_rows().to_numpy().tobytes())
            save_table(file, rows, "zstd", PARTITION_ROW_GROUP)
            yield file
