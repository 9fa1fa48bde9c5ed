"""The stages of --method paper: entities, scored pairs, and their connected components."""

import functools
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array, offsets
from mediastorm.pipeline.models.cache import ModelCache
from mediastorm.pipeline.models.encoder import cache_of, encode, readers_of, stored_vectors, texts_of
from mediastorm.pipeline.models.runner import ModelRunner
from mediastorm.pipeline.vectors import Period
from mediastorm.settings import Settings
from mediastorm.storage.files import load, save, save_table, scan_table
from mediastorm.storage.folder import Folder
from mediastorm.stories.graph import components, score_pairs
from mediastorm.stories.neighbours import Pairs
from mediastorm.vectors.neural.entities import Recogniser
from mediastorm.workers import Workers

STORED_SIMILARITY = 0.6  # pairs are kept from here up, so that a new threshold only redoes the components
GIANT_SHARE, GIANT_ARTICLES = 0.05, 200  # at 0.80 the authors' largest component held 6% of their articles
GIANT_ANYWHERE = 10_000  # theirs had 1,378 articles at 0.90 and 20,275 at 0.85


def paper_stories(
    folder: Folder, periods: list[Period], settings: Settings, workers: Workers
) -> tuple[list[Path], dict[str, Path]]:
    """Return a file with the counted row of the first article of each one's story, and the dropped entities."""
    paper, cache, texts = settings.paper, cache_of(folder.path, settings), readers_of(periods)
    recogniser = _recogniser(paper.entity_model)
    vectors = encode(cache, texts, settings, workers)
    entities = ModelCache.of(cache, "entities", recogniser.identity)
    entities.fill("Finding entities", texts, recogniser, workers)
    mentions = [folder.work("mentions", period.contents, entities.file, suffix="parquet") for period in periods]
    workers.build("Listing entities", _list_mentions, [(*job, entities) for job in zip(mentions, periods, strict=True)])
    too_common = folder.table("dropped_entities", *mentions, paper.entity_cap)
    if not too_common.exists():
        save_table(too_common, _too_common(mentions, paper.entity_cap))
    dropped = scan_table(too_common).collect()["entity"].to_list()
    if dropped:
        workers.progress.say(f"{len(dropped):,} entities are over the cap. The table dropped_entities lists them.")

    threshold = paper.pair_similarity or 1
    least = min(threshold, STORED_SIMILARITY)
    pairs, jobs = [], []
    for number, period in enumerate(periods):
        reach = period.days.min(initial=2**30) - paper.pair_days
        first = next((each for each in range(number) if periods[each].days.max(initial=-(2**30)) >= reach), number)
        recent = slice(first, number + 1)
        pairs.append(folder.work("pairs", *mentions[recent], vectors.file, sorted(dropped), paper.pair_days, least))
        jobs.append((pairs[-1], periods[recent], mentions[recent], vectors, dropped, paper.pair_days, least))
    workers.build("Scoring pairs", _score_pairs, jobs)

    stories, starts = folder.work("components", *pairs, threshold), offsets(np.array([len(p.rows) for p in periods]))
    if not stories.exists():
        save(stories, components(_links(pairs, starts, threshold), starts[-1]))
    _warn_of_giant(load(stories, np.ndarray), threshold)
    return [stories], {"dropped_entities": too_common}


def _recogniser(name: str) -> ModelRunner:
    model = Recogniser(name)
    return ModelRunner(
        model.identity,
        lambda texts: ["\n".join(each).encode() for each in model.find(texts)],
        functools.partial(_recogniser, name),
    )


def _list_mentions(target: Path, period: Period, entities: ModelCache) -> None:
    listed = pl.Series("entity", entities.read(texts_of(period)), pl.Binary).cast(pl.String).str.split("\n")
    mentions = listed.to_frame().with_row_index("row").explode("entity").filter(pl.col("entity") != "")
    save_table(target, mentions, compress=True)


def _too_common(mentions: Sequence[Path], cap: int) -> pl.DataFrame:
    """An entity over the cap is over its share of it in some period, so only those need a count over all."""
    counts = [scan_table(file).group_by("entity").agg(articles=pl.len().cast(pl.Int64)) for file in mentions]
    likely = pl.concat([each.filter(pl.col("articles") * len(counts) > cap).collect() for each in counts])["entity"]
    found = pl.concat([each.filter(pl.col("entity").is_in(likely.unique().implode())).collect() for each in counts])
    totals = found.group_by("entity").sum().filter(pl.col("articles") > cap)
    return totals.sort("articles", "entity", descending=[True, False])


def _score_pairs(
    target: Path,
    recent: list[Period],
    mentions: list[Path],
    store: ModelCache,
    dropped: list[str],
    days: int,
    least: float,
) -> None:
    """Save the pairs whose later article is in the last of some periods. Rows count from that period's first."""
    if not len(recent[-1].rows):
        return save(target, Pairs.stack([]))
    starts = offsets(np.array([len(period.rows) for period in recent])).tolist()
    listed = pl.concat(
        scan_table(file).with_columns(pl.col("row") + start) for file, start in zip(mentions, starts, strict=False)
    )
    kept = listed.filter(~pl.col("entity").is_in(dropped)).select("row", pl.col("entity").rank("dense")).collect()
    entities = sparse.csr_array((np.ones(kept.height, np.bool_), kept.to_numpy().T), (starts[-1], kept.height + 1))
    vectors = np.concatenate([stored_vectors(store, texts_of(period)) for period in recent if len(period.rows)])
    pairs = score_pairs(vectors, entities, np.concatenate([period.days for period in recent]), starts[-2], days, least)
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
