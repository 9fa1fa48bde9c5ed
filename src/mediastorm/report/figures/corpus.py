"""The corpus itself."""

import polars as pl

from mediastorm import wording
from mediastorm.report import charts
from mediastorm.report.figure import Drawing
from mediastorm.report.source import Source


def volume(source: Source) -> Drawing:
    days = source.audit.dated_days()
    every_day = days.upsample("day", every="1d").select("day", pl.col("articles").fill_null(0), when="day")
    encoding = {
        "x": charts.calendar("day", *days["day"].gather([0, -1])),
        "y": charts.quantity("articles", "Articles", ",d"),
    }
    tooltip = charts.tips(when="Day", articles=("Articles", ",d"))
    layers = [
        {"mark": {"type": "area", "interpolate": "step", "opacity": 0.7}, "encoding": encoding},
        {"mark": {"type": "circle", "opacity": 0, "size": 250}, "encoding": {**encoding, "tooltip": tooltip}},
    ]
    least, median, most = days.select(a=pl.min("articles"), b=pl.median("articles"), c=pl.max("articles")).row(0)
    finding = f"Days with any article have {least:,} to {most:,}, with a median of {wording.amount(median)}."
    caption = "An outlet’s repeats of its own articles, and articles dated far from all others, are left out."
    return Drawing([{"data": charts.data(every_day), "height": 170, "layer": layers}], finding, caption)
