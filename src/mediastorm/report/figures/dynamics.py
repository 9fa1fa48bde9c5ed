"""Figures of how large storms are, how long they last and when they peak."""

import numpy as np
import polars as pl

from mediastorm import wording
from mediastorm.analyses.catalogue import FEWEST_STORMS, TOO_FEW
from mediastorm.analyses.dynamics import FIRST_LATE_DAY, LAST_EARLY_DAY
from mediastorm.errors import InputError
from mediastorm.report import charts
from mediastorm.report.figure import Drawing, Spec
from mediastorm.report.source import Source, listed_storms, scope_caveat
from mediastorm.report.theme import BLUE, MUTED, SKY

CURVE_DAYS = 60
SHAPES = {
    "early": f"Early: day 0 to {LAST_EARLY_DAY}",
    "middle": f"Middle: day {LAST_EARLY_DAY + 1} to {FIRST_LATE_DAY - 1}",
    "late": f"Late: from day {FIRST_LATE_DAY}",
    "double": "Two peaks",
}


def mean_curve(source: Source) -> Drawing:
    whole, means = _whole_storms(source), source.table("mean_curve").filter(pl.col("day") <= CURVE_DAYS)
    few, panels = whole.height < FEWEST_STORMS, []
    days = source.table("storm_days").join(whole.select("storm_id", "label"), on="storm_id", maintain_order="left")
    for measure, title in (("articles", "Articles"), ("states", "States with coverage")):
        rows = means.filter(measure=measure).select("day", "mean", "low", "high")
        if rows["mean"].count():
            x, y = (
                charts.quantity("day", "Days since the storm’s start", ",d", nice=False),
                charts.quantity("mean", title),
            )
            panels.append(charts.lines(rows, x, y))
            if few:
                each = days.filter(pl.col("day") <= CURVE_DAYS).select("storm_id", "label", "day", mean=measure)
                panels[-1]["layer"].insert(0, charts.each_storm(each, x, y))
    articles = means.filter(measure="articles").drop_nulls("mean")
    top = articles.sort("mean", descending=True, maintain_order=True).row(0, named=True)
    halved = articles.filter(pl.col("day") > top["day"], pl.col("mean") < top["mean"] / 2)["day"]
    finding = (
        f"Mean coverage is highest on day {top['day']}, at {wording.count(round(top['mean'], 1), 'article')}"
        f"{wording.interval(top, wording.amount)}"
        + (f", and first falls below half of that on day {halved[0]}." if len(halved) else ".")
    )
    caption = (
        f"The mean of {wording.count(whole.height, 'storm')} not cut off by the corpus, for up to {CURVE_DAYS} days. "
        f"The start is day 0, and a storm that is over counts as zero. "
        f"{TOO_FEW + ' Grey lines are the storms themselves.' if few else charts.BANDS}"
    ) + " The curve of states needs each outlet’s state, from --outlets." * (len(panels) == 1)
    return Drawing(panels, finding, caption)


def duration_ecdf(source: Source) -> Drawing:
    whole, table = _whole_storms(source), source.table("duration_ecdf")
    kinds = {kind: colour for kind, colour in (("storms", BLUE), ("other stories", MUTED)) if kind in table["kind"]}
    longest = table.sort("days")["days"][-1]
    ends = [
        table.group_by("kind", maintain_order=True).agg(days=pl.lit(day), share=pl.lit(share))
        for day, share in ((0, 0.0), (longest, 1.0))
    ]
    steps = pl.concat([table, *ends], how="diagonal_relaxed").unique(
        ["kind", "days"], keep="first", maintain_order=True
    )
    x = charts.quantity("days", "Duration in days", ",d", nice=False)
    y = charts.quantity("share", "Share that last this long or less", ".0%", domain=[0, 1])
    panel = charts.lines(steps.drop("count"), x, y, charts.coloured("kind", kinds), interpolate="step-after")
    median = float(np.median(whole["days"].to_numpy()))
    finding = f"The median storm lasts {wording.count(median, 'day')}."
    if (others := table.filter(kind="other stories")).height:
        as_long = others.filter(pl.col("days") >= median)["count"].sum()
        finding += f" Of other stories, {wording.percent(int(as_long) / int(others['count'].sum()), 1)} last as long."
    caption = (
        "Other stories have two articles or more. What the corpus cuts off is left out. The rule asks that a storm "
        f"last {wording.count(source.settings.storms.min_days, 'day')} or more. "
        f"{TOO_FEW if whole.height < FEWEST_STORMS else charts.BANDS}"
    )
    return Drawing([panel], finding, caption)


