"""Filling a folder with GDELT's files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from mediastorm.corpus.gdelt.fetching import download, plan
from mediastorm.progress import Progress
from mediastorm.settings import GDELT_URL, Settings


def fetch(
    folder: str | Path,
    *,
    tables: Sequence[str] = ("gkg", "mentions"),
    translated: bool = False,
    base_url: str = GDELT_URL,
    config: str | Path | None = None,
    progress: bool = True,
    **settings: Any,
) -> pl.DataFrame:
    """Download the slots from `first_day` to `last_day`, and return each `file` with its `status`.

    `only_outlet`, `drop_outlet` and `same_outlet` choose the sources that are kept. The same call again resumes.
    """
    reading = Settings.of(settings, config).reading
    wanted = plan(reading, [tables] if isinstance(tables, str) else tables, translated, base_url)
    downloads = download(wanted, Path(folder).expanduser(), reading, base_url)
    outcomes = Progress(progress).showing("Fetching", downloads, len(wanted))
    return pl.DataFrame({"file": [each.name for each in wanted], "status": list(outcomes)})
