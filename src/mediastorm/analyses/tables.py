"""Which function makes each table, and why a table cannot be made, or not in full."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import polars as pl

from mediastorm.analyses import dynamics, influence, participation, topic_skew
from mediastorm.analyses.catalogue import CATALOGUE, FEWEST_STORMS
from mediastorm.analyses.gatekeeping import FEWEST_DAYS, gatekeeping
from mediastorm.analyses.inputs import AnalysisInputs
from mediastorm.errors import InputError

MOST_GROUPS = 200
DECIMALS = 10  # the last digits of a sum can differ between machines
NETWORKS: dict[str, Callable[[AnalysisInputs], pl.DataFrame]] = {
    "influence": influence.leading_outlets,
    "national_influence": influence.reliable_national_outlets,
    "type_influence": functools.partial(influence.grouped_outlets, column="type"),
}
GATEKEEPING = ("gatekeeping", "gatekeeping_storms", "gatekeeping_effect")
TOPIC_SKEW = ("topic_shares", "topic_skew")
ONE_TABLE: dict[str, Callable[[AnalysisInputs], pl.DataFrame]] = {
    make.__name__: make
    for make in (
        *(dynamics.storm_list, dynamics.storm_summary, dynamics.storm_days, dynamics.mean_curve),
        *(dynamics.duration_ecdf, dynamics.peak_shapes),
        *(participation.storm_firsts, participation.storm_mode, participation.panel),
        *(topic_skew.topics, topic_skew.topic_shares, topic_skew.topic_skew),
    )
}
# The outlet columns that a table cannot do without, and those without which it only has nulls.
NEEDS = {"national_influence": ("scope", "reliability"), "type_influence": ("scope",)}
USES = {
    "storm_list": ("scope", "state"),
    "storm_summary": ("scope",),
    "storm_days": ("state",),
    "mean_curve": ("state",),
    "type_influence": ("reliability",),
}
NO_TOPICS = "The articles have too few words for topics. Check that the titles and texts are the right columns."
WHEN_EMPTY = {
    **dict.fromkeys(
        GATEKEEPING, f"No storm has {FEWEST_DAYS} days of articles on each side of its start. Add earlier days."
    ),
    **dict.fromkeys(("mean_curve", "peak_shapes"), "Every storm is cut off by the corpus's edges. Add more days."),
}


@dataclass(frozen=True)
class Outcome:
    """A table, or None; and why all or part of it is missing."""

    table: pl.DataFrame | None
    note: str | None = None


def make_all(inputs: AnalysisInputs) -> dict[str, Outcome]:
    """Make every table of the catalogue that is not about single articles."""
    outlets = inputs.outlets.sort("articles", "outlet", descending=[True, False])
    unmatched = outlets.filter(~pl.col("matched"))
    outcomes = {"outlets": Outcome(outlets), "unmatched_outlets": Outcome(_tidy("unmatched_outlets", unmatched))}
    for names in (*((name,) for name in ONE_TABLE), GATEKEEPING):
        outcomes |= _make(inputs, names)
    ties = []
    for name, choose in NETWORKS.items():
        made = _network(inputs, name, choose(inputs))
        if (table := made["influence_ties"].table) is not None:
            ties.append(table)
        outcomes = made | outcomes
    return outcomes | ({"influence_ties": Outcome(pl.concat(ties))} if ties else {})


def make_by(inputs: AnalysisInputs, name: str, column: str) -> pl.DataFrame:
    """Make a table for each value of an outlet column, or a network whose nodes are those values."""
    if column not in inputs.outlets.columns or not inputs.knows(column):
        known = ", ".join(filter(inputs.knows, inputs.outlets.columns))
        raise InputError(f"no outlet has a {column}. Give --outlets a table with it, or group by one of: {known}.")
    if name in ("influence", "influence_edges", "influence_ties"):
        outcome = _network(inputs, "influence", influence.grouped_outlets(inputs, column))[name]
        if outcome.table is None:
            raise InputError(f"{name} cannot be grouped by {column}. {outcome.note}")
        return outcome.table
    if name not in (*ONE_TABLE, *GATEKEEPING):
        raise InputError(f"{name} cannot be grouped. Group influence instead, or join it to the table of outlets.")
    values = inputs.outlets[column]
    covering = values if name == "topics" else values.filter(inputs.outlets["storm_articles"] > 0)
    groups = covering.drop_nulls().unique().sort()
    if len(groups) > MOST_GROUPS:
        raise InputError(f"{column} makes {len(groups):,} groups. Give a column that makes {MOST_GROUPS} at most.")
    tables = [CATALOGUE[name].schema.to_frame().with_columns(group=pl.lit(None, values.dtype))]
    for group in groups:
        part = inputs.of_outlets(values.eq_missing(group).to_numpy())
        if (table := _make(part, GATEKEEPING if name in GATEKEEPING else (name,))[name].table) is not None:
            tables.append(table.with_columns(group=pl.lit(group, values.dtype)))
    return pl.concat(tables).select("group", pl.exclude("group"))


def _make(inputs: AnalysisInputs, names: tuple[str, ...]) -> dict[str, Outcome]:
    if obstacle := _obstacle(inputs, names[0]):
        return dict.fromkeys(names, Outcome(None, obstacle))
    tables = gatekeeping(inputs) if names == GATEKEEPING else [ONE_TABLE[names[0]](inputs)]
    return _outcomes(inputs, names, tables)


def _network(inputs: AnalysisInputs, name: str, outlets: pl.DataFrame) -> dict[str, Outcome]:
    names = (name, f"{name}_edges", "influence_ties")
    obstacle = _obstacle(inputs, name)
    if not obstacle and outlets["node"].n_unique() < 2:
        obstacle = "The network would have fewer than two nodes. Add outlets, or describe more of them in --outlets."
    if obstacle:
        return dict.fromkeys(names, Outcome(None, obstacle))
    nodes, edges, ties = influence.network(inputs, outlets)
    return _outcomes(inputs, names, (nodes, edges, ties.with_columns(network=pl.lit(name))))


def _obstacle(inputs: AnalysisInputs, name: str) -> str | None:
    if name in (*GATEKEEPING, *TOPIC_SKEW) and not inputs.whole_outputs:
        return (
            "The corpus holds only a part of its outlets' output, as the hits of a keyword search do, so its topics "
            "are those of the search. Collect everything that the outlets published."
        )
    if name == "storm_mode" and inputs.shares_unknown:
        return "The corpus holds only the hits of a search, so the outlets' shares are unknown. Give --totals."
    if name != "topics" and inputs.members.is_empty():
        return "No storm was found. `mediastorm storms STUDY` says why."
    if name in (*GATEKEEPING, *TOPIC_SKEW, "topics") and inputs.topics.is_empty():
        return NO_TOPICS
    return _lacking(inputs, NEEDS.get(name, ()))


def _lacking(inputs: AnalysisInputs, columns: Iterable[str]) -> str | None:
    unknown = " or ".join(column for column in columns if not inputs.knows(column))
    return f"No outlet's {unknown} is known. Give --outlets a table that has it." if unknown else None


def _outcomes(inputs: AnalysisInputs, names: tuple[str, ...], tables: Iterable[pl.DataFrame]) -> dict[str, Outcome]:
    outcomes = {}
    for name, table in zip(names, tables, strict=True):
        notes = [_lacking(inputs, USES.get(names[0], ()))]
        if "low" in table.columns and table["low"].fill_nan(None).is_null().all():
            notes.append(f"It rests on fewer than {FEWEST_STORMS} storms, so it has no intervals or tests.")
            notes.append(f"Look at the storms themselves, in {CATALOGUE[name].per_storm}.")
        missing = table.is_empty() and name in WHEN_EMPTY
        note = " ".join(filter(None, notes)) or None
        outcomes[name] = Outcome(None, WHEN_EMPTY[name]) if missing else Outcome(_tidy(name, table), note)
    return outcomes


def _tidy(name: str, table: pl.DataFrame) -> pl.DataFrame:
    schema = CATALOGUE[name].schema
    return table.select(schema.names()).cast(schema).with_columns(pl.col(pl.Float64).fill_nan(None).round(DECIMALS))
