"""What an outlet's shares are shares of: its articles in the corpus, its true totals, or nothing that is known."""

import math
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from mediastorm.corpus.audit import Audit, audit
from mediastorm.corpus.census import Census
from mediastorm.corpus.totals import fit_totals
from mediastorm.settings import StormRule
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import scan_table
from mediastorm.storage.folder import DATA, Manifest

MOST_DILUTION = 128


@dataclass(frozen=True)
class Shares:
    totals: pl.DataFrame | None  # outlet, day, articles
    search: str | None  # why the corpus is taken for the hits of a search
    dilution: int = 1  # the totals over the corpus's size, as a power of two so that a new day seldom changes it

    @classmethod
    def of(cls, path: Path, manifest: Manifest, corpus: Corpus) -> "Shares":
        """Return those of a study that has been run."""
        if "totals" not in manifest["tables"]:
            return cls(None, manifest["search"])
        totals = scan_table(path / DATA / manifest["tables"]["totals"])
        return cls(totals.filter(pl.col("outlet").is_in(corpus.census.names.implode())).collect(), manifest["search"])

    @property
    def whole_outputs(self) -> bool:
        return self.totals is None and self.search is None

    @property
    def unknown(self) -> bool:
        return self.totals is None and self.search is not None

    def audit(self, census: Census, rejects: pl.DataFrame, rule: StormRule) -> Audit:
        return audit(census, rejects, rule, self.totals, self.search)


def shares_of(
    census: Census, sample: pl.DataFrame, totals: pl.DataFrame | None, rule: StormRule, language: str
) -> Shares:
    from mediastorm.vectors.searches import signs_of_search  # it needs numba, which a finished study's reader does not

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
