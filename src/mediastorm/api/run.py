"""Checking a corpus, running a study on it, and adding to that study."""

import importlib
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import polars as pl

from mediastorm.corpus.audit import Audit
from mediastorm.corpus.census import Census
from mediastorm.corpus.inputs import find_additions, find_inputs
from mediastorm.corpus.outlet_tables import read_outlet_tables
from mediastorm.corpus.outlets import warn_of_idle_filters
from mediastorm.corpus.reading import Batch, read_articles
from mediastorm.corpus.totals import read_totals
from mediastorm.errors import InputError
from mediastorm.pipeline.ingest.partitions import add_to, index_of, take_in
from mediastorm.pipeline.ingest.pending import gather
from mediastorm.pipeline.shares import shares_of
from mediastorm.settings import Settings
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import save_table, scan_table
from mediastorm.storage.folder import Folder, Manifest, StrPath, key, writing
from mediastorm.storage.origins import side_files
from mediastorm.study.results import Study
from mediastorm.study.tables import StoredTables
from mediastorm.vectors.neural.choosing import Encoder, with_model
from mediastorm.workers import Workers, start_workers

Until = Literal["stories", "storms"]
FIXED = ("timezone", "first_day", "last_day", "only_outlet", "drop_outlet", "same_outlet")


def check(inputs: object, *, totals: object = None, config: str | Path | None = None, **settings: Any) -> Audit:
    """Audit a corpus without writing anything."""
    from mediastorm.vectors.language import language_in

    chosen = Settings.of(settings, config)
    columns = {}

    def noted(batch: Batch) -> Batch:
        columns[batch.source] = batch.columns
        return batch

    true_output = None if totals is None else read_totals(totals, chosen.reading)
    pending = gather(map(noted, read_articles(find_inputs(inputs), chosen.reading)), None)
    warn_of_idle_filters(chosen.reading, pending.outlets)
    census, sample = Census(index_of(pending)), pending.sample()
    shares = shares_of(census, sample, true_output, chosen.storms, chosen.lexical.language or language_in(sample))
    return replace(shares.audit(census, pl.concat(pending.rejects), chosen.storms), columns=list(columns.items()))


def run(
    inputs: object,
    study: StrPath,
    *,
    outlets: object = None,
    totals: object = None,
    config: str | Path | None = None,
    until: Until | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    encoder: Encoder | None = None,
    progress: bool = True,
    on_audit: Callable[[Audit], None] | None = None,
    **settings: Any,
) -> Study:
    """Find the stories and storms of files, folders or data frames, and keep them in a study folder.

    Settings are keyword arguments, named as the command's flags are, and override those in the TOML file `config`.
    `outlets` is one or more files or frames that describe the outlets.
    `totals` is a file or frame of each outlet's true daily counts, and `scheduler` a Dask client or its address.
    `on_audit` is handed the corpus's audit before the long stages start. `encoder` takes a neural model's place.
    """
    chosen = with_model(Settings.of(settings, config), encoder)
    _check_until(until)
    sources, path = find_inputs(inputs), Path(study).expanduser()
    given = _given(outlets, totals, chosen)
    with writing(path) as folder, start_workers(threads, progress, scheduler, encoder) as workers:
        _warm_up()
        corpus, manifest = take_in(folder, sources, chosen.reading, workers)
        finish(folder, corpus, manifest | side_files(folder, outlets, totals), given, chosen, until, workers, on_audit)
        return Study(path)


def update(
    study: StrPath,
    inputs: object = None,
    *,
    outlets: object = None,
    totals: object = None,
    config: str | Path | None = None,
    until: Until | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    encoder: Encoder | None = None,
    progress: bool = True,
    on_audit: Callable[[Audit], None] | None = None,
    **settings: Any,
) -> Study:
    """Add articles to a study, and get what a fresh run on everything would give. Arguments are those of `run`.

    The study's settings, outlets and totals hold, except where others are given. It needs no inputs to apply edits.
    """
    _check_until(until)
    path = StoredTables(study).path
    sources = find_additions(inputs)
    with writing(path) as folder, start_workers(threads, progress, scheduler, encoder) as workers:
        _warm_up()
        before = Settings.of(folder.manifest["settings"])
        chosen = with_model(Settings.of(settings, config, before), encoder)
        if fixed := [name for name in FIXED if getattr(chosen.reading, name) != getattr(before.reading, name)]:
            raise InputError(f"{fixed[0]} applies to the articles that the study has, too. Run them all again with it.")
        kept, new = given_before(folder), _given(outlets, totals, chosen)
        given = kept | new
        if "totals" in kept and "totals" in new:
            both = pl.concat([kept["totals"], new["totals"]])
            given["totals"] = both.unique(["outlet", "day"], keep="last").sort("outlet", "day")
        corpus, manifest = add_to(folder, sources, chosen.reading, workers)
        manifest |= side_files(folder, outlets, totals)
        # How one day's file names its columns says nothing of the next.
        finish(folder, corpus, manifest, given, replace(chosen, reading=before.reading), until, workers, on_audit)
        return Study(path)


def _given(outlets: object, totals: object, settings: Settings) -> dict[str, pl.DataFrame]:
    """Read the user's tables besides the articles."""
    sources = {"outlet_listing": (read_outlet_tables, outlets), "totals": (read_totals, totals)}
    return {name: read(source, settings.reading) for name, (read, source) in sources.items() if source is not None}


def given_before(folder: Folder) -> dict[str, pl.DataFrame]:
    return {name: scan_table(file).collect() for name in ("outlet_listing", "totals") if (file := folder.current(name))}


def finish(
    folder: Folder,
    corpus: Corpus,
    manifest: Manifest,
    given: dict[str, pl.DataFrame],
    settings: Settings,
    until: Until | None,
    workers: Workers,
    on_audit: Callable[[Audit], None] | None = None,
) -> None:
    """Run every stage after the intake, and make the results the study's."""
    from mediastorm.pipeline.stages import run_stages
    from mediastorm.pipeline.vectors import language_of

    language = language_of(corpus, settings.lexical)
    shares = shares_of(corpus.census, corpus.sample(), given.get("totals"), settings.storms, language)
    if on_audit:
        on_audit(shares.audit(corpus.census, corpus.rejects(), settings.storms))
    manifest |= {"search": shares.search, "until": until}
    for name, table in given.items():
        save_table(file := folder.table(name, table.write_ndjson()), table)
        manifest["tables"][name] = file.name
    if anchors := folder.current("anchors"):
        manifest["tables"]["anchors"] = anchors.name
    folder.commit(run_stages(folder, corpus, manifest, shares, settings, language, until, workers))
    if until is None:
        from mediastorm.study.report import write_report

        write_report(folder, workers)


def _check_until(until: str | None) -> None:
    if until not in (None, *get_args(Until)):
        raise InputError(f"a run cannot stop at {until!r}. Give stories or storms.")


def _warm_up() -> None:
    """Load numba and scipy while the input is read, which leaves a core free."""

    def load() -> None:
        key()
        importlib.import_module("mediastorm.pipeline.stages")
        importlib.import_module("mediastorm.storms.curves").three_day(np.zeros(1))

    threading.Thread(target=load).start()
