"""The figure of a storm's topic around its start."""

import polars as pl

from mediastorm import wording
from mediastorm.analyses.catalogue import ALL, TOO_FEW, WITHOUT_STORM
from mediastorm.errors import InputError
from mediastorm.report import charts
from mediastorm.report.figure import Drawing
from mediastorm.report.source import Source, listed_storms
from mediastorm.report.theme import BLUE, MUTED, ORANGE

SAMPLES = {ALL: "All articles", WITHOUT_STORM: "Without the storm’s own"}
PLACEBO = "Around placebo dates"


def curves(source: Source) -> Drawing:
    means, effects = source.table("gatekeeping"), source.table("gatekeeping_effect").filter(measure="mean")
    if effects.is_empty():
        raise InputError("no storm has enough days on both sides of its start. Add earlier days to the corpus.")
    every, rest = (effects.filter(sample=sample).row(0, named=True) for sample in SAMPLES)
    placebo = means.filter(sample=WITHOUT_STORM).select("day", share="placebo", sample=pl.lit(PLACEBO))
    rows = means.select("day", "share", "low", "high", pl.col("sample").replace_strict(SAMPLES))
    x = charts.quantity("day", "Days since the storm’s start", ",d", nice=False)
    y = charts.quantity("share", "Share of coverage on the storm’s topic", ".1~%", zero=False)
    x["axis"]["values"] = [-14, -7, 0, 7, 14]
    rows = pl.concat([rows, placebo], how="diagonal")
    colours = {SAMPLES[ALL]: BLUE, SAMPLES[WITHOUT_STORM]: ORANGE, PLACEBO: MUTED}
    panels = [charts.lines(rows, x, y, charts.coloured("sample", colours), height=300)]
    if few := every["low"] is None:
        labels = listed_storms(source).select("storm_id", "label")
        each = source.table("gatekeeping_storms").join(labels, on="storm_id", maintain_order="left")
        y["scale"], panels = {"domain": [0, each["share"].max()], "nice": True}, []
        for sample, name in SAMPLES.items():
            colour = charts.coloured("sample", {name: colours[name], PLACEBO: MUTED})
            panels.append(charts.lines(rows.filter(pl.col("sample").is_in([name, PLACEBO])), x, y, colour))
            panels[-1]["layer"].insert(0, charts.each_storm(each.filter(sample=sample), x, y))
    for panel in panels:
        panel["layer"].append(charts.marker("x", 0))
    finding = (
        f"From the two weeks before a storm’s start to the two weeks from it, its topic’s share of coverage changes by "
        f"{wording.points(every['rise'])} percentage points{wording.interval(every, wording.points)}, from "
        f"{wording.percent(every['before'], 1)}. Without the storm’s own articles the change is "
        f"{wording.points(rest['rise'])}{wording.interval(rest, wording.points)}, against "
        f"{wording.points(rest['placebo'])} around placebo dates"
    )
    if few:
        finding += "."
    else:
        verdict = "are associated with" if rest["p_value"] <= wording.LEVEL else "show no clear association with"
        finding += f" (one-sided {wording.chance(rest['p_value'])})."
        finding += f" So storms here {verdict} more other coverage of their topic."
    peak = source.table("gatekeeping_effect").filter(measure="peak")
    highest = [wording.points(peak.filter(sample=sample)["rise"].item()) for sample in SAMPLES]
    caption = (
        f"The mean of {wording.count(every['storms'], 'storm')}, among the outlets that covered each. Placebo dates "
        f"are other days, for the same topics and outlets. Up to the highest day, as the storms paper measures it, the "
        f"changes are {wording.listed(highest)}, against {wording.points(peak['placebo'][0])} around placebo dates. "
    ) + (f"{TOO_FEW} Thin lines are the storms themselves." if few else charts.BANDS)
    if rest["rise"] < 0:
        finding += " A small fall is to be expected, since a storm also takes in articles that would have run anyway."
    return Drawing(panels, finding, caption)
