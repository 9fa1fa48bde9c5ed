"""Reading tables that describe outlets, in the user's own columns or as their publishers give them."""

from pathlib import Path

import polars as pl

from mediastorm.corpus.columns import header_likeness
from mediastorm.corpus.inputs import find_inputs
from mediastorm.corpus.outlets import OutletNames
from mediastorm.corpus.readers import explained, tables_in
from mediastorm.corpus.readers.table import BOOKKEEPING, FAULT, ROW
from mediastorm.corpus.stacking import as_text
from mediastorm.corpus.us_states import STATE_CODES
from mediastorm.errors import InputError
from mediastorm.settings import Reading

NAME_COLUMNS = ("outlet", "name", "display_name")
ALIAS_COLUMNS = ("aliases", "other_names")
ADDRESS_COLUMNS = ("domain", "host", "website", "url", "url_clean")
OUR_COLUMNS = ("articles", "storm_articles", "matched", "type", "number")  # a table's own get `input_` in front
STATED, LABELLED, IMPLIED = range(3)  # how far a value is trusted, most first

SCOPES = {"national": "national", "local": "local", "regional": "local"}
RELIABILITIES = {word: word for word in ("reliable", "mixed", "unreliable")}
NELA_LABELS = {"0": "reliable", "1": "unreliable", "2": "mixed"}
FACTUALITY = {  # Media Bias/Fact Check's scale, in words and as NELA numbers it
    **dict.fromkeys(("0", "1", "verylow", "low"), "unreliable"),
    **dict.fromkeys(("2", "mixed"), "mixed"),
    **dict.fromkeys(("3", "4", "5", "mostlyfactual", "high", "veryhigh"), "reliable"),
}
LEANINGS = {
    **dict.fromkeys(("left", "extremeleft"), "left"),
    "leftcenter": "left-center",
    **dict.fromkeys(("center", "neutral", "leastbiased"), "center"),
    "rightcenter": "right-center",
    **dict.fromkeys(("right", "extremeright"), "right"),
}
_SECTION = r"(?i)^(?:[a-z]+://)?[^/\s]+\.[^/\s]+/+[^?#\s]"
_FRONT_PAGE = r"(?i)^(?:[a-z]+://)?[^/\s]+/+(?:index|default|home|main|news)(?:\.\w+)?/?(?:[?#].*)?$"


def read_outlet_tables(sources: object, reading: Reading) -> pl.DataFrame:
    """Return the `table`, `names`, `hosts`, `column`, `value` and `trust` of all that some tables say of outlets."""
    parts = []
    for source in find_inputs(sources):
        if isinstance(source, Path):
            for table in tables_in([source], Reading(encoding=reading.encoding)):
                with explained(table.name, reading):
                    parts.append(_listing(pl.concat([*table.chunks(), pl.DataFrame()], how="diagonal"), reading))
        else:
            with explained("the table of outlets", reading):
                parts.append(_listing(source, reading))
    return pl.concat(part.with_columns(table=number) for number, part in enumerate(parts))


