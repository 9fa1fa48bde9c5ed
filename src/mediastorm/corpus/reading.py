"""From files and frames to the article table. Every row becomes an article or a reject."""

import functools
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from mediastorm.corpus import rejects
from mediastorm.corpus.columns import find_aids, find_columns
from mediastorm.corpus.dates import either, find_date_order, read_dates, with_time_of_day
from mediastorm.corpus.gdelt import joining
from mediastorm.corpus.inputs import Input
from mediastorm.corpus.outlets import OutletNames
from mediastorm.corpus.readers import explained, frames, tables_in
from mediastorm.corpus.readers.archives import pass_over
from mediastorm.corpus.readers.pooling import pooled
from mediastorm.corpus.readers.table import BOOKKEEPING, FAULT, FILE, RAW, ROW, Table
from mediastorm.corpus.rejects import IS_FILTERED
from mediastorm.errors import InputError
from mediastorm.settings import Reading

BATCH_ROWS = 100_000
BATCH_BYTES = 300_000_000
ARTICLE_COLUMNS = ("date", "day", "has_time", "outlet", "title", "text", "url", "outlet_as_given")
RESERVED_NAMES = (*ARTICLE_COLUMNS, "article_id", "duplicate_of", "story_id", "storm_id", "storm_score", "wire_of")


@dataclass(frozen=True)
class Batch:
    """A stretch of one input's rows."""

    articles: pl.DataFrame  # ARTICLE_COLUMNS, then the input's other columns
    rejects: pl.DataFrame  # file, row, reason, record
    columns: dict[str, str]  # which of the input's columns gave the date, outlet, title, text and url, or helped
    source: str  # the input's name
    outlets: frozenset[str]  # the names that its rows go by, also those that are left out


def read_articles(inputs: Iterable[Input], reading: Reading, partial: bool = False) -> Iterator[Batch]:
    """Yield the inputs' rows in batches. A file with too many bad rows raises after its last batch.

    Inputs that are only a `partial` corpus, such as a day's, may hold no row at all.
    """
    try:
        "".encode(reading.encoding)
    except LookupError:
        raise InputError(f"{reading.encoding!r} is no encoding. Give --encoding a name such as cp1252.") from None
    inputs, outlets = list(inputs), OutletNames(reading)
    of_small_files, pools, any_rows = rejects.Tally(pooled=True), [], False
    for table in pooled(tables_of(inputs, reading, partial)):
        tally = of_small_files if table.few_records else rejects.Tally()
        with explained(table.name, reading):
            yield from _batches(table, reading, outlets, tally)
            any_rows |= tally.rows > 0
            if table.few_records:
                pools.append(table.name)
            elif tally.rows or not (partial or len(inputs) > 1):
                tally.check(reading.max_bad_share)
            else:
                pass_over(table.name, "it lists no articles")
    if pools:
        with explained(pools[0] if len(pools) == 1 else "the small files", reading):
            of_small_files.check(reading.max_bad_share)
    if not any_rows and not partial:
        raise InputError("none of the inputs has a row. Export them again.")


def tables_of(inputs: list[Input], reading: Reading, partial: bool = False) -> Iterator[Table]:
    for number, source in enumerate(inputs, 1):
        if not isinstance(source, Path):
            yield frames.table_of(f"data frame {number}", source)
    gdelt, others = joining.set_apart(source for source in inputs if isinstance(source, Path))
    yield from [joining.table_of(gdelt, reading)] if gdelt else []
    yield from tables_in(others, reading, partial)


def _batches(table: Table, reading: Reading, outlets: OutletNames, tally: rejects.Tally) -> Iterator[Batch]:
    @functools.cache
    def date_order(column: str) -> str:
        return reading.date_order or find_date_order(chunk[column] for chunk in table.chunks())

    for rows in _gathered(table.chunks()):
        names = rows.drop(BOOKKEEPING, strict=False).columns
        columns = find_columns(names, reading)
        roles = columns | find_aids(names, columns, reading)
        fields = _fields(rows, roles, reading, outlets, date_order)
        verdicts = fields.select(_verdict(reading, outlets)).unnest("verdict")
        usable = verdicts["reason"].is_null()
        articles = fields.select(ARTICLE_COLUMNS).hstack(_other_columns(rows, columns)).filter(usable)
        rejected = verdicts.filter(~usable).hstack(_as_they_were(rows.filter(~usable))).filter(~pl.col("empty"))
        tally.add(articles.height + rejected.height, rejected.filter(~IS_FILTERED))
        rejected = rejected.with_columns(pl.col("file").fill_null(table.name)).select(rejects.SCHEMA.names())
        named = pl.concat([fields["outlet"].unique(), fields["by_name"].unique()]).drop_nulls()
        batch = Batch(articles, rejected, roles, table.name, frozenset(named))
        del rows, fields, articles  # or two batches would be in memory at once
        yield batch
        del batch


