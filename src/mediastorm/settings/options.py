"""The options of `run` and `update`, declared once. Unlike settings, they are not kept in the manifest."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

from mediastorm.errors import InputError

Until = Literal["stories", "storms"]


def flag(meaning: str, typed: object, **shown: object) -> Any:
    """Declare an option that the command has too. `typed` is its type there."""
    return field(default=None, metadata={"typed": typed, "typer": {"help": meaning, **shown}})


@dataclass(frozen=True)
class RunOptions:
    """In Python, `outlets` and `totals` can be data frames, and `scheduler` a Dask client."""

    outlets: object = flag("A table of outlets. Repeatable.", list[Path], metavar="FILE")
    totals: object = flag("Each outlet's true daily counts, for a search's hits.", Path, metavar="FILE")
    config: str | Path | None = flag("Settings, which flags override.", Path, metavar="FILE.toml")
    until: Until | None = flag("Stop after this stage.", Until)
    threads: int | None = flag("Parts of the corpus to work on at once. The result is the same.", int, min=1)
    scheduler: Any = flag("A Dask scheduler whose workers share the storage.", str, metavar="ADDRESS")
    encoder: Any = None  # an object with a method encode(texts), which takes a neural model's place
    progress: bool = True
    on_audit: Callable[[Any], None] | None = None  # is handed the corpus's audit before the long stages start

    @classmethod
    def among(cls, keywords: Mapping[str, Any]) -> tuple["RunOptions", dict[str, Any]]:
        """Return the options among some keyword arguments, and the rest, which are settings."""
        settings = dict(keywords)
        options = cls(**{each.name: settings.pop(each.name) for each in fields(cls) if each.name in settings})
        if options.until not in (None, *get_args(Until)):
            raise InputError(f"a run cannot stop at {options.until!r}. Give stories or storms.")
        return options, settings
