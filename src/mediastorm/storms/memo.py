"""What the last run worked out for single groups of articles, so that a new day redoes only the groups near it.

A result's key hashes the group's articles and the corpus up to the last day that the result depends on. So an
outdated result is never found, and a run gives the same with a memo as without.
"""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar, cast

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.vectors.sparse import Vectors

# An array, a table, vectors or a matrix over the articles, with a row for each key; or a dataclass of these.
Results = TypeVar("Results")


class Notebook(Protocol):
    def read(self, step: str, kind: type[Results]) -> tuple[Array, Results] | None: ...

    def write(self, step: str, keys: Array, results: object) -> None: ...


@dataclass(frozen=True)
class Memo:
    """Without a notebook, everything is worked out afresh."""

    notebook: Notebook | None = None
    versions: Array = field(default_factory=lambda: np.zeros(1, np.uint64))  # of the corpus up to each day
    articles: int = 0
    scope: str = ""

    def within(self, step: str) -> "Memo":
        return replace(self, scope=f"{self.scope}{step}-")

    def keys(self, groups: sparse.csr_array, until: Array) -> Array:
        return mixed(fingerprints(groups.indptr, groups.indices), self.version(until))

    def version(self, days: Array) -> Array:
        return np.asarray(self.versions[np.minimum(days, len(self.versions) - 1)])

    def recall(self, step: str, keys: Array, kind: type[Results], work_out: Callable[[Array], Results]) -> Results:
        """Return a result for each key. `work_out` is given the places of the keys that the last run did not have."""
        if not self.notebook:
            return work_out(np.arange(len(keys)))
        known, earlier = self.notebook.read(self.scope + step, kind) or (keys[:0], None)
        listed = pl.DataFrame({"key": known, "place": np.arange(len(known))})
        hits = pl.DataFrame({"key": keys}).with_row_index().join(listed, on="key")
        places = np.full(len(keys), -1)
        places[hits["index"].to_numpy()] = hits["place"].to_numpy()
        found, missing = np.flatnonzero(places >= 0), np.flatnonzero(places < 0)
        if not len(found):
            results = work_out(missing)
        else:
            results = self._taken([earlier], places[found])
            if len(missing):
                results = self._taken(
                    [results, work_out(missing)], np.argsort(np.append(found, missing), kind="stable")
                )
        self.notebook.write(self.scope + step, keys, results)
        return results

    def _taken(self, parts: list[Any], rows: Array) -> Any:
        """Return some rows of parts that are laid end to end."""
        first, *others = parts
        if isinstance(first, Vectors):
            return (Vectors.stack(parts) if others else first).take(rows).compact()
        if isinstance(first, sparse.csr_array):
            first.resize(first.shape[0], self.articles)
            return (sparse.vstack(parts, format="csr") if others else first)[rows]
        if dataclasses.is_dataclass(first):
            names = (each.name for each in dataclasses.fields(first))
            return cast(Any, type(first))(
                *(self._taken([getattr(part, name) for part in parts], rows) for name in names)
            )
        return (pl.concat(parts) if isinstance(first, pl.DataFrame) else np.concatenate(parts))[rows]


NO_MEMO = Memo()


def mixed(*columns: Array | int) -> Array:
    """Hash each row of some columns of whole numbers."""
    rows = np.column_stack([column.astype(np.uint64) for column in np.broadcast_arrays(*columns)])
    return fingerprints(np.arange(0, rows.size + 1, len(columns)), rows.ravel())


@compiled
def fingerprints(starts: Array, numbers: Array) -> Array:
    """Hash each run of whole numbers, by the steps of SplitMix64."""
    hashes = np.zeros(len(starts) - 1, np.uint64)
    for run in range(len(hashes)):
        state = np.uint64(0)
        for number in numbers[starts[run] : starts[run + 1]]:
            state += np.uint64(number) + np.uint64(0x9E3779B97F4A7C15)
            state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
            state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
            state ^= state >> np.uint64(31)
        hashes[run] = state
    return hashes
