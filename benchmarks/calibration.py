"""How often the analyses' tests reject, on simulated corpora with and without a planted effect.

The analyses are given the simulator's true storms, stories, topics and wire copy, so this measures the tests alone.
"""

import argparse
import dataclasses

import numpy as np
import polars as pl

from mediastorm.analyses import influence
from mediastorm.analyses.catalogue import ALL, WITHOUT_STORM
from mediastorm.analyses.gatekeeping import gatekeeping
from mediastorm.analyses.inputs import AnalysisInputs
from mediastorm.analyses.topic_skew import topic_skew
from mediastorm.corpus.simulator import Scenario, simulate
from mediastorm.corpus.simulator.wordlists import TOPIC_NAMES
from mediastorm.settings import Analyses, StormRule

NULL = Scenario(days=240, articles_per_day=150, outlets=20, outlet_spread=100, body_words=1, storms=14, leader=3)
PLANTED = dataclasses.replace(NULL, lead_hours=24, spill_over=0.1, topic_skew=0.6)
LEVEL = 0.05


def true_material(scenario: Scenario) -> AnalysisInputs:
    simulation = simulate(scenario)
    outlets, storms = simulation.outlets, simulation.storms
    first_day = pl.select(pl.lit(scenario.start).cast(pl.Int32)).item()

    def number(column: str, among: object, first: int = 0) -> pl.Expr:
        return pl.col(column).cast(pl.Enum(among)).to_physical().cast(pl.Int32) + first

    articles = simulation.articles.filter(~pl.col("true_repeat")).select(
        "date",
        day=pl.col("date").cast(pl.Date).cast(pl.Int32) - first_day,
        has_time=True,
        confident=True,
        distinct=True,
        outlet=number("outlet", outlets["outlet"]),
        story="true_story",
        topic=number("true_topic", TOPIC_NAMES, 1),
        wire="true_wire",
        storm=number("true_storm", storms["name"]),
    )
    members = articles.drop_nulls("storm")
    onset = pl.col("start").cast(pl.Int32) - first_day
    return AnalysisInputs(
        articles,
        members,
        storms.select(storm_id="name", onset=onset, topic=number("topic", TOPIC_NAMES, 1)),
        outlets.with_columns(storm_articles=np.bincount(members["outlet"], minlength=outlets.height)),
        pl.DataFrame({"name": TOPIC_NAMES}).with_row_index("topic", 1),
        first_day,
        np.bincount(articles["day"]) > 0,
        Analyses(seed=scenario.seed),
        StormRule(),
    )


def p_values(scenario: Scenario) -> dict[str, float]:
    inputs = true_material(scenario)
    nodes = influence.network(inputs, influence.leading_outlets(inputs))[0].filter(sample=ALL)
    outlets = inputs.outlets["outlet"]
    rises = gatekeeping(inputs)[2].filter(sample=WITHOUT_STORM)
    return {
        "influence: any outlet, adjusted": nodes["p_adjusted"].min(),
        "influence: the largest outlet": nodes.filter(node=outlets[0])["p_value"].item(),
        "influence: the planted leader": nodes.filter(node=outlets[scenario.leader])["p_value"].item(),
        **{f"gatekeeping: {name}": p for name, p in rises.select("measure", "p_value").rows()},
        **{f"topic skew: {name}": p for name, p in topic_skew(inputs).select("measure", "p_value").rows()},
    }


def rejections(scenario: Scenario, seeds: range) -> pl.DataFrame:
    tests = pl.DataFrame([p_values(dataclasses.replace(scenario, seed=seed)) for seed in seeds])
    return tests.select((pl.all() <= LEVEL).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=200, help="with nothing planted; a fifth as many have effects")
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.corpora)
    null, planted = rejections(NULL, seeds), rejections(PLANTED, seeds[::5])
    print(f"| Test | Rejects with nothing planted ({len(seeds)} corpora) | With it planted ({len(seeds[::5])}) |")
    print("|---|--:|--:|")
    for test in null.columns:
        print(f"| {test} | {null[test].item():.1%} | {planted[test].item():.0%} |")


if __name__ == "__main__":
    main()
