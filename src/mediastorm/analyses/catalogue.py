"""Every table of the analyses: what a row is, and its columns.

`study.table(name)` returns one. A table that cannot be made raises an InputError, and `study.why_not(name)` gives
its reason beforehand. `study.note(name)` says why part of a table that was made is null or absent.

Shares run from 0 to 1. `low` and `high` bound the 95% interval, from resampling storms, of the estimate before them.
They and the p-values are null with fewer than FEWEST_STORMS storms: `per_storm` names the table to show then.
"""

from dataclasses import dataclass
from typing import Any

import polars as pl

from mediastorm.metrics.resampling import FEWEST_UNITS

FEWEST_STORMS = FEWEST_UNITS
TOO_FEW = f"With under {FEWEST_STORMS} storms there is no interval or test."
NO_TOPIC = 0  # how an article without one is stored
ALL, WITHOUT_STORM, WITHOUT_WIRE = "all", "without the storm", "without wire copy"  # the values of `sample`

TEXT, COUNT, REAL, DAY, FLAG = pl.String, pl.Int64, pl.Float64, pl.Date, pl.Boolean
Columns = dict[str, tuple[Any, str]]


@dataclass(frozen=True)
class Table:
    row: str
    paper: str  # the paper's table or figure that it holds, if any
    columns: Columns
    per_storm: str | None = None

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema({name: kind for name, (kind, _) in self.columns.items()})


_STORM: Columns = {"storm_id": (TEXT, "The storm")}
_OUTLET: Columns = {"outlet": (TEXT, "The outlet")}
_DATED: Columns = {"date": (DAY, "The day"), "day": (COUNT, "Days since the storm's start")}
_INTERVAL: Columns = {"low": (REAL, "Lower end of the 95% interval"), "high": (REAL, "Upper end of the 95% interval")}
_GATE: Columns = {"sample": (TEXT, f"`{ALL}`, or `{WITHOUT_STORM}`: less its articles and the rest of its stories")}
_WIRE: Columns = {"sample": (TEXT, f"`{ALL}` or `{WITHOUT_WIRE}`")}
_NODES: Columns = {
    **_WIRE,
    "rank": (COUNT, "Place by excess, from 1"),
    "node": (TEXT, "The outlet, or the group of outlets"),
    "outlets": (COUNT, "Outlets in the node"),
    "storms": (COUNT, "Storms that it covered"),
    "articles": (COUNT, "Its storm articles"),
    "leads": (COUNT, "Weight of its edges to other nodes"),
    "follows": (COUNT, "Weight of their edges to it"),
    "net": (COUNT, "Leads less follows: the paper's net influence"),
    "expected": (REAL, "Mean net influence when each storm's articles are shuffled among its outlets"),
    "excess": (REAL, "Net less expected"),
    **_INTERVAL,
    "p_value": (REAL, "Two-sided, against the shuffles"),
    "p_adjusted": (REAL, "The same, allowing for the number of nodes"),
}
_EDGES: Columns = {
    **_WIRE,
    "source": (TEXT, "The node that published before"),
    "target": (TEXT, "The node whose first article followed"),
    "weight": (COUNT, "Storms in which it did, summed over the nodes' pairs of outlets"),
    **_INTERVAL,
    "expected": (REAL, "Mean weight in the shuffles"),
}

