"""Ending quietly on Ctrl-C, also where Python cannot pass a KeyboardInterrupt on."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def quiet_interrupts() -> Iterator[None]:
    """Let Ctrl-C raise KeyboardInterrupt, so that work in hand is tidied away. Afterwards it ends the process."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # a job in the background
        yield
        return
    signal.signal(signal.SIGINT, _interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, _quit)
        if sys.unraisablehook is _quit:  # whatever error a library has made of it since
            raise KeyboardInterrupt


def _interrupt(_signal: int, frame: FrameType | None) -> None:
    # A half-loaded library may swallow the exception, print it or crash. A study survives being killed.
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            _quit()
        frame = frame.f_back
    sys.unraisablehook = _quit  # in a finalizer or a callback from C, Python would print the exception and go on
    raise KeyboardInterrupt


def _quit(*_: object) -> None:
    os._exit(130)