def distributions(source: Source) -> Drawing:
    storms = source.table("storm_list").with_columns(
        label=listed_storms(source)["label"], days=pl.when(~pl.col("cut_off")).then("days")
    )
    titles = {
        "articles": "Articles",
        "peak_day": "Days from start to peak",
        "days": "Duration in days",
        "national_share": "Share from national outlets",
    }
    known = [feature for feature in titles if storms[feature].count()]
    drawn = _each if storms.height < FEWEST_STORMS else _histogram
    panels = [drawn(storms, charts.quantity(name, titles[name], ".0%" if "share" in name else ",d")) for name in known]
    sizes = storms["articles"].sort()
    finding = f"The only storm has {wording.count(sizes[0], 'article')}."
    if storms.height > 1:
        finding = (
            f"Storms have {sizes[0]:,} to {sizes[-1]:,} articles. "
            f"The largest holds {wording.percent(sizes[-1] / int(sizes.sum()))} of all storm articles."
        )
    caption = "Storms that the corpus cuts off are left out of the peak day and the duration."
    if "national_share" in known:
        caption += f" {scope_caveat(storms)}"
    else:
        caption += " The national share needs each outlet’s scope, from --outlets."
    return Drawing(panels, finding, caption)


def peak_shapes(source: Source) -> Drawing:
    whole, shapes = _whole_storms(source), source.table("peak_shapes")
    rows = shapes.select("share", "low", "high", name=pl.col("shape").replace_strict(SHAPES))
    counts = dict(shapes.select("shape", "storms").rows())
    finding = (
        f"Of {wording.count(whole.height, 'storm')} not cut off, {counts['early']} peaked early, {counts['middle']} in "
        f"between, {counts['late']} late and {counts['double']} twice."
    )
    caption = "The start is day 0. " + (TOO_FEW if whole.height < FEWEST_STORMS else charts.WHISKERS)
    return Drawing(
        [charts.bars(rows, "name", charts.quantity("share", "Share of storms", ".0%"), {"value": SKY})],
        finding,
        caption,
    )


def _whole_storms(source: Source) -> pl.DataFrame:
    whole = listed_storms(source).filter(~pl.col("cut_off"))
    if whole.is_empty():
        raise InputError("every storm is cut off by the corpus, so no duration or peak is known. Add more days.")
    return whole


def _each(storms: pl.DataFrame, x: Spec) -> Spec:
    named = storms.select(x["field"], name=pl.format("{} ({})", "label", "start"))
    return charts.bars(named.with_columns(charts.distinct("name")).drop_nulls(), "name", x)


def _histogram(storms: pl.DataFrame, x: Spec) -> Spec:
    """Sizes span orders of magnitude, so their bins double."""
    values = storms[x["field"]].drop_nulls().to_numpy()
    if x["field"] == "articles":
        edges = 2.0 ** np.arange(np.floor(np.log2(values.min())), np.floor(np.log2(values.max())) + 2)
        x = {**x, "title": "Articles (log scale)", "scale": {"type": "log", "base": 2, "nice": False}}
        x["axis"]["values"] = edges.tolist()
    elif x["field"] == "national_share":
        edges = np.arange(11) / 10
    else:
        width = next((width for width in (1, 2, 5, 10, 20) if values.max() < 22 * width), 50)
        edges = np.arange(0, values.max() + width + 1, width)
    bins = pl.DataFrame({x["field"]: edges[:-1], "under": edges[1:], "storms": np.histogram(values, edges)[0]})
    form = x["axis"]["format"]
    encoding = {
        "x": x,
        "x2": {"field": "under"},
        "y": charts.quantity("storms", "Storms", ",d"),
        "y2": {"datum": 0},
        "tooltip": charts.tips(**{x["field"]: ("From", form)}, under=("To under", form), storms=("Storms", "d")),
    }
    return {"data": charts.data(bins), "height": 150, "mark": {"type": "rect", "xOffset": 1}, "encoding": encoding}
