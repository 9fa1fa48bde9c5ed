"""Putting a file among the user's own, without destroying any of their work."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import platformdirs
import xxhash

from mediastorm.corpus.inputs import file_hash
from mediastorm.errors import InputError
from mediastorm.storage.files import check_utf8, sync, write_atomically
from mediastorm.storage.manifest import Manifest
from mediastorm.storage.origins import is_given

Write = Callable[[Path], object]


def deliver(manifest: Manifest, file: str | Path, write: Write, overwrite: bool = False) -> None:
    target = Path(file).expanduser()
    check_utf8(target)
    # Each export leaves the hash of its bytes in the user's cache, under a name made of its place.
    receipt = (
        platformdirs.user_cache_path("mediastorm") / "exports" / xxhash.xxh3_128_hexdigest(bytes(target.resolve()))
    )
    if target.is_file():
        if is_given(target, manifest) or target.resolve() in map(Path.resolve, manifest.files()):
            raise InputError(
                f"{target} is one of the study's inputs or own files, so it was left alone. Give another name."
            )
        if not (overwrite or (receipt.exists() and receipt.read_text() == file_hash(target))):
            raise InputError(
                f"{target} has been changed since it was exported, or is no export, so it was left alone. "
                "Give another name, or pass --overwrite."
            )

    def write_and_sync(partial: Path) -> None:
        write(partial)
        sync(partial)

    target.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(target, write_and_sync)
    with contextlib.suppress(OSError):  # with no receipt, the file is only the safer
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.write_text(file_hash(target))