def _gathered(chunks: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Join a reader's chunks into batches, each with all the bookkeeping columns."""
    held: list[pl.DataFrame] = []

    def take() -> pl.DataFrame:
        rows = pl.concat([*held, pl.DataFrame(schema=dict.fromkeys([FAULT, RAW, FILE], pl.String))], how="diagonal")
        held.clear()
        return rows

    for chunk in chunks:
        if chunk.height:
            held.append(chunk)
        if sum(map(len, held)) >= BATCH_ROWS or sum(part.estimated_size() for part in held) >= BATCH_BYTES:
            yield take()
    if held:
        yield take()


def _fields(
    rows: pl.DataFrame,
    columns: dict[str, str],
    reading: Reading,
    outlets: OutletNames,
    date_order: Callable[[str], str],
) -> pl.DataFrame:
    """Return the article columns for every row, and what is needed to judge it."""
    absent = pl.repeat(None, rows.height, dtype=pl.String, eager=True)
    title, text, outlet, url, date, lede, site = (
        _tidy(rows[columns[role]]) if role in columns else absent
        for role in ("title", "text", "outlet", "url", "date", "spare text", "outlet's site")
    )
    text = _without_marks(text.fill_null(lede) if "spare text" in columns else text)

    def dates_in(role: str) -> pl.DataFrame:
        return read_dates(rows[columns[role]], reading.timezone, functools.partial(date_order, columns[role]))

    dates = dates_in("date")
    if "spare date" in columns and dates["day"].null_count():
        dates = either(dates, dates_in("spare date"), dates["day"].is_not_null())
        date = date.fill_null(_tidy(rows[columns["spare date"]]))
    if "time of day" in columns:
        dates = with_time_of_day(dates, rows[columns["time of day"]], reading.timezone)
    given = pl.DataFrame(
        {"title": title.fill_null(""), "text": text.fill_null(""), "url": url, "written": date, FAULT: rows[FAULT]}
    )
    return given.hstack(dates).hstack(outlets.of_rows(outlet, url, site, title))


def _without_marks(text: pl.Series) -> pl.Series:
    """Take out what stands for missing words: NELA's masks, and NewsAPI's count of the characters that it cut."""
    marked = (text.str.contains("@ @ @", literal=True) | text.str.ends_with(" chars]")).arg_true()
    if not len(marked):
        return text
    unmarked = text.gather(marked).str.replace_all(r"@( @){2,}", "…").str.replace(r" ?\[\+[0-9]+ chars\]$", "")
    return text.clone().scatter(marked, unmarked)


def _tidy(column: pl.Series) -> pl.Series:
    """Return a column as trimmed text with Unix line ends, null where it is blank."""
    if isinstance(column.dtype, pl.List):  # paragraphs
        column = column.cast(pl.List(pl.String)).list.join("\n")
    text = (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
    # Rewriting copies a string, so it is kept to the few that need it.
    edges = text.str.head(1) + text.str.tail(1)
    untidy = (text.str.contains("\r", literal=True) | (edges.str.strip_chars() != edges)).arg_true()
    if len(untidy):
        tidied = text.gather(untidy).str.strip_chars().str.replace_many(["\r\n", "\r"], ["\n", "\n"], leftmost=True)
        text = text.clone().scatter(untidy, tidied)
    return text.set(text == "", None)


def _verdict(reading: Reading, outlets: OutletNames) -> pl.Expr:
    """The `reason` that a row is not an article, and the `culprit` value. Filters come before faults."""
    day, outlet, written, nothing = pl.col("day"), pl.col("outlet"), pl.col("written"), pl.lit(None, pl.String)
    outside = (day < pl.lit(reading.first_day, pl.Date)) | (day > pl.lit(reading.last_day, pl.Date))
    tests = [
        (pl.col(FAULT).is_not_null(), pl.col(FAULT), nothing),
        (outside, pl.lit(rejects.OUTSIDE_DAYS), nothing),
        (outlets.left_out(outlet, pl.col("by_name")), pl.lit(rejects.OUTLET_LEFT_OUT), nothing),
        (written.is_null(), pl.lit(rejects.NO_DATE), nothing),
        (~pl.col("plausible"), pl.lit(rejects.IMPLAUSIBLE_DATE), written),
        (day.is_null(), pl.lit(rejects.UNREADABLE_DATE), written),
        ((pl.col("title") == "") & (pl.col("text") == ""), pl.lit(rejects.NO_WORDS), nothing),
        (outlet.is_null(), pl.lit(rejects.NO_OUTLET), pl.coalesce("url", "outlet_as_given")),
    ]
    verdicts = (pl.when(fails).then(pl.struct(reason=reason, culprit=culprit)) for fails, reason, culprit in tests)
    return pl.coalesce(verdicts).alias("verdict")


def _other_columns(rows: pl.DataFrame, columns: dict[str, str]) -> list[pl.Series]:
    others = []
    for column in rows.drop(*BOOKKEEPING, *set(columns.values())):
        name = column.name
        while name in RESERVED_NAMES or (name != column.name and name in rows.columns):
            name = f"input_{name}"
        others.append((_tidy(column) if column.dtype == pl.String else column).alias(name))
    return others


def _as_they_were(rows: pl.DataFrame) -> pl.DataFrame:
    """Return each row's number, its `record` as JSON, and whether it is wholly `empty`."""
    cells = rows.drop(BOOKKEEPING)
    cells = cells.with_columns(pl.selectors.binary().bin.encode("base64"))
    cells = cells.drop(name for name, kind in cells.schema.items() if kind == pl.Object or "Binary" in str(kind))
    blank = (
        _tidy(cell).is_null() if cell.dtype == pl.String or cell.dtype.is_float() else cell.is_null() for cell in cells
    )
    raw = (
        rows[RAW]
        .to_frame("line")
        .select(pl.when(pl.col("line").is_not_null()).then(pl.struct("line").struct.json_encode()))
    )
    return pl.DataFrame(
        {
            "file": rows[FILE],
            "row": rows[ROW],
            "record": raw.to_series().fill_null(cells.to_struct().struct.json_encode()),
            "empty": functools.reduce(operator.and_, blank, rows[FAULT].is_null()),
        }
    )
