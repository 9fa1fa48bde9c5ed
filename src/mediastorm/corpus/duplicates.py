"""Ids from content, and an outlet's repeats of its own articles."""

from itertools import chain

import numpy as np
import polars as pl
import xxhash

from mediastorm.arrays import Array, numbered

SHORTEST_BODY_BYTES = 80  # a shorter body makes a repeat only together with the same headline
NOTICE_HEADLINES = 4  # under this many headlines, a body is a notice such as a paywall's, and a link is a section's
COPY_DAYS = 4  # a text that comes back later, as a stock headline does, is news again
NO_CORRECTIONS = pl.DataFrame(schema={"content": pl.UInt64, "replaced_by": pl.UInt64, "in_place": pl.Boolean})
_LINK_TO_A_PAGE = r"\.[^/]+/."


def content_hash(strings: pl.Series) -> pl.Series:
    """Hash each string in a way that, unlike polars' own, is the same in every version."""
    binary = strings.cast(pl.Binary)
    # A few at a time reuse the same memory, which is much faster than copying all.
    encoded = chain.from_iterable(binary[first : first + 500].to_list() for first in range(0, len(binary), 500))
    return pl.Series(np.fromiter(map(xxhash.xxh3_64_intdigest, encoded), np.uint64, len(binary)))


def outlet_hash(outlets: pl.Series) -> pl.Series:
    names = outlets.unique()
    return content_hash("outlet " + names).gather(numbered(outlets, names))


def fingerprint(articles: pl.DataFrame) -> pl.DataFrame:
    """Hash each article's outlet with its `body`, with its headline too (`copy`), and with all else (`content`).

    An article that has a link to a page also gets a hash of that `link`, and one of the link and headline (`page`).
    """
    outlet, text = outlet_hash(articles["outlet"]), content_hash(articles["text"])
    title, link = content_hash("title " + articles["title"]), content_hash(articles["url"].fill_null(""))
    origin = articles.select(pl.concat_str(pl.col("date").dt.epoch("us"), pl.lit(" "), pl.col("url").fill_null("")))
    body, copy, has_link = outlet ^ text, outlet ^ text ^ title, articles["url"].str.contains(_LINK_TO_A_PAGE)
    return pl.select(
        content=copy ^ content_hash(origin.to_series()),
        copy=copy,
        body=pl.when(articles["text"].str.len_bytes() >= SHORTEST_BODY_BYTES).then(body).otherwise(copy),
        link=pl.when(has_link).then(link),
        page=pl.when(has_link).then(link ^ pl.when(articles["title"] == "").then(text).otherwise(title)),
    )


def first_copies(
    index: pl.DataFrame, settled: pl.Series | None = None, corrections: pl.DataFrame = NO_CORRECTIONS
) -> pl.Series:
    """Return for each repeat the row of the copy that is counted, which is the first unless that was corrected.

    `index` has fingerprints, an `outlet`, a `day` and a `partition`, in order. `settled` is the first rows' result.
    """
    rows, start = index.with_row_index("row"), 0 if settled is None else len(settled)
    firsts = np.arange(index.height)
    if settled is not None:
        firsts[settled.is_not_null().arg_true().to_numpy()] = settled.drop_nulls().to_numpy()
    standing = rows.join(corrections, on="content", how="anti", maintain_order="left") if corrections.height else rows
    standing = standing.with_columns(
        text=pl.col("body") ^ outlet_hash(standing["outlet"])
    )  # small sites can share one notice
    for loose, strict, pool in (("body", ["copy"], ("text",)), ("link", ["page", "day"], ())):
        repeats, earlier = _repeats(standing, loose, strict, start, pool).to_numpy().T
        firsts[repeats] = np.minimum(firsts[repeats], earlier)
    places = rows.select("content", "row")
    replaced = corrections.join(places, on="content").join(places, left_on="replaced_by", right_on="content")
    firsts[replaced["row"].to_numpy()] = replaced["row_right"].to_numpy()
    repeats = np.flatnonzero(firsts != np.arange(len(firsts)))
    while (firsts[repeats] != (further := firsts[firsts[repeats]])).any():  # a first copy can be a repeat itself
        firsts[repeats] = further
    return (
        pl.repeat(None, len(firsts), dtype=pl.UInt32, eager=True).scatter(repeats, firsts[repeats]).alias("first_copy")
    )


def first_texts(index: pl.DataFrame) -> Array:
    """Return for each article the row of the first with its text in those days, at any outlet.

    `index` is as for `first_copies`.
    """
    outlets = outlet_hash(index["outlet"])
    texts = index.with_columns(text=pl.col("body") ^ outlets, words=pl.col("copy") ^ outlets).with_row_index("row")
    copies, earlier = _repeats(texts, "text", ["words"], 0, ("text",), ("text",)).to_numpy().T
    days, firsts = index["day"].to_physical().to_numpy(), np.arange(index.height, dtype=np.int32)
    shared = pl.DataFrame({"row": copies, "text": earlier, "spell": (days[copies] - days[earlier]) // COPY_DAYS})
    firsts[copies] = shared.select(pl.first("row").over("text", "spell")).to_series().to_numpy()
    return firsts[firsts]


def _repeats(
    rows: pl.DataFrame,
    loose: str,
    strict: list[str],
    start: int,
    pool: tuple[str, ...] = (),
    among: tuple[str, ...] = (),
) -> pl.DataFrame:
    """Pair each `row` from the start on with the first that has its loose hash, and for a notice the strict values.

    The headlines that outlets add to their first are counted together where the `pool` columns agree. A row is
    paired within its outlet, or else `among` those that agree in some columns.
    """
    row, hashes, same = pl.col("row"), pl.col(loose), ("outlet", loose)
    related = rows.select("row", "outlet", "partition", *{loose, *strict, *pool}).drop_nulls(loose)
    if start:
        kin = pl.col((pool or same)[-1])
        related = related.filter(kin.is_in(kin.filter(row >= start).implode()))
    # Counting headlines only up to the partition's end keeps later articles from changing earlier partitions.
    shared = related.filter(hashes.is_duplicated())
    shared = shared.with_columns(added=(pl.col(strict[0]).is_first_distinct() & (row > row.first())).over(same))
    shared = shared.with_columns(headlines=1 + pl.col("added").cum_sum().over(pool or same))
    notice = pl.col("headlines").max().over(*(pool or same), "partition") >= NOTICE_HEADLINES
    among = among or same
    first = pl.when(notice).then(row.first().over(*among, *strict)).otherwise(row.first().over(among))
    return shared.select(row, first=first).filter(row >= start)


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
