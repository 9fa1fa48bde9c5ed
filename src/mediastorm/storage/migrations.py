"""The steps that bring an earlier format's manifest up to today's.

Renaming or removing a setting, or a field of the manifest, needs a new step at the end of `MIGRATIONS`.
"""

from collections.abc import Callable
from typing import Any

Record = dict[str, Any]  # a manifest as its file has it


def with_settings_renamed(record: Record, **new_names: str | None) -> Record:
    """Give some settings new names. One whose new name is None is removed."""
    renamed = {new_names.get(name, name): value for name, value in record.get("settings", {}).items()}
    return record | {"settings": {name: value for name, value in renamed.items() if name}}


def _to_format_2(record: Record) -> Record:
    """Its index also lacks the hashes of links, so the first update makes a new one."""
    tables = dict(record.get("tables", {}))
    rejects = [tables.pop("rejects")] if tables else []
    record = record | {"partitions": record.get("periods", []), "rejects": rejects, "tables": tables}
    return {name: value for name, value in record.items() if name not in ("periods", "whole_outputs")}


MIGRATIONS: list[Callable[[Record], Record]] = [_to_format_2]


def format_version() -> int:
    return len(MIGRATIONS) + 1


def migrated(record: Record) -> Record:
    for migration in MIGRATIONS[record["format_version"] - 1 :]:
        record = migration(record)
    return {name: value for name, value in record.items() if name != "format_version"}
