"""Taking articles into a study: put in order, split into periods, and indexed."""

import datetime as dt
import itertools
from collections.abc import Iterator, Sequence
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
from mediastorm.storage.folder import DATA, Folder, Manifest
from mediastorm.storage.origins import described
from mediastorm.workers import Workers

PERIOD_ARTICLES = 20_000  # a period ends with the day on which it reaches this many
PERIOD_ROW_GROUP = 2_000
TASK_ARTICLES = 120_000  # the most that one task stores, unless they are one period


def take_in(folder: Folder, inputs: Sequence[Input], reading: Reading, workers: Workers) -> tuple[Corpus, Manifest]:
    """Return the corpus of some inputs, and its entries in the manifest. Unchanged files are not read again."""
    inputs, sources = described(folder, inputs)
    given = {source["xxh3_128"] for source in sources} | {source.get("file") for source in sources} - {None}
    added = [source for source in folder.manifest.get("inputs", []) if source.get("added")]
    if any(given.isdisjoint([source["xxh3_128"], source.get("file")]) for source in added):
        raise InputError(
            f"{folder.path} holds articles that `update` added, and this run would drop them.\n"
            "Change its settings with `mediastorm update STUDY` and flags, or give another folder."
        )
    receipt = folder.work("intake", reading, sources, suffix="parquet")
    if receipt.exists() and all(isinstance(source, Path) for source in inputs):
        files = [folder.path / DATA / name for name in scan_table(receipt).collect()["file"]]
        if all(map(Path.exists, files)):
            return _listed(Corpus(files[3:], files[0], files[1], files[2]), sources)
    with folder.scratch() as spill:
        pending = read_pending(inputs, reading, spill, workers)
        warn_of_idle_filters(reading, pending.outlets)
        corpus = _store(folder, pending, workers)
        del pending
    files = [corpus.index_file, corpus.rejects_file, corpus.sample_file, *corpus.periods]
    save_table(receipt, pl.DataFrame({"file": [path.name for path in files]}))
    return _listed(corpus, sources)


def add_to(folder: Folder, inputs: Sequence[Input], reading: Reading, workers: Workers) -> tuple[Corpus, Manifest]:
    """Add inputs to a study's corpus. One that it has is skipped, and of a file that has grown only new rows count."""
    old, sources = Corpus.of(folder.path, folder.manifest), list(folder.manifest["inputs"])
    paths = {Path(source["file"]).resolve() for source in sources if "file" in source}
    hashes = {source["xxh3_128"] for source in sources}
    grown: list[Input] = []
    new: list[Input] = []
    for found, source in zip(*described(folder, inputs), strict=True):
        if source["xxh3_128"] not in hashes:
            (grown if isinstance(found, Path) and found.resolve() in paths else new).append(found)
            hashes.add(source["xxh3_128"])
            sources.append(source | {"added": True})
    if not grown and not new:
        return _listed(old, sources)
    with folder.scratch() as spill:
        pending = read_pending(new, reading, spill, workers, partial=True)
        pending.take(read_pending(grown, reading, spill, workers, partial=True, known=old.index.select(*HASHES)))
        # Periods before the one with the earliest new article stay as they are.
        days = [min(own) for own, _ in pending.parts]
        period = old.index["period"][max(old.index["day"].search_sorted(min(days), "right") - 1, 0) if days else -1]
        pending.take(_reopened(old, period))
        return _listed(_store(folder, pending, workers, old.periods[:period], old.index[: old.starts[period]]), sources)


def index_of(pending: PendingArticles, settled: pl.DataFrame | None = None) -> pl.DataFrame:
    """Index a pending's articles, after those of the index of some whole earlier periods."""
    index, earlier = pl.concat(pending.indexes).sort("date", *HASHES), [settled] if settled is not None else []
    start = sum(map(len, earlier))
    index = index.with_columns(period=_periods(index["day"]) + (earlier[0]["period"][-1] + 1 if start else 0))
    index = index.with_columns(first_copies(pl.concat([*earlier, index], how="diagonal"), start))
    return pl.concat([*earlier, index])


