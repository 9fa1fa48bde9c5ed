"""What an outlet's shares are shares of: its articles in the corpus, its true totals, or nothing that is known."""

from dataclasses import dataclass

import polars as pl

from mediastorm.corpus.audit import Audit, audit
from mediastorm.corpus.census import Census
from mediastorm.settings import StormRule
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import scan_table
from mediastorm.storage.manifest import Manifest


@dataclass(frozen=True)
class Shares:
    totals: pl.DataFrame | None  # outlet, day, articles
    search: str | None  # why the corpus is taken for the hits of a search
    dilution: int = 1  # the totals over the corpus's size, as a power of two so that a new day seldom changes it

    @classmethod
    def of(cls, manifest: Manifest, corpus: Corpus) -> "Shares":
        """Return those of a study that has been run."""
        if "totals" not in manifest.tables:
            return cls(None, manifest.search)
        totals = scan_table(manifest.file("totals"))
        return cls(totals.filter(pl.col("outlet").is_in(corpus.census.names.implode())).collect(), manifest.search)

    @property
    def whole_outputs(self) -> bool:
        return self.totals is None and self.search is None

    @property
    def unknown(self) -> bool:
        return self.totals is None and self.search is not None

    def audit(self, census: Census, rejects: pl.DataFrame, rule: StormRule) -> Audit:
        return audit(census, rejects, rule, self.totals, self.search)
