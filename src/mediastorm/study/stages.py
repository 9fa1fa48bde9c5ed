"""The stages from a study's articles to its results. Each runs only if what it depends on has changed."""

from pathlib import Path

import numpy as np

from mediastorm.settings import Settings
from mediastorm.study import encoding, graphing, grouping
from mediastorm.study.corpus import Corpus
from mediastorm.study.crew import Crew
from mediastorm.study.editing import edited_storms
from mediastorm.study.folder import Folder, Manifest
from mediastorm.study.pieces import load
from mediastorm.study.shares import Shares
from mediastorm.study.storming import StormFinder
from mediastorm.study.vectorising import periods_of, vectorise


def run_stages(
    folder: Folder,
    corpus: Corpus,
    manifest: Manifest,
    shares: Shares,
    settings: Settings,
    language: str,
    until: str | None,
    crew: Crew,
) -> Manifest:
    tables, vectors = stories_of(folder, corpus, shares, settings, language, crew)
    if until != "stories":
        finder = StormFinder(folder, corpus, shares, tables["article_stories"], vectors, language, crew)
        storms, notes = edited_storms(finder, settings)
        tables, manifest = tables | storms, manifest | notes
    names = {name: file.name for name, file in tables.items()}
    manifest = manifest | {"settings": settings.flat(), "language": language, "tables": manifest["tables"] | names}
    if until:
        return manifest
    from mediastorm.study.analysing import analyse

    folder.settle()
    return analyse(folder, manifest, crew, shares.whole_outputs)


def stories_of(
    folder: Folder, corpus: Corpus, shares: Shares, settings: Settings, language: str, crew: Crew
) -> tuple[dict[str, Path], list[Path]]:
    """Return the tables of stories, and the vectors that they came from, if any."""
    column = settings.stories.story_column
    vectors: list[Path] = []
    linked: list[Path] = []
    others: dict[str, Path] = {}
    if not column and settings.stories.method == "events":
        from mediastorm.study.embedding import embed

        periods = periods_of(corpus)
        vectors, others = embed(folder, corpus, periods, settings, language, crew)
        linked = grouping.link_stories(folder, periods, vectors, settings.stories, crew)
    elif not column:
        periods = periods_of(corpus)
        vectors = vectorise(folder, periods, settings.lexical, language, crew, shares.dilution)
        if settings.stories.method == "paper":
            linked, others = graphing.paper_stories(folder, periods, settings, crew)
        elif settings.stories.method == "semantic":
            linked = encoding.semantic_stories(folder, periods, vectors, settings, crew)
        else:
            linked = grouping.link_stories(folder, periods, vectors, settings.stories, crew)
    tables = {name: folder.table(name, corpus.index_file, column, *linked) for name in ("article_stories", "stories")}
    if not all(map(Path.exists, tables.values())):
        labels = (
            grouping.coded_stories(corpus, column)
            if column
            else np.concatenate([load(file, np.ndarray) for file in linked])
        )
        grouping.save_stories(folder, tables["article_stories"], tables["stories"], corpus, labels)
    return tables | others, vectors
