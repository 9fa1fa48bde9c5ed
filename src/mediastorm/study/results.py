"""A finished study, as users read it."""

import datetime as dt
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from mediastorm.analyses.catalogue import CATALOGUE
from mediastorm.corpus.audit import Audit
from mediastorm.corpus.duplicates import article_ids
from mediastorm.errors import InputError
from mediastorm.report.exports import write_table
from mediastorm.report.figure import FORMATS, Figure
from mediastorm.report.gexf import write_network
from mediastorm.settings import Settings
from mediastorm.study.article_topics import article_topics
from mediastorm.study.corpus import Corpus
from mediastorm.study.folder import DATA, REPORT, listed_files, read_manifest, write_atomically
from mediastorm.study.pieces import scan_table
from mediastorm.study.shares import Shares

if TYPE_CHECKING:
    from mediastorm.study.events import Events

TABLES = ("articles", "rejects", "stories", "storms", "candidates", "aliases")
OPTIONAL_TABLES = {  # and how to get each
    **dict.fromkeys(("sweep", "survival"), "Run `mediastorm sweep STUDY`."),
    "totals": "Run it with --totals FILE.",
    "dropped_entities": "Run it with --method paper.",
}
FIRST_COLUMNS = ("article_id", "date", "outlet", "title", "text", "url", "duplicate_of", "story_id", "storm_id")


