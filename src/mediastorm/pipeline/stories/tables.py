"""The table of stories, and each article's row in it."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.corpus.duplicates import article_ids
from mediastorm.pipeline.context import Run
from mediastorm.pipeline.stories.method import Grouping
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import load, save_table


def story_tables(run: Run, grouping: Grouping) -> dict[str, Path]:
    """The table `stories` is written while the next stages run."""
    corpus, names = run.corpus, ("article_stories", "stories")
    tables = {name: run.folder.table(__name__, name, corpus.index_file, *grouping.firsts) for name in names}
    if all(map(Path.exists, tables.values())):
        return tables
    firsts = np.concatenate([load(file, np.ndarray) for file in grouping.firsts])
    firsts = firsts[corpus.census.originals] if grouping.copies_follow else firsts
    opens = firsts == np.arange(len(firsts), dtype=np.int32)
    stories = (np.cumsum(opens, dtype=np.int32) - 1)[firsts]
    of_article, copies = np.empty(corpus.index.height, np.int32), corpus.index["first_copy"]
    of_article[corpus.counted] = stories
    of_article[copies.is_not_null().arg_true().to_numpy()] = of_article[copies.drop_nulls().to_numpy()]
    save_table(tables["article_stories"], pl.DataFrame({"story": of_article}))
    codes = None if grouping.story_ids is None else grouping.story_ids.filter(opens)
    run.folder.meanwhile(_list_stories, tables["stories"], corpus, stories, opens, codes)
    return tables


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
