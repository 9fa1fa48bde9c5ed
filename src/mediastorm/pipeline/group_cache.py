"""What the last run worked out for single groups of articles, so that a new day redoes only the groups near it.

A result's key hashes the group's articles and the news up to the last day that the result may depend on. So an
outdated result is never found, and a run gives the same with a cache as without.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
import xxhash
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.storage.files import save_table, scan_table
from mediastorm.storms.news import News


@dataclass
class GroupCache:
    """Unlike a study's other files, this one is replaced: its keys say what still holds."""

    file: Path
    versions: Array  # of the news up to each day
    used: list[pl.DataFrame] = field(default_factory=list)

    def recall(
        self,
        work_out: Callable[..., pl.DataFrame],
        groups: sparse.csr_array,
        news: News,
        last_days: Array,
        *columns: Array,
    ) -> pl.DataFrame:
        """Return a row for each group. Those that are new come from `work_out(groups, news, *columns)`.

        That is given no news after the last of their `last_days`.
        """
        marks = np.column_stack([self.versions.take(last_days, mode="clip"), *columns]).astype(np.uint64)
        rows = np.split(groups.indices.astype(np.int32, copy=False), groups.indptr[1:-1])
        hashes = [
            xxhash.xxh3_64_intdigest(own.tobytes() + mark.tobytes()) for own, mark in zip(rows, marks, strict=False)
        ]
        keys = pl.Series("key", hashes, pl.UInt64)
        found = (
            [scan_table(self.file).filter(pl.col("key").is_in(keys.implode())).collect()] if self.file.exists() else []
        )
        new = (~keys.is_in(found[0]["key"].implode())).arg_true().to_numpy() if found else np.arange(len(keys))
        if len(new) or not found:
            news = news.until(int(last_days[new].max())) if len(new) else news
            asked = groups[new]
            asked.resize(len(new), len(news.coverage.days))
            found.append(work_out(asked, news, *(column[new] for column in columns)).with_columns(keys[new]))
        self.used.append(pl.concat(found).unique("key"))
        return keys.to_frame().join(self.used[-1], on="key", maintain_order="left").drop("key")

    def save(self) -> None:
        """Keep what this run asked for, and nothing else."""
        if self.used:
            save_table(self.file, pl.concat(self.used))


def day_versions(news: News, starts: Array, identities: Sequence[bytes]) -> Array:
    """Hash the news up to each day, given each partition's first row and what identifies its articles and vectors."""
    coverage, digest = news.coverage, xxhash.xxh3_64(str(news.coverage.first_day).encode())
    opening = {
        coverage.days[start]: own
        for start, end, own in zip(starts, starts[1:], identities, strict=False)
        if end > start
    }
    versions = []
    for day in range(len(coverage.volumes)):
        entries = slice(*coverage.output.indptr[day : day + 2])
        digest.update(
            opening.get(day, b"") + coverage.output.indices[entries].tobytes() + coverage.output.data[entries].tobytes()
        )
        versions.append(digest.intdigest())
    return np.array(versions, np.uint64)
