"""The stages from a study's articles to their lexical vectors, partition by partition."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mediastorm.arrays import Array
from mediastorm.corpus.duplicates import content_hash
from mediastorm.pipeline.context import Partition, Run
from mediastorm.settings import Lexical
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import load, save, scan_table
from mediastorm.vectors.boilerplate import Passages, blank_boilerplate, find_passages, texts_of
from mediastorm.vectors.language import check_language, language_in
from mediastorm.vectors.lexical import Tally, count_terms, weigh
from mediastorm.vectors.notices import blank_notices
from mediastorm.vectors.pairs import without_straddlers
from mediastorm.vectors.sparse import Vectors
from mediastorm.vectors.words import Texts, split_words

WARM_UP_ARTICLES = 50_000  # the partitions that reach this many share one set of term weights
BOILERPLATE_PARTITIONS = 5  # earlier partitions in which a passage's uses are counted
LANGUAGE_SAMPLE = 5_000  # the earliest articles, so that later ones cannot change the language


def language_of(corpus: Corpus, lexical: Lexical) -> str:
    if lexical.language:
        check_language(lexical.language)
        return lexical.language
    rows = corpus.counted_in(0)[:LANGUAGE_SAMPLE]
    return language_in(
        scan_table(corpus.partitions[0]).head(rows.max(initial=0) + 1).select("title", "text").collect()[rows]
    )


def _warm_up(partitions: list[Partition]) -> tuple[int, list[Array]]:
    """Return the number of partitions in the warm-up, and each partition's days."""
    warm = min(
        int(np.searchsorted(np.cumsum([len(partition.rows) for partition in partitions]), WARM_UP_ARTICLES)) + 1,
        len(partitions),
    )
    # In the warm-up, a whole partition counts as one day.
    return warm, [partition.days * (number >= warm) for number, partition in enumerate(partitions)]


def count_words(run: Run) -> list[Path]:
    """Return each partition's file of counts."""
    return list(run.workers.building("Counting words", _count, _counting(run), outputs=2))


def _counting(run: Run) -> list[tuple[Any, ...]]:
    """Return the jobs, each of which starts with its files of counts and of their tally."""
    folder, partitions, lexical, language = run.folder, run.partitions, run.settings.lexical, run.language
    warm, days = _warm_up(partitions)
    passages = [
        folder.work(__name__, "passages", partition.contents, lexical.body_characters) for partition in partitions
    ]
    sources = list(zip(passages, partitions, strict=True))
    jobs = []
    for number in range(len(partitions)):
        recent = slice(max(number - BOILERPLATE_PARTITIONS, 0), number + 1)
        ingredients = (*passages[recent], lexical.boilerplate_articles, language, number < warm)
        files = (folder.work(__name__, "counts", *ingredients), folder.work(__name__, "tally", *ingredients))
        jobs.append((*files, sources[recent], days[number], lexical, language))
    return jobs


def vectorise(run: Run, dilution: int = 1) -> list[Path]:
    """Return each partition's file of vectors."""
    folder, partitions, lexical, workers = run.folder, run.partitions, run.settings.lexical, run.workers
    warm, days = _warm_up(partitions)
    jobs = _counting(run)
    counts, tallies = ([job[place] for job in jobs] for place in (0, 1))
    vectors = [
        folder.work(__name__, "vectors", number, *counts[: max(number + 1, warm)], lexical.top_terms, dilution)
        for number in range(len(partitions))
    ]
    missing = [number for number, file in enumerate(vectors) if not file.exists()]
    # The tally of all before each of the last partitions is kept, so that a new day need not add it up again.
    kept = {
        number: folder.work(__name__, "tally-before", *tallies[:number]) for number in range(warm, len(partitions))[-2:]
    }
    others = _other_tallies(tallies, kept, workers.building("Counting words", _count, jobs, outputs=2), missing, warm)
    workers.build(
        "Weighing terms",
        _weigh,
        (
            (vectors[number], counts[number], days[number], partitions[number].distinct, tally, lexical, dilution)
            for number, tally in others
        ),
    )
    return vectors


def _other_tallies(
    files: list[Path], kept: dict[int, Path], counted: Iterator[Path], wanted: list[int], warm: int
) -> Iterator[tuple[int, Tally]]:
    """Yield for each wanted partition, over its terms, the tally of the earlier ones and the rest of the warm-up."""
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


def _passages(target: Path, partition: Partition, lexical: Lexical) -> tuple[Texts, Passages]:
    articles = partition.read("outlet", "title", "text")
    texts = texts_of(articles, lexical.body_characters)
    passages = find_passages(texts, content_hash(articles["outlet"]).to_numpy())
    if not target.exists():
        save(target, passages.keys)
    return texts, passages


def _count(
    target: Path, tally: Path, recent: list[tuple[Path, Partition]], days: Array, lexical: Lexical, language: str
) -> None:
    """Count the terms of the last of some partitions. The others' tasks have mostly saved their passages by then."""
    texts, passages = _passages(*recent[-1], lexical)
    earlier_keys = (
        load(file, np.ndarray) if file.exists() else _passages(file, partition, lexical)[1].keys
        for file, partition in recent[:-1]
    )
    blank_notices(texts, passages, days, lexical.boilerplate_articles, language)
    blank_boilerplate(texts, passages, earlier_keys, days, lexical.boilerplate_articles)
    counts = count_terms(without_straddlers(split_words(texts), days, language), language)
    save(tally, Tally.of(counts, recent[-1][1].distinct))
    save(target, counts)


def _weigh(
    target: Path, counts: Path, days: Array, distinct: Array, others: Tally, lexical: Lexical, dilution: int
) -> None:
    save(target, weigh(load(counts, Vectors), days, others, lexical.top_terms, dilution, distinct))
