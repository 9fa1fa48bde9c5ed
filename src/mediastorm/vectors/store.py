"""A corpus's vectors, which may not fit in memory, one partition at a time."""

import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from mediastorm.arrays import Array, offsets
from mediastorm.vectors.sparse import Vectors

ITEMS_AHEAD = 16
Result = TypeVar("Result")


@dataclass(frozen=True)
class VectorStore:
    loaders: Sequence[Callable[[], Vectors]]
    starts: Array  # each partition's first row, and the number of rows
    executor: Executor

    def head(self, rows: int) -> "VectorStore":
        partitions = int(np.searchsorted(self.starts, rows))
        return replace(self, loaders=self.loaders[:partitions], starts=np.append(self.starts[:partitions], rows))

    def only(self, kept: Array) -> "VectorStore":
        """Keep the rows that are marked."""
        parts = np.split(kept, self.starts[1:-1])
        loaders = [
            functools.partial(_some_rows, load, np.flatnonzero(own))
            for load, own in zip(self.loaders, parts, strict=True)
        ]
        return replace(self, loaders=loaders, starts=offsets(np.array([own.sum() for own in parts])))

    def take(self, rows: Array) -> Vectors:
        """Return some ascending rows."""
        partitions = np.flatnonzero(np.diff(np.searchsorted(rows, self.starts)))

        def among(own: slice) -> tuple[Array]:
            return (rows[slice(*np.searchsorted(rows, [own.start, own.stop]))] - own.start,)

        return Vectors.stack([*self.each(_compact_rows, partitions, among)])

    def map(self, work: Callable[[Any], Result], items: Iterable[Any]) -> Iterator[Result]:
        """Yield the work on each item in order, taking only a few items ahead."""
        futures = deque[Future[Result]]()
        for item in items:
            futures.append(self.executor.submit(work, item))
            if len(futures) > ITEMS_AHEAD:
                yield futures.popleft().result()
        yield from (future.result() for future in futures)

    def each(
        self, work: Callable[..., Result], partitions: Array, arguments: Callable[[slice], tuple[Any, ...]]
    ) -> Iterator[Result]:
        """Yield `work(vectors, *arguments(rows))` for some partitions, in order."""
        futures = deque[Future[Result]]()
        for partition in partitions.tolist():
            rows = slice(*self.starts[partition : partition + 2].tolist())
            loader = self.loaders[partition]
            futures.append(self.executor.submit(_work_on, work, loader, rows.stop - rows.start, arguments(rows)))
        while futures:  # a result is let go once it is used
            yield futures.popleft().result()

    def partitions_with(self, firsts: Array, stops: Array) -> Array:
        """Return the partitions that have any row of some ranges of rows."""
        shared = np.minimum(stops, self.starts[1:, None]) > np.maximum(firsts, self.starts[:-1, None])
        return np.flatnonzero(shared.any(axis=1))


def _some_rows(load: Callable[[], Vectors], rows: Array) -> Vectors:
    return load().take(rows)


def _compact_rows(vectors: Vectors, rows: Array) -> Vectors:
    return vectors.take(rows).compact()


def _work_on(work: Callable[..., Result], load: Callable[[], Vectors], rows: int, arguments: tuple[Any, ...]) -> Result:
    vectors = load()
    return work(vectors if len(vectors) == rows else vectors.take(slice(rows)), *arguments)
