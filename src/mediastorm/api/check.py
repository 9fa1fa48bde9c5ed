"""Auditing a corpus."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from mediastorm.corpus import rejects
from mediastorm.corpus.audit import Audit
from mediastorm.corpus.census import Census
from mediastorm.corpus.inputs import find_inputs
from mediastorm.corpus.outlets import warn_of_idle_filters
from mediastorm.corpus.reading import Batch, read_articles
from mediastorm.corpus.totals import read_totals
from mediastorm.pipeline.ingest.partitions import Settled, index_of
from mediastorm.pipeline.ingest.pending import gather
from mediastorm.pipeline.shares import shares_of
from mediastorm.settings import Settings
from mediastorm.vectors.language import language_in


def check(inputs: object, *, totals: object = None, config: str | Path | None = None, **settings: Any) -> Audit:
    """Audit a corpus without writing anything."""
    chosen = Settings.of(settings, config)
    columns = {}

    def noted(batch: Batch) -> Batch:
        columns[batch.source] = batch.columns
        return batch

    true_output = None if totals is None else read_totals(totals, chosen.reading)
    pending = gather(map(noted, read_articles(find_inputs(inputs), chosen.reading)), None)
    warn_of_idle_filters(chosen.reading, pending.outlets)
    census, sample = Census(*index_of(pending, Settled())), pending.sample()
    shares = shares_of(census, sample, true_output, chosen.storms, chosen.lexical.language or language_in(sample))
    return replace(
        shares.audit(
            census,
            pl.concat([rejects.SCHEMA.to_frame().drop("record").lazy(), *pending.rejects]).collect(),
            chosen.storms,
        ),
        columns=list(columns.items()),
    )
