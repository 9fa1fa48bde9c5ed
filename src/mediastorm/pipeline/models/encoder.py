"""The stages from a study's articles to neural vectors, and from those to the stories of --method semantic."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.arrays import Array
from mediastorm.pipeline.models.cache import ModelCache, Texts
from mediastorm.pipeline.models.runner import ModelRunner
from mediastorm.pipeline.stories.linking import link_stories
from mediastorm.pipeline.vectors import Period
from mediastorm.settings import Settings
from mediastorm.storage.files import load, save
from mediastorm.storage.folder import WORK, Folder
from mediastorm.vectors.blending import blend, thresholds
from mediastorm.vectors.neural.choosing import Encoder
from mediastorm.vectors.neural.encoders import identify, unit, unit_vectors
from mediastorm.vectors.neural.windows import whole_text
from mediastorm.vectors.sparse import Vectors
from mediastorm.workers import Workers

SAMPLE_TEXTS = 32  # by whose vectors an encoder object is known


def cache_of(study: Path, settings: Settings) -> Path:
    return Path(settings.neural.cache) if settings.neural.cache else study / WORK


def texts_of(period: Period) -> pl.Series:
    return period.read(whole_text()).to_series()


def readers_of(periods: list[Period]) -> list[Texts]:
    return [functools.partial(texts_of, period) for period in periods]


def encode(cache: Path, parts: Sequence[Texts], settings: Settings, workers: Workers) -> ModelCache:
    """Return a store with a vector for every text. The model uses all cores, or the GPU, by itself."""
    runner = _runner(settings, workers.encoder, parts[0]().head(SAMPLE_TEXTS).to_list())
    if settings.stories.method == "semantic":
        parts = [functools.partial(_with_openings, part, settings.neural.opening_characters) for part in parts]
    store = ModelCache.of(cache, "vectors", runner.identity)
    store.fill("Encoding", parts, runner, workers)
    return store


def _runner(settings: Settings, own: Encoder | None = None, sample: Sequence[str] = ()) -> ModelRunner:
    known = identify(settings, own, sample)
    return ModelRunner(
        known.identity,
        lambda texts: [row.tobytes() for row in unit_vectors(known.encoder, texts)],
        functools.partial(_runner, settings) if own is None else None,
    )


def stored_vectors(store: ModelCache, texts: pl.Series) -> Array:
    return unit(np.frombuffer(b"".join(store.read(texts)), np.float16).reshape(len(texts), -1 if len(texts) else 0))


def semantic_vectors(store: ModelCache, texts: pl.Series, opening: int) -> Array:
    """The opening says what happened, and the rest mostly what it is about. The two together do better than either."""
    return unit(stored_vectors(store, texts) + stored_vectors(store, texts.str.head(opening)))


def semantic_stories(
    folder: Folder, periods: list[Period], lexical: list[Path], settings: Settings, workers: Workers
) -> list[Path]:
    store = encode(cache_of(folder.path, settings), readers_of(periods), settings, workers)
    weight, opening = settings.neural.neural_weight, settings.neural.opening_characters
    blended = [folder.work("blended", file, store.file, weight, opening) for file in lexical]
    workers.build(
        "Blending vectors",
        _blend,
        [(*job, store, weight, opening) for job in zip(blended, lexical, periods, strict=True)],
    )
    return link_stories(folder, periods, blended, thresholds(settings), workers)


def _with_openings(part: Texts, opening: int) -> pl.Series:
    texts = part()
    return pl.concat([texts, texts.str.head(opening)])


def _blend(target: Path, lexical: Path, period: Period, store: ModelCache, weight: float, opening: int) -> None:
    save(target, blend(load(lexical, Vectors), semantic_vectors(store, texts_of(period), opening), weight))
