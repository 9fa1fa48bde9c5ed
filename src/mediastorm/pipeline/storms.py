"""The stages from a study's stories to its storms."""

import functools
import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array, numbered
from mediastorm.pipeline.context import Run
from mediastorm.pipeline.group_cache import GroupCache, day_versions
from mediastorm.pipeline.stories.method import Grouping
from mediastorm.settings import Settings, Surges
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import load, save, save_table, scan_table
from mediastorm.storage.folder import key
from mediastorm.storage.shares import Shares
from mediastorm.storms.coverage import Coverage, groups_of
from mediastorm.storms.following import Follow, Step, afresh, follow_seeds, last_days_followed
from mediastorm.storms.matters import Matters
from mediastorm.storms.membership import score_matters
from mediastorm.storms.news import News
from mediastorm.storms.rules import RULES
from mediastorm.storms.rules.rule import Verdicts
from mediastorm.storms.tables import label_groups, last_days_labelled, named
from mediastorm.vectors.sparse import Vectors
from mediastorm.vectors.store import VectorStore

STORM_TABLES = ("storms", "candidates", "members")
SCORE_DECIMALS = 3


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
        return News(
            self.coverage, vectors, self.run.language, lambda rows: corpus.headlines(corpus.counted[rows]), corpus.hours
        )

    def verdicts(self, settings: Settings, follow: Follow = afresh) -> Verdicts:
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
            parts = itertools.zip_longest(self.run.partitions, self.stories.vectors)
            identities = [key(partition.contents, vectors).encode() for partition, vectors in parts]
            versions = day_versions(self.news, self.run.corpus.counted_starts, identities)
            steps = (follow_seeds, score_matters, label_groups)
            caches = {step: GroupCache(cache_file(step.__name__), versions) for step in steps}
            # The user's coding is no part of a key.
            verdicts = self.verdicts(settings, functools.partial(_follow, caches) if self.stories.vectors else afresh)
            table = named(verdicts, self.news, functools.partial(_label, caches[label_groups]))
            for cache in caches.values():
                self.run.folder.meanwhile(cache.save)
        is_storm = pl.col("failed").is_null()
        members = table.select("storm_id", is_storm=is_storm, scored=verdicts.table["scored"])[
            groups_of(verdicts.members)
        ]
        scores = pl.when("scored").then(pl.Series(verdicts.members.data, dtype=pl.Float64).round(SCORE_DECIMALS))
        rows = self.run.corpus.counted[verdicts.members.indices]
        save_table(tables["members"], members.with_columns(row=rows, score=scores).drop("scored"))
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
    same_story = story[census.originals] == story  # which the user's coding need not give a copy
    originals = np.where(same_story, census.originals, np.arange(len(story), dtype=np.int32))
    return Coverage.of(census.days - first_day, census.outlets, story, first_day, totals, shares.unknown, originals)


def _follow(
    caches: Mapping[Any, GroupCache], step: Step, groups: sparse.csr_array, news: News, settings: Surges
) -> pl.DataFrame:
    last_days = last_days_followed(step, groups, news.coverage)
    return caches[step].recall(lambda some, until: step(some, until, settings), groups, news, last_days)


def _label(cache: GroupCache, members: sparse.csr_array, news: News, is_storm: Array) -> pl.DataFrame:
    return cache.recall(label_groups, members, news, last_days_labelled(members, news.coverage), is_storm)
