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
from mediastorm.pipeline.models.encoder import cache_of, encode, semantic_vectors, stored_vectors
from mediastorm.pipeline.stories.linking import codes_in
from mediastorm.settings import Settings
from mediastorm.storage.folder import MANIFEST
from mediastorm.study.results import Study
from mediastorm.vectors.language import detect_language
from mediastorm.vectors.lexical import Tally, count_terms, weigh
from mediastorm.vectors.neural.choosing import Encoder, with_model
from mediastorm.vectors.neural.folds import deal
from mediastorm.vectors.neural.windows import whole_text
from mediastorm.vectors.words import Texts, split_words
from mediastorm.workers import start_workers

MADE_COLUMNS = ("article_id", "duplicate_of", "story_id", "storm_id", "day", "has_time", "outlet_as_given")
LINKING = (("episode_similarity", "link_similarity"), np.r_[0.1:0.41:0.025, 0.45:0.91:0.05])
THRESHOLDS = {  # for each method, the settings that are tuned together, and the values tried
    "semantic": (("neural_similarity",), np.r_[0.1:0.96:0.05]),
    "paper": (("pair_similarity",), np.r_[0.5:0.99:0.02]),
}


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
        chosen = with_model(Settings.of(settings, config), encoder, linking=False)
        pairs = read_rated(inputs, Path(articles) if articles else None, chosen.training.pair_language, chosen.reading)
        return _score_pairs(pairs, chosen, encoder, progress)
    totals = None
    if study := _study_among(inputs):
        codes = _codes(study, labels)
        if not (tune or settings or config):
            return _score_stories(codes, _stories(study), "all")
        inputs, labels = study.scan("articles").drop(MADE_COLUMNS).collect().with_columns(evaluated=codes), "evaluated"
        settings, config = _settings_to_rerun(study, Settings.of(settings, config, study.settings)), None
        totals = study.table("totals") if "totals" in study.manifest["tables"] else None

    with tempfile.TemporaryDirectory() as folder:

        def rerun(**changes: Any) -> tuple[pl.Series, pl.Series]:
            given: dict[str, Any] = settings | changes | {"totals": totals}
            found = run(inputs, folder, config=config, until="stories", progress=progress, encoder=encoder, **given)
            return _codes(found, labels), _stories(found)

        if not study:  # a wrong column must not wait for the encoding
            reading = dataclasses.asdict(Settings.of(settings, config).reading)
            _codes(run(inputs, folder, until="stories", progress=False, story_column=labels, **reading), labels)
        return _tuned(rerun, Settings.of(settings, config).stories.method) if tune else _score_stories(*rerun(), "all")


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


def _tuned(rerun: Callable[..., tuple[pl.Series, pl.Series]], method: str) -> pl.DataFrame:
    names, values = THRESHOLDS.get(method, LINKING)
    tried = []
    for value in values.round(3).tolist():
        codes, stories = rerun(**dict.fromkeys(names, value))
        tuning = deal(codes.drop_nulls().rank("dense").to_numpy(), 2, seed=0) == 0
        parts = [_score_stories(codes, stories, *part) for part in (("tuning", tuning), ("held out", ~tuning))]
        tried.append(pl.concat(parts).with_columns(**dict.fromkeys(names, value)))
    f1 = np.array([scores["f1"][0] for scores in tried])
    best = np.flatnonzero(f1 == f1.max())
    return tried[int(best[len(best) // 2])]  # of equals, the one furthest from both edges


def _score_pairs(pairs: pl.DataFrame, settings: Settings, encoder: Encoder | None, progress: bool) -> pl.DataFrame:
    check_scorable(pairs)
    method = settings.stories.method
    weight = {"lexical": 0, "semantic": settings.neural.neural_weight, "paper": 1}.get(method)
    if weight is None:
        raise InputError(f"--method {method} cannot score rated pairs. Give lexical, semantic or paper.")
    both = pl.concat([pairs.select(title=f"title{side}", text=f"text{side}") for side in "12"])
    first, second, scores = slice(pairs.height), slice(pairs.height, None), np.zeros(pairs.height)
    if weight < 1:
        lexical = settings.lexical
        words = split_words(Texts.of(both["title"], both["text"].str.slice(0, lexical.body_characters)))
        counts = count_terms(words, lexical.language or detect_language(words))
        vectors = weigh(
            counts, np.zeros(both.height, np.int32), Tally.total([], counts.terms), lexical.top_terms
        ).matrix
        scores += (1 - weight) * (vectors[first] * vectors[second]).sum(axis=1)
    if weight > 0:
        texts = both.select(whole_text()).to_series()
        with tempfile.TemporaryDirectory() as folder, start_workers(1, progress, encoder=encoder) as workers:
            store = encode(cache_of(Path(folder), settings), [lambda: texts], settings, workers)
            opening = settings.neural.opening_characters
            vectors = stored_vectors(store, texts) if method == "paper" else semantic_vectors(store, texts, opening)
        scores += weight * (vectors[first] * vectors[second]).sum(axis=1)
    ratings = pairs["similarity"].to_numpy()
    low, high = r_interval(scores, ratings)
    return pl.select(pairs=pairs.height, r=float(pearson(scores, ratings)), low=low, high=high)
