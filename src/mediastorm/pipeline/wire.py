"""The stage from a study's vectors to its wire copy."""

from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.analyses.wire import WIRE_DAYS, find_wire
from mediastorm.arrays import Array
from mediastorm.corpus.duplicates import content_hash
from mediastorm.pipeline.context import Partition, Run
from mediastorm.storage.files import load, save
from mediastorm.vectors.sparse import Vectors


def find_wire_copy(run: Run, vectors: list[Path]) -> list[Path]:
    """Return for each partition a file that marks its wire copy."""
    folder, partitions, similarity = run.folder, run.partitions, run.settings.analyses.wire_similarity
    jobs = []
    for partition in partitions:
        near = [(file, other) for file, other in zip(vectors, partitions, strict=True) if _near(other, partition).any()]
        jobs.append(
            (
                folder.work(__name__, "wire", partition.contents, *(file for file, _ in near), similarity),
                partition,
                near,
                similarity,
            )
        )
    run.workers.build("Marking wire copy", _mark_wire, jobs)
    return [target for target, *_ in jobs]


def _near(other: Partition, partition: Partition) -> Array:
    """Mark the articles of one partition that can be copies of another's."""
    first, last = partition.days.min(initial=2**30), partition.days.max(initial=-(2**30))
    return np.asarray((other.days >= first - WIRE_DAYS) & (other.days <= last + WIRE_DAYS))


def _mark_wire(target: Path, partition: Partition, near: list[tuple[Path, Partition]], similarity: float) -> None:
    if not len(partition.rows):
        save(target, np.zeros(0, np.bool_))
        return
    parts = [(load(file, Vectors), other, _near(other, partition)) for file, other in near]
    vectors = Vectors.stack([part.take(rows) for part, _, rows in parts])
    days = np.concatenate([other.days[rows] for _, other, rows in parts])
    outlets = pl.concat(other.read("outlet")["outlet"].filter(rows) for _, other, rows in parts)
    wire = find_wire(vectors, days, content_hash(outlets).to_numpy(), similarity)
    save(target, wire[(days >= partition.days[0]) & (days <= partition.days[-1])])
