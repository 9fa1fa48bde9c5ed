"""What `export` and `review` write."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from mediastorm.analyses.catalogue import CATALOGUE
from mediastorm.errors import InputError
from mediastorm.report.exports import write_table
from mediastorm.report.figure import FORMATS
from mediastorm.report.gexf import write_network
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import scan_table
from mediastorm.storage.folder import BROUGHT_ANCHORS, EDITS
from mediastorm.study.delivery import Write, deliver
from mediastorm.study.tables import OPTIONAL_TABLES, TABLES, StoredTables

if TYPE_CHECKING:
    from mediastorm.study.results import Study


def writer_of(
    study: "Study", stored: StoredTables, table: str, extension: str, by: str | None, storm: str | None
) -> Write:
    ending, network = extension.lower(), table.removesuffix("_edges")
    if ending in FORMATS or _is_only_a_figure(table):
        return partial(Path.write_bytes, data=study.figure(table, storm, by).render(extension))
    if storm:
        raise InputError("--storm is for a figure of one storm. End the name in .svg, .pdf or .png.")
    if table == "methods":
        if ending != ".txt":
            raise InputError("the methods are plain text. End the name in .txt.")
        return partial(Path.write_bytes, data=study.methods.encode())
    if table == "bundle":
        from mediastorm.report.bundle import write_bundle

        if ending != ".zip" or by:
            raise InputError("the bundle is one archive of the whole study. End the name in .zip, with no --by.")
        stored.check(stored.manifest.files())
        return partial(write_bundle, study, _edits_of(study))
    if ending == ".gexf" and f"{network}_edges" in CATALOGUE:
        return partial(write_network, study.table(network, by), study.table(f"{network}_edges", by))
    if table == "articles" and not by:
        return partial(write_table, stored.intact_articles(), extension=extension)
    return partial(write_table, study.table(table, by).lazy() if by else study.scan(table), extension=extension)


def _is_only_a_figure(name: str) -> bool:
    if name in (*TABLES, *OPTIONAL_TABLES, *CATALOGUE):
        return False
    from mediastorm.report.figures import FIGURES, STORM_FIGURES  # these load slowly, and a table needs none

    return name in (*FIGURES, *STORM_FIGURES)


def _edits_of(study: "Study") -> dict[str, str]:
    """Edits can name ids from before an update, which a fresh run knows only by their anchors."""
    if not (study.path / EDITS).exists():
        return {}
    anchors = scan_table(study.manifest.file("anchors")).collect()
    return {EDITS: (study.path / EDITS).read_text("utf-8"), BROUGHT_ANCHORS: anchors.write_ndjson()}


def write_review(study: "Study", corpus: Corpus, target: Path, per_storm: int, seed: int) -> None:
    from mediastorm.report.review import draw_sample, write_workbook

    if target.exists() or target.suffix.lower() != ".xlsx":
        raise InputError(
            f"cannot write {target}: a coder's work is never overwritten. Give a new name that ends in .xlsx."
        )
    if study.storms.is_empty():
        raise InputError("this study has no storm to review. `mediastorm storms STUDY` says why.")
    shown = ("article_id", "day", "outlet", "url")
    articles = (
        study.scan("articles").select(*shown, "story_id", "storm_id", "duplicate_of").with_row_index("row").collect()
    )
    sample = draw_sample(articles.filter(pl.col("duplicate_of").is_null()), study.storms, per_storm, seed)
    sample = sample.with_columns(
        *articles.select(shown)[sample["row"]], headline=corpus.headlines(sample["row"].to_numpy())
    )
    deliver(study.manifest, target, lambda file: write_workbook(file, study.storms, sample))
