"""The tables in a study's folder, as its manifest lists them."""

import logging
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.corpus.duplicates import article_ids
from mediastorm.corpus.stacking import stack
from mediastorm.errors import InputError
from mediastorm.storage.corpus import Corpus, scan_rejects
from mediastorm.storage.files import check_utf8, is_whole, scan_table
from mediastorm.storage.folder import StrPath
from mediastorm.storage.manifest import Manifest

TABLES = ("articles", "rejects", "stories", "storms", "candidates", "aliases")
OPTIONAL_TABLES = {  # and how to get each
    **dict.fromkeys(("sweep", "survival"), "Run `mediastorm sweep STUDY`."),
    "totals": "Run it with --totals FILE.",
    "dropped_entities": "Run it with --method paper.",
}
FIRST_COLUMNS = (
    "article_id",
    "date",
    "outlet",
    "title",
    "text",
    "url",
    "duplicate_of",
    "story_id",
    "storm_id",
)
RESULTS = ("storms", "candidates", "members", "aliases")


class DamageError(InputError):
    """A file of the study is missing or cut short."""


class StoredTables:
    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).expanduser().absolute()
        check_utf8(self.path)
        self.manifest = Manifest.read(self.path)
        self.held: dict[str, pl.DataFrame] = {}
        if not self.manifest.tables:
            raise InputError(f"no run has finished in {path}. Run it again, and it goes on where it stopped.")

    def __contains__(self, name: str) -> bool:
        return name in self.manifest.tables

    def hold_results(self) -> None:
        """Read the small tables now, so that they can be compared with those of a later run in the same folder."""
        whole = (name for name in RESULTS if name in self and is_whole(self.manifest.file(name)))
        self.held = {name: self.scan(name).collect() for name in whole}

    def result(self, name: str) -> pl.DataFrame:
        if name not in self:
            raise InputError(f"{self.path} stopped at stories. Run `mediastorm update STUDY`.")
        return self.held[name] if name in self.held else self.scan(name).collect()

    def scan(self, name: str) -> pl.LazyFrame:
        if name == "rejects":
            self.check(self.manifest.rejects_files())
            return scan_rejects(self.manifest.rejects_files()).sort(pl.all())
        self.check([self.manifest.file(name)])
        return scan_table(self.manifest.file(name))

    @property
    def corpus(self) -> Corpus:
        self.check(
            [
                *self.manifest.partition_files(),
                *self.manifest.rejects_files(),
                *map(self.manifest.file, ("index", "sample")),
            ]
        )
        return self._corpus

    def intact_articles(self) -> pl.LazyFrame:
        """As `articles`, but of a damaged study return what there is, with a warning."""
        try:
            return self.articles()
        except DamageError:
            intact = [file for file in self.manifest.partition_files() if is_whole(file)]
            if not intact:
                raise
        articles, more = stack([scan_table(file) for file in intact]), ""
        if self.manifest.corrected and is_whole(self.manifest.file("index")):  # or a new run could count old versions
            lengths = [partition.articles for partition in self.manifest.partitions]
            kept = np.repeat([file in intact for file in self.manifest.partition_files()], lengths)
            articles = articles.filter(
                self.scan("index").select("first_copy").collect().to_series().filter(kept).is_null()
            )
            more = " Repeats and old versions of corrected articles are left out."
        elif self.manifest.corrected:
            more = " Old versions of corrected articles are among them."
        logging.getLogger("mediastorm").warning(
            f"warning: {self.path} is damaged. The export has {articles.select(pl.len()).collect().item():,} of its "
            f"{self.manifest.articles:,} articles, and no ids, stories or storms.{more}"
        )
        return articles

    def articles(self) -> pl.LazyFrame:
        stories, index = self.scan("stories").select("story_id").collect().to_series(), self.corpus.index
        ids, storm_ids = article_ids(index["content"]), pl.repeat(None, index.height, dtype=pl.String, eager=True)
        scores, articles = {"storm_score": storm_ids.cast(pl.Float64)}, self.corpus.scan()
        if "members" in self:
            members = self.result("members").filter("is_storm")
            storm_ids = storm_ids.scatter(members["row"], members["storm_id"])
            # A study of format 1 has no scores until it is updated.
            scores = {
                name: own.scatter(members["row"], members["score"])
                for name, own in scores.items()
                if "score" in members
            }
        results = {
            "article_id": ids,
            "duplicate_of": ids.gather(index["first_copy"]),
            "story_id": stories.gather(self.scan("article_stories").collect()["story"]),
            "storm_id": storm_ids,
        }
        names = articles.collect_schema().names()
        for name in scores.keys() & names:  # format 1 had not reserved it
            articles = articles.rename({name: "input_" * (1 + sum(each.endswith(f"_{name}") for each in names)) + name})
        articles = pl.concat([pl.LazyFrame(results | scores), articles], how="horizontal")
        return articles.select(*FIRST_COLUMNS, *scores, pl.exclude(*FIRST_COLUMNS, *scores))

    def matching(self, words: list[str]) -> pl.DataFrame:
        """Count, for each storm and candidate, the articles whose title or text has all of some words."""
        either = pl.col("title", "text")
        has = [pl.any_horizontal(either.str.contains(f"(?i){pl.escape_regex(word)}")) for word in words]
        found = self.corpus.scan().select(pl.all_horizontal(pl.lit(True), *has)).collect(engine="streaming")
        members = self.result("members").filter(pl.lit(found.to_series()).gather("row"))
        return members.group_by("storm_id").agg(matching=pl.len())

    def check(self, files: list[Path]) -> None:
        if (lost := next((file for file in files if not is_whole(file)), None)) is None:
            return
        if Manifest.read(self.path) != self.manifest:
            raise InputError(f"{self.path} has been run again since it was opened. Open it again.")
        raise DamageError(f"{lost} is missing or damaged. `mediastorm update STUDY` makes it again.")

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus.of(self.manifest)
