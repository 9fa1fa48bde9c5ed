"""The stage from a study's articles to their entities, themes and events."""

from pathlib import Path

import polars as pl

from mediastorm.corpus.duplicates import article_ids
from mediastorm.corpus.stacking import as_text
from mediastorm.events.features import KINDS, SPACY_LABELS, SPANS, entity_lists, key_words, listed_spans
from mediastorm.pipeline.context import Partition, Run
from mediastorm.pipeline.stories.coded import users_column
from mediastorm.storage.files import save_table, scan_table
from mediastorm.vectors.neural.choosing import found_anywhere, require_extra
from mediastorm.vectors.neural.entities import Recogniser

NO_ITEMS = pl.lit(None, pl.List(pl.String))


def extract_features(run: Run) -> list[Path]:
    """Return each partition's table of its counted articles' `article_id`, `day`, `tone`, `entities` and `events`."""
    folder, corpus, settings, language = run.folder, run.corpus, run.settings, run.language
    column = settings.embedding.event_column
    labels = users_column(corpus.scan(), column) if column else "events"
    reading = (settings.lexical.body_characters, found_anywhere(settings.paper.entity_model))
    jobs = []
    for number, partition in enumerate(run.partitions):
        spans = folder.work(__name__, "spans", partition.file, partition.contents, reading, suffix="parquet")
        ids = article_ids(corpus.index["content"].gather(corpus.counted_in(number)))
        jobs.append(
            (
                folder.table(__name__, "features", spans, labels, language),
                spans,
                partition,
                ids,
                labels,
                language,
                *reading,
            )
        )
    run.workers.build("Finding entities", _extract, jobs)
    return [file for file, *_ in jobs]


def recognised(titles: pl.Series, bodies: pl.Series, model: str) -> pl.DataFrame:
    """Return the persons, organisations, places and dates that spaCy finds."""
    require_extra("spacy")
    spans = Recogniser(model).spans((titles + ".\n" + bodies).to_list())
    return listed_spans(pl.Series(spans, dtype=SPANS))


def _extract(
    target: Path,
    spans: Path,
    partition: Partition,
    ids: pl.Series,
    labels: str,
    language: str,
    characters: int,
    model: str,
) -> None:
    schema = scan_table(partition.file).collect_schema()
    listed = [name for name in KINDS if name in schema and "persons" in schema and "organisations" in schema]
    articles = partition.read(
        "day",
        "title",
        pl.col("text").str.slice(0, characters),
        *((_items(name, schema[name]) if name in listed else NO_ITEMS).alias(name) for name in KINDS),
        (_items(labels, schema[labels]) if labels in schema else NO_ITEMS).alias("events"),
        (as_text("tone", schema["tone"]) if "tone" in schema else pl.lit(None, pl.String)).alias("tone"),
    ).with_row_index("row")
    if len(plain := articles.filter(pl.all_horizontal(pl.col(list(KINDS)).is_null()))):
        if not spans.exists():
            save_table(spans, recognised(plain["title"], plain["text"], model))
        found = scan_table(spans).select(list(SPACY_LABELS)).collect()
        articles = articles.update(found.with_columns(plain["row"]), on="row")
    if len(unthemed := articles.filter(pl.col("themes").is_null())):
        themes = key_words(unthemed["title"], unthemed["text"], language)
        articles = articles.update(unthemed.select("row", themes=themes), on="row")
    events = pl.col("events").fill_null([]).list.unique().list.sort()
    features = articles.select(ids, "day", "tone", entity_lists(articles, language), events)
    save_table(target, features, "zstd")


def _items(name: str, kind: pl.DataType) -> pl.Expr:
    """A cell is a list, or text with `|` between the items, as `export` writes it."""
    column, item = pl.selectors.by_name(name).as_expr(), pl.element()
    if kind.is_float():  # as pandas makes of whole numbers with gaps
        column = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    items = column.cast(pl.List(pl.String)) if kind == pl.List else column.cast(pl.String).str.split("|")
    return items.list.eval(item.str.strip_chars().replace("", None).drop_nulls())
