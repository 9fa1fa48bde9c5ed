"""Time event embeddings and the GKG reader.

Usage: python benchmarks/event_speed.py month|glove|reading

month    trains and scores 13,000 simulated articles, with their pool of six months and the paper's 10,000 batches
glove    races GloVe against a plain PyTorch version, to the same loss
reading  races the GKG reader against pandas, on real records from the folder that MEDIASTORM_DATA names
"""

import csv
import datetime as dt
import html
import os
import re
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from measuring import hardware, measure_python

from mediastorm import gdelt
from mediastorm.corpus.gdelt.fields import GKG_COLUMNS
from mediastorm.corpus.gdelt.layouts import GKG
from mediastorm.corpus.inputs import find_inputs
from mediastorm.corpus.reading import read_articles
from mediastorm.corpus.simulator import Scenario, simulate, write_gdelt
from mediastorm.events import glove
from mediastorm.events.evaluation import evaluate_period
from mediastorm.events.features import entity_lists
from mediastorm.events.space import pooled, train_space
from mediastorm.events.vocabulary import presence, tally_of, vocabulary_of, without_duplicates
from mediastorm.settings import Embedding, Reading, Triplets

ARTICLES_A_DAY = 435
SLOTS = 16
TORCH_PASSES, TORCH_BATCH, TORCH_RATES = 4, 4096, (0.05, 0.15)


def timed(work: Callable[[], object]) -> tuple[np.ndarray, object]:
    """Return the seconds on the clock and on the processor, and the result."""
    start = np.array([time.perf_counter(), time.process_time()])
    result = work()
    return np.array([time.perf_counter(), time.process_time()]) - start, result


def compare(ours: np.ndarray, theirs: np.ndarray, other: str) -> None:
    print(f"ours {ours[0]:.2f} s, {other} {theirs[0]:.2f} s: {theirs[0] / ours[0]:.1f} times as fast", end=" ")
    print(f"({theirs[1] / ours[1]:.1f} in processor time)")


def simulated_features(days: int, articles_a_day: int) -> pl.DataFrame:
    scenario = Scenario(days=days, articles_per_day=articles_a_day, body_words=1, outages=False)
    with tempfile.TemporaryDirectory() as folder:
        write_gdelt(simulate(scenario).articles, folder)
        articles = pl.concat(batch.articles for batch in read_articles(find_inputs(folder), Reading())).sort("date")
    return articles.select("day", "tone", "events", entity_lists(articles, "en"))


def month() -> None:
    with tempfile.TemporaryDirectory() as folder:
        days = (dt.date(2024, 8, 1) - Scenario().start).days
        simulated_features(days, ARTICLES_A_DAY).write_parquet(file := Path(folder) / "features.parquet")
        run = measure_python(__file__, "last_month", file)
    print(f"{run.output}{run.seconds:.0f} s, {run.peak_bytes / 1e9:.2f} GB")


def last_month(file: str) -> None:
    settings, features = Embedding(), pl.scan_parquet(file)
    months = {back: features.filter(pl.col("day").dt.month() == 7 - back).collect() for back in range(7)}
    months = {back: without_duplicates(articles) for back, articles in months.items()}
    vocabulary, counted = vocabulary_of([*map(tally_of, months.values())], settings), sum(map(len, months.values()))
    own, pool = months.pop(0), pooled(months, settings)
    training, space = timed(lambda: train_space(own, pool, vocabulary, counted, settings))
    scoring, _ = timed(lambda: evaluate_period("July", own, space, settings, Triplets(triplet_batches=10_000)))
    print(f"{len(own):,} articles, {sum(map(len, pool)):,} pooled, {len(space.embedded):,} entities")
    print(f"GloVe's {len(space.losses)} passes {training[0]:.0f} s; network and scores {scoring[0]:.0f} s")
    print(f"{time.process_time():.0f} s of processor time")


def torch_glove(pairs: glove.Pairs, entities: int, size: int, rate: float) -> float:
    import torch

    torch.manual_seed(0)
    vectors, biases = torch.nn.Embedding(entities, size, sparse=True), torch.nn.Embedding(entities, 1, sparse=True)
    torch.nn.init.uniform_(vectors.weight, -0.5 / size, 0.5 / size)
    torch.nn.init.zeros_(biases.weight)
    optimiser = torch.optim.Adagrad([vectors.weight, biases.weight], rate, initial_accumulator_value=1)
    columns = (pairs.firsts.astype(np.int64), pairs.seconds.astype(np.int64), pairs.targets, pairs.weights)
    batches = list(zip(*(torch.from_numpy(column).split(TORCH_BATCH) for column in columns), strict=True))
    for _ in range(TORCH_PASSES):
        total = 0.0
        for i, j, targets, weights in batches:
            errors = (vectors(i) * vectors(j)).sum(1) + biases(i)[:, 0] + biases(j)[:, 0] - targets
            loss = (weights * errors**2).sum()
            optimiser.zero_grad()
            (loss / 2).backward()
            optimiser.step()
            total += loss.item()
    return total / len(pairs.firsts)


