"""The study folder. Files are named for what went into them, and the manifest is replaced last, in one step.

So a run that stops at any point leaves the study as it was, and the next run finds the files that were finished.
"""

import functools
import json
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock
import polars as pl
import xxhash

from mediastorm.errors import InputError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
REPORT = "report.html"
EDITS = "edits.toml"
BROUGHT_ANCHORS = "anchors.jsonl"  # from a bundle, for the ids in its edits
LOCK = "study.lock"
DATA, WORK = "data", "work"  # results; and what only makes a rerun fast, which may be deleted
PACKAGES = ("mediastorm", "numba", "numpy", "polars", "pystemmer", "scipy", "stopwordsiso")
_OURS = re.compile(r".*-[0-9a-f]{32}\.(parquet|arrays|memo|partial)")

Manifest = dict[str, Any]
StrPath = str | os.PathLike[str]


class Folder:
    """A study that this process is writing."""

    def __init__(self, path: Path, manifest: Manifest, writer: Executor) -> None:
        self.path = path
        self.manifest = manifest
        self._wanted: set[Path] = set()
        self._families: set[str] = set()
        self._writer = writer
        self._writing: list[Future[None]] = []

    def table(self, name: str, *ingredients: object) -> Path:
        """Return where a result belongs, given all that it depends on."""
        return self._piece(f"{DATA}/{name}-{key(*ingredients)}.parquet")

    def work(self, name: str, *ingredients: object, suffix: str = "arrays") -> Path:
        return self._piece(f"{WORK}/{name}-{key(*ingredients)}.{suffix}")

    def memos(self, *ingredients: object) -> Callable[[str], Path]:
        """Return what names a family of files by their steps. All of it is kept, also what this run does not use."""
        self._families.add(ending := f"-{key(*ingredients)}.memo")
        return lambda step: self.path / WORK / f"{step}{ending}"

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Lend an empty folder. What a killed run left in it goes first."""
        scratch = self.path / WORK / "scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(exist_ok=True)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def meanwhile(self, write: Callable[..., None], *arguments: object) -> None:
        """Write a file that the next stages do not read, while they run."""
        self._writing.append(self._writer.submit(write, *arguments))

    def settle(self) -> None:
        """Wait for those files."""
        while self._writing:
            self._writing.pop(0).result()

    def current(self, name: str) -> Path | None:
        """Return a table of the study as it was before this run."""
        file = self.manifest.get("tables", {}).get(name)
        return self.path / DATA / file if file else None

    def _piece(self, name: str) -> Path:
        self._wanted.add(self.path / name)
        return self.path / name

    def commit(self, manifest: Manifest) -> None:
        """Make a new state of the study the current one, and delete the files that it has no use for."""
        self.settle()
        if json.loads(_text_of(manifest)) != self.manifest:  # first, so that it never outlives the results it shows
            (self.path / REPORT).unlink(missing_ok=True)
        self.manifest = _write_manifest(self.path, manifest)
        kept = self._wanted | {self.path / DATA / name for name in listed_files(manifest)}
        for piece in [*self.path.glob(".*.partial"), *(self.path / DATA).iterdir(), *(self.path / WORK).iterdir()]:
            if piece not in kept and not piece.name.endswith(tuple(self._families)) and _OURS.fullmatch(piece.name):
                piece.unlink()


@contextmanager
def writing(path: Path) -> Iterator[Folder]:
    """Claim a study, a new folder or an empty one, for this process alone."""
    if path.exists() and not (path / MANIFEST).exists() and (path.is_file() or any(_foreign(path))):
        raise InputError(f"{path} exists and is not a study, so it was left alone. Give a new or empty folder.")
    if (path / MANIFEST).exists():
        read_manifest(path)
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(path / LOCK).acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"another command is writing to {path}. Wait for it to end.") from None
    with lock, ThreadPoolExecutor(1) as writer:
        manifest = read_manifest(path) if (path / MANIFEST).exists() else _write_manifest(path, {})
        for part in (DATA, WORK):
            (path / part).mkdir(exist_ok=True)
        yield Folder(path.absolute(), manifest, writer)


def read_manifest(path: Path) -> Manifest:
    try:
        manifest: Manifest = json.loads((path / MANIFEST).read_bytes())
        newer = manifest["format_version"] > FORMAT_VERSION
        manifest["versions"]["mediastorm"]
    except (OSError, ValueError, TypeError, KeyError):
        raise InputError(f"{path} is not a study. Give a folder that `mediastorm run` made, or a new one.") from None
    if newer:
        raise InputError(
            f"{path} is in study format {manifest['format_version']}, and this mediastorm reads up to "
            f"{FORMAT_VERSION}. Upgrade mediastorm."
        )
    return manifest


def listed_files(manifest: Manifest) -> list[str]:
    return [*(period["file"] for period in manifest.get("periods", [])), *manifest.get("tables", {}).values()]


def write_atomically(path: Path, write: Callable[[Path], object]) -> None:
    partial = path.with_name(f".{path.name[:40]}-{uuid.uuid4().hex}.partial")
    try:
        write(partial)
        partial.replace(path)
    except pl.exceptions.PolarsError as error:  # polars has its own error for a full disk
        if cause := re.search(r"[\w ]+(?= \(os error \d+\))", str(error)):
            raise OSError(None, cause[0].strip(), str(path)) from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def key(*ingredients: object) -> str:
    """Hash settings, files of the study and bytes, together with the code that works on them."""
    digest = xxhash.xxh3_128(_code())
    for ingredient in ingredients:
        named = ingredient.name if isinstance(ingredient, Path) else ingredient
        digest.update(named if isinstance(named, bytes) else repr(named).encode())
    return digest.hexdigest()


@functools.cache
def versions() -> dict[str, str]:
    return {package: metadata.version(package) for package in PACKAGES}


@functools.cache
def _code() -> bytes:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return xxhash.xxh3_128_digest(repr(versions()).encode() + b"".join(map(Path.read_bytes, sources)))


def _foreign(path: Path) -> Iterator[Path]:
    return (
        child
        for child in path.iterdir()
        if child.name not in (LOCK, EDITS, BROUGHT_ANCHORS, ".DS_Store") and not _OURS.fullmatch(child.name)
    )


def _text_of(contents: Manifest) -> str:
    return json.dumps({**contents, "format_version": FORMAT_VERSION, "versions": versions()}, indent=1, default=str)


def _write_manifest(path: Path, contents: Manifest) -> Manifest:
    text = _text_of(contents)

    def write(partial: Path) -> None:
        with partial.open("w", encoding="utf-8") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())

    write_atomically(path / MANIFEST, write)
    return dict(json.loads(text))
