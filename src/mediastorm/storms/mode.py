"""Storm mode: an outlet gives something a set share of its articles in a trailing window of days."""

import polars as pl

from mediastorm.arrays import Array
from mediastorm.settings import StormRule
from mediastorm.storms.constants import TOGETHER_WINDOWS


def counted_windows(output: pl.DataFrame, last_day: int, rule: StormRule) -> pl.DataFrame:
    """Return the outlet, last `day` and `total` of each window with enough articles to count.

    `output` has an outlet's `articles` on a `day`. Windows end on each day of the corpus, so the first are short.
    """
    windows = _trailing(output.lazy(), ["outlet"], rule.window_days).rename({"articles": "total"})
    return windows.filter(pl.col("total") >= rule.min_window_articles, pl.col("day") <= last_day).collect()


def storm_mode(members: pl.DataFrame, windows: pl.DataFrame, rule: StormRule) -> pl.DataFrame:
    """Return the group, outlet, last `day` and `share` of each window in storm mode, given each member's day.

    It is `firm` if it would be so with one article fewer.
    """
    daily = (
        members.lazy()
        .join(windows.lazy().select("outlet").unique(), on="outlet", how="semi")
        .group_by("group", "outlet", "day")
        .agg(articles=pl.len())
    )
    return (
        _trailing(daily, ["group", "outlet"], rule.window_days)
        .join(windows.lazy(), on=["outlet", "day"])
        .select(
            "group",
            "outlet",
            "day",
            share=pl.col("articles") / pl.col("total"),
            firm=(pl.col("articles") - 1) / pl.col("total") >= rule.min_share,
        )
        .filter(pl.col("share") >= rule.min_share)
        .collect()
    )


def count_storm_outlets(mode: pl.DataFrame, voices: Array) -> pl.DataFrame:
    """Return for each group the outlets ever in storm mode, the most voices in it at once, and the most firm ones."""
    voiced = mode.lazy().with_columns(
        voice=pl.lit(pl.Series(voices)).gather("outlet"), articles=pl.col("firm").cast(pl.Int32)
    )
    spread = _trailing(voiced, ["group", "voice"], TOGETHER_WINDOWS).group_by("group", "day")
    at_once = spread.agg(storm_outlets_at_once=pl.len(), firm_outlets_at_once=(pl.col("articles") > 0).sum())
    outlet = pl.col("outlet")
    ever = (
        mode.lazy()
        .group_by("group")
        .agg(storm_outlets=outlet.n_unique(), firm_outlets=outlet.filter("firm").n_unique())
    )
    return ever.join(at_once.drop("day").group_by("group").max(), on="group").collect()


def _trailing(daily: pl.LazyFrame, keys: list[str], days: int) -> pl.LazyFrame:
    shifted = pl.concat(daily.with_columns(pl.col("day") + later) for later in range(days))
    return shifted.group_by(*keys, "day").agg(pl.col("articles").sum())
