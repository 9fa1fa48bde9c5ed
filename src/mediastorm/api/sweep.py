"""Finding a study's storms again over a grid of settings, from its stored work."""

import functools
import itertools
import math
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from mediastorm.api.finishing import finish, kept_side_tables, start_run, working_on
from mediastorm.arrays import Array
from mediastorm.errors import InputError
from mediastorm.pipeline.edits import storm_rows, with_edited_storms
from mediastorm.pipeline.ingest.adding import add_articles
from mediastorm.pipeline.stories import find_stories, method_of
from mediastorm.pipeline.stories.method import Grid, around
from mediastorm.pipeline.storms import StormFinder
from mediastorm.progress import Progress
from mediastorm.settings import RunOptions, Settings
from mediastorm.storage.files import save_table
from mediastorm.storage.folder import StrPath
from mediastorm.storms.coverage import groups_of
from mediastorm.storms.rules.rule import Verdicts
from mediastorm.study.results import Study
from mediastorm.vectors.neural.choosing import Encoder

VARIED = ("lexical", "stories", "neural", "paper", "storms", "surges")
MOST_SETTINGS = 1_000
SHARE_FACTORS = (2 / 3, 5 / 6, 1, 4 / 3, 5 / 3)


def sweep(
    study: StrPath,
    grid: Grid | None = None,
    *,
    threads: int | None = None,
    scheduler: Any = None,
    encoder: Encoder | None = None,
    progress: bool = True,
) -> Study:
    """Find the storms for each combination of a grid's values, such as {"min_outlets": [4, 5, 6]}.

    Settings joined by + move together. The study gains the tables `sweep` and `survival`, and its storms `robustness`.
    """
    opened = Study(study)
    if opened.manifest.until == "stories":
        raise InputError(f"{opened.path} stopped at stories. Run `mediastorm update STUDY`.")
    options = RunOptions(
        until=opened.manifest.until, threads=threads, scheduler=scheduler, encoder=encoder, progress=progress
    )
    with working_on(opened.path, options) as (folder, workers):
        base, side_tables = folder.manifest.settings, kept_side_tables(folder, {})
        shares = {"min_share": around(base.storms.min_share, SHARE_FACTORS)}
        points = _points(grid or {**method_of(base).sweep_grid(base), **shares}, base)
        corpus, manifest = add_articles(folder, [], base.reading, workers)
        quiet = start_run(folder, corpus, side_tables, base, options, replace(workers, progress=Progress(False)))
        if quiet.shares.unknown:
            raise InputError(
                "the hits of a search have no storms to sweep. Run `mediastorm update STUDY --totals FILE`."
            )

        @functools.lru_cache(maxsize=2)
        def finder_for(story_settings: Settings) -> StormFinder:
            run = replace(quiet, settings=method_of(story_settings).settle(story_settings, encoder))
            return StormFinder(run, find_stories(run))

        def finder(settings: Settings) -> StormFinder:
            return finder_for(replace(settings, storms=base.storms, surges=base.surges))

        final = with_edited_storms(finder(base), manifest)
        members = final.file("members")
        storms, counts, survival = storm_rows(members, corpus.counted), [], []
        for number, (values, settings) in enumerate(workers.progress.showing("Sweeping", points), 1):
            heirs = _storm_of_each_article(finder(settings).verdicts(settings))
            counts.append({"setting": number, **values, "storms": len(np.unique(heirs[heirs > 0]))})
            survival += [(number, name, _survives(heirs[rows])) for name, rows in storms.items()]
        results = {
            "sweep": pl.DataFrame(counts),
            "survival": pl.DataFrame(
                survival, {"setting": pl.Int64, "storm_id": pl.String, "survives": pl.Boolean}, orient="row"
            ),
        }
        files = {name: folder.table(__name__, name, members, counts) for name in results}
        for name, table in results.items():
            save_table(files[name], table)
        # The stages keep the sweep of a study whose storms stay the same.
        folder.manifest = replace(folder.manifest.with_tables(files), storms_key=final.storms_key)
        return finish(folder, corpus, manifest, side_tables, base, options, workers)


def _points(grid: Grid, base: Settings) -> list[tuple[dict[str, Any], Settings]]:
    listed = {names: [values] if np.isscalar(values) else values for names, values in grid.items()}
    axes = {tuple(names.replace("-", "_").split("+")): values for names, values in listed.items()}
    if not 0 < (count := math.prod(map(len, axes.values()))) <= MOST_SETTINGS:
        raise InputError(f"the grid has {count:,} settings. Give from 1 to {MOST_SETTINGS:,}.")
    points = []
    for combination in itertools.product(*axes.values()):
        values = {name: value for names, value in zip(axes, combination, strict=True) for name in names}
        settings = Settings.of(values, base=base)
        if (
            replace(settings, **{group: getattr(base, group) for group in VARIED}) != base
            or {"language", "corpus_kind"} & values.keys()
        ):
            raise InputError(f"a sweep cannot vary all of {', '.join(values)}. Give thresholds of stories and storms.")
        points.append(({name: settings.flat()[name] for name in values}, settings))
    return points


def _storm_of_each_article(verdicts: Verdicts) -> Array:
    """Number the storms from 1, and give 0 to an article in none."""
    groups, numbers = groups_of(verdicts.members), np.zeros(verdicts.members.shape[1], np.int32)
    in_storm = verdicts.table["failed"].is_null().to_numpy()[groups]
    numbers[verdicts.members.indices[in_storm]] = groups[in_storm] + 1
    return numbers


def _survives(heirs: Array) -> bool:
    """One storm holds at least half of its articles."""
    return bool(2 * np.bincount(heirs)[1:].max(initial=0) >= len(heirs))
