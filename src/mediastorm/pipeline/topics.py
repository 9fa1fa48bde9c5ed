"""The stages from a study's counts of terms to each article's topics."""

from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.analyses import lda
from mediastorm.analyses.catalogue import NO_TOPIC
from mediastorm.corpus.visible import visible_start
from mediastorm.pipeline.context import Partition, Run
from mediastorm.settings import Settings
from mediastorm.storage.article_topics import PERCENT
from mediastorm.storage.files import load, save, save_table
from mediastorm.vectors.language import calendar_terms, term_hashes
from mediastorm.vectors.lexical import uses_of
from mediastorm.vectors.sparse import Vectors
from mediastorm.vectors.words import Texts, split_words

SAMPLE_ENTRIES = 700_000  # pairs of an article and a term that the model is fitted to
FEWEST_SAMPLE_ARTICLES = 20_000  # long articles would otherwise be too few
MOST_SAMPLE_SHARES = 125_000_000  # of an entry in a topic, at four bytes each


@dataclass(frozen=True)
class TopicModel:
    file: Path
    terms: Path  # the table of its topics' terms
    fitting: list[Future[None]]  # the work that is making these, if any


def start_fitting(run: Run, counts: list[Path]) -> TopicModel:
    model = run.folder.work(__name__, "topic-model", *counts, run.settings.analyses.topics, run.settings.analyses.seed)
    terms = run.folder.table(__name__, "topic_terms", model)
    if model.exists() and terms.exists():
        return TopicModel(model, terms, [])
    job = (model, terms, counts, run.partitions, run.settings, run.language)
    return TopicModel(model, terms, [run.workers.executor.submit(_fit, *job)])


def infer_topics(run: Run, model: TopicModel, counts: list[Path]) -> list[Path]:
    """Return each partition's table of its articles' `topic`, and their shares of topic_1, topic_2 and so on."""
    for future in run.workers.progress.showing("Fitting topics", model.fitting):
        future.result()
    jobs = [
        (run.folder.work(__name__, "topic-shares", model.file, file, suffix="parquet"), model.file, file)
        for file in counts
    ]
    return list(run.workers.building("Inferring topics", _infer, jobs))


def _fit(
    target: Path, named: Path, counts: list[Path], partitions: list[Partition], settings: Settings, language: str
) -> None:
    entries, articles = (
        sum(len(load(file, Vectors).data) for file in counts),
        sum(len(each.rows) for each in partitions),
    )
    wanted = max(SAMPLE_ENTRIES, entries * FEWEST_SAMPLE_ARTICLES / articles)
    share = min(wanted, MOST_SAMPLE_SHARES / lda.first_topics(settings.analyses.topics)) / max(entries, 1)
    rng = np.random.default_rng(settings.analyses.seed)
    sampled = [np.flatnonzero(rng.random(len(partition.rows)) < share) for partition in partitions]
    parts = (uses_of(load(file, Vectors)).take(rows) for file, rows in zip(counts, sampled, strict=True))
    sample = Vectors.stack([part.over(part.terms[np.unique(part.indices)]) for part in parts])
    sample = sample.over(np.setdiff1d(sample.terms, calendar_terms(language)))
    model = lda.fit(sample, settings.analyses.topics, settings.analyses.seed)

    top = model.terms[model.top_columns()]
    read = (
        replace(partition, rows=partition.rows[rows]).read("title", "text")
        for partition, rows in zip(partitions, sampled, strict=True)
    )
    cut = (part.with_columns(text=visible_start(part["text"], settings.lexical.body_characters)) for part in read)
    texts = pl.concat(part.select(pl.all() + "") for part in cut)  # a copy, which lets go of the whole partition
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
    save_table(target, pl.DataFrame({"topic": top, **columns}), "zstd")
