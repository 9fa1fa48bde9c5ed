"""A hash of the code that a module can import, by which compiled loops and stored results are known to be current."""

import functools
import re
from pathlib import Path

import xxhash

ROOT = Path(__file__).parents[1]
DECLARATIONS = "mediastorm.settings.groups"  # a stage's key has the values of the settings that it reads
_IMPORT = re.compile(r"^ *from (mediastorm[\w.]*) import (?:\(([^)]*)\)|(.*))", re.MULTILINE)


@functools.cache
def code_hash(module: str) -> str:
    return xxhash.xxh3_64_hexdigest("".join(_source(each) or "" for each in sorted(importable(module))).encode())


def package_hash() -> str:
    return xxhash.xxh3_64_hexdigest(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.rglob("*.py")))))


def importable(module: str) -> set[str]:
    """Return a module and all of ours that it leads to, also by imports inside functions."""
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found and name != DECLARATIONS:
            found.add(name)
            waiting += _imports(name)
    return found


@functools.cache
def _imports(module: str) -> list[str]:
    return [
        f"{package}.{name}" if _source(f"{package}.{name}") is not None else package
        for package, bracketed, plain in _IMPORT.findall(_source(module) or "")
        for name in re.findall(r"(?:^|,)\s*(\w+)", bracketed or plain.partition("#")[0])
    ]


@functools.cache
def _source(module: str) -> str | None:
    path = ROOT.joinpath(*module.split("."))
    files = (path.with_suffix(".py"), path / "__init__.py") if path.name.islower() else ()
    return next((file.read_text("utf-8") for file in files if file.is_file()), None)
