"""The stages from a study's articles to their lexical vectors, period by period."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import xxhash

from mediastorm.arrays import Array
from mediastorm.corpus.duplicates import content_hash
from mediastorm.settings import Lexical
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import load, save, scan_table
from mediastorm.storage.folder import Folder
from mediastorm.vectors.boilerplate import Passages, blank_boilerplate, find_passages
from mediastorm.vectors.language import check_language, language_in
from mediastorm.vectors.lexical import Tally, count_terms, weigh
from mediastorm.vectors.pairs import without_straddlers
from mediastorm.vectors.sparse import Vectors
from mediastorm.vectors.words import Texts, split_words
from mediastorm.workers import Workers

WARM_UP_ARTICLES = 50_000  # the periods that reach this many share one set of term weights
BOILERPLATE_PERIODS = 5  # earlier periods in which a passage's uses are counted
LANGUAGE_SAMPLE = 5_000  # the earliest articles, so that later ones cannot change the language


@dataclass(frozen=True)
class Period:
    """A period's counted articles."""

    file: Path
    rows: Array
    days: Array
    contents: bytes  # what identifies them

    def read(self, *columns: str | pl.Expr) -> pl.DataFrame:
        return scan_table(self.file).select(columns).collect(engine="streaming")[self.rows]


def periods_of(corpus: Corpus) -> list[Period]:
    periods = []
    for number, file in enumerate(corpus.periods):
        own = slice(*corpus.counted_starts[number : number + 2])
        identity = xxhash.xxh3_128_digest(corpus.contents[own].tobytes() + corpus.census.days[own].tobytes())
        periods.append(Period(file, corpus.counted[own] - corpus.starts[number], corpus.census.days[own], identity))
    return periods


def language_of(corpus: Corpus, lexical: Lexical) -> str:
    if lexical.language:
        check_language(lexical.language)
        return lexical.language
    return language_in(scan_table(corpus.periods[0]).head(LANGUAGE_SAMPLE).select("title", "text").collect())


def _warm_up(periods: list[Period]) -> tuple[int, list[Array]]:
    """Return the number of periods in the warm-up, and each period's days."""
    warm = min(
        int(np.searchsorted(np.cumsum([len(period.rows) for period in periods]), WARM_UP_ARTICLES)) + 1, len(periods)
    )
    # In the warm-up, a whole period counts as one day.
    return warm, [period.days * (number >= warm) for number, period in enumerate(periods)]


def count_words(folder: Folder, periods: list[Period], lexical: Lexical, language: str, workers: Workers) -> list[Path]:
    """Return each period's file of counts."""
    return list(workers.building("Counting words", _count, _counting(folder, periods, lexical, language)))


def _counting(folder: Folder, periods: list[Period], lexical: Lexical, language: str) -> list[tuple[Any, ...]]:
    """Return the jobs, each of which starts with its files of counts and of their tally."""
    warm, days = _warm_up(periods)
    passages = [folder.work("passages", period.contents, lexical.body_characters) for period in periods]
    sources = list(zip(passages, periods, strict=True))
    jobs = []
    for number in range(len(periods)):
        recent = slice(max(number - BOILERPLATE_PERIODS, 0), number + 1)
        ingredients = (*passages[recent], lexical.boilerplate_articles, language, number < warm)
        files = (folder.work("counts", *ingredients), folder.work("tally", *ingredients))
        jobs.append((*files, sources[recent], days[number], lexical, language))
    return jobs


def vectorise(
    folder: Folder, periods: list[Period], lexical: Lexical, language: str, workers: Workers, dilution: int = 1
) -> list[Path]:
    """Return each period's file of vectors."""
    warm, days = _warm_up(periods)
    jobs = _counting(folder, periods, lexical, language)
    counts, tallies = ([job[place] for job in jobs] for place in (0, 1))
    vectors = [
        folder.work("vectors", number, *counts[: max(number + 1, warm)], lexical.top_terms, dilution)
        for number in range(len(periods))
    ]
    missing = [number for number, file in enumerate(vectors) if not file.exists()]
    # The tally of all before each of the last periods is kept, so that a new day need not add them up again.
    kept = {number: folder.work("tally-before", *tallies[:number]) for number in range(warm, len(periods))[-2:]}
    others = _other_tallies(tallies, kept, workers.building("Counting words", _count, jobs), missing, warm)
    workers.build(
        "Weighing terms",
        _weigh,
        ((vectors[number], counts[number], days[number], tally, lexical, dilution) for number, tally in others),
    )
    return vectors


def _other_tallies(
    files: list[Path], kept: dict[int, Path], counted: Iterator[Path], wanted: list[int], warm: int
) -> Iterator[tuple[int, Tally]]:
    """Yield for each wanted period, over its own terms, the tally of the earlier ones and the rest of the warm-up."""
    added = max(
        (number for number, file in kept.items() if number <= min(wanted, default=0) and file.exists()), default=0
    )
    total = [load(kept[added], Tally)] if added else []
    for number, _ in enumerate(counted):
        if number == warm - 1:
            for own in (each for each in wanted if each < warm):
                rest = [load(file, Tally) for file in files[:warm] if file is not files[own]]
                yield own, Tally.total(rest, load(files[own], Tally).terms)
        elif number >= warm and number in wanted:
            total, added = [Tally.total([*total, *(load(file, Tally) for file in files[added:number])])], number
            if number in kept:
                save(kept[number], total[0])
            yield number, Tally.total(total, load(files[number], Tally).terms)


def _passages(target: Path, period: Period, lexical: Lexical) -> tuple[Texts, Passages]:
    articles = period.read("outlet", "title", pl.col("text").str.slice(0, lexical.body_characters))
    texts = Texts.of(articles["title"], articles["text"])
    passages = find_passages(texts, content_hash(articles["outlet"]).to_numpy())
    if not target.exists():
        save(target, passages.keys)
    return texts, passages


def _count(
    target: Path, tally: Path, recent: list[tuple[Path, Period]], days: Array, lexical: Lexical, language: str
) -> None:
    """Count the terms of the last of some periods. The others' tasks have mostly saved their passages by then."""
    texts, passages = _passages(*recent[-1], lexical)
    earlier_keys = (
        load(file, np.ndarray) if file.exists() else _passages(file, period, lexical)[1].keys
        for file, period in recent[:-1]
    )
    blank_boilerplate(texts, passages, earlier_keys, days, lexical.boilerplate_articles)
    counts = count_terms(without_straddlers(split_words(texts), days, language), language)
    save(tally, Tally.of(counts))
    save(target, counts)


def _weigh(target: Path, counts: Path, days: Array, others: Tally, lexical: Lexical, dilution: int) -> None:
    save(target, weigh(load(counts, Vectors), days, others, lexical.top_terms, dilution))
