"""Our topics against Mallet's, on the same terms of the same articles: time, and coherence in those articles.

Mallet must be on the PATH (conda-forge has it). It runs with its defaults, 1,000 passes on one thread, and ours
runs on one thread too: with several, Mallet 2.0.8 can fail and hang.

Neither side's time includes cutting the text into terms, and ours includes inferring every article's shares.
"""

import argparse
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from measuring import hardware

import mediastorm
from mediastorm.analyses import lda
from mediastorm.arrays import locate
from mediastorm.metrics.coherence import coherence
from mediastorm.pipeline import topics
from mediastorm.pipeline.context import Run
from mediastorm.pipeline.vectors import count_words
from mediastorm.settings import Settings
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import load
from mediastorm.storage.folder import writing
from mediastorm.storage.shares import Shares
from mediastorm.vectors.language import calendar_terms
from mediastorm.vectors.sparse import Vectors
from mediastorm.workers import start_workers


def mallet(articles: Vectors, work: Path, seed: int) -> tuple[float, np.ndarray]:
    uses = articles.data.astype(np.int64)
    words = pl.DataFrame({"article": np.repeat(np.arange(len(articles)), np.diff(articles.indptr)).repeat(uses)})
    lines = words.with_columns(term=articles.indices.repeat(uses)).group_by("article", maintain_order=True)
    lines = lines.agg(label=pl.lit("x"), text=pl.col("term").cast(pl.String).str.join(" "))
    lines.write_csv(work / "articles.txt", include_header=False, separator="\t")

    def call(command: str) -> None:
        subprocess.run(["mallet", *command.split()], cwd=work, check=True, capture_output=True)

    call(r"import-file --input articles.txt --output articles.mallet --keep-sequence --token-regex \S+")
    start = time.perf_counter()
    call(
        f"train-topics --input articles.mallet --num-topics 30 --random-seed {seed + 1} "
        f"--num-top-words {lda.TOP_TERMS} --output-topic-keys keys.txt"
    )
    keys = [line.split("\t")[2].split() for line in (work / "keys.txt").read_text().splitlines()]
    return time.perf_counter() - start, np.array(keys, np.int64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a Parquet file of articles")
    parser.add_argument("--every", type=int, default=1, help="take only every so many articles")
    parser.add_argument("--seeds", type=int, default=3, help="of ours; Mallet runs once")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        corpus = pl.read_parquet(options.corpus).gather_every(options.every)
        study = mediastorm.run(corpus, work / "study", until="stories", progress=False)
        language = study.manifest.language
        with writing(study.path) as folder, start_workers(1, False) as workers:
            run = Run(folder, Corpus.of(study.manifest), Shares(None, None), study.settings, language, workers)
            counts = count_words(run)
            articles = topics.uses_of(Vectors.stack([load(file, Vectors) for file in counts]))
            articles = articles.over(np.setdiff1d(articles.terms, calendar_terms(language)))
            lda.infer(lda.fit(articles.take(slice(1000)), 2, 0), articles.take(slice(100)))  # compiles
            seconds, scores = [], []
            for seed in range(options.seeds):
                start, run = time.perf_counter(), replace(run, settings=Settings.of({"seed": seed}))
                topics.infer_topics(run, model := topics.start_fitting(run, counts), counts)
                seconds.append(time.perf_counter() - start)
                fitted = load(model.file, lda.Model)
                scores.append(coherence(locate(articles.terms, fitted.terms)[fitted.top_columns()], articles.matrix))
        their_seconds, theirs = mallet(articles, work, 0)
    print(f"{len(articles):,} articles; {hardware()}\n\n| | Seconds | NPMI | UMass |\n|---|--:|--:|--:|")
    for name, taken, (npmi, umass) in (
        ("Mallet", their_seconds, coherence(theirs, articles.matrix)),
        *((f"mediastorm, seed {seed}", *run) for seed, run in enumerate(zip(seconds, scores, strict=True))),
    ):
        print(f"| {name} | {taken:.1f} | {npmi.mean():.3f} | {umass.mean():.2f} |")
    print(f"\nOurs takes {np.median(seconds) / their_seconds:.1%} of Mallet's time.")


if __name__ == "__main__":
    main()
