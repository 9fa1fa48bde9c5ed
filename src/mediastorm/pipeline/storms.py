"""The stages from a study's stories to its storms."""

import functools
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl
from scipy import sparse

from mediastorm.arrays import Array, numbered
from mediastorm.pipeline.context import Run
from mediastorm.pipeline.group_cache import GroupCache, day_versions
from mediastorm.pipeline.stories.method import Grouping
from mediastorm.settings import Settings, Surges
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import load, save, save_table, scan_table
from mediastorm.storage.shares import Shares
from mediastorm.storms.coverage import Coverage, groups_of
from mediastorm.storms.following import Follow, follow_seeds, last_days_followed
from mediastorm.storms.matters import Matters
from mediastorm.storms.news import News
from mediastorm.storms.rules import RULES
from mediastorm.storms.rules.rule import Verdicts
from mediastorm.storms.tables import label_groups, last_days_labelled, named
from mediastorm.vectors.sparse import Vectors
from mediastorm.vectors.store import VectorStore

STORM_TABLES = ("storms", "candidates", "members")


@dataclass(frozen=True)
class StormFinder:
    """Finds storms among one set of stories."""

    run: Run
    stories: Grouping

    @cached_property
    def coverage(self) -> Coverage:
        return coverage_of(self.run.corpus, self.stories.tables["article_stories"], self.run.shares)

    @cached_property
    def _ingredients(self) -> tuple[object, ...]:
        totals = self.run.shares.totals
        return (
            self.stories.tables["article_stories"],
            *self.stories.vectors,
            self.run.language,
            self.run.shares.unknown,
            totals is None or totals.write_csv(),
        )

    @cached_property
    def news(self) -> News:
        corpus, loaders = self.run.corpus, [functools.partial(load, file, Vectors) for file in self.stories.vectors]
        vectors = VectorStore(loaders, corpus.counted_starts, self.run.workers.executor) if loaders else None
        return News(self.coverage, vectors, self.run.language, lambda rows: corpus.headlines(corpus.counted[rows]))

    def verdicts(self, settings: Settings, follow: Follow = follow_seeds) -> Verdicts:
        rule, file = RULES[settings.storms.rule], self._matters_file(settings)
        if file.exists():
            matters = load(file, Matters)
        else:
            save(file, matters := rule.find_matters(self.news, rule.loosened(settings.storms), settings.surges, follow))
        return rule.judge(matters, self.coverage, settings.storms, settings.surges)

    def tables(self, settings: Settings) -> dict[str, Path]:
        """Return the tables of storms, candidates and their members, before any edit."""
        tables = {
            name: self.run.folder.table(__name__, name, *self._ingredients, settings.storms, settings.surges)
            for name in STORM_TABLES
        }
        # Naming these keeps them for the next run, also when this one has no use for them.
        cache_file = self.run.folder.caches(__name__, self.run.language, settings.surges)
        self._matters_file(settings)
        if all(map(Path.exists, tables.values())):
            return tables
        for _ in self.run.workers.progress.showing("Finding storms", [None]):
            own = [partition.contents for partition in self.run.partitions]
            own = [
                contents + file.name.encode() for contents, file in zip(own, self.stories.vectors, strict=False)
            ] or own
            versions = day_versions(self.news, self.run.corpus.counted_starts, own)
            followed, labelled = (
                GroupCache(cache_file(step), self.news, versions) for step in ("followed", "labelled")
            )
            # The user's coding is no part of a key.
            verdicts = self.verdicts(
                settings, functools.partial(_follow, followed) if self.stories.vectors else follow_seeds
            )
            table = named(verdicts, self.news, functools.partial(_label, labelled))
            for cache in (followed, labelled):
                self.run.folder.meanwhile(cache.save)
        is_storm = pl.col("failed").is_null()
        members = table.select("storm_id", is_storm=is_storm)[groups_of(verdicts.members)]
        save_table(tables["members"], members.with_columns(row=self.run.corpus.counted[verdicts.members.indices]))
        save_table(tables["storms"], table.filter(is_storm).drop("failed", "why"))
        save_table(tables["candidates"], table.filter(~is_storm).sort("articles", descending=True, maintain_order=True))
        return tables

    def _matters_file(self, settings: Settings) -> Path:
        loosened = RULES[settings.storms.rule].loosened(settings.storms)
        return self.run.folder.work(__name__, "matters", *self._ingredients, loosened, settings.surges)


def coverage_of(corpus: Corpus, stories: Path, shares: Shares) -> Coverage:
    census, story = corpus.census, scan_table(stories).collect()["story"].to_numpy()[corpus.counted]
    first_day, totals = int(census.days[0]), shares.totals
    if totals is not None:
        days = totals["day"].cast(pl.Int32)
        first_day = min(first_day, days.to_numpy().min().item())
        totals = totals.with_columns(days - first_day, outlet=numbered(totals["outlet"], census.names))
    return Coverage.of(census.days - first_day, census.outlets, story, first_day, totals, shares.unknown)


def _follow(cache: GroupCache, seeds: sparse.csr_array, news: News, settings: Surges) -> Matters:
    def work_out(some: sparse.csr_array, until: News) -> pl.DataFrame:
        return follow_seeds(some, until, settings).table()

    return Matters.of_table(cache.recall(work_out, seeds, last_days_followed(seeds, news.coverage)), seeds.shape[1])


def _label(cache: GroupCache, members: sparse.csr_array, news: News, is_storm: Array) -> pl.DataFrame:
    return cache.recall(label_groups, members, last_days_labelled(members, news.coverage), is_storm)
