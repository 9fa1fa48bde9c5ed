"""--method events: each calendar period's entity vectors, and stories from the entities that articles share."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.events.overlap import story_vectors
from mediastorm.events.periods import period_number, period_of
from mediastorm.events.space import Space, pooled, train_space
from mediastorm.events.vocabulary import tally_of, vocabulary_of, without_duplicates
from mediastorm.pipeline.context import Run
from mediastorm.pipeline.stories.entities import extract_features
from mediastorm.pipeline.stories.linking import link_stories
from mediastorm.pipeline.stories.method import Grouping, StoryMethod, linking_in_words
from mediastorm.settings import Embedding, Settings
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import save, save_table, scan_table, write_atomically
from mediastorm.vectors.sparse import Vectors
from mediastorm.wording import EVENTS_PAPER

FEATURES, SPACE = "features ", "entities "  # how the manifest's names for these tables start


class EventsMethod(StoryMethod):
    def build(self, run: Run) -> Grouping:
        vectors, tables = _embed(run)
        return Grouping(link_stories(run, vectors, run.settings.stories), vectors, tables)

    def describe(self, settings: Settings, language: str) -> str:
        return (
            f"Drawing on {EVENTS_PAPER}, we represented each article by its entities, themes and words. For stories we "
            f"used not their learnt vectors but the {settings.lexical.top_terms} heaviest as terms of their own, "
            f"weighted by their rarity. {linking_in_words(settings.stories)}"
        )


METHOD = EventsMethod()


def _embed(run: Run) -> tuple[list[Path], dict[str, Path]]:
    """Return each partition's file of vectors, and the tables that the study keeps."""
    folder, corpus, settings, workers = run.folder, run.corpus, run.settings, run.workers
    embedding, features = settings.embedding, extract_features(run)
    calendar = calendar_of(corpus, embedding.embedding_period)

    jobs = {}
    for name, number, parts in calendar.rows():
        files = [features[part] for part in parts]
        ingredients = (*files, name, embedding.period_sample)
        sample, tally = (
            folder.work(__name__, what, *ingredients, suffix="parquet") for what in ("sample", "entity-tally")
        )
        jobs[number] = (sample, tally, files, name, embedding)
    workers.build("Counting entities", _sample, jobs.values(), outputs=2)

    spaces, training = {}, []
    for name, number, _ in calendar.rows():
        # The paper's counts are meant for a whole corpus, so they take in all earlier periods.
        reach = np.inf if embedding.pruning == "counts" else embedding.pool_periods
        known = {number - other: job[:2] for other, job in jobs.items() if 0 <= number - other <= reach}
        spaces[name] = folder.table(__name__, f"entities-{name}", *(sample for sample, _ in known.values()), embedding)
        training.append((spaces[name], known, embedding))
    workers.build("Training entity vectors", _train, training)

    weighing = []
    for part, file in enumerate(features):
        own = {name: spaces[name] for name in calendar.filter(pl.col("parts").list.contains(part))["period"]}
        target = folder.work(__name__, "vectors", file, *own.values(), settings.lexical.top_terms)
        weighing.append((target, file, own, embedding.embedding_period, settings.lexical.top_terms))
    workers.build("Weighing entities", _weigh, weighing)
    tables = {f"{FEATURES}{part}": file for part, file in enumerate(features)}
    return [target for target, *_ in weighing], tables | {SPACE + name: file for name, file in spaces.items()}


def calendar_of(corpus: Corpus, length: str) -> pl.DataFrame:
    """Return each calendar `period`, its `number`, and the partitions that hold its `parts`."""
    days = corpus.index.select(
        "day", parts=np.repeat(np.arange(len(corpus.partitions)), np.diff(corpus.starts))
    ).unique(maintain_order=True)
    named = days.select(period_of(pl.col("day"), length), period_number(pl.col("day"), length), "parts")
    return named.unique(maintain_order=True).group_by("period", "number", maintain_order=True).all()


def in_period(files: Sequence[Path], name: str, length: str) -> pl.LazyFrame:
    return pl.concat([scan_table(file) for file in files]).filter(period_of(pl.col("day"), length) == name)


def sample_of(files: Sequence[Path], name: str, settings: Embedding) -> pl.DataFrame:
    """Return the features that a period is trained and scored on. Ids are hashes, so the lowest are a fair sample."""
    features = in_period(files, name, settings.embedding_period)
    last = features.select(pl.col("article_id").bottom_k(settings.period_sample).max()).collect().item()
    return without_duplicates(features.filter(pl.col("article_id") <= (last or "")).collect(engine="streaming"))


def load_space(path: Path) -> Space:
    with path.open("rb") as stream:
        notes = json.loads(pl.read_parquet_metadata(stream)["space"])
    return Space(scan_table(path).collect(), **notes)


def _sample(target: Path, tally: Path, files: list[Path], name: str, settings: Embedding) -> None:
    sample = sample_of(files, name, settings)
    save_table(tally, tally_of(sample))
    save_table(target, sample.select("entities"), "zstd")  # training never sees a label


def _train(target: Path, known: Mapping[int, tuple[Path, Path]], settings: Embedding) -> None:
    """`known` has the sample and the tally of each number of periods back."""
    samples = {back: scan_table(sample) for back, (sample, _) in known.items()}
    counted = sum(sample.select(pl.len()).collect().item() for sample in samples.values())
    vocabulary = vocabulary_of([scan_table(tally).collect() for _, tally in known.values()], settings)
    earlier = {back: sample.collect() for back, sample in samples.items() if 0 < back <= settings.pool_periods}
    space = train_space(samples[0].collect(), pooled(earlier, settings), vocabulary, counted, settings)
    notes = {"space": json.dumps({"common": space.common, "counted": space.counted, "losses": space.losses})}
    write_atomically(target, lambda partial: space.vocabulary.write_parquet(partial, metadata=notes))


def _weigh(target: Path, features: Path, spaces: Mapping[str, Path], length: str, top_terms: int) -> None:
    def parts() -> Iterator[Vectors]:
        for name, space in spaces.items():
            yield story_vectors(in_period([features], name, length).collect(), load_space(space), top_terms)

    save(target, Vectors.stack(list(parts())))
