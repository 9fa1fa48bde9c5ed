"""Who does a stage's work: local threads, or a Dask cluster."""

import importlib
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mediastorm.errors import InputError
from mediastorm.progress import Progress
from mediastorm.sources import package_hash
from mediastorm.storage.manifest import installed_versions

MOST_THREADS = 8  # each holds a partition in memory
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    executor: Executor
    progress: Progress
    client: Any = None  # Dask's, whose workers share the study's storage but not this process's memory

    @property
    def remote(self) -> bool:
        return self.client is not None

    def count(self) -> int:
        """Count the processes that take work now. A cluster can grow."""
        return len(self.client.nthreads()) if self.remote else 1

    def build(self, stage: str, task: Callable[..., None], jobs: Iterable[tuple[Any, ...]], outputs: int = 1) -> None:
        """Run `task(*job)` for each job that lacks any of the files that it writes, which are its first entries."""
        for _ in self.building(stage, task, jobs, outputs):
            pass

    def building(
        self, stage: str, task: Callable[..., None], jobs: Iterable[tuple[Any, ...]], outputs: int = 1
    ) -> Iterator[Path]:
        """As `build`, but yield each job's first file once it exists, so that the next stage can fill idle cores."""
        started = [
            (job[0], None if all(map(Path.exists, job[:outputs])) else self.executor.submit(task, *job)) for job in jobs
        ]
        waiting = self.progress.showing(stage, [future for _, future in started if future])
        for target, future in started:
            if future:
                next(waiting).result()
            yield target
        next(waiting, None)  # ends the bar


@contextmanager
def start_workers(threads: int | None, progress: bool, scheduler: Any = None) -> Iterator[Workers]:
    """Yield a Dask cluster's workers, given its address or a client, or else one of local threads."""
    with ExitStack() as opened:
        client = opened.enter_context(_cluster(scheduler)) if scheduler else None
        executor = client.get_executor(pure=False) if client else opened.enter_context(_threads(threads))
        try:
            yield Workers(executor, Progress(progress), client)
        finally:
            executor.shutdown(**({"wait": False} if scheduler else {"cancel_futures": True}))


def _threads(count: int | None) -> AbstractContextManager[Executor]:
    """Threads suffice, because polars and the compiled loops let go of the interpreter."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(count or min(cores or 1, MOST_THREADS))


@contextmanager
def _cluster(scheduler: Any) -> Iterator[Any]:
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise InputError('a scheduler needs the cluster extra. In a clone, run: pip install ".[cluster]"') from None
    with ExitStack() as opened:
        client = scheduler
        if isinstance(scheduler, str):
            try:
                client = opened.enter_context(
                    distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
                )
            except (OSError, ValueError):
                raise InputError(
                    f"no Dask scheduler answers at {scheduler}. Start one, or check the address."
                ) from None
        # Files are named for the code that made them, so a worker with other code would put wrong results in them.
        if {client.submit(_installed, pure=False).result(), *client.run(_installed).values()} != {_installed()}:
            raise InputError("a worker has another mediastorm or other packages. Install the same versions on all.")
        yield client


def _installed() -> str:
    return f"{installed_versions()} {package_hash()}"
