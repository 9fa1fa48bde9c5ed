"""The stages from a study's articles to its results. Each runs only if what it depends on has changed."""

from pathlib import Path

import numpy as np

from mediastorm.pipeline.edits import edited_storms
from mediastorm.pipeline.models import encoder as encoding
from mediastorm.pipeline.shares import Shares
from mediastorm.pipeline.stories import linking as grouping
from mediastorm.pipeline.stories import paper as graphing
from mediastorm.pipeline.storms import StormFinder
from mediastorm.pipeline.vectors import periods_of, vectorise
from mediastorm.settings import Settings
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import load
from mediastorm.storage.folder import Folder, Manifest
from mediastorm.workers import Workers


def run_stages(
    folder: Folder,
    corpus: Corpus,
    manifest: Manifest,
    shares: Shares,
    settings: Settings,
    language: str,
    until: str | None,
    workers: Workers,
) -> Manifest:
    tables, vectors = stories_of(folder, corpus, shares, settings, language, workers)
    if until != "stories":
        finder = StormFinder(folder, corpus, shares, tables["article_stories"], vectors, language, workers)
        storms, notes = edited_storms(finder, settings)
        tables, manifest = tables | storms, manifest | notes
    names = {name: file.name for name, file in tables.items()}
    manifest = manifest | {"settings": settings.flat(), "language": language, "tables": manifest["tables"] | names}
    if until:
        return manifest
    from mediastorm.pipeline.analyses import analyse

    folder.settle()
    return analyse(folder, manifest, workers, shares.whole_outputs)


def stories_of(
    folder: Folder, corpus: Corpus, shares: Shares, settings: Settings, language: str, workers: Workers
) -> tuple[dict[str, Path], list[Path]]:
    """Return the tables of stories, and the vectors that they came from, if any."""
    column = settings.stories.story_column
    vectors: list[Path] = []
    linked: list[Path] = []
    others: dict[str, Path] = {}
    if not column and settings.stories.method == "events":
        from mediastorm.pipeline.stories.events import embed

        periods = periods_of(corpus)
        vectors, others = embed(folder, corpus, periods, settings, language, workers)
        linked = grouping.link_stories(folder, periods, vectors, settings.stories, workers)
    elif not column:
        periods = periods_of(corpus)
        vectors = vectorise(folder, periods, settings.lexical, language, workers, shares.dilution)
        if settings.stories.method == "paper":
            linked, others = graphing.paper_stories(folder, periods, settings, workers)
        elif settings.stories.method == "semantic":
            linked = encoding.semantic_stories(folder, periods, vectors, settings, workers)
        else:
            linked = grouping.link_stories(folder, periods, vectors, settings.stories, workers)
    tables = {name: folder.table(name, corpus.index_file, column, *linked) for name in ("article_stories", "stories")}
    if not all(map(Path.exists, tables.values())):
        labels = (
            grouping.coded_stories(corpus, column)
            if column
            else np.concatenate([load(file, np.ndarray) for file in linked])
        )
        grouping.save_stories(folder, tables["article_stories"], tables["stories"], corpus, labels)
    return tables | others, vectors
