"""Who publishes on storms before whom, and how much of that their output alone would give."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from mediastorm.analyses.catalogue import ALL, WITHOUT_WIRE
from mediastorm.analyses.inputs import AnalysisInputs
from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.metrics.resampling import estimate, if_enough, resample, two_sided

LEAD_DAYS = 2
SHUFFLES = 399
NATIONAL_OUTLETS = 20
NEVER = -(2**30)


@dataclass(frozen=True)
class Leads:
    """One storm's edges between some outlets, from the row's to the column's."""

    edges: Array
    expected: Array
    shuffled_nets: Array  # by shuffle and outlet
    ties: int


def leading_outlets(inputs: AnalysisInputs) -> pl.DataFrame:
    """Return the `number` and the `node` of each outlet in the main network."""
    return grouped_outlets(inputs, "outlet")


def grouped_outlets(inputs: AnalysisInputs, column: str) -> pl.DataFrame:
    top = _by_coverage(inputs).head(inputs.settings.network_outlets)
    return top.select("number", node=pl.selectors.by_name(column).as_expr().cast(pl.String)).drop_nulls()


def reliable_national_outlets(inputs: AnalysisInputs) -> pl.DataFrame:
    chosen = _by_coverage(inputs).filter(scope="national", reliability="reliable")
    return chosen.head(NATIONAL_OUTLETS).select("number", node="outlet")