def glove_race() -> None:
    features, settings = simulated_features(10, ARTICLES_A_DAY), Embedding()
    vocabulary = vocabulary_of([tally_of(features)], settings)
    matrix = presence(features, vocabulary, vocabulary.filter("kept")["entity"].unique(maintain_order=True))
    pairs, entities = glove.co_occurrences(matrix, settings, np.random.default_rng(0)), matrix.shape[1]

    def ours(passes: int) -> list[float]:
        return glove.train(pairs, entities, Embedding(glove_epochs=passes), np.random.default_rng(0))[1]

    import torch  # noqa: F401  (loading it is not timed)

    runs = [
        timed(lambda rate=rate: torch_glove(pairs, entities, settings.glove_dimensions, rate)) for rate in TORCH_RATES
    ]
    seconds, loss = min(run[0][0] for run in runs), min(run[1] for run in runs)  # the best of each
    passes = next(number for number, own in enumerate(ours(5 * TORCH_PASSES), 1) if own <= loss)
    print(f"{len(pairs.firsts):,} pairs; loss {loss:.4f} after PyTorch's {TORCH_PASSES} passes and our {passes}")
    compare(timed(lambda: ours(passes))[0], next(run[0] for run in runs if run[0][0] == seconds), "PyTorch")


def pandas_gkg(file: Path) -> object:
    import pandas as pd

    table = pd.read_csv(
        file, sep="\t", names=GKG.columns, usecols=GKG_COLUMNS, dtype=str, quoting=csv.QUOTE_NONE
    ).fillna("")

    def items(field: str, separator: str) -> list[list[str]]:
        return [item.split(separator) for item in field.split(";") if item]

    def names(column: str) -> object:
        return table[column].map(lambda field: [item.rpartition(",")[0] for item in field.split(";") if item])

    def date(month: str, day: str, year: str) -> str:
        return "-".join([year if year != "0" else "-", *(part.zfill(2) for part in (month, day) if part != "0")])

    locations, tone = table["V2Locations"].map(lambda field: items(field, "#")), table["V2Tone"].str.split(",")
    return table[["DATE", "SourceCommonName", "DocumentIdentifier", "GKGRECORDID"]].assign(
        **{column: names(column) for column in ("V2Persons", "V2Organizations", "V2Themes", "AllNames")},
        places=locations.map(lambda found: [parts[1] for parts in found if parts[0] != "1"]),
        countries=locations.map(lambda found: [parts[2] for parts in found]),
        dates=table["Dates"].map(lambda field: [date(*parts[1:4]) for parts in items(field, "#")]),
        title=table["Extras"]
        .str.extract(re.compile("<PAGE_TITLE>(.*?)</PAGE_TITLE>"))[0]
        .fillna("")
        .map(html.unescape),
        tone=tone.str[0].astype(float),
        words=tone.str[6].astype(int),
        translated_from=table["TranslationInfo"].str.extract(r"srclc:(\w+)")[0],
    )


def reading() -> None:
    real = Path(os.environ["MEDIASTORM_DATA"]) / "gdelt" / "20230702153000.gkg.csv.zip"
    with zipfile.ZipFile(real) as archive:
        records = archive.read(archive.namelist()[0])
    for ending in ("", ".zip"):
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder) / f"20230702{hour:02}0000.gkg.csv{ending}" for hour in range(SLOTS)]
            for file in files:
                file.write_bytes(real.read_bytes() if ending else records)
            readers = (lambda files=files: gdelt.read(files, "gkg"), lambda files=files: [*map(pandas_gkg, files)])
            print(f"{SLOTS} {ending or 'plain'} files of {len(records) / 1e6:.0f} MB:", end=" ")
            compare(*(np.median([timed(read)[0] for _ in range(3)], axis=0) for read in readers), "pandas")


if __name__ == "__main__":
    {"month": month, "last_month": last_month, "glove": glove_race, "reading": reading}[sys.argv[1]](*sys.argv[2:])
    if sys.argv[1] != "last_month":
        print(hardware())
