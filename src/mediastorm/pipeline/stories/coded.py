"""--story-column: the user's own coding is the stories."""

import polars as pl

from mediastorm.corpus.duplicates import article_ids
from mediastorm.corpus.stacking import as_text
from mediastorm.errors import InputError
from mediastorm.pipeline.context import Run
from mediastorm.pipeline.stories.method import Grid, Grouping, StoryMethod
from mediastorm.settings import Settings
from mediastorm.storage.files import save


class Coded(StoryMethod):
    def build(self, run: Run) -> Grouping:
        corpus, column = run.corpus, str(run.settings.stories.story_column)
        codes = codes_in(corpus.scan(), column).fill_null(article_ids(corpus.index["content"])).gather(corpus.counted)
        firsts = codes.to_frame("code").with_row_index().select(pl.first("index").over("code")).to_series()
        save(file := run.folder.work(__name__, "coded", corpus.index_file, column), firsts.to_numpy())
        return Grouping([file], copies_follow=False, story_ids=codes)

    def describe(self, settings: Settings, language: str) -> str:
        column = settings.stories.story_column
        return f"Stories were our own coding (“{column}”), and an uncoded article was a story of its own."

    def sweep_grid(self, settings: Settings) -> Grid:
        return {"min_outlets": range(max(settings.storms.min_outlets - 2, 1), settings.storms.min_outlets + 3)}


METHOD = Coded()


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
