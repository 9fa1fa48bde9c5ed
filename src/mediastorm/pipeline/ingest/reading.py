"""Reading inputs into pending articles, in this process or on a cluster's workers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from mediastorm.corpus.gdelt.records import layout_of
from mediastorm.corpus.inputs import Input, file_hash
from mediastorm.corpus.readers.files import File
from mediastorm.corpus.reading import Batch, read_articles
from mediastorm.errors import InputError, printable
from mediastorm.pipeline.ingest.pending import PendingArticles, gather
from mediastorm.settings import Reading
from mediastorm.storage.manifest import Origin
from mediastorm.workers import Workers

OWN_TASK_BYTES = 4_000_000  # on a cluster, a table of this size is read by a worker of its own

Given = Sequence[tuple[Input, Origin]]


def read_pending(
    given: Given, reading: Reading, spill: Path, workers: Workers, partial: bool = False
) -> PendingArticles:
    if not workers.remote:
        batches = read_articles([source for source, _ in given], reading, partial)
        return gather(workers.progress.showing("Reading", batches), spill)
    alone = [[each] for each in given if _stands_alone(each[0])]
    groups = [*alone, [each for each in given if not _stands_alone(each[0])]]
    partial = partial or bool(alone)
    futures = [workers.executor.submit(_read_on_worker, group, reading, spill, partial) for group in groups if group]
    pending = PendingArticles()
    for future in workers.progress.showing("Reading", futures):
        pending.take(future.result())
    return pending


def _read_on_worker(given: Given, reading: Reading, spill: Path, partial: bool) -> PendingArticles:
    """A worker has its own directory, and perhaps its own disk. Rejects still name a file as the user did."""
    typed = {}
    for source, origin in given:
        if origin.file:
            if not (file := Path(origin.file)).is_file() or file_hash(file) != origin.xxh3_128:
                raise InputError(f"a worker has no {file}, or another file there. Put it on storage that all share.")
            typed[printable(file)] = printable(source)

    def renamed(batch: Batch) -> Batch:
        return replace(batch, rejects=batch.rejects.with_columns(pl.col("file").str.replace_many(typed, leftmost=True)))

    inputs = [Path(origin.file) if origin.file else source for source, origin in given]
    return gather(map(renamed, read_articles(inputs, reading, partial)), spill, shared=True)


def _stands_alone(source: Input) -> bool:
    """Other files can need each other: small ones are judged together, and GDELT's are joined."""
    tables = {".parquet", ".pq", ".jsonl", ".ndjson", ".tsv", ".csv"}
    if not isinstance(source, Path) or source.stat().st_size < OWN_TASK_BYTES:
        return False
    suffixes = {suffix.lower() for suffix in source.suffixes}
    return not suffixes.isdisjoint(tables) and not layout_of(File(source))
