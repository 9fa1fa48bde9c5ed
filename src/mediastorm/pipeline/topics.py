"""The stages from a study's counts of terms to each article's topics, and from its vectors to its wire copy."""

from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.analyses import lda
from mediastorm.analyses.catalogue import NO_TOPIC
from mediastorm.analyses.wire import WIRE_DAYS, find_wire
from mediastorm.arrays import Array
from mediastorm.corpus.duplicates import content_hash
from mediastorm.pipeline.vectors import Period, count_words, vectorise
from mediastorm.settings import Settings
from mediastorm.storage.article_topics import PERCENT
from mediastorm.storage.files import load, save, save_table, scan_table
from mediastorm.storage.folder import Folder
from mediastorm.vectors.language import calendar_terms, term_hashes
from mediastorm.vectors.lexical import uses_of
from mediastorm.vectors.sparse import Vectors
from mediastorm.vectors.words import Texts, split_words
from mediastorm.workers import Workers

SAMPLE_ENTRIES = 700_000  # pairs of an article and a term that the model is fitted to
FEWEST_SAMPLE_ARTICLES = 20_000  # long articles would otherwise be too few
MOST_SAMPLE_SHARES = 125_000_000  # of an entry in a topic, at four bytes each


def mark_articles(
    folder: Folder, periods: list[Period], settings: Settings, language: str, workers: Workers
) -> dict[str, Path]:
    """Return the tables `topic_terms` and `marks`: each counted article's wire, topic, and topic_1, topic_2..."""
    counts = count_words(folder, periods, settings.lexical, language, workers)
    vectors = vectorise(folder, periods, settings.lexical, language, workers)
    # Fitting takes one core, so the others look for wire copy meanwhile.
    model, terms, fitting = start_fitting(folder, counts, periods, settings, language, workers)
    wire = _find_wire_copy(folder, vectors, periods, settings.analyses.wire_similarity, workers)
    shares = infer_topics(folder, model, fitting, counts, workers)
    marks = folder.table("marks", *shares, *wire)
    if not marks.exists():
        copies = np.concatenate([load(file, np.ndarray) for file in wire])
        save_table(marks, pl.concat(map(scan_table, shares)).collect().with_columns(wire=copies), compress=True)
    return {"topic_terms": terms, "marks": marks}


def start_fitting(
    folder: Folder, counts: list[Path], periods: list[Period], settings: Settings, language: str, workers: Workers
) -> tuple[Path, Path, list[Future[None]]]:
    """Return the files of the model and of its topics' terms, and the work that is making them, if any."""
    model = folder.work("topic-model", *counts, settings.analyses.topics, settings.analyses.seed)
    terms = folder.table("topic_terms", model)
    if model.exists() and terms.exists():
        return model, terms, []
    return model, terms, [workers.executor.submit(_fit, model, terms, counts, periods, settings, language)]


def infer_topics(
    folder: Folder, model: Path, fitting: list[Future[None]], counts: list[Path], workers: Workers
) -> list[Path]:
    for future in workers.progress.showing("Fitting topics", fitting):
        future.result()
    shares = [folder.work("topic-shares", model, file, suffix="parquet") for file in counts]
    workers.build(
        "Inferring topics", _infer, [(target, model, file) for target, file in zip(shares, counts, strict=True)]
    )
    return shares


def _find_wire_copy(
    folder: Folder, vectors: list[Path], periods: list[Period], similarity: float, workers: Workers
) -> list[Path]:
    jobs = []
    for period in periods:
        near = [(file, other) for file, other in zip(vectors, periods, strict=True) if _near(other, period).any()]
        jobs.append(
            (folder.work("wire", period.contents, *(file for file, _ in near), similarity), period, near, similarity)
        )
    workers.build("Marking wire copy", _mark_wire, jobs)
    return [target for target, *_ in jobs]


def _near(other: Period, period: Period) -> Array:
    """Mark the articles of one period that can be copies of another's."""
    first, last = period.days.min(initial=2**30), period.days.max(initial=-(2**30))
    return np.asarray((other.days >= first - WIRE_DAYS) & (other.days <= last + WIRE_DAYS))


def _mark_wire(target: Path, period: Period, near: list[tuple[Path, Period]], similarity: float) -> None:
    if not len(period.rows):
        save(target, np.zeros(0, np.bool_))
        return
    parts = [(load(file, Vectors), other, _near(other, period)) for file, other in near]
    vectors = Vectors.stack([part.take(rows) for part, _, rows in parts])
    days = np.concatenate([other.days[rows] for _, other, rows in parts])
    outlets = pl.concat(other.read("outlet")["outlet"].filter(rows) for _, other, rows in parts)
    wire = find_wire(vectors, days, content_hash(outlets).to_numpy(), similarity)
    save(target, wire[(days >= period.days[0]) & (days <= period.days[-1])])


def _fit(
    target: Path, named: Path, counts: list[Path], periods: list[Period], settings: Settings, language: str
) -> None:
    entries, articles = sum(len(load(file, Vectors).data) for file in counts), sum(len(each.rows) for each in periods)
    wanted = max(SAMPLE_ENTRIES, entries * FEWEST_SAMPLE_ARTICLES / articles)
    share = min(wanted, MOST_SAMPLE_SHARES / lda.first_topics(settings.analyses.topics)) / max(entries, 1)
    rng = np.random.default_rng(settings.analyses.seed)
    sampled = [np.flatnonzero(rng.random(len(period.rows)) < share) for period in periods]
    parts = (uses_of(load(file, Vectors)).take(rows) for file, rows in zip(counts, sampled, strict=True))
    sample = Vectors.stack([part.over(part.terms[np.unique(part.indices)]) for part in parts])
    sample = sample.over(np.setdiff1d(sample.terms, calendar_terms(language)))
    model = lda.fit(sample, settings.analyses.topics, settings.analyses.seed)

    top = model.terms[model.top_columns()]
    text = pl.col("text").str.slice(0, settings.lexical.body_characters)
    read = (
        replace(period, rows=period.rows[rows]).read("title", text)
        for period, rows in zip(periods, sampled, strict=True)
    )
    texts = pl.concat(part.select(pl.all() + "") for part in read)  # a copy, which lets go of the whole period
    spellings = _spellings(texts, language)
    terms = [[spellings[term] for term in row if term in spellings] for row in top.tolist() if row]
    table = pl.DataFrame({"terms": pl.Series(terms, dtype=pl.List(pl.String))})
    save_table(named, table.with_row_index("topic", 1))
    save(target, model)


def _spellings(texts: pl.DataFrame, language: str) -> dict[int, str]:
    """Map each term to the way in which it is most often written."""
    words = split_words(Texts.of(texts["title"], texts["text"]), keep_case=True)
    order = np.argsort(np.bincount(words.numbers, minlength=len(words.spellings)), kind="stable").tolist()
    terms = term_hashes(words.spellings, language).tolist()
    return {terms[word]: words.spellings[word] for word in order}


def _infer(target: Path, model: Path, counts: Path) -> None:
    shares = lda.infer(load(model, lda.Model), uses_of(load(counts, Vectors)))
    top = np.where(shares.any(axis=1), shares.argmax(axis=1) + 1, NO_TOPIC).astype(np.uint8)
    columns = {
        f"topic_{number}": share for number, share in enumerate((PERCENT * shares.T).round().astype(np.uint8), 1)
    }
    save_table(target, pl.DataFrame({"topic": top, **columns}), compress=True)
