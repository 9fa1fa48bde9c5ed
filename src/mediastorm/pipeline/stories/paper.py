"""--method paper: entities, scored pairs, and their connected components."""

import functools
import logging
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array, offsets
from mediastorm.errors import InputError
from mediastorm.pipeline.context import Partition, Run
from mediastorm.pipeline.models.cache import ModelCache, Texts
from mediastorm.pipeline.models.encoder import cache_of, encode, readers_of, stored_vectors, texts_of
from mediastorm.pipeline.models.runner import ModelRunner
from mediastorm.pipeline.stories.method import Grid, Grouping, StoryMethod, around, cosines_of_halves
from mediastorm.pipeline.vectors import vectorise
from mediastorm.settings import PAPER_MODEL, Settings
from mediastorm.storage.files import load, save, save_table, scan_table
from mediastorm.stories.graph import components, score_pairs
from mediastorm.stories.neighbours import Pairs
from mediastorm.vectors.neural.choosing import (
    OWN,
    Encoder,
    found_anywhere,
    is_tuned,
    model_in_words,
    require_extra,
    with_model,
)
from mediastorm.vectors.neural.entities import Recogniser
from mediastorm.vectors.neural.windows import Window, whole_text
from mediastorm.wording import STORMS_PAPER, count
from mediastorm.workers import Workers

TUNED_SIMILARITY = 0.9
STORED_SIMILARITY = 0.6  # pairs are kept from here up, so that a new threshold only redoes the components
GIANT_SHARE, GIANT_ARTICLES = 0.05, 200  # at 0.80 the authors' largest component held 6% of their articles
GIANT_ANYWHERE = 10_000  # theirs had 1,378 articles at 0.90 and 20,275 at 0.85


class PaperMethod(StoryMethod):
    tuned = ("pair_similarity",)
    tuning_values = tuple(n / 100 for n in range(50, 99, 2))

    def settle(self, settings: Settings, encoder: Encoder | None) -> Settings:
        settings = with_model(settings, encoder, PAPER_MODEL)
        require_extra("spacy")
        if settings.paper.pair_similarity is None and not is_tuned(name := str(settings.neural.model)):
            raise InputError(
                f"{name} is neither the paper's model nor one that `train` made, so the paper's cosine of 0.9 does not "
                "suit it. Give --pair-similarity; `mediastorm evaluate --tune` finds one from your labels."
            )
        threshold = settings.paper.pair_similarity or TUNED_SIMILARITY
        return replace(
            settings,
            paper=replace(
                settings.paper, pair_similarity=threshold, entity_model=found_anywhere(settings.paper.entity_model)
            ),
        )

    def build(self, run: Run) -> Grouping:
        vectors = vectorise(run, run.shares.dilution)  # the surge rule reads these
        firsts, dropped = _components(run)
        return Grouping([firsts], vectors, {"dropped_entities": dropped}, copies_follow=False)

    def describe(self, settings: Settings, language: str) -> str:
        paper, model = settings.paper, str(settings.neural.model)
        window = f", from its first {paper.head_tokens} and last {paper.tail_tokens} tokens"
        return (
            f"Following {STORMS_PAPER}, we embedded each article with {model_in_words(model)}"
            f"{'' if model.startswith(OWN) else window}. Two articles were linked if they were at most "
            f"{count(paper.pair_days, 'day')} apart, had a cosine of {paper.pair_similarity:g} or more, and shared a "
            f"named entity (spaCy, {PureWindowsPath(paper.entity_model).name}) that at most "
            f"{count(paper.entity_cap, 'article')} had. Stories were the connected components."
        )

    def sweep_grid(self, settings: Settings) -> Grid:
        return {"pair_similarity": around(settings.paper.pair_similarity or 1, (0.94, 0.97, 1, 1.03, 1.06))}

    def similarities(self, pairs: pl.DataFrame, settings: Settings, encoder: Encoder | None, workers: Workers) -> Array:
        settings, texts = with_model(settings, encoder, PAPER_MODEL), pairs.select(whole_text()).to_series()
        with tempfile.TemporaryDirectory() as folder:
            cache = _encode(Path(folder), [lambda: texts], settings, encoder, workers)
            return cosines_of_halves(stored_vectors(cache, texts))


METHOD = PaperMethod()


def _encode(
    study: Path, parts: Sequence[Texts], settings: Settings, own: Encoder | None, workers: Workers
) -> ModelCache:
    window = Window(settings.paper.head_tokens, settings.paper.tail_tokens)
    return encode(cache_of(study, settings), parts, settings.neural, window, own, workers)


