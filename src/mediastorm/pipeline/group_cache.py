"""Where a study keeps its memo of the storms, and what tells that a day's articles have changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash

from mediastorm.arrays import Array
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import read_record, save
from mediastorm.storage.folder import Folder
from mediastorm.storms.coverage import Coverage
from mediastorm.storms.memo import Memo, Results, mixed


@dataclass(frozen=True)
class FileNotebook:
    """A file for each step. Unlike a study's other files, these are replaced: their keys say what still holds."""

    folder: Folder
    file_of: Callable[[str], Path]

    def read(self, step: str, kind: type[Results]) -> tuple[Array, Results] | None:
        if not self.file_of(step).exists():
            return None
        with self.file_of(step).open("rb") as stream:
            return read_record(stream, np.ndarray), read_record(stream, kind)

    def write(self, step: str, keys: Array, results: object) -> None:
        self.folder.meanwhile(save, self.file_of(step), keys, results)


def memo_of(notebook: FileNotebook, corpus: Corpus, vectors: Sequence[Path], coverage: Coverage) -> Memo:
    """A day's version sums a hash of each day up to it: of its volume, its totals, and its period's files."""
    days = np.arange(len(coverage.volumes))
    hashes = mixed(days + coverage.first_day, coverage.volumes.view(np.uint64))
    if coverage.totals is not None:
        np.add.at(hashes, coverage.totals["day"].to_numpy(), mixed(*coverage.totals.to_numpy().T))
    for number in np.flatnonzero(np.diff(corpus.counted_starts)).tolist():
        names = " ".join(file.name for file in (corpus.periods[number], *vectors[number : number + 1]))
        own = xxhash.xxh3_64_intdigest(names.encode() + corpus.counted_in(number).tobytes())
        hashes[coverage.days[corpus.counted_starts[number]]] ^= np.uint64(own)
    return Memo(notebook, np.cumsum(hashes), len(coverage.days))
