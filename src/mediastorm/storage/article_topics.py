"""Each article's topics, from how they are stored to how users see them."""

import polars as pl

from mediastorm.analyses.catalogue import NO_TOPIC
from mediastorm.corpus.duplicates import article_ids
from mediastorm.storage.corpus import Corpus

PERCENT = 100  # a topic's share of an article is stored in one byte
TOPIC_COLUMNS = pl.selectors.starts_with("topic_")


def article_topics(marks: pl.LazyFrame, corpus: Corpus) -> pl.LazyFrame:
    topic = pl.col("topic").cast(pl.Int64).replace(NO_TOPIC, None)
    shares = marks.select(topic, pl.when(topic.is_not_null()).then(TOPIC_COLUMNS.as_expr() / PERCENT).name.keep())
    return pl.concat(
        [article_ids(corpus.index["content"]).gather(corpus.counted).to_frame().lazy(), shares], how="horizontal"
    )
