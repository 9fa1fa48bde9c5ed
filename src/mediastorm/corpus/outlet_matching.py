"""Matching a corpus's outlets to the rows of outlet tables. A doubtful match is none."""

import polars as pl

DESCRIBED = ("scope", "reliability", "leaning", "state", "owner")
FACT = ("table", "column", "value", "trust")


def describe_outlets(outlets: pl.DataFrame, listing: pl.DataFrame | None) -> pl.DataFrame:
    """Add to each `outlet` whether it `matched`, DESCRIBED, its `type`, and the tables' other columns."""
    columns: dict[str, pl.Expr | pl.Series] = dict.fromkeys(("matched", *DESCRIBED, "type"), pl.lit(None, pl.String))
    if listing is not None:
        for part in _values(_matches(outlets.select("outlet"), listing)).sort("column").partition_by("column"):
            columns[part["column"][0]] = outlets["outlet"].replace_strict(part["outlet"], part["value"], default=None)
    kind = pl.when(scope="local").then("scope").otherwise(pl.format("{} {}", "scope", "reliability"))
    return outlets.with_columns(**columns).with_columns(pl.col("matched").is_not_null(), type=kind)


def _matches(outlets: pl.DataFrame, listing: pl.DataFrame) -> pl.DataFrame:
    """Return each outlet with each fact of the rows that stand for it."""
    rows = listing.select("table", "names", "hosts").unique().with_row_index("row")
    names = rows.select("row", "table", name="names").explode("name").drop_nulls()
    hosts = rows.select("row", "table", host="hosts").explode("host").drop_nulls()
    # A table with no addresses, such as NELA's labels, takes them from other tables' rows of the very same name.
    sites = names.join(hosts.unique("row", keep="first", maintain_order=True).select("row", "host"), on="row")
    sure = sites.filter(pl.col("host").n_unique().over("name") == 1).select("name", "host").unique()
    bare = names.join(sites, on="table", how="anti")  # `hosts` would not do, since `thenewyorktimes` is read as one
    spelled = _spelled_hosts(bare.join(sites, on="name", how="anti"), outlets, sites)
    hosts = pl.concat(part.select("row", "host") for part in (hosts, bare.join(sure, on="name"), spelled))

    exact = outlets.join(names, left_on="outlet", right_on="name")
    loose = outlets.join(exact, on="outlet", how="anti").join(
        names, left_on=_letters("outlet"), right_on=_letters("name")
    )
    by_name = pl.concat(part.select("outlet", "row", "table") for part in (exact, loose))
    # Namesakes with different sites leave it open which is meant, so only a table with no addresses is believed.
    site = by_name.join(sites.select("row", "host"), on="row").group_by("outlet").agg(pl.col("host").unique())
    namesakes = site.filter(pl.col("host").list.len() > 1)
    site = site.join(namesakes, on="outlet", how="anti").explode("host")
    believed = pl.concat([by_name.join(namesakes, on="outlet", how="anti"), by_name.join(bare, on="row", how="semi")])
    by_host = pl.concat([outlets.with_columns(host="outlet"), site]).join(hosts, on="host")
    matched = pl.concat(part.select("outlet", "row") for part in (believed, by_host)).unique()
    return matched.join(rows, on="row").join(listing, on=["table", "names", "hosts"]).select("outlet", *FACT)


def _spelled_hosts(names: pl.DataFrame, outlets: pl.DataFrame, sites: pl.DataFrame) -> pl.DataFrame:
    """Give names the `host` among the outlets that alone spells them, as dailymail.co.uk spells `dailymail`.

    A leading "the" counts here, since guardian.ng is not `theguardian`.
    """
    site = pl.col("host").str.extract(r"^(\w+)(?:\.(?:com?|net|org))?\.[a-z]+$")
    hosts = outlets.select(host="outlet").with_columns(site=site).filter(pl.col("site").is_unique())
    # theindependent.com is not `theindependent` once a table calls it the Grand Island Independent.
    called_otherwise = sites.join(hosts, on="host").filter((_letters("name") != _letters("site")).all().over("host"))
    hosts = hosts.join(called_otherwise, on="host", how="anti")
    return names.with_columns(site=pl.col("name").str.replace_all(r"\W", "")).join(hosts, on="site")


def _values(facts: pl.DataFrame) -> pl.DataFrame:
    """Take the most trusted value, and of those the first table's. Rows of one table that disagree give none."""
    return (
        facts.unique()
        .filter(pl.len().over("outlet", "column", "table", "trust") == 1)
        .sort("trust", "table")
        .unique(["outlet", "column"], keep="first")
    )


def _letters(column: str) -> pl.Expr:
    """`Chicago Sun-Times` and `chicagosuntimes` are one name, and so are `The Hill` and `thehill`."""
    return pl.col(column).str.replace_all(r"\W", "").str.strip_prefix("the").replace("", None)
