"""A finished study, as users read it."""

import datetime as dt
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from mediastorm.analyses.catalogue import CATALOGUE
from mediastorm.corpus.audit import Audit
from mediastorm.errors import InputError
from mediastorm.report.figure import Figure
from mediastorm.storage.article_topics import article_topics
from mediastorm.storage.folder import REPORT, StrPath
from mediastorm.storage.shares import Shares
from mediastorm.study.delivery import deliver
from mediastorm.study.export import write_review, writer_of
from mediastorm.study.tables import OPTIONAL_TABLES, TABLES, StoredTables

if TYPE_CHECKING:
    from mediastorm.study.events import Events


class Study:
    """The articles, settings and results in a study folder. Tables are polars frames."""

    def __init__(self, path: StrPath) -> None:
        self._stored = StoredTables(path)
        self._stored.hold_results()
        self.path, self.manifest = self._stored.path, self._stored.manifest
        self.settings = self.manifest.settings

    def __fspath__(self) -> str:
        """So a study can stand wherever its folder does."""
        return str(self.path)

    def __repr__(self) -> str:
        storms = f", {self.storms.height:,} storms" if "storms" in self._stored.held else ""
        return f"<Study {self.path}: {self.manifest.articles:,} articles{storms}>"

    @cached_property
    def articles(self) -> pl.DataFrame:
        """Every usable input row, in order of date. For a corpus too large for memory, use `scan`."""
        return self.scan("articles").collect()

    @cached_property
    def rejects(self) -> pl.DataFrame:
        """Every other input row, with the reason."""
        return self.scan("rejects").collect()

    @cached_property
    def stories(self) -> pl.DataFrame:
        return self.scan("stories").collect()

    @property
    def storms(self) -> pl.DataFrame:
        return self._stored.result("storms")

    @property
    def candidates(self) -> pl.DataFrame:
        """Surges that are not storms, largest first, with the criteria that each `failed` and `why`."""
        return self._stored.result("candidates")

    @cached_property
    def audit(self) -> Audit:
        corpus = self._stored.corpus
        self._stored.check([self.manifest.file(name) for name in self.manifest.tables.keys() & {"totals"}])
        return Shares.of(self.manifest, corpus).audit(corpus.census, corpus.rejects(), self.settings.storms)

    @property
    def rising(self) -> pl.DataFrame:
        """The candidates that are still in the news on the corpus's last days, and lack nothing but days."""
        return self.candidates.filter(
            pl.col("failed") == "days", pl.col("end") >= self._last_day - dt.timedelta(days=1)
        )

    def storm(self, storm_id: str) -> dict[str, Any]:
        """Return the row of the storm that an id leads to, though the storm has since grown, or merged with another."""
        aliases = dict(self._stored.result("aliases").rows())
        found = self.storms.filter(storm_id=aliases.get(storm_id) or storm_id)
        if found.is_empty():
            fate = "is no storm any more: see the candidates" if storm_id in aliases else "was never a storm's id here"
            raise InputError(f"{storm_id} {fate}. `mediastorm storms STUDY` lists the ids.")
        return found.row(0, named=True)

    @property
    def _last_day(self) -> dt.date:
        last: dt.date = (
            self._stored.scan("index").filter(pl.col("first_copy").is_null()).select(pl.last("day")).collect().item()
        )
        return last

    def table(self, name: str, by: str | None = None) -> pl.DataFrame:
        """Return any table, those of the analyses too. `by` is an outlet column to group an analysis by."""
        whole = self.scan(name)
        if by is None:
            return whole.collect()
        from mediastorm.analyses.tables import make_by
        from mediastorm.pipeline.analyses import analysis_inputs

        self.scan("outlets")  # says so if the run stopped before the analyses
        self._stored.check(self.manifest.files())
        return make_by(analysis_inputs(self.manifest), name, by)

    def why_not(self, name: str) -> str | None:
        """Say why a table of the analyses was not made, and what would change that. None if it was made."""
        if name in self._stored or name in TABLES:
            return None
        return self.note(name) or "The last run did not make it. Run `mediastorm update STUDY`, with no --until."

    def note(self, name: str) -> str | None:
        """Say why part or all of a table of the analyses is missing."""
        return self.manifest.notes.get(name)

    @cached_property
    def events(self) -> "Events":
        """The entity and article vectors of `--method events`."""
        from mediastorm.study.events import Events

        self._stored.check(self.manifest.files())
        return Events(self)

    def scan(self, table: str) -> pl.LazyFrame:
        """Return any table without reading it yet."""
        if table in CATALOGUE:
            if reason := self.why_not(table):
                raise InputError(f"{table} was not made. {reason}")
            return (
                article_topics(self._stored.scan(table), self._stored.corpus)
                if table == "article_topics"
                else self._stored.scan(table)
            )
        if table in OPTIONAL_TABLES:
            if table not in self._stored:
                raise InputError(f"this study has no table {table}. {OPTIONAL_TABLES[table]}")
            return self._stored.scan(table)
        if table not in TABLES:
            raise InputError(
                f"there is no table named {table}. Give one of: {', '.join([*TABLES, *OPTIONAL_TABLES, *CATALOGUE])}."
            )
        if table in ("storms", "candidates", "aliases"):
            return self._stored.result(table).lazy()
        return self._stored.articles() if table == "articles" else self._stored.scan(table)

    @property
    def report(self) -> Path | None:
        """The report's file. None if the run stopped before it."""
        return self.path / REPORT if (self.path / REPORT).exists() else None

    @property
    def methods(self) -> str:
        """The study's methods in words, with references, to paste into a paper."""
        from mediastorm.report.methods import methods

        return "\n\n".join(methods(self)) + "\n"

    def describe_stories(self) -> str:
        """Say how the stories were made, for the methods in words."""
        from mediastorm.pipeline.stories import method_of

        return method_of(self.settings).describe(self.settings, self.manifest.language)

    def figure(self, name: str, storm: str | None = None, by: str | None = None) -> Figure:
        """Return a figure of the report, which a notebook shows. `storm` is the id for a figure of one storm."""
        from mediastorm.report.figures import draw

        return draw(self, name, storm and self.storm(storm)["storm_id"], by)

    def export(
        self, table: str, file: str | Path, by: str | None = None, storm: str | None = None, overwrite: bool = False
    ) -> None:
        """Write a table, a network, a figure, the `methods` or the `bundle`, as the file's extension says.

        It replaces an earlier export that nobody has changed, and any other file only if told to `overwrite`.
        """
        deliver(self.manifest, file, writer_of(self, self._stored, table, Path(file).suffix, by, storm), overwrite)

    def review(self, file: str | Path, per_storm: int = 9, seed: int = 0) -> None:
        """Write a workbook for coders. `mediastorm.score_review` scores their copies."""
        write_review(self, self._stored.corpus, Path(file).expanduser(), per_storm, seed)

    def search(self, words: str | Sequence[str]) -> pl.DataFrame:
        """Return the storms and candidates with articles whose title or text has all of some words, in any case."""
        counts = self._stored.matching((words if isinstance(words, str) else " ".join(words)).split())
        both = pl.concat([self.storms, self.candidates], how="diagonal")
        return both.join(counts, on="storm_id").sort("matching", "storm_id", descending=[True, False])

    def why_no_storm(self) -> list[str]:
        """Say what kept this corpus from having a storm, and what would change that."""
        if not self.storms.is_empty():
            return []
        closest = self.candidates.sort(pl.col("failed").str.count_matches(","), maintain_order=True).head(3)
        nearly = [
            f'"{label}" ({articles:,} articles): {why}'
            for label, articles, why in closest.select("label", "articles", "why").rows()
        ]
        none = ["No story surged. Check that the titles and texts are the right columns, or add more days and outlets."]
        return [*self.audit.why_no_storm(), *(f"Came closest: {sentence}" for sentence in nearly)] or none
