"""Adding articles to a study, or changing its settings."""

from dataclasses import replace
from typing import Any

import polars as pl

from mediastorm.api.finishing import finish, kept_side_tables, read_side_tables, working_on
from mediastorm.corpus.inputs import find_additions
from mediastorm.errors import InputError
from mediastorm.pipeline.ingest.partitions import add_to
from mediastorm.pipeline.stories import method_of
from mediastorm.settings import RunOptions, Settings
from mediastorm.storage.folder import StrPath
from mediastorm.study.results import Study
from mediastorm.study.tables import StoredTables

FIXED = ("timezone", "first_day", "last_day", "only_outlet", "drop_outlet", "same_outlet")


def update(study: StrPath, inputs: object = None, **keywords: Any) -> Study:
    """Add articles to a study, and get what a fresh run on everything would give. Keywords are those of `run`.

    The study's settings, outlets and totals hold, except where others are given. It needs no inputs to apply edits.
    """
    options, values = RunOptions.among(keywords)
    path, sources = StoredTables(study).path, find_additions(inputs)
    with working_on(path, options) as (folder, workers):
        before = folder.manifest.settings
        settings = Settings.of(values, options.config, before)
        settings = method_of(settings).settle(settings, options.encoder)
        if fixed := [name for name in FIXED if getattr(settings.reading, name) != getattr(before.reading, name)]:
            raise InputError(f"{fixed[0]} applies to the articles that the study has, too. Run them all again with it.")
        kept, new = kept_side_tables(folder), read_side_tables(options, settings)
        side_tables = kept | new
        if "totals" in kept and "totals" in new:
            both = pl.concat([kept["totals"], new["totals"]])
            side_tables["totals"] = both.unique(["outlet", "day"], keep="last").sort("outlet", "day")
        corpus, manifest = add_to(folder, sources, settings.reading, workers)
        # How one day's file names its columns says nothing of the next.
        settings = replace(settings, reading=before.reading)
        return finish(folder, corpus, manifest, side_tables, settings, options, workers)
