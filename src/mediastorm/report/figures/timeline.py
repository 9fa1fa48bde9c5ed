"""All storms' daily curves on the corpus's calendar."""

import itertools
import textwrap
from typing import Any

import polars as pl

from mediastorm import wording
from mediastorm.report import charts
from mediastorm.report.figure import Drawing
from mediastorm.report.source import Source, listed_storms
from mediastorm.report.theme import GREY, PALETTE

HEIGHT, AXIS_WIDTH, HEADROOM = 340, 60, 1.18
ROOMS = (0, 350, 520, 760, 1000, 100_000)  # labels are placed once for each range of widths
NARROWEST = 290
LETTER_WIDTH, LINE_HEIGHT, LABEL_LETTERS, MOST_LABELS = 6.6, 17, 30, 18
LIFTS = range(0, 200, 9)
ALIGNS = {"center": 0.5, "left": 0, "right": 1}  # the part of a label that is left of its peak
Box = tuple[float, float, float, float]


def timeline(source: Source) -> Drawing:
    days = source.table("storm_days")
    first, last = pl.concat([source.audit.dated_days()["day"], days["date"]]).sort().gather([0, -1])
    curves = days.group_by("storm_id").agg(count=pl.col("articles"), top=pl.max("articles"))
    storms = listed_storms(source).join(curves, on="storm_id").sort("top", "storm_id", descending=[True, False])
    ceiling, calendar_days = HEADROOM * storms["top"][0], (last - first).days + 1
    peaks = storms.select(
        "anchor",
        "label",
        across=((pl.col("peak") - first).dt.total_days() + 0.5) / calendar_days,
        up=pl.col("top") / ceiling,
    )
    labels = pl.DataFrame(
        {**label, "least": least, "most": most}
        for least, most in itertools.pairwise(ROOMS)
        for label in _labels(peaks, max(least, NARROWEST) - AXIS_WIDTH)
    )
    named = storms.join(labels, on="anchor", how="semi").sort("peak", "storm_id")["anchor"]
    colours = pl.col("anchor").replace_strict(dict(zip(named, itertools.cycle(PALETTE))), default=GREY)
    shown = storms.select("anchor", "label", "start", "peak", "days", "articles", "top", colour=colours)
    # A curve comes down to the axis, except at an edge of the corpus.
    before, after = (pl.when(inside).then(0) for inside in (pl.col("start") > first, pl.col("end") < last))
    outlines = storms.select(count=pl.concat_list(before, "count", after), day=pl.int_ranges(-1, pl.col("days") + 1))

    x, y = charts.calendar("date", first, last), charts.quantity("count", "Articles a day", ",d", domain=[0, ceiling])
    colour = {"field": "colour", "type": "nominal", "scale": None}
    tooltip = charts.tips(label="Storm", start="Start", days=("Days", "d"), articles=("Articles", ",d"))
    faint = {"expr": f"datum.colour == '{GREY}' ? 0.14 : 0.3"}
    mark = {"fillOpacity": faint, "strokeWidth": 1.1, "strokeJoin": "round", "cursor": "pointer", "invalid": "filter"}
    areas = {
        "data": charts.data(shown.hstack(outlines).sort(pl.col("colour") != GREY, maintain_order=True)),
        "transform": [{"flatten": ["count", "day"]}, charts.DATE_FROM_START],
        "mark": {"type": "area", **mark},
        "encoding": {"x": x, "y": {**y, "stack": None}, "detail": {"field": "anchor"}, "tooltip": tooltip}
        | {"fill": colour, "stroke": colour},
    }
    at_peak = {"x": {**x, "field": "peak"}, "y": {**y, "field": "top"}, "tooltip": tooltip}
    worded = {**at_peak, "y": {**y, "field": "raised"}, "text": {"field": "text"}}
    text = {"type": "text", "align": {"expr": "datum.align"}, "baseline": "bottom", "dy": -4, "cursor": "pointer"}
    labels = labels.join(shown, on="anchor", maintain_order="left").with_columns(raised=ceiling * pl.col("up"))
    annotations = {
        "data": charts.data(labels),
        "transform": [{"filter": "datum.least <= room && room < datum.most"}],
        "layer": [
            {"mark": {"type": "rule", "color": GREY}, "encoding": {**at_peak, "y2": {"field": "raised"}}},
            {"mark": text | charts.HALO, "encoding": worded},
            {"mark": {"type": "circle", "size": 30, "opacity": 1}, "encoding": {**at_peak, "color": colour}},
            {"mark": text, "encoding": worded},
        ],
    }
    largest = storms.sort("articles", descending=True, maintain_order=True).row(0, named=True)
    finding = (
        f"A storm was under way on {days['date'].n_unique():,} of {calendar_days:,} days. "
        f"The {'largest' if storms.height > 1 else 'only one'}, “{largest['label']}”, had "
        f"{wording.count(largest['articles'], 'article')} in {wording.count(largest['days'], 'day')}."
    )
    caption = "Each shape is one storm’s articles a day."
    caption += " The tallest are named where there is room. Colours only tell storms apart." * (storms.height > 1)
    return Drawing([{"height": HEIGHT, "layer": [areas, annotations]}], finding, caption)


def _labels(peaks: pl.DataFrame, width: float) -> list[dict[str, Any]]:
    """Name the tallest storms first, each at the lowest free place above its peak. A box is left, right, low, high."""
    tallest = [
        (anchor, _shortened(label, width / 45), across * width, up * HEIGHT)
        for anchor, label, across, up in peaks.head(MOST_LABELS).rows()
    ]
    spires, labels = [(x - 3, x + 3, 0.0, y - 2) for _, _, x, y in tallest], []
    taken: list[Box] = []

    def meets(box: Box, others: list[Box]) -> bool:
        return any(
            box[0] <= other[1] and other[0] <= box[1] and box[2] < other[3] and other[2] < box[3] for other in others
        )

    for place, (anchor, text, x, y) in enumerate(tallest):
        length = LETTER_WIDTH * len(text)
        skies = [(at, at, top, top + 2 * LINE_HEIGHT) for _, _, at, top in tallest[place + 1 :]]
        # A place that leaves room above the lower peaks is tried first.
        tries = [*itertools.product([skies], LIFTS[:3], ALIGNS), *itertools.product([skies[:0]], LIFTS, ALIGNS)]
        for spared, lift, align in tries:
            left, low = x - ALIGNS[align] * length, y + lift
            box, leader = (left - 3, left + length + 3, low, low + LINE_HEIGHT), (x, x, y - 4, low)
            inside = left >= 0 and left + length <= width and box[3] <= HEIGHT
            if inside and not meets(box, spires + taken + spared) and not meets(leader, taken):
                taken += [box, leader]
                labels.append({"anchor": anchor, "text": text, "align": align, "up": low / HEIGHT})
                break
    return labels


def _shortened(label: str, letters: float) -> str:
    while len(label) > letters and ", " in label:
        label = label.rpartition(", ")[0]
    return (textwrap.wrap(label, LABEL_LETTERS, max_lines=1, placeholder="…") or [""])[0]
