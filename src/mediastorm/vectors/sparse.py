"""Rows of term weights whose columns are named by hash, so that separately built rows can be stacked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mediastorm.arrays import Array, locate, offsets, union
from mediastorm.compiled import compiled


@dataclass(frozen=True)
class Vectors:
    """A CSR matrix. A row's entries are in no particular order."""

    terms: Array  # the hash of each column's stem, ascending
    indptr: Array
    indices: Array
    data: Array

    @classmethod
    def of(cls, terms: Array, matrix: sparse.csr_array) -> "Vectors":
        indptr, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
        return cls(terms, indptr, indices, matrix.data.astype(np.float32, copy=False))

    @classmethod
    def stack(cls, parts: Sequence["Vectors"]) -> "Vectors":
        terms = union([part.terms for part in parts])
        indices = [np.searchsorted(terms, part.terms).astype(np.int32)[part.indices] for part in parts]
        indptr = offsets(np.concatenate([np.diff(part.indptr) for part in parts]))
        return cls(terms, indptr, np.concatenate(indices), np.concatenate([part.data for part in parts]))

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @property
    def matrix(self) -> sparse.csr_array:
        # scipy would widen the indices to match a 64-bit indptr, which copies them.
        indptr = self.indptr.astype(np.int32) if self.indptr[-1] < 2**31 else self.indptr
        indices = self.indices.view()
        indices.flags.writeable = False  # some of scipy's operations sort in place, which would corrupt other users
        return sparse.csr_array((self.data, indices, indptr), shape=(len(self), len(self.terms)))

    def take(self, rows: Array | slice) -> "Vectors":
        return Vectors(self.terms, *_take(self.indptr, self.indices, self.data, self._listed(rows)))

    def _listed(self, rows: Array | slice) -> Array:
        if isinstance(rows, slice):
            return np.arange(*rows.indices(len(self)))
        return np.flatnonzero(rows) if rows.dtype == np.bool_ else rows.astype(np.int64)

    def sums(self, rows: Array, groups: Array, group_count: int) -> "Vectors":
        """Add each listed row to its group."""
        places = (groups.astype(np.int32), rows.astype(np.int32))
        members = sparse.csr_array((np.ones(len(rows), np.float32), places), shape=(group_count, len(self)))
        return Vectors.of(self.terms, members @ self.matrix)

    def scaled(self, factors: Array) -> "Vectors":
        data = self.data * np.repeat(factors.astype(np.float32), np.diff(self.indptr))
        return replace(self, data=data)

    def totals(self) -> Array:
        return np.asarray(self.matrix @ np.ones(len(self.terms), np.float32))

    def unit(self) -> "Vectors":
        return self.scaled(1 / np.sqrt(np.maximum(replace(self, data=self.data**2).totals(), 1e-30)))

    def heaviest(self, most: int) -> "Vectors":
        """Keep each row's largest entries, and only the columns that then have any."""
        return Vectors(self.terms, *_heaviest(self.indptr, self.indices, self.data, most)).compact()

    def compact(self) -> "Vectors":
        """Drop the columns that have no entry."""
        used = np.zeros(len(self.terms), np.bool_)
        used[self.indices] = True
        return replace(self, terms=self.terms[used], indices=(np.cumsum(used, dtype=np.int32) - 1)[self.indices])

    def over(self, terms: Array) -> "Vectors":
        """Return the same rows with other columns. Entries of terms that are not among them are dropped."""
        indices = locate(terms, self.terms).astype(np.int32)[self.indices]
        return replace(self, terms=terms, indices=indices).only(indices >= 0)

    def only(self, entries: Array) -> "Vectors":
        kept = np.flatnonzero(entries)
        return Vectors(self.terms, np.searchsorted(kept, self.indptr), self.indices[kept], self.data[kept])


@compiled
def _take(indptr: Array, indices: Array, data: Array, rows: Array) -> tuple[Array, Array, Array]:
    starts = np.zeros(len(rows) + 1, np.int64)
    for place, row in enumerate(rows):
        starts[place + 1] = starts[place] + indptr[row + 1] - indptr[row]
    terms, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for place, row in enumerate(rows):
        source, target = np.uint64(indptr[row]), np.uint64(starts[place])
        for entry in range(np.uint64(starts[place + 1] - starts[place])):
            terms[target + entry], weights[target + entry] = indices[source + entry], data[source + entry]
    return starts, terms, weights


@compiled
def _heaviest(indptr: Array, indices: Array, data: Array, most: int) -> tuple[Array, Array, Array]:
    """Of equal entries, the earlier stay."""
    kept_indptr, kept_indices, kept_data = np.zeros_like(indptr), np.empty_like(indices), np.empty_like(data)
    all_bits = data.view(np.int32)  # positive floats sort as their bits do
    filled = 0
    for row in range(len(indptr) - 1):
        bits = all_bits[indptr[row] : indptr[row + 1]]
        cut, above = np.int32(0), np.int32(0)
        for bit in range(30 if len(bits) > most else -1, -1, -1):  # counting has no branches, so this beats a partition
            trial, reaching = np.int32(cut | 1 << bit), np.int32(0)
            for place in range(len(bits)):
                reaching += np.int32(bits[place] >= trial)
            cut, above = (trial, above) if reaching >= most else (cut, reaching)
        ties = most - above
        for place in range(len(bits)):
            ties -= bits[place] == cut
            kept_indices[filled], kept_data[filled] = indices[indptr[row] + place], data[indptr[row] + place]
            filled += (bits[place] > cut) | ((bits[place] == cut) & (ties >= 0) & (cut > 0))
        kept_indptr[row + 1] = filled
    return kept_indptr, kept_indices[:filled].copy(), kept_data[:filled].copy()
