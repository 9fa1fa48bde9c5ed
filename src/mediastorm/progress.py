"""Telling the user how far a job has come, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from rich.console import Console
from rich.progress import track

LOG_SECONDS = 10
Step = TypeVar("Step")


@dataclass(frozen=True)
class Progress:
    shown: bool

    def say(self, line: str) -> None:
        if self.shown:
            print(line, file=sys.stderr)

    def showing(self, stage: str, steps: Iterable[Step], total: int | None = None) -> Iterator[Step]:
        """Show a bar on a terminal, and elsewhere a line now and then."""
        total = len(steps) if isinstance(steps, Sequence) else total
        if not self.shown or total == 0:
            yield from steps
        elif (console := Console(stderr=True)).is_terminal:
            yield from track(steps, stage, total, console=console, transient=True)
        else:
            logged = time.monotonic()
            for done, step in enumerate(steps):
                if not done or time.monotonic() - logged >= LOG_SECONDS:
                    print(f"{stage}: {done} of {total or 'some'} parts done" if done else stage, file=sys.stderr)
                    logged = time.monotonic()
                yield step


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"
