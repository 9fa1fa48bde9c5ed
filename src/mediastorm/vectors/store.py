"""A corpus's vectors, which may not fit in memory, one period at a time."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from mediastorm.arrays import Array, offsets
from mediastorm.vectors.sparse import Vectors

Result = TypeVar("Result")


@dataclass(frozen=True)
class VectorStore:
    loaders: Sequence[Callable[[], Vectors]]
    starts: Array  # each period's first row, and the number of rows
    executor: Executor

    def each(
        self, work: Callable[..., Result], periods: Array, arguments: Callable[[int, slice], tuple[Any, ...]]
    ) -> Iterator[Result]:
        """Yield `work(vectors, *arguments(period, rows))` for some periods, in order."""
        starts = self.starts.tolist()
        futures = deque(
            self.executor.submit(
                _work_on, work, self.loaders[period], arguments(period, slice(*starts[period : period + 2]))
            )
            for period in periods.tolist()
        )
        while futures:  # a result is let go once it is used
            yield futures.popleft().result()

    def periods_with(self, firsts: Array, stops: Array) -> tuple[Array, Array]:
        """Pair each of some ranges of rows, by its number, with each period that has any of its rows."""
        filled = np.flatnonzero(np.diff(self.starts))
        lows, highs = (np.searchsorted(self.starts[filled], rows, "right") for rows in (firsts, stops - 1))
        lengths = (highs - lows + 1) * (stops > firsts)
        ranges = np.repeat(np.arange(len(firsts)), lengths)
        return ranges, filled[np.arange(len(ranges)) + (lows - 1 - offsets(lengths)[:-1])[ranges]]


def _work_on(work: Callable[..., Result], load: Callable[[], Vectors], arguments: tuple[Any, ...]) -> Result:
    return work(load(), *arguments)
