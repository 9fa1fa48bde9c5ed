"""Telling a study's inputs apart, by a hash of each."""

import time
from collections.abc import Sequence
from pathlib import Path

import polars as pl
import xxhash

from mediastorm.corpus.inputs import Input, file_hash, find_inputs
from mediastorm.storage.files import save_table, scan_table
from mediastorm.storage.folder import Folder
from mediastorm.storage.manifest import Manifest, Origin

QUIET_SECONDS = 5  # a file that changed since then could change again and keep its times
KNOWN = pl.Schema({"path": pl.Binary, "state": pl.String, "hash": pl.String})


def described(folder: Folder, inputs: Sequence[Input]) -> list[tuple[Input, Origin]]:
    """Return the inputs in a fixed order, each with its entry in the manifest."""
    ordered = sorted(inputs, key=lambda source: source.as_posix() if isinstance(source, Path) else "")
    hashes = _file_hashes(folder, [source for source in ordered if isinstance(source, Path)])
    return [
        (source, Origin(hashes[source], source.absolute().as_posix(), source.stat().st_size))
        if isinstance(source, Path)
        else (source, Origin(_frame_hash(source), frame_rows=source.height))
        for source in ordered
    ]


def side_files(folder: Folder, *tables: object) -> tuple[Origin, ...]:
    """Return the files of outlets and totals that a study has ever been given."""
    files = [found for table in tables if table is not None for found in find_inputs(table) if isinstance(found, Path)]
    origins = [*folder.manifest.side_files, *(origin for _, origin in described(folder, files))]
    return tuple({origin.xxh3_128: origin for origin in origins}.values())


def is_given(file: Path, manifest: Manifest) -> bool:
    """Whether a file is one that a study was made from: by its place, or wherever it is now by its bytes."""
    origins = (*manifest.inputs, *manifest.side_files)
    if any(origin.file and Path(origin.file).resolve() == file.resolve() for origin in origins):
        return True
    alike = {origin.xxh3_128 for origin in origins if origin.bytes == file.stat().st_size}
    return bool(alike) and file_hash(file) in alike


def _frame_hash(frame: pl.DataFrame) -> str:
    return xxhash.xxh3_128_hexdigest(frame.drop(pl.selectors.object()).hash_rows().to_numpy().tobytes())


def _file_hashes(folder: Folder, files: list[Path]) -> dict[Path, str]:
    """A daily job is given all earlier files again. One whose size and times are as they were is not read again."""
    record = folder.caches(__name__)("inputs")
    known = {path: rest for path, *rest in (scan_table(record).collect().rows() if record.exists() else [])}
    hashes = {}
    for file in files:
        status, path = file.stat(), bytes(file.absolute())
        state = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        quiet = time.time() - max(status.st_mtime, status.st_ctime) >= QUIET_SECONDS
        earlier_state, hashes[file] = known.get(path, (None, ""))
        if state != earlier_state:
            hashes[file] = file_hash(file)
            known[path] = [state if quiet else None, hashes[file]]
    if files:
        save_table(record, pl.DataFrame([(path, *rest) for path, rest in known.items()], KNOWN, orient="row"))
    return hashes
