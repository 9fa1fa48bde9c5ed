"""Figures of who publishes on storms before whom."""

import polars as pl

from mediastorm import wording
from mediastorm.analyses.catalogue import ALL, FEWEST_STORMS, WITHOUT_WIRE
from mediastorm.analyses.influence import NATIONAL_OUTLETS
from mediastorm.errors import InputError
from mediastorm.report import charts
from mediastorm.report.figure import Drawing
from mediastorm.report.ring import ring
from mediastorm.report.source import Source
from mediastorm.report.theme import ORANGE, SKY

RANKED = 10  # at each end
MOST_EDGES, NAMED = 40, 3


def ranking(source: Source, table: str, by: str | None = None) -> Drawing:
    both = source.table(table, by)
    nodes = both.filter(sample=ALL).sort("rank")
    unwired = both.filter(sample=WITHOUT_WIRE).select("node", unwired="excess")
    nodes = nodes.join(unwired, on="node", how="left", maintain_order="left")
    shown = nodes if nodes.height <= 2 * RANKED else pl.concat([nodes.head(RANKED), nodes.tail(RANKED)])
    shown = shown.select("node", "excess", "low", "high", "unwired", "net", "expected", kind=pl.lit("All articles"))
    x = charts.quantity("excess", "Net leads above chance")
    colour = charts.coloured("kind", {"All articles": SKY, "Without wire copy": ORANGE})
    panel = charts.bars(shown, "node", x, colour)
    bar = panel["layer"][0]["encoding"]
    numbers = {"net": "Net leads", "expected": "By chance", "excess": "Excess", "unwired": "Without wire copy"}
    bar["tooltip"] = charts.tips(node="Name", **{field: (title, ",.1~f") for field, title in numbers.items()})
    dots = {**bar, "x": {**bar["x"], "field": "unwired"}, "color": {"datum": "Without wire copy"}}
    panel["layer"].append({"mark": {"type": "circle", "size": 50, "opacity": 1}, "encoding": dots})

    top = nodes.row(0, named=True)
    finding = (
        f"{top['node']} ranks first, with net leads of {wording.signed(top['net'])} where chance gives "
        f"{wording.signed(top['expected'])}: an excess of {wording.signed(top['excess'])}"
        f"{wording.interval(top, wording.signed)}"
    ) + ("." if top["unwired"] is None else f", and {wording.signed(top['unwired'])} without wire copy.")
    if tested := nodes["p_adjusted"].count():
        clear = nodes.filter(pl.col("p_adjusted") <= wording.LEVEL)
        sides = {"earlier": clear.filter(pl.col("excess") > 0), "later": clear.filter(pl.col("excess") < 0).reverse()}
        said = [f"{_some(own['node'])} came {side}" for side, own in sides.items() if own.height]
        verdict = f"{', and '.join(said) or 'none came earlier or later'} than"
        finding += (
            f" Of the {tested:,} with enough storms to test, {verdict} chance would have it, at the 5% level and "
            "allowing for their number."
        )
    else:
        finding += f" None covered {FEWEST_STORMS} storms, so this order may be chance."
    ties = source.table("influence_ties", by).filter(network=table, sample=ALL)["share"].drop_nulls()
    caption = (
        "Net leads are the times that it published in the two days before another’s first article on a storm, less "
        "the reverse. Chance shuffles each storm’s articles among its outlets, keeping their counts."
        + f" {charts.WHISKERS}" * bool(shown["low"].count())
        + f" Those with under {FEWEST_STORMS} storms have none." * (0 < shown["low"].count() < shown.height)
        + "".join(f" Ties, {wording.percent(share, 1)} of all pairs, count for neither." for share in ties)
        + f" The first and last {RANKED} of {nodes.height} are shown." * (shown.height < nodes.height)
    )
    return Drawing([panel], finding, caption)


def network(source: Source, table: str, by: str | None = None) -> Drawing:
    nodes = source.table(table, by).filter(sample=ALL).sort(-pl.col("articles"), "node").head(NATIONAL_OUTLETS)
    among = pl.all_horizontal(pl.col("source", "target").is_in(nodes["node"].implode()))
    edges = source.table(f"{table}_edges", by).filter(among, pl.col("source") != pl.col("target"), sample=ALL)
    if edges.is_empty():
        raise InputError("none of them published in the two days before another. Add outlets, or times of day.")
    edges = edges.select("source", "target", "weight").sort(-pl.col("weight"), "source", "target")
    ends = pl.concat([edges.select(node="source", net="weight"), edges.select(node="target", net=-pl.col("weight"))])
    nodes = (
        nodes.select("node")
        .join(ends.group_by("node").sum(), on="node", how="left")
        .with_columns(pl.col("net").fill_null(0))
        .sort("net", "node", descending=[True, False])
    )
    top = nodes.row(0, named=True)
    finding = (
        f"Of these {nodes.height}, none has a higher net influence than {top['node']}, at "
        f"{wording.signed(top['net'])}. These are raw counts, in which those who publish much also lead by chance."
    )
    caption = (
        "An arrow counts the times that an outlet published in the two days before another’s first article on a storm. "
        "Net influence is outgoing less incoming. It sets a circle’s size, falls clockwise from the top, and is above "
        "zero where a circle is blue."
    )
    if edges.height > MOST_EDGES:
        heaviest = [pl.int_range(pl.len()).over(end) < 2 for end in ("source", "target")]
        edges = edges.filter(pl.any_horizontal(heaviest))
        caption += " Each one’s two heaviest arrows out and in are drawn."
    return Drawing([ring(nodes, edges)], finding, caption)


def _some(names: pl.Series) -> str:
    others = len(names) - NAMED
    return wording.listed([*names.head(NAMED), *[wording.count(others, "other")] * (others > 0)])
