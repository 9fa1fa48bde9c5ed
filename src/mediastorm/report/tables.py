"""The report's smaller tables."""

from collections.abc import Callable
from functools import partial

import polars as pl

from mediastorm import wording
from mediastorm.analyses.catalogue import TOO_FEW
from mediastorm.report.page import Cell, Table
from mediastorm.report.source import Source, listed_storms, scope_caveat, without_text

LISTED = 10
FEATURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "articles": ("Articles", wording.amount),
    "days": ("Duration in days", wording.amount),
    "outlets": ("Outlets", wording.amount),
    "national_share": ("From national outlets", partial(wording.percent, decimals=1)),
    "peak_day": ("Days to the peak", wording.amount),
    "wire_share": ("Wire copy", partial(wording.percent, decimals=1)),
}


def summary(source: Source) -> Table:
    table = source.table("storm_summary")
    has_intervals, rows = bool(table["low"].count()), []
    for row in table.to_dicts():
        name, form = FEATURES[row["feature"]]
        interval = "–" if row["low"] is None else f"{form(row['low'])} to {form(row['high'])}"
        cells = [form(row[statistic]) for statistic in ("min", "max", "median", "mean")]
        rows.append([name, *cells, *[interval] * has_intervals, f"{row['storms']:,}"])
    medians = dict(table.select("feature", "median").rows())
    finding = (
        f"The median storm has {wording.count(medians['articles'], 'article')}, and the median number of outlets is "
        f"{wording.amount(medians['outlets'])}."
    )
    numbers = ["Least", "Most", "Median", "Mean", *["Its 95% interval"] * has_intervals, "Storms"]
    caption = "Storms that are cut off are left out of the duration and the peak."
    caption += f" {scope_caveat(source.table('storm_list'))}" if "national_share" in medians else ""
    caption += "" if has_intervals else f" {TOO_FEW}"
    return Table("Storms in numbers", ["Feature", *numbers], rows, numbers, finding, caption, _command("storm_summary"))


def each_topic(source: Source) -> Table:
    rows = [[_storm(storm), storm["topic_name"] or "–"] for storm in listed_storms(source).to_dicts()]
    return Table("Each storm’s topic", ["Storm", "Topic"], rows, finding=TOO_FEW, command=_command("storm_list"))


def each_lead(source: Source) -> Table:
    firsts = (
        source.table("storm_firsts")
        .group_by("storm_id")
        .agg(first=pl.col("outlet").head(3), ranks=pl.col("rank").head(3))
    )
    rows: list[list[Cell | str]] = [
        [
            _storm(storm),
            ", ".join(f"{rank}. {outlet}" for rank, outlet in zip(storm["ranks"], storm["first"], strict=True)),
        ]
        for storm in listed_storms(source).join(firsts, on="storm_id", maintain_order="left").to_dicts()
    ]
    return Table(
        "The first outlets on each storm",
        ["Storm", "Outlets"],
        rows,
        finding=TOO_FEW,
        command=_command("storm_firsts"),
    )


def candidates(source: Source) -> Table:
    table = without_text(source.table("candidates"))
    rows: list[list[Cell | str]] = [
        [
            Cell(row["label"], detail=wording.span(row["start"], row["end"])),
            f"{row['articles']:,}",
            Cell("", detail=row["why"]),
        ]
        for row in table.head(LISTED).to_dicts()
    ]
    finding = (
        f"{wording.count(table.height, 'surge')} fell short of the rule."
        + f" These are the {LISTED} largest." * (table.height > LISTED)
    )
    columns = ["Surge", "Articles", "Why it is no storm"]
    return Table("What was not a storm", columns, rows, ["Articles"], finding, command=_command("candidates"))


def outlets(source: Source) -> Table:
    table = source.audit.outlets
    largest = table.head(LISTED)
    rows = [
        [
            row["outlet"],
            f"{row['articles']:,}",
            f"{row['active_days']:,}",
            f"{row['duplicates']:,}",
            "yes" if row["can_reach_storm_mode"] else "no",
        ]
        for row in largest.to_dicts()
    ]
    share = int(largest["articles"].sum()) / int(table["articles"].sum())
    finding = f"These {LISTED} have {wording.percent(share)} of the articles." * (table.height > LISTED)
    described = source.table("outlets")
    caption = ""
    if described["matched"].any() and (missed := described.filter(~pl.col("matched"))).height:
        caption = (
            f"The outlet tables lack {wording.count(missed.height, 'outlet')}, with "
            f"{wording.percent(int(missed['articles'].sum()) / int(described['articles'].sum()))} of the articles. "
            "The table unmatched_outlets lists them."
        )
    numbers = ["Articles", "Active days", "Repeats", "Can reach storm mode"]
    return Table(
        "The largest outlets",
        ["Outlet", *numbers],
        rows,
        numbers,
        finding,
        caption,
        _command("outlets"),
    )


def _storm(storm: dict[str, str]) -> Cell:
    return Cell(storm["label"], f"#{storm['anchor']}")


def _command(table: str) -> str:
    return f"mediastorm export STUDY {table} -o {table}.csv"
