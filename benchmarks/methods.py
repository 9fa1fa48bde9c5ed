"""Compare the methods on the labelled sets in MEDIASTORM_DATA, and run the paper's on a stretch of feeds-2023h1.

Vectors and entities stay in --cache, so only the first run is slow. Speeds never use it.
"""

import argparse
import datetime as dt
import functools
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl
import torch
from accuracy import LABELLED, best_match
from measuring import hardware
from sentence_transformers import SentenceTransformer, util

import mediastorm
from mediastorm.metrics.clusters import bcubed
from mediastorm.pipeline.models import encoder
from mediastorm.pipeline.stories import paper
from mediastorm.settings import PAPER_MODEL, SEMANTIC_MODEL, Settings
from mediastorm.vectors.neural import models
from mediastorm.vectors.neural.folds import deal
from mediastorm.vectors.neural.windows import whole_text
from mediastorm.workers import start_workers

DATA = Path(os.environ["MEDIASTORM_DATA"])
SHORT = {"gva": "2017-03-01", "allsides": "2020-04-01"}  # the first days of the short sets
STRETCH = {"first_day": dt.date(2023, 2, 5), "last_day": dt.date(2023, 2, 12)}
THRESHOLDS = (0.62, 0.66, 0.7, 0.74, 0.78, 0.82, 0.86, 0.9)
RECIPE = "`community_detection`"
SAMPLES = {"lexical": 3000, "semantic": 400, "paper": 120, RECIPE: 300}  # of allsides' full-length articles


def communities(vectors: np.ndarray, threshold: float) -> np.ndarray:
    stories = np.arange(len(vectors))
    for members in util.community_detection(torch.from_numpy(vectors), threshold, min_community_size=2):
        stories[members] = members[0]
    return stories


def stories_by(method: str, threshold: float | None, name: str, short: bool, options: argparse.Namespace) -> tuple:
    """Return each article's label and story."""
    settings = {"first_day": SHORT.get(name) if short else None, "cache": options.cache, "until": "stories"}
    if method != RECIPE:
        settings |= {"method": method, "pair_similarity": threshold, "model": options.model if threshold else None}
    study = options.studies / f"{name}-{short}"
    articles = mediastorm.run(DATA / "labelled" / f"{name}.parquet", study, progress=False, **settings).articles
    if method != RECIPE:
        return articles["story"], articles["story_id"]
    texts, chosen = articles.select(whole_text()).to_series(), {"method": "semantic", "model": SEMANTIC_MODEL}
    with start_workers(1, False) as workers:
        store = encoder.encode(options.cache, [lambda: texts], Settings.of(chosen).neural, None, None, workers)
    return articles["story"], communities(encoder.stored_vectors(store, texts), threshold)


def scores_of(method: str, threshold: float | None, short: bool, options: argparse.Namespace) -> list[float]:
    """Return each set's F1, their mean, and the means on the tuning half of the stories and on the other."""
    scores = []
    for name in LABELLED:
        labels, stories = stories_by(method, threshold, name, short, options)
        tuning = deal(labels.rank("dense").to_numpy(), 2, seed=0) == 0
        scores.append([bcubed(labels, stories, among).f1 for among in (None, tuning, ~tuning)])
    return [*np.array(scores)[:, 0], *np.mean(scores, axis=0)]


def rate_of(method: str, model: str) -> float:
    """Return articles a second up to stories. A run on ten articles is taken off, as the cost of loading."""

    def seconds(count: int) -> float:
        articles, start = pl.read_parquet(DATA / "labelled" / "allsides.parquet")[:count], time.perf_counter()
        if method == RECIPE:
            texts = articles.select(whole_text()).to_series().to_list()
            communities(SentenceTransformer(SEMANTIC_MODEL).float().encode(texts, batch_size=8), 0.75)
        else:
            settings = {"model": model, "pair_similarity": 0.9} if method == "paper" else {}
            with tempfile.TemporaryDirectory() as folder:
                mediastorm.run(articles, folder, method=method, until="stories", progress=False, **settings)
        return time.perf_counter() - start

    seconds(10)
    return (SAMPLES[method] - 10) / (seconds(SAMPLES[method]) - seconds(10))


def print_table(rates: dict[str, float], options: argparse.Namespace) -> float:
    """Return the paper's best threshold."""
    print(f"| Sets | Method | {' | '.join(LABELLED)} | Mean | Tuning half | Other half | Articles a second |")
    print("|---|---|" + "--:|" * 7)
    for short in (False,) if options.whole else (False, True):
        for method in ("lexical", "semantic", RECIPE, *["paper"] * (short or options.whole)):
            score: Callable = functools.cache(functools.partial(scores_of, method, short=short, options=options))
            shown = [None]
            if method in (RECIPE, "paper"):
                best = max(THRESHOLDS, key=lambda threshold: score(threshold)[-2])
                shown = [0.9, best] if method == "paper" else [best]
            for threshold in shown:
                name = (method if method == RECIPE else f"`{method}`") + (f" at {threshold}" if threshold else "")
                cells = [*(f"{f1:.3f}" for f1 in score(threshold)), f"{rates[method]:,.1f}" if rates else ""]
                print(f"| {'short' if short else 'whole'} | {name} | {' | '.join(cells)} |", flush=True)
    return best


def print_stretch(name: str, options: argparse.Namespace, **settings: object) -> None:
    corpus, folder = DATA / "corpora" / "feeds-2023h1.parquet", options.studies / "feeds"
    study = mediastorm.run(corpus, folder, cache=options.cache, progress=False, **STRETCH, **settings)
    known = pl.read_csv(DATA / "corpora" / "known-storms.tsv", separator="\t", quote_char=None, try_parse_dates=True)
    days = pl.min_horizontal("last", STRETCH["last_day"]) - pl.max_horizontal("first", STRETCH["first_day"])
    within = known.filter(days.dt.total_days() >= 6).select("name", "pattern", "first", "last")
    scores = [f"{storm} F {best_match(study.articles, *rest).f1:.2f}" for storm, *rest in within.rows()]
    print(f"{name}: {', '.join(scores)}; largest story {study.stories['articles'].max():,} of {len(study.articles):,}")
    print(f"  storms: {study.storms.select('label', 'articles').rows()}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=PAPER_MODEL, help="the tuned model of --method paper")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--whole", action="store_true", help="run the paper's method on the whole sets")
    parser.add_argument("--only", choices=["speed", "accuracy"])
    options = parser.parse_args()
    options.studies = options.cache / "studies"
    rates = {} if options.only == "accuracy" else {method: rate_of(method, options.model) for method in SAMPLES}
    print(hardware(), *(f"{method}: {rate:,.1f} articles a second" for method, rate in rates.items()), sep="\n")
    if options.only == "speed":
        return
    with (  # the models do not change between these many runs
        mock.patch.object(paper, "Recogniser", functools.cache(paper.Recogniser)),
        mock.patch.object(models, "load_model", functools.cache(models.load_model)),
        mock.patch.object(models, "fingerprint", functools.cache(models.fingerprint)),
    ):
        for threshold in (0.9, print_table(rates, options)):
            print_stretch(
                f"paper at {threshold}", options, method="paper", model=options.model, pair_similarity=threshold
            )


if __name__ == "__main__":
    main()
