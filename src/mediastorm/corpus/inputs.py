"""From what the user points at to a list of files and frames."""

import glob
import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl
import xxhash

from mediastorm.corpus.gdelt.layouts import FILE_LIST
from mediastorm.corpus.readers import format_of
from mediastorm.corpus.readers.archives import is_archive, is_hidden, is_page_parts, is_paperwork, pass_over
from mediastorm.corpus.readers.files import File
from mediastorm.corpus.readers.frames import from_pandas, is_pandas
from mediastorm.errors import InputError

SMALLEST_COPY_BYTES = 2_000  # smaller files can be failed downloads that are all alike, and each must count

Input = Path | pl.DataFrame


def find_inputs(sources: object) -> list[Input]:
    """Resolve a file, folder, pattern, pandas or polars frame, or a list of them. Each file comes once."""
    inputs = _distinct_inputs(sources)
    copies = _copies([found for found in inputs if isinstance(found, Path)])
    return [found for found in inputs if not isinstance(found, Path) or found not in copies]


def find_additions(sources: object) -> list[Input]:
    """As `find_inputs`, but a collector's folder may be empty, and copies are left to the study, which has hashes."""
    listed = [] if sources is None else sources if isinstance(sources, list | tuple) else [sources]
    filled = [source for source in listed if not _is_empty_folder(source)]
    return _distinct_inputs(filled) if filled else []


def _distinct_inputs(sources: object) -> list[Input]:
    distinct: dict[object, Input] = {}
    for found in _inputs(sources):
        if isinstance(found, Path) and not is_archive(File(found)) and not FILE_LIST.fullmatch(found.name):
            format_of(File(found))
        distinct.setdefault(found.resolve() if isinstance(found, Path) else id(found), found)
    if not distinct:
        raise InputError("there is nothing to read. Give a file, a folder or a data frame of articles.")
    return list(distinct.values())


def file_hash(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, xxhash.xxh3_128).hexdigest()


def _copies(files: list[Path]) -> set[Path]:
    """Return the files that have the bytes of another, as a second download does. The shortest name is the first."""
    sizes = {file: file.stat().st_size for file in sorted(files, key=lambda file: (len(file.name), file.as_posix()))}
    uses, copies = Counter(sizes.values()), set()
    firsts: dict[str, Path] = {}
    for file, size in sizes.items():
        if (
            size >= SMALLEST_COPY_BYTES
            and uses[size] > 1
            and (first := firsts.setdefault(file_hash(file), file)) != file
        ):
            pass_over(str(file), f"it is a copy of {str(first)!r}")
            copies.add(file)
    return copies


def _is_empty_folder(source: object) -> bool:
    folder = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    return bool(folder and folder.is_dir() and all(is_hidden(child.name) for child in folder.iterdir()))


def _inputs(source: object) -> Iterator[Input]:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        yield source.collect() if isinstance(source, pl.LazyFrame) else source
    elif is_pandas(source):
        yield from_pandas(source)
    elif isinstance(source, str | os.PathLike):
        yield from _files(Path(source).expanduser())
    elif isinstance(source, Iterable) and not isinstance(source, bytes | dict):
        for member in source:
            yield from _inputs(member)
    else:
        raise InputError(f"cannot read articles from a {type(source).__name__}. Give paths or a data frame.")


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if _is_study(path):
        raise InputError(f"{path} is a study, not a corpus. Give the files that it was made from.")
    if path.is_dir():
        files = list(_visible_files([*path.iterdir()]))
    else:  # Windows shells leave patterns to the program
        matches = map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207  (Path.glob takes no absolute pattern)
        files = list(_visible_files([match for match in matches if not any(map(_is_study, match.parents))]))
    if not files:
        problem = "this folder holds no file to read" if path.is_dir() else "there is no such file or folder"
        raise InputError(f"{path}: {problem}. Check the path.")
    return files


def _visible_files(paths: list[Path]) -> Iterator[Path]:
    for path in sorted(paths, key=Path.as_posix):
        if is_hidden(path.name):
            continue
        if path.is_file() and not is_paperwork(File(path)):
            yield path
        elif path.is_dir() and not _is_study(path) and not is_page_parts(path):
            yield from _visible_files([*path.iterdir()])


def _is_study(folder: Path) -> bool:
    try:
        return "format_version" in json.loads((folder / "manifest.json").read_bytes())
    except (OSError, ValueError, TypeError):
        return False