def _listing(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    if FAULT in rows.columns and (bad := rows.filter(pl.col(FAULT).is_not_null())).height:
        raise InputError(f"row {bad[ROW][0]} has {bad[FAULT][0]}. Mend or delete it.")
    rows = rows.drop(BOOKKEEPING, strict=False).with_columns(pl.col(pl.List(pl.String)).list.join("|"))
    plain = {"_".join(name.lower().split()): name for name in reversed(rows.columns)}
    rows = rows.select(
        as_text(name, rows.schema[name]).str.strip_chars().replace("", None).alias(short)
        for short, name in reversed(plain.items())
    )
    named = [name for name in NAME_COLUMNS if name in rows.columns]
    if "source" in rows.columns and not {"outlet", "name"} & {*named}:  # beside a name, it says where a row is from
        named.append("source")
    aliases, addresses = (
        [name for name in names if name in rows.columns] for names in (ALIAS_COLUMNS, ADDRESS_COLUMNS)
    )
    if not (named or addresses) or rows.is_empty():
        raise InputError(
            f"found no outlets. Give rows under a column named outlet, name, source or domain, not only {rows.columns}."
        )
    keys = _keys(
        rows, [*map(pl.col, [*named, *addresses]), *(pl.col(name).str.split("|") for name in aliases)], reading
    )
    if header_likeness(list(plain), reading) >= 3 and 2 * rows.n_unique(named or addresses) < rows.height:
        raise InputError("it lists articles, not outlets. Give --outlets a table with one row for each outlet.")
    others = rows.drop(*named, *aliases, *addresses)
    facts = [
        keys.with_columns(column=pl.lit(column), value=rows.with_columns(value=value)["value"], trust=trust)
        for column, value, trust in (("matched", pl.lit("yes"), STATED), *_facts(others, "source" in named))
    ]
    return pl.concat(facts).drop_nulls("value")


def _keys(rows: pl.DataFrame, given: list[pl.Expr], reading: Reading) -> pl.DataFrame:
    """Return each row's `names` and `hosts`, as the corpus's outlets are written."""
    written = rows.select(key=pl.concat_list(given).list.drop_nulls()).with_row_index("row").explode("key")
    key, names = pl.col("key"), OutletNames(reading)
    counted_as = {name: names.of(name) for name in written["key"].drop_nulls().unique()}
    # A page on another's site, such as facebook.com/paper, says nothing of that site.
    is_guest = (key.str.contains(_SECTION) & ~key.str.contains(_FRONT_PAGE)).any()
    counted = key.replace(counted_as)
    is_host = pl.col("counted").str.contains(r"^[\w-]+(\.[\w-]+)*\.[a-z]{2,}$")
    return (
        written.with_columns(counted=counted)
        .group_by("row", maintain_order=True)
        .agg(
            names=pl.col("counted").filter(~is_host).unique(maintain_order=True),
            hosts=pl.col("counted").filter(is_host & ~is_guest).unique(maintain_order=True),
        )
        .drop("row")
    )


def _facts(rows: pl.DataFrame, by_source: bool) -> list[tuple[str, pl.Expr, int]]:
    """Return what a table's columns state and what they imply."""
    has = {*rows.columns}
    own = {name: pl.selectors.by_name(name).as_expr() for name in rows.columns}
    for column, words in (("scope", SCOPES), ("reliability", RELIABILITIES)):
        if column in has:
            own[column] = _meaning(column, words)
            if len(odd := rows.filter(own[column].is_null())[column].drop_nulls()):
                raise InputError(
                    f'{column} cannot be "{odd[0]}". Write {", ".join(words)} or nothing, or rename the column.'
                )
    implied: list[tuple[str, pl.Expr, int]] = []
    if "state" in has:
        code = _meaning("state", STATE_CODES | {code.lower(): code for code in STATE_CODES.values()})
        own["state"] = pl.coalesce(code, "state")
        if has & {"fips", "medium"} and "scope" not in has:  # NELA-Local, and the Local News Dataset
            own["state"] = code
            implied.append(("scope", pl.when(pl.col("state").ne_missing("NATIONAL")).then(pl.lit("local")), IMPLIED))
    nela_labels = by_source and "label" in has and rows["label"].is_in([*NELA_LABELS, "-1"]).all()
    if nela_labels:
        implied.append(("reliability", _meaning("label", NELA_LABELS), LABELLED))
    if nela_labels or "labels.factuality" in has:  # the paper takes all of NELA-GT for national
        implied.append(("scope", pl.lit("national"), LABELLED))
    for column, words, meaning in (
        *((name, FACTUALITY, "reliability") for name in ("factual_reporting", "labels.factuality")),
        *((name, LEANINGS, "leaning") for name in ("bias", "labels.bias")),
    ):
        if column in has:
            implied.append((meaning, _meaning(column, words), IMPLIED))
    return [
        *((f"input_{name}" if name in OUR_COLUMNS else name, value, STATED) for name, value in own.items()),
        *implied,
    ]


def _meaning(column: str, words: dict[str, str]) -> pl.Expr:
    word = pl.col(column).str.to_lowercase().str.strip_suffix(".0").str.replace_all(r"[\s_.]|\b-", "")
    return word.replace_strict(words, default=None, return_dtype=pl.String)
