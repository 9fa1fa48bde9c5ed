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
from mediastorm.pipeline.ingest.repair import corrections_of, intact_index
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
    updated = any(origin.added for origin in folder.manifest.inputs)  # so it may hold the only copy of some articles
    origins = tuple(replace(origin, added=updated) for _, origin in given)
    typed = [str(source) for source in inputs if isinstance(source, Path)]
    receipt = folder.work(__name__, "ingest", reading, origins, sorted(typed), suffix="parquet")
    if receipt.exists() and len(typed) == len(inputs) and not updated:
        manifest = Manifest.of(folder.path, json.loads(scan_table(receipt).collect().item()))
        if all(map(Path.exists, manifest.files())):
            return Corpus.of(manifest), manifest
    with folder.scratch() as spill:
        pending = read_pending(given, reading, spill, workers)
        warn_of_idle_filters(reading, pending.outlets)
        if updated:
            _refuse_to_drop(folder, origins, pending)
        corpus, manifest = store(folder, pending, workers, Settled(corrections=corrections_of(folder.manifest)))
    manifest = replace(manifest, inputs=origins)
    save_table(receipt, pl.DataFrame({"manifest": [manifest.text()]}))
    return corpus, manifest


def _refuse_to_drop(folder: Folder, origins: Sequence[Origin], pending: PendingArticles) -> None:
    if {origin.xxh3_128 for origin in folder.manifest.inputs} <= {origin.xxh3_128 for origin in origins}:
        return  # though other reading settings can make other articles of them
    held, safe = (
        intact_index(folder.manifest),
        [each["content"] for each in (corrections_of(folder.manifest), *pending.indexes)],
    )
    if days := held.filter(~pl.col("content").is_in(pl.concat(safe).implode()))["day"].to_list():
        raise InputError(
            f"{folder.path} has been updated, and holds {count(len(days), 'article')} from {min(days)} to {max(days)} "
            "that these inputs lack. This run would drop them.\n"
            "Add files or change settings with `mediastorm update STUDY`, or give another folder."
        )