def network(inputs: AnalysisInputs, outlets: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Return the nodes, the edges and the ties of the network among some outlets, with wire copy and without."""
    among = inputs.members.filter("confident").join(
        outlets.select(outlet=pl.col("number").cast(pl.Int32), node=pl.col("node").rank("dense") - 1),
        on="outlet",
        maintain_order="left",
    )
    nodes = outlets.group_by("node").agg(outlets=pl.len()).sort("node")
    parts = [
        [table.with_columns(sample=pl.lit(sample)) for table in _network(members, nodes, inputs.settings.seed)]
        for sample, members in ((ALL, among), (WITHOUT_WIRE, among.filter(~pl.col("wire"))))
    ]
    ranked, edges, ties = (pl.concat(both) for both in zip(*parts, strict=True))
    return ranked, edges, ties


def find_leads(articles: pl.DataFrame, outlets: Array, rng: np.random.Generator) -> Leads:
    """Take one storm's articles in order of time, and the outlet of each, numbered from 0 without gaps."""
    times, days = articles["date"].dt.epoch("us").to_numpy(), articles["day"].to_numpy()
    # Times become places in the order, which a shuffle of the outlets leaves as they are.
    reaches = (np.searchsorted(times, times - LEAD_DAYS * 86_400 * 10**6), np.searchsorted(days, days - LEAD_DAYS))
    before = (np.searchsorted(times, times), np.searchsorted(days, days))
    up_to = (np.searchsorted(times, times, "right"), np.searchsorted(days, days, "right"))
    timed, own = articles["has_time"].to_numpy(), outlets.astype(np.uint16)[None]

    def count(labels: Array, ends: tuple[Array, Array]) -> tuple[Array, Array]:
        edges, nets = _count_edges(labels, int(own.max()) + 1, timed, np.column_stack([*reaches, *ends]))
        return edges.T, nets

    edges, with_ties = count(own, before)[0], count(own, up_to)[0]
    shuffled, nets = count(rng.permuted(np.repeat(own, SHUFFLES, axis=0), axis=1), before)
    return Leads(edges, shuffled / SHUFFLES, nets, int(with_ties.sum() - edges.sum()))


def _by_coverage(inputs: AnalysisInputs) -> pl.DataFrame:
    covering = inputs.outlets.with_row_index("number").filter(pl.col("storm_articles") > 0)
    return covering.sort("storm_articles", "outlet", descending=[True, False])


def _network(members: pl.DataFrame, nodes: pl.DataFrame, seed: int) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    rng, storms, size = np.random.default_rng(seed), members.partition_by("storm"), nodes.height
    weights, expected = np.zeros((len(storms), size, size), np.int32), np.zeros((size, size))
    excess, shuffled_nets = np.zeros((len(storms), size)), np.zeros((SHUFFLES, size))
    articles, ties = np.zeros((len(storms), size), np.int64), 0
    for storm, part in enumerate(storms):
        _, firsts, outlets = np.unique(part["outlet"].to_numpy(), return_index=True, return_inverse=True)
        leads, node = find_leads(part, outlets, rng), part["node"].to_numpy()[firsts].astype(np.int64)
        pairs, in_node = (node[:, None] * size + node).ravel(), np.eye(size)[node]
        weights[storm] = np.bincount(pairs, leads.edges.ravel(), size * size).reshape(size, size)
        by_chance = np.bincount(pairs, leads.expected.ravel(), size * size).reshape(size, size)
        expected += by_chance
        excess[storm] = _net(weights[storm] - by_chance)
        shuffled_nets += leads.shuffled_nets @ in_node
        articles[storm], ties = np.bincount(outlets) @ in_node, ties + leads.ties

    total, taken, covered = weights.sum(axis=0), resample(len(storms), seed), (articles > 0).sum(axis=0)
    single, adjusted = two_sided(_net(total), shuffled_nets)
    ranked = nodes.with_columns(
        storms=covered,
        articles=articles.sum(axis=0),
        leads=total.sum(axis=1) - total.diagonal(),
        follows=total.sum(axis=0) - total.diagonal(),
        net=_net(total),
        expected=_net(expected),
        **estimate("excess", taken @ excess, covered),
        p_value=if_enough(single, covered),
        p_adjusted=if_enough(adjusted, covered),
    )
    sources, targets = np.nonzero(total)
    # Between single outlets a storm adds 0 or 1, so all edges of one weight have one interval.
    kinds = total[sources, targets] if weights.max(initial=0) <= 1 else np.arange(len(sources))
    _, one_each, kind = np.unique(kinds, return_index=True, return_inverse=True)
    intervals = estimate("weight", taken @ weights[:, sources[one_each], targets[one_each]], len(storms))
    edges = pl.DataFrame(intervals)[kind].with_columns(
        source=nodes["node"].gather(sources), target=nodes["node"].gather(targets), expected=expected[sources, targets]
    )
    counts = pl.DataFrame({"edges": [int(total.sum())], "ties": [ties]})
    return (
        ranked.sort(pl.col("excess").round(6), descending=True, maintain_order=True).with_row_index("rank", 1),
        edges.sort("weight", descending=True, maintain_order=True),
        counts.with_columns(share=ties / (pl.col("edges") + ties)),
    )


def _net(edges: Array) -> Array:
    return np.asarray(edges.sum(axis=1) - edges.sum(axis=0))


@compiled
def _count_edges(labellings: Array, outlets: int, timed: Array, spans: Array) -> tuple[Array, Array]:
    """Return the edges to each outlet from each, summed over some labellings, and each labelling's net influence.

    A row of `spans` has the first place that can lead an article by time and by day, and then the end of each.
    """
    edges, nets = np.zeros((outlets, outlets), np.int32), np.zeros((len(labellings), outlets), np.int32)
    latest = np.empty((3, outlets), np.int32)  # each outlet's last earlier article: with a time, without, and any
    for number in range(len(labellings)):
        labels, net, seen = labellings[number], nets[number], np.zeros(outlets, np.bool_)
        latest[:] = NEVER
        by_time = by_day = 0
        for place in range(len(labels)):
            follower = labels[place]
            if seen[follower]:
                continue
            seen[follower] = True
            while by_time < spans[place, 2]:
                if timed[by_time]:
                    latest[0, labels[by_time]] = by_time
                by_time += 1
            while by_day < spans[place, 3]:
                latest[2, labels[by_day]] = by_day
                if not timed[by_day]:
                    latest[1, labels[by_day]] = by_day
                by_day += 1
            time_reach, day_reach = np.int32(spans[place, 0] if timed[place] else -NEVER), np.int32(spans[place, 1])
            with_time, with_day, led = latest[0], latest[1 if timed[place] else 2], edges[follower]
            leaders = np.int32(0)
            for other in range(outlets):
                leads = np.int32((with_time[other] >= time_reach) | (with_day[other] >= day_reach))
                led[other] += leads
                net[other] += leads
                leaders += leads
            net[follower] -= leaders
            led[follower] = 0
    return edges, nets
