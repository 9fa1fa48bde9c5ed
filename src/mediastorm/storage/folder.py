"""The study folder. Files are named for what went into them, and the manifest is replaced last, in one step.

So a run that stops at any point leaves the study as it was, and the next run finds the files that were finished.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import filelock
import xxhash

from mediastorm.errors import InputError
from mediastorm.sources import code_hash
from mediastorm.storage.files import check_utf8, is_whole, sync, write_atomically
from mediastorm.storage.manifest import DATA, MANIFEST, Manifest, installed_versions

REPORT = "report.html"
EDITS = "edits.toml"
BROUGHT_ANCHORS = "anchors.jsonl"  # from a bundle, for the ids in its edits
LOCK = "study.lock"
WORK = "work"  # what only makes a rerun fast, which may be deleted
_OURS = re.compile(r".*-[0-9a-f]{32}\.(parquet|arrays|memo|partial|damaged)")

StrPath = str | os.PathLike[str]


class Folder:
    """A study that this process is writing."""

    def __init__(self, manifest: Manifest, writer: Executor) -> None:
        self.path = manifest.path
        self.manifest = manifest  # of the study as it was before this run
        self._wanted: set[Path] = set()
        self._families: set[str] = set()
        self._writer = writer
        self._writing: list[Future[None]] = []

    def table(self, module: str, name: str, *ingredients: object) -> Path:
        """Return where a result belongs, given the module that makes it and all that it depends on."""
        return self._piece(f"{DATA}/{name}-{stage_key(module, *ingredients)}.parquet")

    def work(self, module: str, name: str, *ingredients: object, suffix: str = "arrays") -> Path:
        return self._piece(f"{WORK}/{name}-{stage_key(module, *ingredients)}.{suffix}")

    def caches(self, module: str, *ingredients: object) -> Callable[[str], Path]:
        """Return what names a family of files by their steps. All of it is kept, also what this run does not use."""
        self._families.add(ending := f"-{stage_key(module, *ingredients)}.memo")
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
        """Return a table of the study as it was before this run, unless it has been lost."""
        return file if name in self.manifest.tables and (file := self.manifest.file(name)).exists() else None

    def _piece(self, name: str) -> Path:
        self._wanted.add(self.path / name)
        return self.path / name

    def commit(self, manifest: Manifest) -> None:
        """Make a new state of the study the current one, and delete the files that it has no use for."""
        self.settle()
        sync(*manifest.files(), self.path / DATA)  # or a power cut could leave a manifest that names empty files
        if manifest != self.manifest:  # first, so that it never outlives the results it shows
            (self.path / REPORT).unlink(missing_ok=True)
        self.manifest = _write_manifest(manifest)
        kept = self._wanted | {*manifest.files()}
        for piece in [*self.path.glob(".*.partial"), *(self.path / DATA).iterdir(), *(self.path / WORK).iterdir()]:
            if piece not in kept and not piece.name.endswith(tuple(self._families)) and _OURS.fullmatch(piece.name):
                piece.unlink()


@contextmanager
def writing(path: Path) -> Iterator[Folder]:
    """Claim a study, a new folder or an empty one, for this process alone."""
    check_utf8(path)
    if path.exists() and not (path / MANIFEST).exists() and (path.is_file() or any(_foreign(path))):
        raise InputError(f"{path} exists and is not a study, so it was left alone. Give a new or empty folder.")
    if (path / MANIFEST).exists():
        Manifest.read(path)
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(path / LOCK).acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"another command is writing to {path}. Wait for it to end.") from None
    with lock, ThreadPoolExecutor(1) as writer:
        path = path.absolute()
        manifest = Manifest.read(path) if (path / MANIFEST).exists() else _write_manifest(Manifest(path))
        for part in (DATA, WORK):
            (path / part).mkdir(exist_ok=True)
        _clear_damaged(manifest)
        yield Folder(manifest, writer)


def key(*ingredients: object) -> str:
    """Hash settings, files of the study and bytes."""
    digest = xxhash.xxh3_128()
    for ingredient in ingredients:
        named = ingredient.name if isinstance(ingredient, Path) else ingredient
        digest.update(named if isinstance(named, bytes) else repr(named).encode())
    return digest.hexdigest()


def stage_key(module: str, *ingredients: object) -> str:
    """Hash a result's ingredients, the libraries' versions, and the code that the module which makes it can import."""
    return key(installed_versions(), code_hash(module), *ingredients)


def _clear_damaged(manifest: Manifest) -> None:
    """Take away the files that were cut short, so that the stages make them again. Articles wait until then."""
    for file in [*(manifest.path / DATA).iterdir(), *(manifest.path / WORK).iterdir()]:
        if _OURS.fullmatch(file.name) and file.suffix != ".damaged" and not is_whole(file):
            if file in manifest.partition_files():
                file.replace(file.with_suffix(".damaged"))
            else:
                file.unlink()


def _foreign(path: Path) -> Iterator[Path]:
    return (
        child
        for child in path.iterdir()
        if child.name not in (LOCK, EDITS, BROUGHT_ANCHORS, ".DS_Store") and not _OURS.fullmatch(child.name)
    )


def _write_manifest(manifest: Manifest) -> Manifest:
    def write(partial: Path) -> None:
        partial.write_text(manifest.text(), encoding="utf-8")
        sync(partial)

    write_atomically(manifest.path / MANIFEST, write)
    sync(manifest.path)
    return manifest
