"""The decorator for loops that no library has."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

# Passing np.int64(0) from one loop to another, in place of 0, spares compiling that again for the one value.
Whole = int | np.int64
Loop = TypeVar("Loop", bound=Callable[..., Any])


def compiled(loop: Loop) -> Loop:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    return cast(Loop, numba.njit(loop, cache=True, nogil=True, error_model="numpy"))
