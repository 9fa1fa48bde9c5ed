"""Small operations on plain arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl

Array = npt.NDArray[Any]


def offsets(lengths: Array) -> Array:
    """Return where each of several runs starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def union(hashes: Sequence[Array]) -> Array:
    """Return the distinct values, ascending. Sorting is several times faster here than np.unique's hash table."""
    merged = np.sort(np.concatenate(hashes))
    first = np.ones(len(merged), np.bool_)
    first[1:] = merged[1:] != merged[:-1]
    return merged[first]


def locate(terms: Array, wanted: Array) -> Array:
    """Return the place of each wanted hash among the ascending terms, or -1."""
    if not len(terms):
        return np.full(len(wanted), -1)
    places = np.minimum(np.searchsorted(terms, wanted), len(terms) - 1)
    return np.where(terms[places] == wanted, places, -1)


def numbered(names: pl.Series, distinct: pl.Series) -> Array:
    """Return each name's place among the distinct ones."""
    return names.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int32)


def lists_of(values: Array, starts: Array) -> pl.Series:
    """Cut values into a list for each run."""
    runs = pl.DataFrame({"start": starts, "length": np.diff(starts, append=starts[-1])})  # polars needs at least one
    return runs.select(pl.lit(pl.Series(values)).implode().list.slice("start", "length")).to_series()[:-1]