def _components(run: Run) -> tuple[Path, Path]:
    """Return a file with the counted row of the first article of each one's story, and the dropped entities."""
    folder, partitions, paper, workers = run.folder, run.partitions, run.settings.paper, run.workers
    recogniser, texts = _recogniser(paper.entity_model), readers_of(partitions)
    vectors = _encode(folder.path, texts, run.settings, run.encoder, workers)
    entities = ModelCache.of(vectors.file.parent, "entities", recogniser.identity)
    entities.fill("Finding entities", texts, recogniser, workers)
    mentions = [
        folder.work(__name__, "mentions", partition.contents, entities.file, suffix="parquet")
        for partition in partitions
    ]
    workers.build(
        "Listing entities", _list_mentions, [(*job, entities) for job in zip(mentions, partitions, strict=True)]
    )
    too_common = folder.table(__name__, "dropped_entities", *mentions, paper.entity_cap)
    if not too_common.exists():
        save_table(too_common, _too_common(mentions, paper.entity_cap))
    dropped = scan_table(too_common).collect()["entity"].to_list()
    if dropped:
        workers.progress.say(f"{len(dropped):,} entities are over the cap. The table dropped_entities lists them.")

    threshold = paper.pair_similarity or 1
    least = min(threshold, STORED_SIMILARITY)
    pairs, jobs = [], []
    for number, partition in enumerate(partitions):
        reach = partition.days.min(initial=2**30) - paper.pair_days
        first = next((each for each in range(number) if partitions[each].days.max(initial=-(2**30)) >= reach), number)
        recent = slice(first, number + 1)
        pairs.append(
            folder.work(__name__, "pairs", *mentions[recent], vectors.file, sorted(dropped), paper.pair_days, least)
        )
        jobs.append((pairs[-1], partitions[recent], mentions[recent], vectors, dropped, paper.pair_days, least))
    workers.build("Scoring pairs", _score_pairs, jobs)

    stories, starts = (
        folder.work(__name__, "components", *pairs, threshold),
        offsets(np.array([len(p.rows) for p in partitions])),
    )
    if not stories.exists():
        save(stories, components(_links(pairs, starts, threshold), starts[-1]))
    _warn_of_giant(load(stories, np.ndarray), threshold)
    return stories, too_common


def _recogniser(name: str) -> ModelRunner:
    model = Recogniser(name)
    return ModelRunner(
        model.identity,
        lambda texts: ["\n".join(each).encode() for each in model.find(texts)],
        functools.partial(_recogniser, name),
    )


def _list_mentions(target: Path, partition: Partition, entities: ModelCache) -> None:
    listed = pl.Series("entity", entities.read(texts_of(partition)), pl.Binary).cast(pl.String).str.split("\n")
    mentions = listed.to_frame().with_row_index("row").explode("entity").filter(pl.col("entity") != "")
    save_table(target, mentions, "zstd")


def _too_common(mentions: Sequence[Path], cap: int) -> pl.DataFrame:
    """An entity over the cap is over its share of it in some partition, so only those need a count over all."""
    counts = [scan_table(file).group_by("entity").agg(articles=pl.len().cast(pl.Int64)) for file in mentions]
    likely = pl.concat([each.filter(pl.col("articles") * len(counts) > cap).collect() for each in counts])["entity"]
    found = pl.concat([each.filter(pl.col("entity").is_in(likely.unique().implode())).collect() for each in counts])
    totals = found.group_by("entity").sum().filter(pl.col("articles") > cap)
    return totals.sort("articles", "entity", descending=[True, False])


def _score_pairs(
    target: Path,
    recent: list[Partition],
    mentions: list[Path],
    cache: ModelCache,
    dropped: list[str],
    days: int,
    least: float,
) -> None:
    """Save the pairs whose later article is in the last of some partitions. Rows count from that partition's first."""
    if not len(recent[-1].rows):
        return save(target, Pairs.stack([]))
    starts = offsets(np.array([len(partition.rows) for partition in recent])).tolist()
    listed = pl.concat(
        scan_table(file).with_columns(pl.col("row") + start) for file, start in zip(mentions, starts, strict=False)
    )
    kept = listed.filter(~pl.col("entity").is_in(dropped)).select("row", pl.col("entity").rank("dense")).collect()
    entities = sparse.csr_array((np.ones(kept.height, np.bool_), kept.to_numpy().T), (starts[-1], kept.height + 1))
    vectors = np.concatenate(
        [stored_vectors(cache, texts_of(partition)) for partition in recent if len(partition.rows)]
    )
    pairs = score_pairs(
        vectors, entities, np.concatenate([partition.days for partition in recent]), starts[-2], days, least
    )
    save(target, Pairs(pairs.rows - starts[-2], pairs.others - starts[-2], pairs.similarities))


def _links(files: list[Path], starts: Array, threshold: float) -> Iterator[tuple[Array, Array]]:
    for file, start in zip(files, starts, strict=False):
        pairs = load(file, Pairs)
        linked = pairs.similarities >= threshold
        yield start + pairs.rows[linked], start + pairs.others[linked]


def _warn_of_giant(stories: Array, threshold: float) -> None:
    largest = int(np.bincount(stories).max())
    if largest >= min(max(GIANT_SHARE * len(stories), GIANT_ARTICLES), GIANT_ANYWHERE):
        logging.getLogger("mediastorm").warning(
            f"warning: at a cosine of {threshold}, one story has {largest:,} articles, {largest / len(stories):.0%} of "
            "all. Such a giant component usually chains unrelated stories. Read its headlines, and try a higher "
            "--pair-similarity, which needs no new encoding."
        )
