"""The stages from a study's vectors, or the user's own coding, to its stories."""

from collections import deque
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array, offsets
from mediastorm.corpus.duplicates import article_ids
from mediastorm.corpus.stacking import as_text
from mediastorm.errors import InputError
from mediastorm.pipeline.vectors import Period
from mediastorm.settings import Stories
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import load, save, save_table
from mediastorm.storage.folder import Folder
from mediastorm.stories.episodes import Episodes, find_episodes
from mediastorm.stories.linking import Stretch, find_links, link
from mediastorm.vectors.sparse import Vectors
from mediastorm.workers import Workers


def link_stories(
    folder: Folder, periods: list[Period], vectors: list[Path], settings: Stories, workers: Workers
) -> list[Path]:
    """Return for each period a file with each counted article's story: the counted row of its first article."""
    episodes = [folder.work("episodes", file, settings.episode_similarity, settings.search_effort) for file in vectors]
    jobs = zip(episodes, vectors, periods, strict=True)
    found = workers.building(
        "Finding episodes", _find_episodes, [(*files, period.days, settings) for *files, period in jobs]
    )

    stories = [folder.work("stories", *episodes[: number + 1], settings) for number in range(len(periods))]
    starts = offsets(np.array([len(period.rows) for period in periods]))
    last_days = np.maximum.accumulate([period.days.max(initial=-(2**30)) for period in periods])
    linking = deque[tuple[int, slice, Future[Stretch]]]()
    for number, file in enumerate(found):
        if not stories[number].exists():
            first_day = periods[number].days.min(initial=2**30) - settings.link_days
            reach = slice(int(np.searchsorted(last_days, first_day)), number)
            linking.append((number, reach, workers.executor.submit(_find_links, episodes[reach], file, settings)))
    for _ in workers.progress.showing("Linking stories", range(len(linking))):
        number, reach, stretch = linking.popleft()  # which lets go of it once it is used
        earlier = [
            load(file, np.ndarray)[_first_articles(of)]
            for file, of in zip(stories[reach], episodes[reach], strict=True)
        ]
        new = starts[number] + _first_articles(episodes[number])
        linked = link(stretch.result(), np.concatenate([new[:0], *earlier]), new, settings)
        save(stories[number], linked[_episode_of_article(episodes[number])])
    return stories


def coded_stories(corpus: Corpus, column: str) -> pl.Series:
    """Return the user's story for each counted article. An article that has none is a story of its own."""
    written = codes_in(corpus.scan(), column)
    return written.fill_null(article_ids(corpus.index["content"])).gather(corpus.counted)


def users_column(articles: pl.LazyFrame, column: str) -> str:
    """Return the name under which a column of the user's is stored."""
    schema = articles.collect_schema()
    spellings = [f"input_{column}", column, *(name for name in schema if name.casefold() == column.casefold())]
    if (name := next((spelling for spelling in spellings if spelling in schema), None)) is None:
        raise InputError(f'there is no column "{column}". Give one of: {", ".join(schema)}.')
    return name


def codes_in(articles: pl.LazyFrame, column: str) -> pl.Series:
    """Return a column of the user's as text, with null for a blank."""
    name = users_column(articles, column)
    labels = articles.select(pl.selectors.by_name(name)).collect().to_series()
    if labels.dtype.is_float():  # as pandas makes of whole numbers with gaps
        labels = labels.fill_nan(None)
        labels = labels.cast(pl.Int64) if (labels % 1 == 0).all() else labels
    return labels.to_frame().select(as_text(name, labels.dtype).str.strip_chars().replace("", None)).to_series()


def save_stories(folder: Folder, membership: Path, table: Path, corpus: Corpus, labels: Array | pl.Series) -> None:
    """Save each article's row in the table of stories, and that table.

    A counted article's label is the user's code, or else the counted row of its story's first article.
    """
    firsts = labels if isinstance(labels, np.ndarray) else _first_places(labels)
    opens = firsts == np.arange(len(firsts), dtype=np.int32)
    stories = (np.cumsum(opens, dtype=np.int32) - 1)[firsts]
    of_article, copies = np.empty(corpus.index.height, np.int32), corpus.index["first_copy"]
    of_article[corpus.counted] = stories
    of_article[copies.is_not_null().arg_true().to_numpy()] = of_article[copies.drop_nulls().to_numpy()]
    save_table(membership, pl.DataFrame({"story": of_article}))
    codes = labels.filter(opens) if isinstance(labels, pl.Series) else None
    folder.meanwhile(_list_stories, table, corpus, stories, opens, codes)


def _list_stories(target: Path, corpus: Corpus, stories: Array, opens: Array, codes: pl.Series | None) -> None:
    days, ends = corpus.census.days, corpus.census.days[opens]
    np.maximum.at(ends, stories, days)
    covering = sparse.csr_array((np.ones(len(stories), np.bool_), (stories, corpus.census.outlets)))
    columns = {
        "story_id": article_ids(pl.Series(corpus.contents[opens])) if codes is None else codes,
        "start": pl.Series(days[opens]).cast(pl.Date),
        "end": pl.Series(ends).cast(pl.Date),
        "articles": np.bincount(stories).astype(np.int64),
        "outlets": np.diff(covering.indptr).astype(np.int64),
    }
    save_table(target, pl.DataFrame(columns))


def _first_places(codes: pl.Series) -> Array:
    return codes.to_frame("code").with_row_index().select(pl.first("index").over("code")).to_series().to_numpy()


def _find_episodes(target: Path, vectors: Path, days: Array, settings: Stories) -> None:
    save(target, find_episodes(load(vectors, Vectors), days, settings))


def _find_links(earlier: list[Path], episodes: Path, settings: Stories) -> Stretch:
    return find_links([load(file, Episodes) for file in earlier], load(episodes, Episodes), settings)


def _episode_of_article(episodes: Path) -> Array:
    return load(episodes, np.ndarray)  # the record's first array


def _first_articles(episodes: Path) -> Array:
    """Episodes are numbered in the order of their first articles."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(_episode_of_article(episodes)), prepend=-1))
