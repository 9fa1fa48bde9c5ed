"""A corpus as one table in memory, for use outside a study."""

import logging
from pathlib import Path
from typing import Any, Literal

import polars as pl

from mediastorm.corpus.inputs import find_inputs
from mediastorm.corpus.reading import read_articles
from mediastorm.corpus.rejects import IS_FILTERED
from mediastorm.corpus.stacking import stack
from mediastorm.errors import InputError
from mediastorm.settings import Settings


def read(
    inputs: object,
    *,
    table: Literal["articles", "rejects"] = "articles",
    config: str | Path | None = None,
    **settings: Any,
) -> pl.DataFrame:
    """Return the articles of files, folders, archives or data frames as a polars frame, or the rows that are none.

    Settings are those of `run`. An outlet's repeats of its own articles are all kept.
    """
    if table not in ("articles", "rejects"):
        raise InputError(f"reading gives no table {table!r}. Ask for articles or rejects.")
    batches = read_articles(find_inputs(inputs), Settings.of(settings, config).reading)
    if table == "rejects":
        return pl.concat(batch.rejects for batch in batches)
    articles, bad = [], 0
    for batch in batches:
        articles.append(batch.articles.lazy())
        bad += batch.rejects.select((~IS_FILTERED).sum()).item()
    if bad:
        logging.getLogger("mediastorm").warning('Rows rejected: %d. Pass table="rejects" to see them.', bad)
    return stack(articles).collect()
