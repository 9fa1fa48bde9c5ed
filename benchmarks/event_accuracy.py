"""Score the four representations of event embeddings on the labelled sets in the folder that MEDIASTORM_DATA names.

Usage: python benchmarks/event_accuracy.py CACHE_FOLDER [SETTINGS.toml]

The folder keeps spaCy's entities, which take most of the time. This needs the neural extra and en_core_web_md.
"""

import os
import sys
import tempfile
from pathlib import Path

import polars as pl

import mediastorm
from mediastorm.cli import printing_events
from mediastorm.metrics.clusters import bcubed
from mediastorm.pipeline.stories.entities import recognised
from mediastorm.settings import Settings


def with_entities(name: str, cache: Path) -> Path:
    if not (file := cache / f"{name}.parquet").exists():
        articles, usual = pl.read_parquet(Path(os.environ["MEDIASTORM_DATA"]) / "labelled" / file.name), Settings()
        bodies = articles["text"].str.slice(0, usual.lexical.body_characters)
        cache.mkdir(parents=True, exist_ok=True)
        articles.hstack(recognised(articles["title"].fill_null(""), bodies, usual.paper.entity_model)).write_parquet(
            file
        )
    return file


def main(cache: str, config: str | None = None) -> None:
    settings = {"method": "events", "event_column": "story", "embedding_period": "year", "config": config}
    for name in ("gva", "allsides"):
        with tempfile.TemporaryDirectory() as folder:
            study = mediastorm.run(
                with_entities(name, Path(cache)), folder, until="stories", progress=False, **settings
            )
            evaluation = study.events.evaluate(progress=False)
            stories = bcubed(study.articles["story"], study.articles["story_id"])
        print(f"\n{name}: {evaluation.periods['test'].sum():,} test articles; stories' B-cubed F1 {stories.f1:.3f}")
        printing_events.evaluation(evaluation)
        scores = evaluation.scores.filter(task="period", measure="cosine")
        years = scores.pivot("representation", index="period", values="pr_auc")
        print("Ours less the concatenation, by year:", (years["ours"] - years["concatenation"]).round(3).to_list())


if __name__ == "__main__":
    main(*sys.argv[1:])