class Study:
    """The articles, settings and results in a study folder. Tables are polars frames."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()
        self.manifest = read_manifest(self.path)
        if "tables" not in self.manifest:
            raise InputError(f"no run has finished in {path}. Run it again, and it goes on where it stopped.")
        self._check_files(f"a file of {path} is missing. Copy the whole folder, or run it again.")
        self.settings = Settings.of(self.manifest["settings"])
        self._corpus = Corpus.of(self.path, self.manifest)
        # These are small, and read now so that this object can be compared with a later run in the same folder.
        self._held = {
            name: self._stored(name).collect()
            for name in ("storms", "candidates", "members", "aliases")
            if name in self.manifest["tables"]
        }

    def __repr__(self) -> str:
        articles = sum(period["articles"] for period in self.manifest["periods"])
        storms = f", {self.storms.height:,} storms" if self._held else ""
        return f"<Study {self.path}: {articles:,} articles{storms}>"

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
        return self._result("storms")

    @property
    def candidates(self) -> pl.DataFrame:
        """Surges that are not storms, largest first, with the criteria that each `failed` and `why`."""
        return self._result("candidates")

    @cached_property
    def audit(self) -> Audit:
        self._check_current()
        corpus = self._corpus
        return Shares.of(self.path, self.manifest, corpus).audit(corpus.census, corpus.rejects(), self.settings.storms)

    @property
    def rising(self) -> pl.DataFrame:
        """The candidates that are still in the news on the corpus's last days, and lack nothing but days."""
        return self.candidates.filter(
            pl.col("failed") == "days", pl.col("end") >= self._last_day - dt.timedelta(days=1)
        )

    def storm(self, storm_id: str) -> dict[str, Any]:
        """Return the row of the storm that an id leads to, though the storm has since grown, or merged with another."""
        aliases = dict(self._result("aliases").rows())
        found = self.storms.filter(storm_id=aliases.get(storm_id) or storm_id)
        if found.is_empty():
            fate = "is no storm any more: see the candidates" if storm_id in aliases else "was never a storm's id here"
            raise InputError(f"{storm_id} {fate}. `mediastorm storms STUDY` lists the ids.")
        return found.row(0, named=True)

    @property
    def _last_day(self) -> dt.date:
        last: dt.date = self._stored("index").select(pl.last("day")).collect().item()
        return last

    def table(self, name: str, by: str | None = None) -> pl.DataFrame:
        """Return any table, those of the analyses too. `by` is an outlet column to group an analysis by."""
        whole = self.scan(name)
        if by is None:
            return whole.collect()
        from mediastorm.analyses.making import make_by
        from mediastorm.study.analysing import material_of

        self.scan("outlets")  # says so if the run stopped before the analyses
        return make_by(material_of(self.path, self.manifest), name, by)

    def why_not(self, name: str) -> str | None:
        """Say why a table of the analyses was not made, and what would change that. None if it was made."""
        if name in self.manifest["tables"] or name in TABLES:
            return None
        return self.note(name) or "The run stopped before the analyses. Run it again without --until."

    def note(self, name: str) -> str | None:
        """Say why part or all of a table of the analyses is missing."""
        notes: dict[str, str] = self.manifest.get("notes", {})
        return notes.get(name)

    @cached_property
    def events(self) -> "Events":
        """The entity and article vectors of `--method events`."""
        from mediastorm.study.events import Events

        self._check_current()
        return Events(self)

    def scan(self, table: str) -> pl.LazyFrame:
        """Return any table without reading it yet."""
        if table in CATALOGUE:
            if reason := self.why_not(table):
                raise InputError(f"{table} was not made. {reason}")
            return (
                article_topics(self._stored(table), self._corpus) if table == "article_topics" else self._stored(table)
            )
        if table in OPTIONAL_TABLES:
            if table not in self.manifest["tables"]:
                raise InputError(f"this study has no table {table}. {OPTIONAL_TABLES[table]}")
            return self._stored(table)
        if table not in TABLES:
            raise InputError(
                f"there is no table named {table}. Give one of: {', '.join([*TABLES, *OPTIONAL_TABLES, *CATALOGUE])}."
            )
        if table in ("storms", "candidates", "aliases"):
            return self._result(table).lazy()
        return self._scan_articles() if table == "articles" else self._stored(table)

    @property
    def report(self) -> Path | None:
        """The report's file. None if the run stopped before it."""
        return self.path / REPORT if (self.path / REPORT).exists() else None

    @property
    def methods(self) -> str:
        """The study's methods in words, with references, to paste into a paper."""
        from mediastorm.report.methods import methods

        return "\n\n".join(methods(self)) + "\n"

    def figure(self, name: str, storm: str | None = None, by: str | None = None) -> Figure:
        """Return a figure of the report, which a notebook shows. `storm` is the id for a figure of one storm."""
        from mediastorm.report.figures import draw

        return draw(self, name, storm and self.storm(storm)["storm_id"], by)

    def export(self, table: str, file: str | Path, by: str | None = None, storm: str | None = None) -> None:
        """Write a table, a network, a figure, the `methods` or the `bundle`, as the file's extension says."""
        target, network = Path(file).expanduser(), table.removesuffix("_edges")
        write: Callable[[Path], object]
        if target.suffix.lower() in FORMATS:
            write = partial(Path.write_bytes, data=self.figure(table, storm, by).render(target.suffix))
        elif storm:
            raise InputError("--storm is for a figure of one storm. End the name in .svg, .pdf or .png.")
        elif table == "methods":
            if target.suffix.lower() != ".txt":
                raise InputError("the methods are plain text. End the name in .txt.")
            write = partial(Path.write_bytes, data=self.methods.encode())
        elif table == "bundle":
            from mediastorm.report.bundle import write_bundle

            if target.suffix.lower() != ".zip" or by:
                raise InputError("the bundle is one archive of the whole study. End the name in .zip, with no --by.")
            edits = {own.name: own.read_text(encoding="utf-8") for own in self.path.glob("edits.toml")}
            write = partial(write_bundle, self, edits)
        elif target.suffix.lower() == ".gexf" and f"{network}_edges" in CATALOGUE:
            write = partial(write_network, self.table(network, by), self.table(f"{network}_edges", by))
        else:
            write = partial(
                write_table, self.table(table, by).lazy() if by else self.scan(table), extension=target.suffix
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, write)

    def review(self, file: str | Path, per_storm: int = 9, seed: int = 0) -> None:
        """Write a workbook for coders. `mediastorm.score_review` scores their copies."""
        from mediastorm.report.review import draw_sample, write_workbook

        target = Path(file).expanduser()
        if target.exists() or target.suffix.lower() != ".xlsx":
            raise InputError(
                f"cannot write {target}: a coder's work is never overwritten. Give a new name that ends in .xlsx."
            )
        if self.storms.is_empty():
            raise InputError("this study has no storm to review. `mediastorm storms STUDY` says why.")
        columns = ("article_id", "day", "outlet", "url", "story_id", "storm_id", "duplicate_of")
        articles = self.scan("articles").select(columns).with_row_index("row").collect()
        sample = draw_sample(articles.filter(pl.col("duplicate_of").is_null()), self.storms, per_storm, seed)
        shown = articles.select(columns[:4])[sample["row"]].with_columns(
            headline=self._corpus.headlines(sample["row"].to_numpy())
        )
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, lambda partial: write_workbook(partial, self.storms, sample.hstack(shown)))

    def search(self, words: str) -> pl.DataFrame:
        """Return the storms and candidates with articles whose title or text has all of some words, in any case."""
        has = [
            pl.any_horizontal(pl.col("title", "text").str.contains(f"(?i){pl.escape_regex(word)}"))
            for word in words.split()
        ]
        self._check_current()
        found = (
            self._corpus.scan().select(pl.all_horizontal(pl.lit(True), *has)).collect(engine="streaming").to_series()
        )
        counts = self._result("members").filter(pl.lit(found).gather("row")).group_by("storm_id").agg(matching=pl.len())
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

    def _scan_articles(self) -> pl.LazyFrame:
        stories = self._stored("stories").select("story_id").collect().to_series()
        index = self._corpus.index
        ids, storm_ids = article_ids(index["content"]), pl.repeat(None, index.height, dtype=pl.String, eager=True)
        if self._held:
            members = self._held["members"].filter("is_storm")
            storm_ids = storm_ids.scatter(members["row"], members["storm_id"])
        results = pl.DataFrame(
            {
                "article_id": ids,
                "duplicate_of": ids.gather(index["first_copy"]),
                "story_id": stories.gather(self._stored("article_stories").collect()["story"]),
                "storm_id": storm_ids,
            }
        )
        articles = pl.concat([results.lazy(), self._corpus.scan()], how="horizontal")
        return articles.select(*FIRST_COLUMNS, pl.exclude(FIRST_COLUMNS))

    def _result(self, name: str) -> pl.DataFrame:
        if name not in self._held:
            raise InputError(f"{self.path} stopped at stories. Run it again without --until stories.")
        return self._held[name]

    def _stored(self, name: str) -> pl.LazyFrame:
        self._check_current()
        return scan_table(self.path / DATA / self.manifest["tables"][name])

    def _check_current(self) -> None:
        self._check_files(f"{self.path} has been run again since it was opened. Open it again.")

    def _check_files(self, problem: str) -> None:
        held = {self.manifest["tables"][name] for name in getattr(self, "_held", {})}
        if not all((self.path / DATA / name).exists() for name in {*listed_files(self.manifest)} - held):
            raise InputError(problem)
