"""Ids from content, and an outlet's repeats of its own articles."""

from itertools import chain

import numpy as np
import polars as pl
import xxhash

SHORTEST_BODY_BYTES = 80  # a shorter body makes a repeat only together with the same headline
NOTICE_HEADLINES = 4  # a body under this many headlines is a notice, such as a paywall's, and not an article


def content_hash(strings: pl.Series) -> pl.Series:
    """Hash each string in a way that, unlike polars' own, is the same in every version."""
    binary = strings.cast(pl.Binary)
    # A few at a time reuse the same memory, which is much faster than copying all.
    encoded = chain.from_iterable(binary[first : first + 500].to_list() for first in range(0, len(binary), 500))
    return pl.Series(np.fromiter(map(xxhash.xxh3_64_intdigest, encoded), np.uint64, len(binary)))


def fingerprint(articles: pl.DataFrame) -> pl.DataFrame:
    """Hash each article's outlet with its `body`, with its headline too (`copy`), and with all else (`content`)."""
    body = content_hash(articles["text"]) ^ content_hash("outlet " + articles["outlet"])
    copy = body ^ content_hash("title " + articles["title"])
    origin = articles.select(pl.concat_str(pl.col("date").dt.epoch("us"), pl.lit(" "), pl.col("url").fill_null("")))
    return pl.select(
        content=copy ^ content_hash(origin.to_series()),
        copy=copy,
        body=pl.when(articles["text"].str.len_bytes() >= SHORTEST_BODY_BYTES).then(body).otherwise(copy),
    )


def first_copies(index: pl.DataFrame, start: int = 0) -> pl.Series:
    """Return for each repeat from some row on the row of its first copy.

    `index` has fingerprints and a `partition`, in order of date.
    """
    row, body, later = pl.col("row"), pl.col("body"), index["body"][start:]
    related = index.select("body", "copy", "period").with_row_index("row")
    shared = (related.filter(body.is_in(later.implode())) if start else related).filter(body.is_duplicated())
    # Counting headlines only up to the partition's end keeps later articles from changing earlier partitions.
    headlines = pl.col("copy").is_first_distinct().cum_sum().over("body")
    shared = shared.with_columns(headlines=headlines).with_columns(
        notice=pl.col("headlines").max().over("body", "period") >= NOTICE_HEADLINES
    )
    first = pl.when("notice").then(row.first().over("copy")).otherwise(row.first().over("body"))
    repeats = shared.with_columns(first=first).filter(pl.col("first") != row)
    # A first copy can be a retitled repeat itself.
    repeats = repeats.with_columns(pl.col("first").replace(repeats["row"], repeats["first"])).filter(row >= start)
    firsts = pl.repeat(None, len(later), dtype=pl.UInt32, eager=True)
    return firsts.scatter(repeats["row"] - start, repeats["first"]).alias("first_copy")


def article_ids(contents: pl.Series) -> pl.Series:
    """Write content hashes, among which equal ones are neighbours, as ids. A second equal one ends in -2."""
    digits = np.frombuffer(contents.to_numpy().astype(">u8").tobytes().hex().encode(), "S16")
    places = pl.int_range(pl.len())
    earlier = places - pl.when(pl.first().ne_missing(pl.first().shift())).then(places).forward_fill()
    suffix = pl.when(earlier > 0).then(earlier + 1)
    written = pl.lit(pl.Series(digits, dtype=pl.Binary).cast(pl.String))
    return (
        contents.to_frame()
        .select(article_id=pl.concat_str(written, suffix, separator="-", ignore_nulls=True))
        .to_series()
    )
