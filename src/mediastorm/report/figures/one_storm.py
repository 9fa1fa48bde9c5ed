"""The figures of one storm: its curve, and its outlets' days in storm mode."""

import datetime as dt
from collections.abc import Mapping
from typing import Any

import polars as pl

from mediastorm import wording
from mediastorm.report import charts
from mediastorm.report.figure import Figure, Spec
from mediastorm.report.phases import phases_of
from mediastorm.report.theme import BLUE, FAINT, MUTED, SKY
from mediastorm.settings import StormRule

Storm = Mapping[str, Any]
MOST_OUTLETS = 25
DAY_SPAN = [  # a bar is centred on its day
    charts.DATE_FROM_START,
    {"calculate": "datum.date - 0.46 * 864e5", "as": "from"},
    {"calculate": "datum.date + 0.46 * 864e5", "as": "to"},
    {"calculate": "utcFormat(datum.date, '%a %-d %b %Y')", "as": "when"},
]


def curve(storm: Storm, days: pl.DataFrame) -> Figure:
    waves = [phase for phase in phases_of(days) if phase.is_wave]
    in_wave = pl.any_horizontal(pl.col("date").is_between(wave.start, wave.end) for wave in waves)
    daily = days.select("day", "articles", "outlets", "share", wave=in_wave.cast(pl.Int8))
    y = charts.quantity("articles", "Articles", ",d")
    tooltip = charts.tips(
        when="Day", articles=("Articles", ",d"), outlets=("Outlets", ",d"), share=("Of all articles", ".1%")
    )
    colour = {"condition": {"test": "datum.wave", "value": BLUE}, "value": SKY}
    layers: list[Spec] = [
        {"mark": "rect", "encoding": {**_days(storm), "y": y, "y2": {"datum": 0}, "color": colour, "tooltip": tooltip}}
    ]
    caption = "Darker bars are the storm’s waves: stretches that reach a third of its busiest day."
    if missing := days["articles"].null_count():
        only_missing = [{"filter": "!isValid(datum.articles)"}]
        layers.append({"transform": only_missing, "mark": {"type": "rect", "color": FAINT}, "encoding": _days(storm)})
        caption += f" Grey marks {wording.count(missing, 'day')} that the corpus lacks."
    panel = {
        "data": charts.data(daily.select(pl.all().implode(), start=storm["start"])),
        "transform": [{"flatten": daily.columns}, *DAY_SPAN],
        "height": 230,
        "layer": layers,
    }
    peak = days.filter(date=storm["peak"]).row(0, named=True)
    finding = (
        f"Coverage peaked on {wording.day(peak['date'])}, with {wording.count(peak['articles'], 'article')} from "
        f"{wording.count(peak['outlets'], 'outlet')}: {wording.percent(peak['share'])} of that day’s articles."
    )
    return Figure("Articles a day", [panel], finding, caption, _command(storm, "storm_curve"))


def mode(storm: Storm, windows: pl.DataFrame, rule: StormRule) -> Figure:
    outlets = (
        windows.group_by("outlet")
        .agg(pl.col("share").round(3), day=(pl.col("date") - storm["start"]).dt.total_days())
        .sort(pl.col("day").list.len(), pl.col("share").list.sum().round(3), "outlet", descending=[True, True, False])
    )
    shown = outlets.head(MOST_OUTLETS).sort(pl.col("day").list.min(), maintain_order=True)
    shade = {
        "field": "share",
        "type": "quantitative",
        "title": "Share of the outlet’s articles",
        "scale": {"range": ["#bfdff2", BLUE, "#06263d"], "type": "sqrt", "zero": False, "interpolate": "lab"},
        "legend": {"format": ".0%", "gradientLength": 180, "gradientThickness": 10, "labelColor": MUTED},
    }
    encoding = _days(storm, rule.window_days - 1) | {"y": charts.names("outlet", shown["outlet"]), "color": shade}
    panel = {
        "data": charts.data(shown.with_columns(start=storm["start"])),
        "transform": [{"flatten": ["day", "share"]}, *DAY_SPAN],
        "height": charts.ROW_HEIGHT * shown.height,
        "mark": {"type": "rect", "height": {"band": 0.85}},
        "encoding": encoding | {"tooltip": charts.tips(outlet="Outlet", when="Window ending", share=("Share", ".1%"))},
    }
    finding = "No outlet was in storm mode."
    if outlets.height:
        longest, days = outlets["outlet"][0], outlets["day"].list.len()
        who = longest if (tied := (days == days[0]).sum()) == 1 else f"{longest} and {wording.count(tied - 1, 'other')}"
        finding = (
            f"{wording.count(outlets.height, 'outlet')} reached storm mode. "
            f"{who} spent longest in it: {wording.count(days[0], 'day')}."
        )
    caption = (
        f"A cell is a day on which the storm had {100 * rule.min_share:g}% or more of the outlet’s articles over the "
        f"last {wording.count(rule.window_days, 'day')}."
    ) + f" The {MOST_OUTLETS} outlets with most such days are shown." * (outlets.height > MOST_OUTLETS)
    return Figure(
        "Outlets in storm mode", [panel] if outlets.height else [], finding, caption, _command(storm, "storm_mode")
    )


def _days(storm: Storm, more: int = 0) -> Spec:
    return {"x": charts.calendar("from", storm["start"], storm["end"] + dt.timedelta(more)), "x2": {"field": "to"}}


def _command(storm: Storm, name: str) -> str:
    return f"mediastorm export STUDY {name} --storm {storm['storm_id']} -o {name}.svg"
