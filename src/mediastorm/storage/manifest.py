"""The record of what a study holds, and of how that was made."""

import datetime as dt
import functools
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib import metadata
from pathlib import Path
from typing import Any

from mediastorm.errors import InputError
from mediastorm.settings import Settings
from mediastorm.settings.options import Until
from mediastorm.storage.migrations import format_version, migrated

MANIFEST = "manifest.json"
DATA = "data"
PACKAGES = ("mediastorm", "numba", "numpy", "polars", "pystemmer", "scipy", "stopwordsiso")


@functools.cache
def installed_versions() -> dict[str, str]:
    return {package: metadata.version(package) for package in PACKAGES}


@dataclass(frozen=True)
class Origin:
    """A file or a data frame that a study was given."""

    xxh3_128: str
    file: str | None = None  # its absolute path
    bytes: int | None = None
    frame_rows: int | None = None
    added: bool = False  # by an update, or by a run after one


@dataclass(frozen=True)
class PartitionEntry:
    file: str
    articles: int

    @property
    def first_day(self) -> dt.date:
        return dt.date.fromisoformat(self.file.removeprefix("articles-")[:10])


@dataclass(frozen=True)
class Manifest:
    path: Path  # the study's folder, which the file itself does not name
    versions: Mapping[str, str] = field(default_factory=installed_versions)
    source_xxh3_64: str = ""  # of the code that wrote the report
    settings: Settings = field(default_factory=Settings)
    until: Until | None = None
    language: str = "none"
    search: str | None = None  # why the corpus is taken for the hits of a search
    inputs: tuple[Origin, ...] = ()
    side_files: tuple[Origin, ...] = ()  # the tables of outlets and totals that it has ever been given
    articles_xxh3_128: str = ""
    partitions: tuple[PartitionEntry, ...] = ()
    corrected: int = 0  # articles whose place a later version has taken
    rejects: tuple[str, ...] = ()  # the files of the rows that are no articles
    tables: Mapping[str, str] = field(default_factory=dict)  # each one's file. Empty until a run has finished
    edits: Mapping[str, int] = field(default_factory=dict)  # how many of each kind were applied
    edits_not_applied: tuple[str, ...] = ()
    storms_key: str = ""  # changes when the storms' articles do
    notes: Mapping[str, str] = field(default_factory=dict)  # why part or all of a table of the analyses is missing

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        """Read a study's manifest, of today's format or an earlier one."""
        try:
            record = json.loads((path / MANIFEST).read_bytes())
            record["versions"]["mediastorm"]
            if record["format_version"] <= format_version():
                return cls.of(path, record)
        except InputError as error:
            raise InputError(f"{path / MANIFEST}: {error}") from None
        except (OSError, ValueError, TypeError, KeyError):
            if any(path.glob(f"{DATA}/articles-*.parquet")):
                raise InputError(
                    f"{path / MANIFEST} is missing or damaged. Restore it from a backup, or run the files "
                    f"{path / DATA / 'articles-*.parquet'} into a new folder."
                ) from None
            raise InputError(
                f"{path} is not a study. Give a folder that `mediastorm run` made, or a new one."
            ) from None
        raise InputError(
            f"{path} is in study format {record['format_version']}, and this mediastorm reads up to "
            f"{format_version()}. Upgrade mediastorm."
        )

    @classmethod
    def of(cls, path: Path, record: dict[str, Any]) -> "Manifest":
        record = migrated(record)
        lists: dict[str, Any] = {"inputs": Origin, "side_files": Origin, "partitions": PartitionEntry}
        record |= {name: tuple(kind(**entry) for entry in record.get(name, ())) for name, kind in lists.items()}
        record |= {name: tuple(record.get(name, ())) for name in ("rejects", "edits_not_applied")}
        record["settings"] = Settings.of(record.get("settings", {}))
        return cls(path, **record)

    def text(self) -> str:
        record = {"format_version": format_version(), **asdict(self), "settings": self.settings.flat()}
        del record["path"]
        return json.dumps(record, indent=1, default=str)

    @property
    def articles(self) -> int:
        return sum(partition.articles for partition in self.partitions)

    def file(self, table: str) -> Path:
        return self.path / DATA / self.tables[table]

    def partition_files(self) -> list[Path]:
        return [self.path / DATA / partition.file for partition in self.partitions]

    def rejects_files(self) -> list[Path]:
        return [self.path / DATA / name for name in self.rejects]

    def files(self) -> list[Path]:
        return [*self.partition_files(), *self.rejects_files(), *map(self.file, self.tables)]

    def of_articles(self) -> "Manifest":
        """Leave out all that was made from the articles."""
        tables = {name: self.tables[name] for name in ("index", "sample", "corrections") if name in self.tables}
        kept = {
            name: getattr(self, name) for name in ("inputs", "articles_xxh3_128", "partitions", "corrected", "rejects")
        }
        return Manifest(self.path, tables=tables, **kept)

    def with_tables(self, files: Mapping[str, Path]) -> "Manifest":
        return replace(self, tables={**self.tables, **{name: file.name for name, file in files.items()}})
