"""For `run`: some inputs become a study's articles."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from mediastorm.corpus.inputs import Input
from mediastorm.corpus.outlets import warn_of_idle_filters
from mediastorm.errors import InputError
from mediastorm.pipeline.ingest.partitions import Settled, store
from mediastorm.pipeline.ingest.pending import PendingArticles
from mediastorm.pipeline.ingest.reading import read_pending
from mediastorm.pipeline.ingest.repair import intact_index
from mediastorm.settings import Reading
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import save_table, scan_table
from mediastorm.storage.folder import Folder
from mediastorm.storage.manifest import Manifest, Origin
from mediastorm.storage.origins import described
from mediastorm.wording import count
from mediastorm.workers import Workers


def replace_articles(
    folder: Folder, inputs: Sequence[Input], reading: Reading, workers: Workers
) -> tuple[Corpus, Manifest]:
    """Return the corpus of some inputs, and a manifest of it. Unchanged files are not read again."""
    given = described(folder, inputs)
    origins, typed = (
        tuple(origin for _, origin in given),
        [str(source) for source in inputs if isinstance(source, Path)],
    )
    receipt = folder.work(__name__, "ingest", reading, origins, sorted(typed), suffix="parquet")
    if receipt.exists() and len(typed) == len(inputs):
        manifest = Manifest.of(folder.path, json.loads(scan_table(receipt).collect().item()))
        if all(map(Path.exists, manifest.files())):
            return Corpus.of(manifest), manifest
    with folder.scratch() as spill:
        pending = read_pending(given, reading, spill, workers)
        warn_of_idle_filters(reading, pending.outlets)
        _refuse_to_drop(folder, origins, pending)
        corpus, manifest = store(folder, pending, workers, Settled())
    manifest = replace(manifest, inputs=origins)
    save_table(receipt, pl.DataFrame({"manifest": [manifest.text()]}))
    return corpus, manifest


def _refuse_to_drop(folder: Folder, origins: Sequence[Origin], pending: PendingArticles) -> None:
    """A study that has been updated may hold the only copy of some articles."""
    earlier, hashes = folder.manifest.inputs, {origin.xxh3_128 for origin in origins}
    if not any(origin.added for origin in earlier) or all(origin.xxh3_128 in hashes for origin in earlier):
        return
    safe = [index["content"] for index in pending.indexes]
    if corrections := folder.current("corrections"):
        safe.append(scan_table(corrections).collect()["content"])
    held = intact_index(folder.manifest)
    if days := held.filter(~pl.col("content").is_in(pl.concat([held["content"][:0], *safe]).implode()))[
        "day"
    ].to_list():
        raise InputError(
            f"{folder.path} has been updated, and holds {count(len(days), 'article')} from {min(days)} to {max(days)} "
            "that these inputs lack. This run would drop them.\n"
            "Add files or change settings with `mediastorm update STUDY`, or give another folder."
        )
