"""Fit the model of which articles belong to a storm, on the judged corpora in the folder that MEDIASTORM_DATA names.

Usage: python benchmarks/membership.py FOLDER [--write]

Each corpus is run with weights that were fitted on the others, and its articles are saved in FOLDER for scoring.
With --write, the weights from all of them go into storms/weights.py.
"""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

import mediastorm
from mediastorm.api.finishing import start_run, working_on
from mediastorm.pipeline.stories import find_stories
from mediastorm.pipeline.storms import StormFinder
from mediastorm.settings import RunOptions
from mediastorm.storage.corpus import Corpus
from mediastorm.storms import weights
from mediastorm.storms.evidence import centre_of, evidence_of
from mediastorm.storms.membership import beliefs_from
from mediastorm.storms.mixes import halves_of
from mediastorm.storms.pools import Pool, pools_of
from mediastorm.storms.rules.surge import SurgeRule, rough_matters

CORPORA = ("headlines-2020", "feeds-2023h1", "feeds-2026")
KEY = pl.col("url").map_elements(lambda url: int.from_bytes(hashlib.md5(url.encode()).digest()[:7]), pl.Int64)
HEADER = '''"""What each kind of evidence counts for, in log odds. benchmarks/membership.py fits and writes these."""

'''


@dataclass(frozen=True)
class Case:
    """A judged storm, and the pool of the matter that has most of its articles."""

    pool: Pool
    verdict: str
    judged: np.ndarray  # places in the pool
    about: np.ndarray


@contextmanager
def finder_of(study: mediastorm.Study) -> Iterator[StormFinder]:
    options = RunOptions(progress=False)
    with working_on(study.path, options) as (folder, workers):
        run = start_run(folder, Corpus.of(study.manifest), {}, study.settings, options, workers)
        yield StormFinder(run, find_stories(run))


def cases_of(data: Path, corpus: str, folder: Path) -> list[Case]:
    study = mediastorm.run(data / f"{corpus}.parquet", folder / corpus, until="stories", progress=False)
    storms, articles = (
        pl.read_parquet(data / f"judged-{name}.parquet").filter(corpus=corpus) for name in ("storms", "articles")
    )
    with finder_of(study) as finder:
        news, settings = finder.news, study.settings
        keys = (
            study.articles.filter(pl.col("duplicate_of").is_null())
            .select(KEY)
            .to_series()
            .filter(news.coverage.is_original)
        )
        members = rough_matters(news, SurgeRule().loosened(settings.storms), settings.surges)[0].members
        shared = np.array([members @ keys.is_in(own.implode()).to_numpy() for own in storms["articles"]])
        pools = list(pools_of(members[shared.argmax(axis=1)], news.distinct))
    cases = []
    for pool, (number, verdict) in zip(pools, storms.select("number", "verdict").rows(), strict=True):
        places = keys.gather(pool.rows).to_frame("key").with_row_index()
        labels = places.join(articles.filter(number=number).drop_nulls("about"), on="key")
        cases.append(Case(pool, verdict, labels["index"].to_numpy(), labels["about"].to_numpy()))
    return cases


def logistic(evidence: pl.DataFrame, truth: np.ndarray, strength: float) -> dict[str, float]:
    """Fit on standardised evidence, with a ridge penalty, and return weights for the evidence as it is."""
    table = evidence.to_numpy()
    means, spreads = table.mean(axis=0), table.std(axis=0)
    model = LogisticRegression(C=1 / strength, max_iter=1000).fit((table - means) / spreads, truth)
    slopes = model.coef_[0] / spreads
    fitted = {"constant": model.intercept_[0] - slopes @ means, **dict(zip(evidence.columns, slopes, strict=True))}
    return {name: round(float(weight), 3) for name, weight in fitted.items()}


def fit(cases: list[Case]) -> dict[str, object]:
    """Fit each round on the beliefs that the earlier ones give, and then the test for mixes."""
    rounds, labelled = [], [case for case in cases if len(case.judged)]
    with mock.patch.object(weights, "ROUNDS", rounds):
        for _ in range(2):
            parts = []
            for case in labelled:
                beliefs = beliefs_from(case.pool, case.pool.found)
                parts.append(pl.DataFrame(evidence_of(case.pool, beliefs, centre_of(case.pool, beliefs)))[case.judged])
            rounds.append(logistic(pl.concat(parts), np.concatenate([case.about for case in labelled]), 1))
        halved = [(halves_of(case.pool, beliefs_from(case.pool, case.pool.found)), case.verdict) for case in cases]
    evidence, is_mix = zip(*((halves.evidence, verdict == "mix") for halves, verdict in halved if halves), strict=True)
    return {"ROUNDS": rounds, "MIX": logistic(pl.DataFrame(evidence), np.array(is_mix), 1)}


def main(folder: str, *flags: str) -> None:
    data = Path(os.environ["MEDIASTORM_DATA"]) / "corpora"
    cases = {corpus: cases_of(data, corpus, Path(folder)) for corpus in CORPORA}
    for corpus in CORPORA:
        for file in Path(folder, corpus).glob("*/*"):  # what other weights made
            if file.name.startswith(("matters", "members", "score_matters")):
                file.unlink()
        with mock.patch.multiple(
            weights, **fit([case for other in CORPORA if other != corpus for case in cases[other]])
        ):
            study = mediastorm.update(Path(folder, corpus), until="storms", progress=False)
        study.export("articles", Path(folder, f"{corpus}.parquet"), overwrite=True)
        print(f"{corpus}: {study.storms.height} storms")
    if "--write" in flags:
        fitted = fit([case for own in cases.values() for case in own])
        Path(weights.__file__).write_text(HEADER + "".join(f"{name} = {value}\n" for name, value in fitted.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
