"""Telling a search's hits from outlets' whole output, and setting a corpus against the true totals."""

import math

import polars as pl

from mediastorm.corpus.census import Census
from mediastorm.corpus.totals import fit_totals
from mediastorm.settings import StormRule
from mediastorm.storage.shares import Shares
from mediastorm.vectors.searches import signs_of_search

MOST_DILUTION = 128


def shares_of(
    census: Census, sample: pl.DataFrame, totals: pl.DataFrame | None, rule: StormRule, language: str
) -> Shares:
    daily = census.daily
    kind = rule.corpus_kind
    search = "--corpus-kind says so" if kind == "search" else None
    if kind is None:
        search = signs_of_search(sample, daily, language)
    if totals is None:
        return Shares(None, search)
    totals = fit_totals(totals, daily)
    factor = (
        totals["articles"].to_numpy().sum() / daily.join(totals, on="outlet", how="semi")["articles"].to_numpy().sum()
    )
    return Shares(totals, search, min(1 << int(math.log2(factor)), MOST_DILUTION))
