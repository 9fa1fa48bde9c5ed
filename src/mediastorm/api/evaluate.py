"""Scoring a method against the user's labels."""

import dataclasses
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from mediastorm.api.run import run
from mediastorm.arrays import Array
from mediastorm.corpus.rated import check_scorable, read_rated
from mediastorm.errors import InputError
from mediastorm.metrics.clusters import bcubed, pairwise
from mediastorm.metrics.correlation import pearson, r_interval
from mediastorm.pipeline.models.encoder import cache_of
from mediastorm.pipeline.stories import method_of
from mediastorm.pipeline.stories.coded import codes_in
from mediastorm.pipeline.stories.method import StoryMethod
from mediastorm.settings import Settings
from mediastorm.storage.manifest import MANIFEST
from mediastorm.study.results import Study
from mediastorm.vectors.neural.choosing import Encoder
from mediastorm.vectors.neural.folds import deal
from mediastorm.workers import start_workers

MADE_COLUMNS = (
    "article_id",
    "duplicate_of",
    "story_id",
    "storm_id",
    "storm_score",
    "day",
    "has_time",
    "outlet_as_given",
)


def evaluate(
    inputs: object,
    labels: str | None = None,
    *,
    tune: bool = False,
    articles: str | Path | None = None,
    config: str | Path | None = None,
    encoder: Encoder | None = None,
    progress: bool = True,
    **settings: Any,
) -> pl.DataFrame:
    """Score stories against the column `labels` of a corpus or a study. With no column, score rated pairs.

    `tune` chooses the threshold on half of the labelled stories, and scores it on the others. A study is not changed.
    """
    if labels is None:
        if tune:
            raise InputError("Pearson's r has no threshold to tune. Give --labels, or leave out --tune.")
        chosen = Settings.of(settings, config)
        pairs = read_rated(inputs, Path(articles) if articles else None, chosen.training.pair_language, chosen.reading)
        return _score_pairs(pairs, chosen, encoder, progress)
    totals = None
    if study := _study_among(inputs):
        codes = _codes(study, labels)
        if not (tune or settings or config):
            return _score_stories(codes, _stories(study), "all")
        inputs, labels = (
            study.scan("articles").drop(MADE_COLUMNS, strict=False).collect().with_columns(evaluated=codes),
            "evaluated",
        )
        settings, config = _settings_to_rerun(study, Settings.of(settings, config, study.settings)), None
        totals = study.table("totals") if "totals" in study.manifest.tables else None

    with tempfile.TemporaryDirectory() as folder:

        def rerun(**changes: Any) -> tuple[pl.Series, pl.Series]:
            given: dict[str, Any] = settings | changes | {"totals": totals}
            found = run(inputs, folder, config=config, until="stories", progress=progress, encoder=encoder, **given)
            return _codes(found, labels), _stories(found)

        if not study:  # a wrong column must not wait for the encoding
            reading = dataclasses.asdict(Settings.of(settings, config).reading)
            _codes(run(inputs, folder, until="stories", progress=False, story_column=labels, **reading), labels)
        return _tuned(rerun, method_of(Settings.of(settings, config))) if tune else _score_stories(*rerun(), "all")


def _study_among(inputs: object) -> Study | None:
    only = inputs[0] if isinstance(inputs, list) and len(inputs) == 1 else inputs
    if isinstance(only, str | Path) and (Path(only).expanduser() / MANIFEST).exists():
        return Study(only)
    return only if isinstance(only, Study) else None


def _settings_to_rerun(study: Study, changed: Settings) -> dict[str, Any]:
    """Its articles are already read and filtered, and its vectors need not be made again."""
    dropped = {*dataclasses.asdict(changed.reading), "story_column"} - {"timezone"}
    kept = {name: value for name, value in changed.flat().items() if name not in dropped}
    kept |= {f"{name}_column": name for name in ("date", "outlet", "title", "text")}
    return kept | {"cache": cache_of(study.path, changed)}


def _codes(study: Study, column: str) -> pl.Series:
    codes = codes_in(study.scan("articles"), column)
    if codes.is_null().all():
        raise InputError(f'no article has a label in "{column}". Give --labels another column.')
    return codes


def _stories(study: Study) -> pl.Series:
    return study.scan("articles").select("story_id").collect().to_series()


def _score_stories(codes: pl.Series, stories: pl.Series, part: str, among: Array | None = None) -> pl.DataFrame:
    """An article with no label is left out."""
    labels, found = codes.drop_nulls(), stories.filter(codes.is_not_null())
    scores = {measure.__name__: measure(labels, found, among) for measure in (bcubed, pairwise)}
    articles = len(labels) if among is None else int(among.sum())
    return pl.DataFrame(
        [(part, articles, name, score.precision, score.recall, score.f1) for name, score in scores.items()],
        ["part", "articles", "measure", "precision", "recall", "f1"],
        orient="row",
    )


def _tuned(rerun: Callable[..., tuple[pl.Series, pl.Series]], method: StoryMethod) -> pl.DataFrame:
    names, tried = method.tuned, []
    for value in method.tuning_values:
        codes, stories = rerun(**dict.fromkeys(names, value))
        tuning = deal(codes.drop_nulls().rank("dense").to_numpy(), 2, seed=0) == 0
        parts = [_score_stories(codes, stories, *part) for part in (("tuning", tuning), ("held out", ~tuning))]
        tried.append(pl.concat(parts).with_columns(**dict.fromkeys(names, value)))
    f1 = np.array([scores["f1"][0] for scores in tried])
    best = np.flatnonzero(f1 == f1.max())
    return tried[int(best[len(best) // 2])]  # of equals, the one furthest from both edges


def _score_pairs(pairs: pl.DataFrame, settings: Settings, encoder: Encoder | None, progress: bool) -> pl.DataFrame:
    check_scorable(pairs)
    both = pl.concat([pairs.select(title=f"title{side}", text=f"text{side}") for side in "12"])
    with start_workers(1, progress) as workers:
        scores = method_of(settings).similarities(both, settings, encoder, workers)
    ratings = pairs["similarity"].to_numpy()
    low, high = r_interval(scores, ratings)
    return pl.select(pairs=pairs.height, r=float(pearson(scores, ratings)), low=low, high=high)
