"""The few kinds of chart that figures are made of, as Vega-Lite. Users' text goes in as data, never as code."""

import datetime as dt
import json
from collections.abc import Mapping
from typing import Any

import polars as pl

from mediastorm.report.figure import Spec
from mediastorm.report.theme import BLUE, GREY, INK

ROW_HEIGHT = 20
BANDS, WHISKERS = (f"{marks} are 95% intervals from resampling storms." for marks in ("Bands", "Whiskers"))
HALO = {"stroke": "white", "strokeWidth": 3, "strokeJoin": "round"}  # under text that lies on other marks
DATE_FROM_START = {"calculate": "toDate(datum.start) + datum.day * 864e5", "as": "date"}
_CONTROL = r"[\p{Cc}\x{fffe}\x{ffff}]+"  # not allowed in an SVG


def data(rows: pl.DataFrame) -> Spec:
    tidy = rows.with_columns(
        pl.col(pl.String).str.replace_all(_CONTROL, " "), pl.selectors.float().as_expr().round_sig_figs(6)
    )
    return {"values": json.loads(tidy.write_json())}


def quantity(field: str, title: str | None, form: str = ",~r", **scale: Any) -> Spec:
    """An axis of numbers in a d3 format. Where that is `,d`, only whole numbers get a label."""
    axis = {"format": form} | (
        {"tickMinStep": 1, "labelExpr": "datum.value % 1 ? '' : datum.label"} if form == ",d" else {}
    )
    return {"field": field, "type": "quantitative", "title": title, "axis": axis, "scale": scale}


def calendar(field: str, first: dt.date, last: dt.date) -> Spec:
    """An axis of days, which stay the same in any reader's time zone."""
    label = "utcFormat(datum.value, datum.index == 0 || utcdayofyear(datum.value) == 1 ? '%-d %b %Y' : '%-d %b')"
    axis: Spec = {"labelExpr": f"utchours(datum.value) ? '' : {label}", "tickCount": {"expr": "ceil(room / 130)"}}
    axis |= {"labelSeparation": 20, "labelFlush": 18}  # or on a phone dates run together, and the last is cut off
    scale = {"type": "utc", "domain": {"expr": f"[toDate('{first}') - 432e5, toDate('{last}') + 432e5]"}}
    return {"field": field, "type": "temporal", "title": None, "axis": axis, "scale": scale}


def distinct(column: str) -> pl.Expr:
    """Number the repeats of a name, which would otherwise share a row."""
    place = pl.int_range(1, pl.len() + 1).over(column)
    return pl.when(place > 1).then(pl.format("{} ({})", column, place)).otherwise(column).alias(column)


def names(field: str, order: pl.Series) -> Spec:
    """An axis with a row for each name."""
    domain = order.str.replace_all(_CONTROL, " ").unique(maintain_order=True).to_list()
    return {"field": field, "type": "nominal", "title": None, "scale": {"domain": domain}}


def coloured(field: str, colours: Mapping[str, str]) -> Spec:
    scale = {"domain": list(colours), "range": list(colours.values())}
    return {"field": field, "type": "nominal", "title": None, "scale": scale}


def tips(**fields: str | tuple[str, str]) -> list[Spec]:
    """A tooltip. Each field has a title, and a number also has a format."""
    return [
        {"field": field, "title": how, "type": "nominal"}
        if isinstance(how, str)
        else {"field": field, "title": how[0], "format": how[1], "type": "quantitative"}
        for field, how in fields.items()
    ]


def marker(channel: str, value: float) -> Spec:
    """A dashed line across a chart."""
    encoding = {channel: {"datum": value, "type": "quantitative"}}
    return {"data": {"values": [{}]}, "mark": {"type": "rule", "strokeDash": [3, 3]}, "encoding": encoding}


def lines(rows: pl.DataFrame, x: Spec, y: Spec, colour: Spec | None = None, height: int = 260, **mark: Any) -> Spec:
    """A line for each colour, in a band from `low` to `high` where the rows have those."""
    shared = {"x": x} | ({"color": colour} if colour else {})
    band = {**shared, "y": {**y, "field": "low"}, "y2": {"field": "high"}}
    shown = [{"field": axis["field"], "title": axis["title"], "format": axis["axis"]["format"]} for axis in (x, y)]
    tooltip = [*(tips(**{colour["field"]: "Line"}) if colour else []), *(_finer(tip) for tip in shown)]
    layers = [
        {"mark": {"type": "line", **mark}, "encoding": {**shared, "y": y}},
        {"mark": {"type": "circle", "opacity": 0, "size": 250}, "encoding": {"x": x, "y": y, "tooltip": tooltip}},
    ]
    if _has_intervals(rows):
        layers.insert(0, {"mark": {"type": "area", "opacity": 0.16, **mark}, "encoding": band})
    return {"data": data(rows), "height": height, "layer": layers}


def each_storm(rows: pl.DataFrame, x: Spec, y: Spec) -> Spec:
    """A layer with a thin line for each `storm_id`, which shows its `label` when pointed at."""
    encoding = {"x": x, "y": y, "detail": {"field": "storm_id"}, "tooltip": tips(label="Storm")}
    return {"data": data(rows), "mark": {"type": "line", "color": GREY, "strokeWidth": 1}, "encoding": encoding}


def bars(rows: pl.DataFrame, name: str, x: Spec, colour: Spec | None = None) -> Spec:
    """A bar for each row, in their order, with a whisker from `low` to `high` where the rows have those."""
    y = {"y": names(name, rows[name])}
    tip = _finer({"field": x["field"], "title": x["title"], "format": x["axis"]["format"]})
    x = {**x, "axis": {**x["axis"], "grid": True, "tickCount": {"expr": "ceil(room / 150)"}}}
    encoding = {**y, "x": x, "color": colour or {"value": BLUE}, "tooltip": [*tips(**{name: "Name"}), tip]}
    layers = [{"mark": {"type": "bar", "height": {"band": 0.78}}, "encoding": encoding}]
    if _has_intervals(rows):
        whisker = {**y, "x": {**x, "field": "low"}, "x2": {"field": "high"}}
        layers.append({"mark": {"type": "rule", "color": INK, "strokeWidth": 1.25}, "encoding": whisker})
    return {
        "data": data(rows),
        "height": max(ROW_HEIGHT * rows.height, min(120, 30 * rows.height), 30),
        "layer": layers,
    }


def _has_intervals(rows: pl.DataFrame) -> bool:
    return "low" in rows.columns and rows["low"].count() > 0


def _finer(tip: Spec) -> Spec:
    """An axis has round numbers, and the values between them need decimals."""
    return {**tip, "type": "quantitative", "format": ".1%" if "%" in tip["format"] else ",.3~f"}
