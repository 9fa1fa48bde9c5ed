"""A corpus's vectors, which may not fit in memory, one partition at a time."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from mediastorm.arrays import Array
from mediastorm.vectors.sparse import Vectors

Result = TypeVar("Result")


@dataclass(frozen=True)
class VectorStore:
    loaders: Sequence[Callable[[], Vectors]]
    starts: Array  # each partition's first row, and the number of rows
    executor: Executor

    def head(self, rows: int) -> "VectorStore":
        partitions = int(np.searchsorted(self.starts, rows))
        return replace(self, loaders=self.loaders[:partitions], starts=np.append(self.starts[:partitions], rows))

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


def _work_on(work: Callable[..., Result], load: Callable[[], Vectors], rows: int, arguments: tuple[Any, ...]) -> Result:
    vectors = load()
    return work(vectors if len(vectors) == rows else vectors.take(slice(rows)), *arguments)
