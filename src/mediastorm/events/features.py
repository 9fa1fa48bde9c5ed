"""An article's features: one list of entities, each written `kind:name` in one spelling, once for each use."""

import numpy as np
import polars as pl

from mediastorm.vectors.language import NO_TERM, term_hashes
from mediastorm.vectors.words import IN_TITLE, LOWER_CASE, Texts, split_words

KINDS = {  # by the article column that lists them
    "persons": "person",
    "organisations": "organisation",
    "places": "place",
    "countries": "country",
    "dates": "date",
    "themes": "theme",
    "names": "name",
}
UNEMBEDDED = ("name", "word")  # the paper has neither GDELT's other names, nor the words of names and headlines
KEY_WORDS = 30
MOST_USES = 500  # of one kind in one article
SPACY_LABELS = {
    "persons": ["PERSON"],
    "organisations": ["ORG"],
    "places": ["GPE", "LOC", "FAC"],
    "dates": ["DATE"],
}
SPANS = pl.List(pl.Struct({"label": pl.String, "text": pl.String}))
_ITEM = pl.element()


def kind_of(entity: pl.Expr) -> pl.Expr:
    return entity.str.splitn(":", 2).struct.field("field_0").alias("kind")


def name_of(entity: pl.Expr) -> pl.Expr:
    return entity.str.splitn(":", 2).struct.field("field_1").alias("name")


def normalised(name: pl.Expr) -> pl.Expr:
    """Lower case with no accents, article, possessive or stray punctuation."""
    plain = name.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[\u0300-\u036f]|['’]s\b|\.", "")
    return plain.str.replace_all(r"[^\w&,/-]+", " ").str.strip_chars(" ,").str.strip_prefix("the ")


def listed_spans(spans: pl.Series) -> pl.DataFrame:
    """Turn spaCy's labelled spans into the columns that GDELT's articles have."""
    label, text = _ITEM.struct.field("label"), _ITEM.struct.field("text")
    lists = {name: spans.list.eval(text.filter(label.is_in(labels))) for name, labels in SPACY_LABELS.items()}
    return pl.DataFrame(lists).with_columns(pl.col("dates").list.eval(_iso_date(_ITEM)))


def key_words(titles: pl.Series, bodies: pl.Series, language: str) -> pl.Series:
    """Our themes: an article's most used words that are no names. They depend on no other article."""
    uses = _words(titles, bodies, language).with_columns(
        common=(pl.col("case") == LOWER_CASE).any().over("row", "word")
    )
    ranked = (
        uses.filter(pl.col("common"), ~pl.col("word").str.contains(r"^\d+$"))
        .group_by("row", "word", maintain_order=True)
        .agg(weight=pl.len() + (pl.col("case") == IN_TITLE).sum())
        .sort("row", "weight", descending=[False, True], maintain_order=True)
    )
    kept = ranked.filter(pl.int_range(pl.len()).over("row") < KEY_WORDS)
    return _by_row(kept.select("row", pl.col("word").repeat_by("weight")).explode("word"), len(titles))


def entity_lists(articles: pl.DataFrame, language: str) -> pl.Series:
    """Join the columns of KINDS that some articles have, and the words of their names and titles, into one list."""
    parts = []
    for column in (name for name in KINDS if name in articles.columns):
        uses = (
            articles.select(name=pl.col(column).list.head(MOST_USES)).with_row_index("row").explode("name").drop_nulls()
        )
        spellings = uses.select(pl.col("name").unique()).with_columns(plain=normalised(pl.col("name")))
        written = spellings.filter(pl.col("plain") != "").select("name", entity=KINDS[column] + ":" + pl.col("plain"))
        parts.append(uses.join(written, on="name", maintain_order="left").drop("name"))
    lists = (pl.col(name).list.head(MOST_USES).fill_null([]) for name in ("persons", "organisations", "places"))
    names = articles.select(pl.concat_list(lists).list.join(" ")).to_series()
    words = _words(articles["title"], names, language).select("row", entity="word:" + pl.col("word"))
    return _by_row(pl.concat([*parts, words]), articles.height).alias("entities")


def _words(titles: pl.Series, bodies: pl.Series, language: str) -> pl.DataFrame:
    """Return the row, the lower-case word and the case of each use, less stop words."""
    words = split_words(Texts.of(titles, bodies))
    spellings = pl.Series(words.spellings, dtype=pl.String).str.to_lowercase()
    rows = np.repeat(np.arange(len(titles), dtype=np.uint32), np.diff(words.article_starts))
    uses = pl.DataFrame({"row": rows, "word": spellings.gather(words.numbers), "case": words.cases})
    return uses.filter((term_hashes(words.spellings, language) != NO_TERM)[words.numbers])


def _by_row(items: pl.DataFrame, rows: int) -> pl.Series:
    every = pl.int_range(rows, dtype=pl.UInt32, eager=True).to_frame("row")
    return (
        every.join(items.group_by("row").all(), on="row", how="left", maintain_order="left").to_series(1).fill_null([])
    )


def _iso_date(written: pl.Expr) -> pl.Expr:
    """Write a date that names its month and day as GDELT's are written. Others, such as Tuesday, stay."""
    plain = written.str.replace_all(r"(\d)(?:st|nd|rd|th)\b|[.,]", "$1").str.replace(r"\b([A-Z][a-z]{2})[a-z]*", "$1")
    orders = ("%b %d %Y", "%d %b %Y")
    full = (plain.str.to_date(order, strict=False).dt.to_string("%Y-%m-%d") for order in orders)
    yearless = ((plain + " 2000").str.to_date(order, strict=False).dt.to_string("--%m-%d") for order in orders)
    return pl.coalesce(*yearless, *full, written)
