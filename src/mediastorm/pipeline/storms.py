"""The stages from a study's stories to its storms."""

import functools
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from mediastorm.pipeline.group_cache import FileNotebook, memo_of
from mediastorm.pipeline.shares import Shares
from mediastorm.settings import Settings
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import load, save, save_table, scan_table
from mediastorm.storage.folder import Folder
from mediastorm.storms.coverage import Coverage, groups_of
from mediastorm.storms.matters import Matters
from mediastorm.storms.memo import NO_MEMO, Memo
from mediastorm.storms.rules import Verdicts, find_matters, following, judge_matters, paper_rule
from mediastorm.storms.signatures import TermProfiles
from mediastorm.storms.tables import named, reasons
from mediastorm.vectors.sparse import Vectors
from mediastorm.vectors.store import VectorStore
from mediastorm.workers import Workers

STORM_TABLES = ("storms", "candidates", "members")


@dataclass(frozen=True)
class StormFinder:
    """Finds storms among one set of stories."""

    folder: Folder
    corpus: Corpus
    shares: Shares
    stories: Path  # each article's story
    vectors: list[Path]  # none, if a storm is to hold one story's articles only
    language: str
    workers: Workers

    @cached_property
    def coverage(self) -> Coverage:
        return coverage_of(self.corpus, self.stories, self.shares)

    @cached_property
    def _ingredients(self) -> tuple[object, ...]:
        totals = self.shares.totals
        return self.stories, *self.vectors, self.language, self.shares.unknown, totals is None or totals.write_csv()

    def verdicts(self, settings: Settings, memo: Memo = NO_MEMO) -> Verdicts:
        rule = settings.storms
        if rule.rule == "paper":
            return paper_rule(self.coverage, rule, memo)
        if (file := self._matters_file(settings)).exists():
            matters = load(file, Matters)
        else:
            save(file, matters := find_matters(self.coverage, self._profiles, rule, settings.surges, memo))
        return judge_matters(matters, self.coverage, rule, settings.surges, memo)

    def tables(self, settings: Settings) -> dict[str, Path]:
        """Return the tables of storms, candidates and their members, before any edit."""
        tables = {
            name: self.folder.table(name, *self._ingredients, settings.storms, settings.surges) for name in STORM_TABLES
        }
        # Naming these keeps them for the next run, also when this one has no use for them.
        notebook = FileNotebook(self.folder, self.folder.memos(self.language, self.shares.unknown, settings.surges))
        self._matters_file(settings)
        if all(map(Path.exists, tables.values())):
            return tables
        for _ in self.workers.showing("Finding storms", [None]):
            memo = memo_of(notebook, self.corpus, self.vectors, self.coverage)
            verdicts = self.verdicts(settings, memo)
            table = self.named(verdicts, memo)
        is_storm = pl.col("failed").is_null()
        members = table.select("storm_id", is_storm=is_storm)[groups_of(verdicts.members)]
        save_table(tables["members"], members.with_columns(row=self.corpus.counted[verdicts.members.indices]))
        save_table(tables["storms"], table.filter(is_storm).drop("failed"))
        candidates = table.filter(~is_storm).with_columns(why=reasons(settings.storms, settings.surges))
        save_table(tables["candidates"], candidates.sort("articles", descending=True, maintain_order=True))
        return tables

    def named(self, verdicts: Verdicts, memo: Memo = NO_MEMO) -> pl.DataFrame:
        corpus = self.corpus
        return named(verdicts, self.coverage, lambda rows: corpus.headlines(corpus.counted[rows]), self.language, memo)

    def _matters_file(self, settings: Settings) -> Path:
        return self.folder.work("matters", *self._ingredients, following(settings.storms), settings.surges)

    @cached_property
    def _profiles(self) -> TermProfiles | None:
        loaders = [functools.partial(load, file, Vectors) for file in self.vectors]
        store = VectorStore(loaders, self.corpus.counted_starts, self.workers.executor)
        return TermProfiles(store, self.coverage, self.language) if loaders else None


def coverage_of(corpus: Corpus, stories: Path, shares: Shares) -> Coverage:
    census, story = corpus.census, scan_table(stories).collect()["story"].to_numpy()[corpus.counted]
    return Coverage.of(census.days, census.outlets, census.names, story, shares.totals, shares.unknown)