CATALOGUE = {
    "outlets": Table(
        "an outlet of the corpus, with the other columns of your outlet tables",
        "",
        {
            **_OUTLET,
            "articles": (COUNT, "Its articles"),
            "storm_articles": (COUNT, "Those in storms"),
            "matched": (FLAG, "An outlet table lists it"),
            "scope": (TEXT, "`national` or `local`"),
            "reliability": (TEXT, "`reliable`, `mixed` or `unreliable`"),
            "leaning": (TEXT, "Its political leaning"),
            "state": (TEXT, "Its state"),
            "owner": (TEXT, "Its owner"),
            "type": (TEXT, "`local`, or `national` and its reliability"),
        },
    ),
    "unmatched_outlets": Table(
        "an outlet of the corpus that no outlet table lists", "", {**_OUTLET, "articles": (COUNT, "Its articles")}
    ),
    "storm_list": Table(
        "a storm",
        "Table 4, Figure 10",
        {
            **_STORM,
            "label": (TEXT, "Its label"),
            "start": (DAY, "Its first day"),
            "peak": (DAY, "Its busiest day, the earliest of equals"),
            "end": (DAY, "Its last day"),
            "days": (COUNT, "Its duration, first to last day inclusive"),
            "articles": (COUNT, "Its articles"),
            "outlets": (COUNT, "Outlets that covered it"),
            "cut_off": (FLAG, "It may run past the corpus, so it stays out of duration and peak figures"),
            "peak_day": (COUNT, "Days from start to peak; null if cut off"),
            "shape": (TEXT, "Its peak: `early`, `middle`, `late` or `double`; null if cut off"),
            "national_share": (REAL, "Share of national outlets in its articles of known scope"),
            "known_scope_share": (REAL, "Share of its articles whose outlet's scope is known"),
            "states": (COUNT, "States with an outlet that covered it"),
            "wire_share": (REAL, "Share of its articles that are wire copy"),
            "topic": (COUNT, "The topic with the highest summed share in its articles"),
            "topic_name": (TEXT, "That topic's name"),
        },
    ),
    "storm_summary": Table(
        "a feature of the storms",
        "Table 2",
        {
            "feature": (TEXT, "`articles`, `days`, `outlets`, `national_share`, `peak_day` or `wire_share`"),
            "storms": (COUNT, "Storms for which it is known"),
            "min": (REAL, "Its least value"),
            "max": (REAL, "Its greatest"),
            "median": (REAL, "Its median"),
            "mean": (REAL, "Its mean"),
            **_INTERVAL,
        },
        "storm_list",
    ),
    "storm_days": Table(
        "a day of a storm; counts are null on a day that the corpus lacks",
        "Figure 2",
        {
            **_STORM,
            **_DATED,
            "articles": (COUNT, "The storm's articles"),
            "outlets": (COUNT, "Outlets that covered it"),
            "states": (COUNT, "States with an outlet that covered it"),
            "share": (REAL, "Its share of the day's articles; null for a search's hits without `--totals`"),
        },
    ),
    "storm_firsts": Table(
        "an outlet's first confident article on a storm, in order of time",
        "",
        {
            **_STORM,
            **_OUTLET,
            "rank": (COUNT, "Its place, from 1. Outlets that cannot be ordered share one"),
            "time": (pl.Datetime("us"), "When it appeared, in the study's time zone"),
            "has_time": (FLAG, "The time of day is known"),
            "article_id": (TEXT, "The article"),
            "wire": (FLAG, "It is wire copy"),
            "articles": (COUNT, "All the outlet's articles on the storm"),
        },
    ),
    "storm_mode": Table(
        "a window in which an outlet is in storm mode",
        "Section 3.4",
        {**_STORM, **_OUTLET, "date": (DAY, "The window's last day"), "share": (REAL, "The storm's share of it")},
    ),
    "panel": Table(
        "a storm, an outlet that covered it, and a day of the storm on which that outlet published anything",
        "",
        {
            **_STORM,
            **_OUTLET,
            **_DATED,
            "articles": (COUNT, "The outlet's articles on the storm"),
            "wire_articles": (COUNT, "Those that are wire copy"),
            "outlet_articles": (
                COUNT,
                "All its articles that day; null, as are the next two, if its output is unknown",
            ),
            "share": (REAL, "The storm's share of them"),
            "storm_mode": (FLAG, "It is in storm mode in the window that ends that day"),
        },
    ),
    "mean_curve": Table(
        "a day since the start, over the storms that are not cut off",
        "Figure 3",
        {
            "measure": (TEXT, "`articles` or `states`"),
            "day": _DATED["day"],
            "storms": (COUNT, "Storms in the mean. One that is over counts as zero"),
            "mean": (REAL, "Their mean count"),
            **_INTERVAL,
        },
        "storm_days",
    ),
    "duration_ecdf": Table(
        "a duration",
        "Figure 4",
        {
            "kind": (TEXT, "`storms`, or `other stories` of two articles or more"),
            "days": (COUNT, "The duration"),
            "count": (COUNT, "How many last that long"),
            "share": (REAL, "Share that last that long or less"),
            **_INTERVAL,
        },
        "storm_list",
    ),
    "peak_shapes": Table(
        "a kind of peak",
        "Section 4.3",
        {
            "shape": (TEXT, "`early`, `middle`, `late` or `double`"),
            "storms": (COUNT, "Storms that have it"),
            "share": (REAL, "Their share of the storms that are not cut off"),
            **_INTERVAL,
        },
        "storm_list",
    ),
    "wire_copy": Table(
        "an article whose text is nearly that of one at another outlet",
        "",
        {"article_id": (TEXT, "The article"), **_OUTLET, "date": (DAY, "Its day"), "storm_id": (TEXT, "Its storm")},
    ),
    "topics": Table(
        "a topic",
        "",
        {
            "topic": (COUNT, "Its number, from 1"),
            "name": (TEXT, "Its first terms, or your `--topic-name`"),
            "terms": (pl.List(pl.String), "Its commonest terms"),
            "articles": (COUNT, "Articles whose top topic it is"),
            "share": (REAL, "Their share of the articles that have a topic"),
        },
    ),
    "article_topics": Table(
        "an article that is no repeat, with each topic's share in `topic_1`, `topic_2` and so on",
        "",
        {"article_id": (TEXT, "The article"), "topic": (COUNT, "Its top topic; null if it has no usable word")},
    ),
    "topic_shares": Table(
        "a topic, in order of difference",
        "Figures 5, 11 and 12",
        {
            "topic": (COUNT, "The topic"),
            "name": (TEXT, "Its name"),
            "storms": (COUNT, "Storms whose topic it is"),
            "storm_share": (REAL, "Share of storm articles whose top topic it is"),
            "other_share": (REAL, "The same for all other articles"),
            "difference": (REAL, "Storm share less other share"),
            **_INTERVAL,
        },
        "storm_list",
    ),
    "topic_skew": Table(
        "a measure of how skewed the storm articles' topics are",
        "Section 5",
        {
            "measure": (TEXT, "`gini`, or `distance`: the share of articles to move to get the others' distribution"),
            "other": (REAL, "Its value for the other articles"),
            "storm": (REAL, "Its value for storm articles"),
            **_INTERVAL,
            "chance": (REAL, "Its mean if storms as large and as focused drew their topics as other stories do"),
            "p_value": (REAL, "One-sided, against those draws"),
        },
        "storm_list",
    ),
    "gatekeeping": Table(
        "a day from 14 before a storm's start to 14 after",
        "Figure 6",
        {
            **_GATE,
            "day": _DATED["day"],
            "storms": (COUNT, "Storms for which the corpus has that day"),
            "share": (REAL, "Mean share of the storm's topic among the outlets that cover it"),
            **_INTERVAL,
            "placebo": (REAL, "The same around placebo dates"),
        },
        "gatekeeping_storms",
    ),
    "gatekeeping_storms": Table(
        "such a day of one storm",
        "",
        {**_GATE, **_STORM, "day": _DATED["day"], "share": (REAL, "Its topic's share; null if the day is missing")},
    ),
    "gatekeeping_effect": Table(
        "a measure of the rise in the topic's share",
        "Section 6.1",
        {
            **_GATE,
            "measure": (TEXT, "`mean` of days 0 to 14, or their `peak`, as in the paper"),
            "storms": (COUNT, "Storms with days on both sides of their start"),
            "before": (REAL, "Mean share on days -14 to -1"),
            "rise": (REAL, "The measure less the share before"),
            **_INTERVAL,
            "placebo": (REAL, "Mean rise around placebo dates"),
            "excess": (REAL, "Rise less placebo"),
            "p_value": (REAL, "One-sided, against the placebo dates"),
        },
        "gatekeeping_storms",
    ),
    "influence": Table("one of the 200 outlets with most storm articles", "Section 6.2", _NODES, "storm_firsts"),
    "influence_edges": Table("a pair of those", "Section 6.2", _EDGES, "storm_firsts"),
    "national_influence": Table(
        "one of the 20 reliable national outlets with most storm articles", "Figure 7", _NODES, "storm_firsts"
    ),
    "national_influence_edges": Table("a pair of those", "Figure 7", _EDGES, "storm_firsts"),
    "type_influence": Table("a `type` of outlet, among the top 200", "Figure 8", _NODES, "storm_firsts"),
    "type_influence_edges": Table("a pair of those, or one and itself", "Figure 8", _EDGES, "storm_firsts"),
    "influence_ties": Table(
        "a network",
        "",
        {
            "network": (TEXT, "`influence`, `national_influence` or `type_influence`"),
            **_WIRE,
            "edges": (COUNT, "Times that an outlet published before another's first article"),
            "ties": (COUNT, "Times that it only did so at the same time, or on the same day with no time"),
            "share": (REAL, "Ties over ties and edges"),
        },
    ),
}
