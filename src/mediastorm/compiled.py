"""The decorator for loops that no library has."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from mediastorm.sources import code_hash

# Passing np.int64(0) from one loop to another, in place of 0, spares compiling that again for the one value.
Whole = int | np.int64
Loop = TypeVar("Loop", bound=Callable[..., Any])


def compiled(loop: Loop) -> Loop:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    # Numba names its cache for the loop, and would miss a change to a constant or a loop in another file.
    loop.__qualname__ += f"_{code_hash(loop.__module__)}"
    return cast(Loop, numba.njit(loop, cache=True, nogil=True, error_model="numpy"))
