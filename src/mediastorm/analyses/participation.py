"""Which outlets covered each storm, when, and how heavily."""

import polars as pl

from mediastorm.analyses.inputs import AnalysisInputs
from mediastorm.storms import mode


def storm_firsts(inputs: AnalysisInputs) -> pl.DataFrame:
    firsts = (
        inputs.members.with_columns(articles=pl.len().over("storm", "outlet"))
        .filter("confident")
        .group_by("storm", "outlet")
        .agg(pl.first("date", "day", "has_time", "article_id", "wire", "articles"))
        .with_columns(inputs.of_outlet("outlet"), inputs.of_storm("storm_id"))
    )
    # An outlet's rank is one more than the outlets that were surely earlier.
    earlier_days = pl.col("day").rank("min").over("storm")
    earlier_that_day = pl.col("date").rank("min").over("storm", "day", "has_time") - 1
    return firsts.with_columns(
        rank=earlier_days + earlier_that_day, time=pl.col("date").dt.replace_time_zone(None)
    ).sort("storm", "date", "outlet")


def storm_mode(inputs: AnalysisInputs) -> pl.DataFrame:
    named = (inputs.of_outlet("outlet"), inputs.of_storm("storm_id"), inputs.date_of("day").alias("date"))
    return _in_storm_mode(inputs).with_columns(named).sort("storm", "outlet", "date")


def panel(inputs: AnalysisInputs) -> pl.DataFrame:
    cell = ["storm", "outlet", "day"]
    output, published = inputs.coverage.known_output, pl.col("outlet_articles")
    counts = inputs.members.group_by(cell).agg(articles=pl.len(), wire_articles=pl.sum("wire"))
    days = pl.int_ranges(inputs.of_storm("onset"), pl.col("last").max().over("storm") + 1, dtype=pl.Int32)
    return (
        counts.group_by("storm", "outlet")
        .agg(last=pl.max("day"))
        .select("storm", "outlet", day=days)
        .explode("day")
        .join(output.rename({"articles": "outlet_articles"}), on=["outlet", "day"], how="left")
        .filter((published > 0) | ~pl.col("outlet").is_in(output["outlet"].unique().implode()))
        .join(counts, on=cell, how="left")
        .join(_in_storm_mode(inputs), on=cell, how="left")
        .with_columns(
            pl.col("articles", "wire_articles").fill_null(0),
            storm_mode=pl.when(published > 0).then(pl.col("share").is_not_null()),
        )
        .sort(cell)
        .with_columns(
            inputs.of_outlet("outlet"),
            inputs.of_storm("storm_id"),
            share=pl.col("articles") / published,
            date=inputs.date_of("day"),
            day=pl.col("day") - inputs.of_storm("onset"),
        )
    )


def _in_storm_mode(inputs: AnalysisInputs) -> pl.DataFrame:
    windows = mode.counted_windows(inputs.coverage.known_output, len(inputs.observed) - 1, inputs.rule)
    members = inputs.members.select("outlet", "day", group="storm")
    return mode.storm_mode(members, windows, inputs.rule).rename({"group": "storm"})