def _reopened(corpus: Corpus, first_period: int) -> PendingArticles:
    """Return the articles from some period on as a pending, which also has the whole corpus's rejects and sample."""
    index = corpus.index[corpus.starts[first_period] :]
    periods = zip(corpus.periods[first_period:], _by_period(index), strict=True)
    return PendingArticles(
        parts=[(frozenset(own["day"].unique()), with_hashes(scan_table(file), own)) for file, own in periods],
        indexes=[index.drop("period", "first_copy")],
        rejects=[scan_table(corpus.rejects_file).collect()],
        samples=[corpus.sample()],
        size=sum(file.stat().st_size for file in corpus.periods),
    )


def _store(
    folder: Folder,
    pending: PendingArticles,
    workers: Workers,
    earlier: Sequence[Path] = (),
    settled: pl.DataFrame | None = None,
) -> Corpus:
    """ModelCache a pending, after some `earlier` periods that have the `settled` index."""
    index = index_of(pending, settled)
    pending.indexes.clear()
    if index.is_empty():
        reasons = "; ".join(pl.concat(pending.rejects)["reason"].unique().sort())
        raise InputError(f"no article is left, since every row was rejected: {reasons}. Check those columns or flags.")
    days, sizes = {}, {}
    for period in _by_period(index[0 if settled is None else settled.height :]):
        hashes = (period[name].to_numpy().tobytes() for name in HASHES)
        file = folder.table(f"articles-{period['day'][0]}", period["date"].dtype, *hashes)
        days[file], sizes[file] = frozenset(period["day"].unique()), period.height
    workers.build("Storing articles", _write_periods, _storing(days, max(sizes.values()), pending))
    periods, rejected = [*earlier, *days], pl.concat(pending.rejects).unique().sort(pl.all())
    rejects_file = folder.table("rejects", rejected.hash_rows().to_numpy().tobytes())
    corpus = Corpus(periods, folder.table("index", *periods), rejects_file, folder.table("sample", *periods))
    folder.meanwhile(save_table, corpus.index_file, index)
    save_table(corpus.rejects_file, rejected)
    save_table(corpus.sample_file, pending.sample())
    vars(corpus)["index"] = index  # spares reading it back
    return corpus


def _by_period(index: pl.DataFrame) -> list[pl.DataFrame]:
    starts = offsets(index["period"].rle().struct.field("len").to_numpy()).tolist()
    return [index[start:end] for start, end in itertools.pairwise(starts)]


def _storing(days: dict[Path, frozenset[dt.date]], largest: int, pending: PendingArticles) -> Iterator[tuple[Any, ...]]:
    """Where a period needs a few rows each of many batches, one task reads them for several periods."""
    missing = [file for file in days if not file.exists()]
    batches = max((len(on_days(pending.parts, days[file])) for file in missing[::10]), default=0)
    step = max(min(batches // 10, TASK_ARTICLES // largest), 1)
    for start in range(0, len(missing), step):
        own = {file: days[file] for file in missing[start : start + step]}
        yield list(own)[-1], own, on_days(pending.parts, frozenset().union(*own.values())), pending.large


def _write_periods(_last: Path, periods: dict[Path, frozenset[dt.date]], parts: Parts, compress: bool) -> None:
    if len(periods) > 1:
        parts = [(days, part.collect().lazy()) for days, part in parts]
    for target, days in periods.items():
        articles = stack([part for _, part in on_days(parts, days)])
        save_table(
            target, articles.sort("date", *HASHES.values()).drop(*HASHES.values()).collect(), compress, PERIOD_ROW_GROUP
        )


def _periods(days: pl.Series) -> Array:
    sizes = days.rle().struct.field("len").to_numpy()
    periods, period, filled = [], 0, 0
    for size in sizes.tolist():
        periods.append(period)
        filled += size
        if filled >= PERIOD_ARTICLES:
            period, filled = period + 1, 0
    return np.repeat(np.array(periods, np.int32), sizes)


def _listed(corpus: Corpus, sources: list[dict[str, Any]]) -> tuple[Corpus, Manifest]:
    sizes = np.diff(corpus.starts).tolist()
    return corpus, {
        "inputs": sources,
        "articles_xxh3_128": xxhash.xxh3_128_hexdigest(corpus.index["content"].to_numpy().tobytes()),
        "periods": [{"file": file.name, "articles": size} for file, size in zip(corpus.periods, sizes, strict=True)],
        "tables": {
            "index": corpus.index_file.name,
            "rejects": corpus.rejects_file.name,
            "sample": corpus.sample_file.name,
        },
    }
