"""The stage from a study's results to its report."""

import functools
from pathlib import Path

import polars as pl

from mediastorm.arrays import Array
from mediastorm.corpus.duplicates import article_ids
from mediastorm.progress import Progress
from mediastorm.report.quotes import Articles
from mediastorm.report.study_page import study_page
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import scan_table, write_atomically
from mediastorm.storage.folder import REPORT
from mediastorm.storage.manifest import Manifest
from mediastorm.study.results import Study


def write_report(manifest: Manifest, progress: Progress) -> None:
    """Follow a commit. That deletes the report when anything changes, so one that is still there is up to date."""
    if (manifest.path / REPORT).exists():
        return
    for _ in progress.showing("Writing the report", [None]):
        corpus = Corpus.of(manifest)
        listed = scan_table(manifest.file("members")).filter("is_storm")
        members = listed.select("storm_id", "row").sort("storm_id", "row").collect()
        indexed = corpus.index.select("content", "day", "outlet")[members["row"]]
        members = members.with_columns(article_ids(indexed["content"]), *indexed.drop("content"))
        articles = Articles(members, corpus.index.height, manifest.language, functools.partial(_look_up, corpus))
        page = study_page(Study(manifest.path), articles).encode()
        write_atomically(manifest.path / REPORT, functools.partial(Path.write_bytes, data=page))


def _look_up(corpus: Corpus, rows: Array) -> pl.DataFrame:
    return corpus.look_up(rows, "title", "url").with_columns(words=corpus.headlines(rows))
