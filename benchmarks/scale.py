"""Time and memory on large simulated corpora.

Usage: python benchmarks/scale.py paper|week|cluster FOLDER

FOLDER keeps the corpora for the next time. `paper` needs 35 GB in it, `week` 15 GB.
"""

import datetime as dt
import os
import shutil
import sys
from pathlib import Path

import polars as pl
from measuring import Measurement, hardware, measure_python

import mediastorm
from mediastorm.corpus.simulator import Scenario, write_corpus
from mediastorm.corpus.simulator.simulation import ROWS_PER_GROUP
from mediastorm.metrics.clusters import bcubed

PAPER = {"seed": 7, "articles_per_day": 6_563, "outlets": 815, "body_words": 470}
PAPER_DAYS = 640
LATER_DAYS = 5  # enough to fill a partition and start the next


def corpus(file: Path, **scenario: object) -> Path:
    if not file.exists():
        write_corpus(Scenario(**scenario), file)
    return file


def timed(name: str, *command: object) -> Measurement:
    process = measure_python("-m", "mediastorm", *command)
    print(f"{name}: {process.seconds:.1f} s, peak {process.peak_bytes / 1e9:.2f} GB", flush=True)
    return process


def to_storms(name: str, inputs: Path, study: Path, *flags: str) -> float:
    shutil.rmtree(study, ignore_errors=True)
    seconds = timed(name, "run", inputs, "-o", study, "--until", "storms", *flags).seconds
    articles = mediastorm.open(study).manifest.articles
    print(f"  {articles:,} articles, {articles / seconds:,.0f} a second", flush=True)
    return seconds


def print_recovery(study: Path) -> None:
    """Match each planted storm to the storm that has most of its articles."""
    opened = mediastorm.open(study)
    articles = (
        opened.scan("articles")
        .filter(pl.col("duplicate_of").is_null())
        .select("true_storm", "storm_id", "day")
        .collect()
    )
    planted = articles.drop_nulls("true_storm").group_by("true_storm").agg(size=pl.len(), onset=pl.min("day"))
    best = articles.drop_nulls().group_by("true_storm", "storm_id").len().sort("len").unique("true_storm", keep="last")
    found = planted.join(best, on="true_storm").join(opened.storms, on="storm_id")
    recall, precision = found["len"] / found["size"], found["len"] / found["articles"]
    on_time = ((found["start"] - found["onset"]).dt.total_days().abs() <= 2).sum()
    print(
        f"  {(recall >= 0.5).sum()} of {planted.height} planted storms found, {on_time} with their onset within two "
        f"days; recall {recall.mean():.3f}, precision {precision.mean():.3f}; "
        f"{opened.storms.height - found['storm_id'].n_unique()} other storms",
        flush=True,
    )


def paper_corpus(folder: Path) -> tuple[Path, list[Path]]:
    """Return the corpus, and a file for each of the next days, on which its stories and beats go on."""
    file, later = folder / f"{PAPER_DAYS}.parquet", [folder / f"day-{number}.parquet" for number in range(LATER_DAYS)]
    if not file.exists():
        whole = corpus(folder / "whole.parquet", days=PAPER_DAYS + LATER_DAYS, **PAPER)
        articles, beyond = (
            pl.scan_parquet(whole),
            (pl.col("date").dt.date() - Scenario().start).dt.total_days() - PAPER_DAYS,
        )
        last = articles.filter(beyond >= 0).collect(engine="streaming")
        for number, day in enumerate(later):
            last.filter(beyond == number).write_parquet(day)
        articles.filter(beyond < 0).sink_parquet(file, row_group_size=ROWS_PER_GROUP, compression_level=1)
        whole.unlink()
    return file, later


def paper(folder: Path) -> None:
    study, (file, later) = folder / "study", paper_corpus(folder)
    tenth = corpus(folder / f"{PAPER_DAYS // 10}.parquet", days=PAPER_DAYS // 10, **PAPER)
    seconds = []
    for inputs, into in (
        (tenth, folder / "tenth"),
        (file, study),
        (tenth, folder / "tenth"),
    ):  # a machine's pace drifts
        seconds.append(to_storms(f"{inputs.stem} days to storms", inputs, into))
        print_recovery(into)
    print(f"Ten times the days take {2 * seconds[1] / (seconds[0] + seconds[2]):.1f} times as long")
    timed("From storms to the report", "update", study)
    for day in later:
        appending = timed("One more day to storms", "update", study, day, "--until", "storms")
        print(f"  {appending.seconds / seconds[1]:.1%} of the full run", flush=True)


def week(folder: Path) -> None:
    file = corpus(
        folder / "week.parquet",
        days=7,
        articles_per_day=200_000,
        outlets=5_000,
        body_words=470,
        storms=0,
        outages=False,
    )
    study = folder / "study"
    to_storms("A week at 200,000 a day", file, study)
    print_stories(study)
    # The exact search takes the square of a day's articles, so it is run on two days only.
    two_days = "--last-day", str(Scenario().start + dt.timedelta(1))
    for name, flags in (("as by default", ()), ("exactly", ("--search-effort", str(10**9)))):
        to_storms(f"Two days, searched {name}", file, study, *two_days, *flags)
        print_stories(study)


def print_stories(study: Path) -> None:
    stories = mediastorm.open(study).scan("articles").select("true_story", "story_id").collect()
    score = bcubed(stories["true_story"], stories["story_id"])
    print(f"  B-cubed F1 {score.f1:.3f}: precision {score.precision:.3f}, recall {score.recall:.3f}", flush=True)


def cluster(folder: Path) -> None:
    """Workers are held to one core each, and the command itself to the first of those."""
    from distributed import Client, LocalCluster

    files = folder / "parts"
    if not files.exists():
        files.mkdir()
        whole = pl.read_parquet(corpus(folder / f"{PAPER_DAYS // 10}.parquet", days=PAPER_DAYS // 10, **PAPER))
        for number, part in enumerate(whole.iter_slices(whole.height // 20 + 1)):
            part.write_parquet(files / f"{number}.parquet")
        del whole
    cores, seconds = sorted(os.sched_getaffinity(0)), []
    for workers in (1, 2):
        options = {
            "n_workers": 0,
            "threads_per_worker": 1,
            "host": "127.0.0.1",
            "dashboard_address": None,
            "memory_limit": 0,
        }
        with LocalCluster(**options) as started, Client(started) as client:
            started.scale(workers)
            client.wait_for_workers(workers)
            for core, pid in zip(cores, client.run(os.getpid).values(), strict=False):
                _pin(pid, {core})
            _pin(os.getpid(), set(cores[:workers]))
            for name in ("warming up", "timed"):
                taken = to_storms(
                    f"{workers} workers, {name}", files, folder / "study", "--scheduler", started.scheduler_address
                )
            seconds.append(taken)
            _pin(os.getpid(), set(cores))
    print(f"Two workers are {seconds[0] / seconds[1]:.2f} times as fast as one")


def _pin(pid: int, cores: set[int]) -> None:
    for thread in Path(f"/proc/{pid}/task").iterdir():
        os.sched_setaffinity(int(thread.name), cores)


if __name__ == "__main__":
    print(hardware(), flush=True)
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    {"paper": paper, "week": week, "cluster": cluster}[sys.argv[1]](Path(sys.argv[2]))
