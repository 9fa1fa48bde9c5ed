"""Figures of the topics of storm articles and of all others."""

import polars as pl

from mediastorm import wording
from mediastorm.analyses.catalogue import TOO_FEW
from mediastorm.errors import InputError
from mediastorm.report import charts
from mediastorm.report.figure import Drawing
from mediastorm.report.source import Source
from mediastorm.report.theme import BLUE, GREY, SKY, YELLOW

TOP_TOPIC = "Each article counts under its top topic."


def difference(source: Source) -> Drawing:
    shares = _shares(source)
    rows = shares.select(
        "name",
        pl.col("difference", "low", "high") * 100,
        side=pl.when(pl.col("difference") > 0).then(pl.lit("More in storms")).otherwise(pl.lit("Less in storms")),
    )
    x = charts.quantity("difference", "Difference in percentage points")
    panel = charts.bars(rows, "name", x, charts.coloured("side", {"More in storms": SKY, "Less in storms": YELLOW}))
    most, least = shares.row(0, named=True), shares.row(-1, named=True)
    finding = (
        f"“{most['name']}” has {wording.percent(most['storm_share'], 1)} of storm articles and "
        f"{wording.percent(most['other_share'], 1)} of the others, a difference of "
        f"{wording.points(most['difference'])} points{wording.interval(most, wording.points)}. "
        f"“{least['name']}” is the most under-represented, at {wording.points(least['difference'])}."
    )
    caption = (
        f"A topic’s share of storm articles less its share of all others. {TOP_TOPIC} "
        f"{charts.WHISKERS if shares['low'].count() else TOO_FEW}"
    )
    return Drawing([panel], finding, caption)


def of_storms(source: Source) -> Drawing:
    panels, finding, caption = _distribution(source, "storm_share", "storm articles", BLUE)
    gini = source.table("topic_skew").filter(measure="gini").row(0, named=True)
    finding += (
        f" Their Gini coefficient over topics is {gini['storm']:.2f}{wording.interval(gini, '{:.2f}'.format)}, against "
        f"{gini['other']:.2f} for other articles. Storms as large and as focused, on topics drawn as in other stories, "
        f"would give {gini['chance']:.2f}"
    ) + ("." if gini["p_value"] is None else f" (one-sided {wording.chance(gini['p_value'])}).")
    return Drawing(panels, finding, caption)


def of_others(source: Source) -> Drawing:
    return _distribution(source, "other_share", "other articles", GREY)


def _distribution(source: Source, column: str, whose: str, colour: str) -> Drawing:
    shares = _shares(source)
    rows = shares.select("name", share=column).sort("share", descending=True, maintain_order=True)
    largest = shares.select(pl.max_horizontal("storm_share", "other_share").max()).item()
    x = charts.quantity("share", f"Share of {whose}", ".0%", domain=[0, largest], nice=True)
    top = rows.head(3)
    finding = f"The {top.height} commonest topics of {whose} hold {wording.percent(float(top['share'].sum()))} of them."
    return Drawing([charts.bars(rows, "name", x, {"value": colour})], finding, TOP_TOPIC)


def _shares(source: Source) -> pl.DataFrame:
    shares = source.table("topic_shares").drop_nulls("difference")
    if shares.is_empty():
        raise InputError("topics need usable words in storm articles and in others. Add more articles or their text.")
    return shares
