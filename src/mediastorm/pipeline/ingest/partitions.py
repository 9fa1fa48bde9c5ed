"""Taking articles into a study: put in order, split into partitions, and indexed."""

import datetime as dt
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import xxhash

from mediastorm.arrays import Array, offsets
from mediastorm.corpus.duplicates import first_copies
from mediastorm.corpus.inputs import Input
from mediastorm.corpus.outlets import warn_of_idle_filters
from mediastorm.corpus.stacking import stack
from mediastorm.errors import InputError
from mediastorm.pipeline.ingest.pending import HASHES, Parts, PendingArticles, on_days, read_pending, with_hashes
from mediastorm.settings import Reading
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import save_table, scan_table
from mediastorm.storage.folder import Folder
from mediastorm.storage.manifest import DATA, Manifest, Origin, PartitionEntry
from mediastorm.storage.origins import described
from mediastorm.workers import Workers

PARTITION_ARTICLES = 20_000  # a partition ends with the day on which it reaches this many
PARTITION_ROW_GROUP = 2_000
TASK_ARTICLES = 120_000  # the most that one task stores, unless they are one partition


def take_in(folder: Folder, inputs: Sequence[Input], reading: Reading, workers: Workers) -> tuple[Corpus, Manifest]:
    """Return the corpus of some inputs, and its entries in the manifest. Unchanged files are not read again."""
    inputs, sources = zip(*described(folder, inputs), strict=True)
    given = {source.xxh3_128 for source in sources} | {source.file for source in sources} - {None}
    if any(given.isdisjoint([source.xxh3_128, source.file]) for source in folder.manifest.inputs if source.added):
        raise InputError(
            f"{folder.path} holds articles that `update` added, and this run would drop them.\n"
            "Change its settings with `mediastorm update STUDY` and flags, or give another folder."
        )
    receipt = folder.work(__name__, "intake", reading, sources, suffix="parquet")
    if receipt.exists() and all(isinstance(source, Path) for source in inputs):
        files = [folder.path / DATA / name for name in scan_table(receipt).collect()["file"]]
        if all(map(Path.exists, files)):
            return _listed(folder, Corpus(files[3:], _starts(scan_table(files[0]).collect()), *files[:3]), sources)
    with folder.scratch() as spill:
        pending = read_pending(inputs, reading, spill, workers)
        warn_of_idle_filters(reading, pending.outlets)
        corpus = _store(folder, pending, workers)
        del pending
    files = [corpus.index_file, corpus.rejects_file, corpus.sample_file, *corpus.partitions]
    save_table(receipt, pl.DataFrame({"file": [path.name for path in files]}))
    return _listed(folder, corpus, sources)


def add_to(folder: Folder, inputs: Sequence[Input], reading: Reading, workers: Workers) -> tuple[Corpus, Manifest]:
    """Add inputs to a study's corpus. One that it has is skipped, and of a file that has grown only new rows count."""
    old, sources = Corpus.of(folder.manifest), list(folder.manifest.inputs)
    paths = {Path(source.file).resolve() for source in sources if source.file}
    hashes = {source.xxh3_128 for source in sources}
    grown: list[Input] = []
    new: list[Input] = []
    for found, source in described(folder, inputs):
        if source.xxh3_128 not in hashes:
            (grown if isinstance(found, Path) and found.resolve() in paths else new).append(found)
            hashes.add(source.xxh3_128)
            sources.append(replace(source, added=True))
    if not grown and not new:
        return _listed(folder, old, sources)
    with folder.scratch() as spill:
        pending = read_pending(new, reading, spill, workers, partial=True)
        pending.take(read_pending(grown, reading, spill, workers, partial=True, known=old.index.select(*HASHES)))
        # Partitions before the one with the earliest new article stay as they are.
        days = [min(own) for own, _ in pending.parts]
        partition = old.index["period"][max(old.index["day"].search_sorted(min(days), "right") - 1, 0) if days else -1]
        pending.take(_reopened(old, partition))
        return _listed(
            folder,
            _store(folder, pending, workers, old.partitions[:partition], old.index[: old.starts[partition]]),
            sources,
        )


def index_of(pending: PendingArticles, settled: pl.DataFrame | None = None) -> pl.DataFrame:
    """Index a pending's articles, after those of the index of some whole earlier partitions."""
    index, earlier = pl.concat(pending.indexes).sort("date", *HASHES), [settled] if settled is not None else []
    start = sum(map(len, earlier))
    index = index.with_columns(period=_partitions(index["day"]) + (earlier[0]["period"][-1] + 1 if start else 0))
    index = index.with_columns(first_copies(pl.concat([*earlier, index], how="diagonal"), start))
    return pl.concat([*earlier, index])


