"""The stage from a study's articles to neural vectors."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.arrays import Array
from mediastorm.pipeline.context import Partition
from mediastorm.pipeline.models.cache import ModelCache, Texts
from mediastorm.pipeline.models.runner import ModelRunner
from mediastorm.settings import Neural, Settings
from mediastorm.storage.folder import WORK
from mediastorm.vectors.neural.choosing import Encoder
from mediastorm.vectors.neural.encoders import identify, unit, unit_vectors
from mediastorm.vectors.neural.windows import Window, whole_text
from mediastorm.workers import Workers

SAMPLE_TEXTS = 32  # by whose vectors an encoder object is known


def cache_of(study: Path, settings: Settings) -> Path:
    return Path(settings.neural.cache) if settings.neural.cache else study / WORK


def texts_of(partition: Partition) -> pl.Series:
    return partition.read(whole_text()).to_series()


def readers_of(partitions: list[Partition]) -> list[Texts]:
    return [functools.partial(texts_of, partition) for partition in partitions]


def encode(
    folder: Path, parts: Sequence[Texts], neural: Neural, window: Window | None, own: Encoder | None, workers: Workers
) -> ModelCache:
    """Return a cache with a vector for every text. The model uses all cores, or the GPU, by itself."""
    runner = _runner(neural, window, own, parts[0]().head(SAMPLE_TEXTS).to_list())
    cache = ModelCache.of(folder, "vectors", runner.identity)
    cache.fill("Encoding", parts, runner, workers)
    return cache


def _runner(
    neural: Neural, window: Window | None, own: Encoder | None = None, sample: Sequence[str] = ()
) -> ModelRunner:
    known = identify(neural, window, own, sample)
    return ModelRunner(
        known.identity,
        lambda texts: [row.tobytes() for row in unit_vectors(known.encoder, texts)],
        functools.partial(_runner, neural, window) if own is None else None,
    )


def stored_vectors(cache: ModelCache, texts: pl.Series) -> Array:
    return unit(np.frombuffer(b"".join(cache.read(texts)), np.float16).reshape(len(texts), -1 if len(texts) else 0))
