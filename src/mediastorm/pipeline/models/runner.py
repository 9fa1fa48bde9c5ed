"""Running a model on texts: in this process, or on a cluster's workers, each of which loads it once."""

import functools
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mediastorm.errors import InputError
from mediastorm.workers import Workers

Made = tuple[Sequence[bytes], float]  # a value for each text, and the seconds that they took

_loaded: dict[str | bytes, "ModelRunner"] = {}
_in_use = threading.Lock()  # a model takes all of a worker's cores, and its tokeniser serves one thread at a time


@dataclass(frozen=True)
class ModelRunner:
    identity: str | bytes  # equal only for models that give the same values
    make: Callable[[list[str]], Sequence[bytes]]
    load: Callable[[], "ModelRunner"] | None = None  # how another process gets the same, if it can

    def lanes(self, workers: Workers) -> int:
        """Return how many batches can be made at once."""
        return max(workers.count(), 1) if self.load else 1

    def start(self, texts: list[str], workers: Workers) -> Callable[[], Made]:
        """Return what waits for some texts' values."""
        if workers.remote and self.load:
            return workers.executor.submit(_on_worker, self.load, self.identity, texts).result
        return functools.partial(self.timed, texts)

    def timed(self, texts: list[str]) -> Made:
        start = time.perf_counter()
        return self.make(texts), time.perf_counter() - start


def _on_worker(load: Callable[[], ModelRunner], identity: str | bytes, texts: list[str]) -> Made:
    with _in_use:
        if identity not in _loaded:
            _loaded.clear()
            if (runner := load()).identity != identity:
                raise InputError("a worker has another model under the same name. Give all the same files.")
            _loaded[identity] = runner
        return _loaded[identity].timed(texts)