def _reopened(corpus: Corpus, first_partition: int) -> PendingArticles:
    """Return the articles from some partition on as a pending, which also has the whole corpus's rejects and sample."""
    index = corpus.index[corpus.starts[first_partition] :]
    partitions = zip(corpus.partitions[first_partition:], _by_partition(index), strict=True)
    return PendingArticles(
        parts=[(frozenset(own["day"].unique()), with_hashes(scan_table(file), own)) for file, own in partitions],
        indexes=[index.drop("period", "first_copy")],
        rejects=[scan_table(corpus.rejects_file).collect()],
        samples=[corpus.sample()],
        size=sum(file.stat().st_size for file in corpus.partitions),
    )


def _store(
    folder: Folder,
    pending: PendingArticles,
    workers: Workers,
    earlier: Sequence[Path] = (),
    settled: pl.DataFrame | None = None,
) -> Corpus:
    """Store some articles, after some `earlier` partitions that have the `settled` index."""
    index = index_of(pending, settled)
    pending.indexes.clear()
    if index.is_empty():
        reasons = "; ".join(pl.concat(pending.rejects)["reason"].unique().sort())
        raise InputError(f"no article is left, since every row was rejected: {reasons}. Check those columns or flags.")
    days, sizes = {}, {}
    for partition in _by_partition(index[0 if settled is None else settled.height :]):
        hashes = (partition[name].to_numpy().tobytes() for name in HASHES)
        file = folder.table(__name__, f"articles-{partition['day'][0]}", partition["date"].dtype, *hashes)
        days[file], sizes[file] = frozenset(partition["day"].unique()), partition.height
    workers.build("Storing articles", _write_partitions, _storing(days, max(sizes.values()), pending))
    partitions, rejected = [*earlier, *days], pl.concat(pending.rejects).unique().sort(pl.all())
    rejects_file = folder.table(__name__, "rejects", rejected.hash_rows().to_numpy().tobytes())
    corpus = Corpus(
        partitions,
        _starts(index),
        folder.table(__name__, "index", *partitions),
        rejects_file,
        folder.table(__name__, "sample", *partitions),
    )
    folder.meanwhile(save_table, corpus.index_file, index)
    save_table(corpus.rejects_file, rejected)
    save_table(corpus.sample_file, pending.sample())
    vars(corpus)["index"] = index  # spares reading it back
    return corpus


def _by_partition(index: pl.DataFrame) -> list[pl.DataFrame]:
    starts = offsets(index["period"].rle().struct.field("len").to_numpy()).tolist()
    return [index[start:end] for start, end in itertools.pairwise(starts)]


def _storing(days: dict[Path, frozenset[dt.date]], largest: int, pending: PendingArticles) -> Iterator[tuple[Any, ...]]:
    """Where a partition needs a few rows each of many batches, one task reads them for several partitions."""
    missing = [file for file in days if not file.exists()]
    batches = max((len(on_days(pending.parts, days[file])) for file in missing[::10]), default=0)
    step = max(min(batches // 10, TASK_ARTICLES // largest), 1)
    for start in range(0, len(missing), step):
        own = {file: days[file] for file in missing[start : start + step]}
        yield list(own)[-1], own, on_days(pending.parts, frozenset().union(*own.values())), pending.large


def _write_partitions(_last: Path, partitions: dict[Path, frozenset[dt.date]], parts: Parts, compress: bool) -> None:
    if len(partitions) > 1:
        parts = [(days, part.collect().lazy()) for days, part in parts]
    for target, days in partitions.items():
        articles = stack([part for _, part in on_days(parts, days)])
        save_table(
            target,
            articles.sort("date", *HASHES.values()).drop(*HASHES.values()).collect(),
            compress,
            PARTITION_ROW_GROUP,
        )


def _partitions(days: pl.Series) -> Array:
    sizes = days.rle().struct.field("len").to_numpy()
    partitions, partition, filled = [], 0, 0
    for size in sizes.tolist():
        partitions.append(partition)
        filled += size
        if filled >= PARTITION_ARTICLES:
            partition, filled = partition + 1, 0
    return np.repeat(np.array(partitions, np.int32), sizes)


def _starts(index: pl.DataFrame) -> Array:
    return offsets(index["period"].rle().struct.field("len").to_numpy())


def _listed(folder: Folder, corpus: Corpus, sources: Sequence[Origin]) -> tuple[Corpus, Manifest]:
    sizes = np.diff(corpus.starts).tolist()
    manifest = Manifest(
        folder.path,
        inputs=tuple(sources),
        articles_xxh3_128=xxhash.xxh3_128_hexdigest(corpus.index["content"].to_numpy().tobytes()),
        partitions=tuple(PartitionEntry(file.name, size) for file, size in zip(corpus.partitions, sizes, strict=True)),
    )
    return corpus, manifest.with_tables(
        {"index": corpus.index_file, "rejects": corpus.rejects_file, "sample": corpus.sample_file}
    )
