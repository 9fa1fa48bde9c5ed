"""Adding articles to a study, or changing its settings."""

from dataclasses import replace
from typing import Any, get_args

import polars as pl

from mediastorm.api.finishing import finish, kept_side_tables, read_side_tables, working_on
from mediastorm.corpus.corrections import Changed
from mediastorm.corpus.inputs import find_additions
from mediastorm.errors import InputError
from mediastorm.pipeline.ingest.adding import add_articles
from mediastorm.pipeline.stories import method_of
from mediastorm.settings import RunOptions, Settings
from mediastorm.storage.folder import StrPath
from mediastorm.study.results import Study
from mediastorm.study.tables import StoredTables

FIXED = ("timezone", "first_day", "last_day", "only_outlet", "drop_outlet", "same_outlet")


def update(study: StrPath, inputs: object = None, *, changed: Changed | None = None, **keywords: Any) -> Study:
    """Add articles to a study, and get what a fresh run on everything would give. Keywords are those of `run`.

    The study's settings, outlets and totals hold, except where others are given. It needs no inputs to apply edits.
    `changed` says whether an input's new articles are `corrections` or `additions`, where that is unclear.
    """
    options, values = RunOptions.among(keywords)
    if changed not in (None, *get_args(Changed)):
        raise InputError(f"--changed cannot be {changed!r}. Give corrections or additions.")
    path, sources = StoredTables(study).path, find_additions(inputs)
    with working_on(path, options) as (folder, workers):
        before = folder.manifest.settings
        settings = Settings.of(values, options.config, before)
        settings = method_of(settings).settle(settings, options.encoder)
        if fixed := [name for name in FIXED if getattr(settings.reading, name) != getattr(before.reading, name)]:
            raise InputError(f"{fixed[0]} applies to the articles that the study has, too. Run them all again with it.")
        new = read_side_tables(options, settings)
        kept = kept_side_tables(folder, new)
        side_tables = kept | new
        if "totals" in kept and "totals" in new:
            both = pl.concat([kept["totals"], new["totals"]])
            side_tables["totals"] = both.unique(["outlet", "day"], keep="last").sort("outlet", "day")
        corpus, manifest = add_articles(folder, sources, settings.reading, workers, changed)
        # How one day's file names its columns says nothing of the next.
        settings = replace(settings, reading=before.reading)
        return finish(folder, corpus, manifest, side_tables, settings, options, workers)
