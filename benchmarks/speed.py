"""Compare mediastorm's speed with three other ways to group news, one after another, each in its own process.

Needs the `bench` extra. The neural recipes download their models on first use.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from measuring import Measurement, hardware, measure_python

import mediastorm
from mediastorm.corpus.simulator import Scenario, write_corpus
from mediastorm.metrics.clusters import bcubed

HERE = Path(__file__).parent
RECIPES = {
    "mpnet": "(a) all-mpnet-base-v2, fp32, 384 tokens",
    "minilm": "(b) all-MiniLM-L6-v2, community_detection",
    "tfidf": "(c) scikit-learn TF-IDF, neighbours, components",
    "ours": "(d) mediastorm, from file to storms",
}


@dataclass(frozen=True)
class Result:
    recipe: str
    rate: float  # articles a second
    process: Measurement | None = None  # only for a recipe that runs on the whole corpus
    f1: float | None = None
    note: str = ""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--corpus", type=Path, help="Parquet with date, outlet, title and text; else one is simulated")
    parser.add_argument("--days", type=int, default=30, help="days to simulate")
    parser.add_argument("--articles-per-day", type=int, default=3_500, help="articles to simulate for each day")
    parser.add_argument("--mpnet-sample", type=int, default=96, help="articles on which (a) is timed")
    parser.add_argument("--minilm-sample", type=int, default=1_000, help="articles on which (b) is timed")
    parser.add_argument("--repeats", type=int, default=5, help="runs of (c) and (d), of which the median counts")
    parser.add_argument("--skip", nargs="+", choices=RECIPES, default=[], help="recipes to leave out")
    options = parser.parse_args()
    if options.corpus and not options.corpus.is_file():
        parser.error(f"{options.corpus} is not a file. Give a Parquet file, or leave --corpus out.")
    return options


def count_articles(corpus: Path) -> int:
    return pl.scan_parquet(corpus).select(pl.len()).collect().item()


def run_neural(recipe: str, corpus: Path, sample_size: int) -> Result:
    output = measure_python(HERE / "recipe_neural.py", recipe, corpus, sample_size).output
    return Result(recipe, float(output.split()[-1]), note=f"sample of {sample_size:,}")


def typical(runs: list[Measurement]) -> Measurement:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def run_processes(corpus: Path, scratch: Path, repeats: int, recipes: list[str]) -> Iterator[Result]:
    """Run (c) and (d) in turn, so that a machine that slows down slows both."""
    study, labels, articles = scratch / "study", scratch / "labels.npy", count_articles(corpus)
    commands = {
        "tfidf": (HERE / "recipe_tfidf.py", corpus, labels),
        "ours": ("-m", "mediastorm", "run", corpus, "-o", study, "--until", "storms"),
    }
    runs: dict[str, list[Measurement]] = {recipe: [] for recipe in commands if recipe in recipes}
    for _ in range(1 + repeats):
        for recipe, done in runs.items():
            shutil.rmtree(study, ignore_errors=True)
            done.append(measure_python(*commands[recipe], NUMBA_CACHE_DIR=str(scratch / "numba")))
    if "tfidf" in runs:
        process, stories = typical(runs["tfidf"][1:]), pl.scan_parquet(corpus).with_columns(story_id=np.load(labels))
        yield Result("tfidf", articles / process.seconds, process, accuracy(stories))
    if "ours" in runs:
        f1 = accuracy(mediastorm.open(study).scan("articles"))
        for process, note in ((runs["ours"][0], "first run, compiling"), (typical(runs["ours"][1:]), "")):
            yield Result("ours", articles / process.seconds, process, f1, note)


def accuracy(articles: pl.LazyFrame) -> float | None:
    """Return the B-cubed F1 of the stories, if the corpus is a simulated one that names the true ones."""
    if "true_story" not in articles.collect_schema():
        return None
    stories = articles.select("true_story", "story_id").collect()
    return bcubed(stories["true_story"].to_numpy(), stories["story_id"].to_numpy()).f1


def run_recipes(corpus: Path, scratch: Path, options: argparse.Namespace) -> Iterator[Result]:
    recipes = [recipe for recipe in RECIPES if recipe not in options.skip]
    for recipe in (recipe for recipe in recipes if recipe in ("mpnet", "minilm")):
        print(f"Running {RECIPES[recipe]}", file=sys.stderr)
        yield run_neural(recipe, corpus, getattr(options, f"{recipe}_sample"))
    yield from run_processes(corpus, scratch, options.repeats, recipes)


def print_table(results: list[Result]) -> None:
    ours = {result.recipe: result.rate for result in results}.get("ours")  # the last, which is the warm run
    print("| Recipe | Articles a second | Seconds | Peak GB | B-cubed F1 | Ours is faster by |")
    print("|---|--:|--:|--:|--:|--:|")
    for result in results:
        cells = [
            RECIPES[result.recipe] + (f" ({result.note})" if result.note else ""),
            f"{result.rate:,.1f}",
            f"{result.process.seconds:.1f}" if result.process else "",
            f"{result.process.peak_bytes / 1e9:.2f}" if result.process else "",
            "" if result.f1 is None else f"{result.f1:.3f}",
            f"{ours / result.rate:,.1f} times" if ours and result.recipe != "ours" else "",
        ]
        print("|", " | ".join(cells), "|")
    print("\nPeak memory adds up a process and its workers, so it counts twice the pages that (c)'s workers share.")


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        corpus = options.corpus or scratch / "simulated.parquet"
        if not options.corpus:
            size = {"days": options.days, "articles_per_day": options.articles_per_day}
            write_corpus(Scenario(**size, outlets=200, body_words=470, outages=False), corpus)
        print(f"Corpus: {corpus.name}, {count_articles(corpus):,} articles\nHardware: {hardware()}\n", flush=True)
        print_table(list(run_recipes(corpus, scratch, options)))


if __name__ == "__main__":
    main()
