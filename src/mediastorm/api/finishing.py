"""What `run`, `update` and `sweep` share: claiming a study, and taking its articles through all the stages."""

import importlib
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.corpus.outlet_tables import read_outlet_tables
from mediastorm.corpus.totals import read_totals
from mediastorm.errors import InputError
from mediastorm.pipeline import run_stages
from mediastorm.pipeline.context import Run
from mediastorm.settings import RunOptions, Settings
from mediastorm.sources import package_hash
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import save_table, scan_table
from mediastorm.storage.folder import Folder, writing
from mediastorm.storage.manifest import Manifest
from mediastorm.storage.origins import side_files
from mediastorm.study.results import Study
from mediastorm.workers import Workers, start_workers

SideTables = dict[str, pl.DataFrame]  # the user's tables besides the articles, by their names in a study
LOSSES = {  # what a run cannot make again
    "anchors": "Storm ids from before an update are now unknown, so give today's in edits.toml.",
    **dict.fromkeys(("sweep", "survival"), "Run `mediastorm sweep STUDY` again."),
}


@contextmanager
def working_on(study: Path, options: RunOptions) -> Iterator[tuple[Folder, Workers]]:
    with writing(study) as folder, start_workers(options.threads, options.progress, options.scheduler) as workers:
        threading.Thread(target=_warm_up).start()
        yield folder, workers


def read_side_tables(options: RunOptions, settings: Settings) -> SideTables:
    sources = {"outlet_listing": (read_outlet_tables, options.outlets), "totals": (read_totals, options.totals)}
    return {name: read(source, settings.reading) for name, (read, source) in sources.items() if source is not None}


def kept_side_tables(folder: Folder, given_again: SideTables) -> SideTables:
    flags = {"outlet_listing": "--outlets", "totals": "--totals"}
    for name in flags.keys() & folder.manifest.tables.keys() - given_again.keys():
        if not folder.current(name):
            raise InputError(
                f"{folder.manifest.file(name)} is missing or damaged. Run `mediastorm update STUDY {flags[name]} FILE`."
            )
    return {name: scan_table(file).collect() for name in flags if (file := folder.current(name))}


def start_run(
    folder: Folder, corpus: Corpus, side_tables: SideTables, settings: Settings, options: RunOptions, workers: Workers
) -> Run:
    from mediastorm.pipeline.shares import shares_of  # these load numba, which must not hold up the reading
    from mediastorm.pipeline.vectors import language_of

    language = language_of(corpus, settings.lexical)
    shares = shares_of(corpus.census, corpus.sample(), side_tables.get("totals"), settings.storms, language)
    return Run(folder, corpus, shares, settings, language, workers, options.encoder)


def finish(
    folder: Folder,
    corpus: Corpus,
    manifest: Manifest,
    side_tables: SideTables,
    settings: Settings,
    options: RunOptions,
    workers: Workers,
) -> Study:
    """Run every stage after the ingest, whose manifest is given, and make the results the study's."""
    run = start_run(folder, corpus, side_tables, settings, options, workers)
    if options.on_audit:
        options.on_audit(run.shares.audit(corpus.census, corpus.rejects(), settings.storms))
    tables = {name: folder.table(__name__, name, table.write_ndjson()) for name, table in side_tables.items()}
    for name, table in side_tables.items():
        save_table(tables[name], table)
    if anchors := folder.current("anchors"):  # kept also by a run that stops at stories
        tables["anchors"] = anchors
    for name, loss in LOSSES.items():
        if name in folder.manifest.tables and not folder.current(name):
            logging.getLogger("mediastorm").warning(f"warning: the table {name} was damaged. {loss}")
    manifest = replace(
        manifest.with_tables(tables),
        settings=settings,
        until=options.until,
        source_xxh3_64="" if options.until else package_hash(),
        language=run.language,
        search=run.shares.search,
        side_files=side_files(folder, options.outlets, options.totals),
    )
    folder.commit(run_stages(run, manifest))
    if options.until is None:
        from mediastorm.study.report import write_report

        write_report(folder.manifest, workers.progress)
    return Study(folder.path)


def _warm_up() -> None:
    """Load numba and scipy while the input is read, which leaves a core free."""
    for stage in ("shares", "vectors", "stories.linking", "stories.tables", "edits"):
        importlib.import_module(f"mediastorm.pipeline.{stage}")
    importlib.import_module("mediastorm.storms.curves").three_day(np.zeros(1))
