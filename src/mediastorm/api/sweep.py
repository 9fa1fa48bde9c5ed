"""Finding a study's storms again over a grid of settings, from its stored work."""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from mediastorm.api.run import finish, given_before
from mediastorm.arrays import Array
from mediastorm.errors import InputError
from mediastorm.pipeline.edits import edited_storms, storm_rows
from mediastorm.pipeline.ingest.partitions import add_to
from mediastorm.pipeline.shares import shares_of
from mediastorm.pipeline.stages import stories_of
from mediastorm.pipeline.storms import StormFinder
from mediastorm.progress import Progress
from mediastorm.settings import Settings
from mediastorm.storage.files import save_table
from mediastorm.storage.folder import StrPath, writing
from mediastorm.storage.origins import side_files
from mediastorm.storms.coverage import groups_of
from mediastorm.storms.rules.rule import Verdicts
from mediastorm.study.results import Study
from mediastorm.vectors.neural.choosing import Encoder, with_model
from mediastorm.workers import start_workers

VARIED = ("lexical", "stories", "neural", "paper", "storms", "surges")
MOST_SETTINGS = 1_000
STORY_FACTORS = (0.8, 0.9, 1, 1.1, 1.2)
PAIR_FACTORS = (0.94, 0.97, 1, 1.03, 1.06)
SHARE_FACTORS = (2 / 3, 5 / 6, 1, 4 / 3, 5 / 3)

Grid = Mapping[str, Sequence[Any]]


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
    opened.storms  # noqa: B018  (a study that stopped at stories says so)
    with writing(opened.path) as folder, start_workers(threads, progress, scheduler, encoder) as workers:
        base, given, language = (
            Settings.of(folder.manifest["settings"]),
            given_before(folder),
            folder.manifest["language"],
        )
        points = _points(grid or _usual_grid(base), base)
        corpus, manifest = add_to(folder, [], base.reading, workers)
        manifest |= side_files(folder)
        shares = shares_of(corpus.census, corpus.sample(), given.get("totals"), base.storms, language)
        if shares.unknown:
            raise InputError(
                "the hits of a search have no storms to sweep. Run `mediastorm update STUDY --totals FILE`."
            )
        quiet = replace(workers, progress=Progress(False))

        @functools.lru_cache(maxsize=2)
        def finder_for(story_settings: Settings) -> StormFinder:
            tables, vectors = stories_of(folder, corpus, shares, with_model(story_settings, encoder), language, quiet)
            return StormFinder(folder, corpus, shares, tables["article_stories"], vectors, language, quiet)

        def finder(settings: Settings) -> StormFinder:
            return finder_for(replace(settings, storms=base.storms, surges=base.surges))

        final, notes = edited_storms(finder(base), base)
        members = final["members"]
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
        for name, table in results.items():
            save_table(file := folder.table(name, members, counts), table)
            folder.manifest["tables"][name] = file.name
        folder.manifest["storms_key"] = notes["storms_key"]
        finish(folder, corpus, manifest, given, base, folder.manifest["until"], workers)
        return Study(study)


def _usual_grid(base: Settings) -> Grid:
    def around(value: float, factors: Sequence[float]) -> list[float]:
        return sorted({min(round(value * factor, 4), 1) for factor in factors})

    shares = {"min_share": around(base.storms.min_share, SHARE_FACTORS)}
    if base.stories.story_column:
        return {"min_outlets": [*range(max(base.storms.min_outlets - 2, 1), base.storms.min_outlets + 3)], **shares}
    if base.stories.method == "paper":
        return {"pair_similarity": around(base.paper.pair_similarity or 1, PAIR_FACTORS), **shares}
    return {"episode_similarity+link_similarity": around(base.stories.episode_similarity, STORY_FACTORS), **shares}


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
