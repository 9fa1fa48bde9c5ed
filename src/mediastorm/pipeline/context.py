"""What every stage is handed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
import xxhash

from mediastorm.arrays import Array
from mediastorm.settings import Settings
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import scan_table
from mediastorm.storage.folder import Folder
from mediastorm.storage.shares import Shares
from mediastorm.vectors.neural.choosing import Encoder
from mediastorm.workers import Workers


@dataclass(frozen=True)
class Partition:
    """A partition's counted articles."""

    file: Path
    rows: Array
    days: Array
    distinct: Array  # whether each is the first with its text
    contents: bytes  # what identifies them

    def read(self, *columns: str | pl.Expr) -> pl.DataFrame:
        return scan_table(self.file).select(columns).collect(engine="streaming")[self.rows]


@dataclass(frozen=True)
class Run:
    folder: Folder
    corpus: Corpus
    shares: Shares
    settings: Settings
    language: str
    workers: Workers
    encoder: Encoder | None = None  # the user's own, which takes a neural model's place

    @cached_property
    def partitions(self) -> list[Partition]:
        corpus, partitions = self.corpus, []
        for number, file in enumerate(corpus.partitions):
            own = slice(*corpus.counted_starts[number : number + 2])
            rows, days = corpus.counted[own] - corpus.starts[number], corpus.census.days[own]
            distinct = corpus.census.originals[own] == np.arange(own.start, own.stop)
            contents = xxhash.xxh3_128_digest(corpus.contents[own].tobytes() + days.tobytes() + distinct.tobytes())
            partitions.append(Partition(file, rows, days, distinct, contents))
        return partitions
