"""Making a study's store of articles whole again, after a file of it was lost or cut short."""

import contextlib
import datetime as dt
import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from mediastorm.corpus import rejects
from mediastorm.corpus.duplicates import NO_CORRECTIONS
from mediastorm.corpus.reading import Batch
from mediastorm.errors import InputError
from mediastorm.pipeline.ingest.partitions import Settled, articles_hash, store
from mediastorm.pipeline.ingest.pending import PendingArticles, gather
from mediastorm.pipeline.ingest.reading import Given, read_pending
from mediastorm.settings import Reading
from mediastorm.storage.corpus import Corpus, scan_rejects
from mediastorm.storage.files import scan_table
from mediastorm.storage.folder import Folder
from mediastorm.storage.manifest import Manifest
from mediastorm.storage.origins import described
from mediastorm.workers import Workers


def whole_corpus(folder: Folder, given: Given, reading: Reading, workers: Workers) -> tuple[Corpus, Manifest]:
    """Return a study's corpus and a manifest of it. Lost rows are looked for in its inputs and the `given` ones."""
    old = folder.manifest.of_articles()
    if all(map(Path.exists, old.files())) and "link" in scan_table(old.file("index")).collect_schema():
        return Corpus.of(old), old
    kept_rejects = [file for file in old.rejects_files() if file.exists()]
    settled = Settled(rejects=kept_rejects, corrections=corrections_of(old))
    with folder.scratch() as spill:
        pending, amendments = gather(workers.progress.showing("Indexing", _intact_batches(old)), spill), None
        if not all(map(Path.exists, [*old.partition_files(), *old.rejects_files()])):
            again = _read_again(folder, given, reading, spill, workers)
            again.rejects = (
                [] if kept_rejects == old.rejects_files() else rejects.unseen(again.rejects, scan_rejects(kept_rejects))
            )
            copy, copies = pl.int_range(pl.len()).over("content"), _copies_held(old)
            pending.take(again.only(_is_lost(old) & (copy < copies)))
            amendments = again.only(_is_lost(old) & (copy >= copies) & (copies > 0)).parts
            _check_found(old, pending)
        corpus, manifest = store(folder, pending, workers, settled, amendments)
    folder.settle()
    return corpus, replace(manifest, inputs=old.inputs)


def corrections_of(manifest: Manifest) -> pl.DataFrame:
    if "corrections" not in manifest.tables:
        return NO_CORRECTIONS
    if not (file := manifest.file("corrections")).exists():
        raise InputError(
            f"{file}, which says which articles were corrected, is missing or damaged. Restore it from a backup. "
            "Failing that, run `mediastorm export STUDY articles -o FILE.parquet`, and run its rows that have no "
            "duplicate_of into a new folder."
        )
    return scan_table(file).collect()


def intact_index(manifest: Manifest) -> pl.DataFrame:
    """Return the `day` and `content` of the articles that a study still has."""
    if manifest.file("index").exists():
        return scan_table(manifest.file("index")).filter(~_is_lost(manifest)).select("day", "content").collect()
    none = pl.DataFrame(schema={"day": pl.Date, "content": pl.UInt64})
    return pl.concat([none, *(index.select(none.columns) for index in gather(_intact_batches(manifest), None).indexes)])


def _intact_batches(manifest: Manifest) -> Iterator[Batch]:
    for file in filter(Path.exists, manifest.partition_files()):
        yield Batch(scan_table(file).collect(), rejects.SCHEMA.to_frame(), {}, file.name, frozenset())


def _is_lost(manifest: Manifest) -> pl.Expr:
    """Mark the days of the partitions that are gone."""
    firsts = [partition.first_day for partition in manifest.partitions]
    spans = zip(manifest.partition_files(), firsts, [*firsts[1:], dt.date.max], strict=True)
    lost = (pl.col("day").is_between(first, end, closed="left") for file, first, end in spans if not file.exists())
    return pl.any_horizontal(pl.col("day").is_null(), *lost)


def _read_again(folder: Folder, given: Given, reading: Reading, spill: Path, workers: Workers) -> PendingArticles:
    """Read the study's inputs that are still there, in the order in which they came, and then the given ones."""
    again, taken = PendingArticles(), {origin.file for _, origin in given}
    files = dict.fromkeys(
        Path(origin.file) for origin in folder.manifest.inputs if origin.file and origin.file not in taken
    )
    earlier = [each for file in files if file.is_file() for each in described(folder, [file])]
    for group, settings in ((earlier, folder.manifest.settings.reading), (given, reading)):
        with contextlib.suppress(InputError):  # what is then lacking is said
            again.take(read_pending(group, settings, spill, workers, partial=True))
    return again


def _copies_held(old: Manifest) -> pl.Expr:
    """How many equal rows the study had of an article. With no index, all that are found are taken."""
    if not old.file("index").exists():
        return pl.len()
    counts = scan_table(old.file("index")).filter(_is_lost(old)).group_by("content").len().collect()
    return pl.col("content").replace_strict(counts["content"], counts["len"], default=0)


def _check_found(old: Manifest, pending: PendingArticles) -> None:
    found = (
        pl.concat(pending.indexes).sort("date", "content")["content"] if pending.indexes else NO_CORRECTIONS["content"]
    )
    complete = articles_hash(found) == old.articles_xxh3_128
    if old.file("index").exists():  # old versions of corrected articles can be done without
        spared = pl.concat([found, corrections_of(old)["content"]]).implode()
        complete = scan_table(old.file("index")).select(pl.col("content").is_in(spared).all()).collect().item()
    if not complete:
        file = next(file for file in old.partition_files() if not file.exists())
        raise InputError(
            f"{file} is missing or damaged, and the study's inputs no longer have all of its articles.\n"
            "Restore it from a backup, or give `update` the files that have them. Failing that, save the others with "
            "`mediastorm export STUDY articles -o FILE.parquet`, and run that file into a new folder."
        )
    if not all(map(Path.exists, old.rejects_files())):
        logging.getLogger("mediastorm").warning(
            "warning: the table of rejects was damaged. It lacks any rows of inputs that are no longer at hand."
        )
