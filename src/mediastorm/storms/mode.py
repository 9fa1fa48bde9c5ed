"""Storm mode: an outlet gives something a set share of its articles in a trailing window of days."""

import polars as pl

from mediastorm.settings import StormRule
from mediastorm.storms.constants import TOGETHER_WINDOWS


def counted_windows(output: pl.DataFrame, last_day: int, rule: StormRule) -> pl.DataFrame:
    """Return the outlet, last `day` and `total` of each window with enough articles to count.

    `output` has an outlet's `articles` on a `day`. Windows end on each day of the corpus, so the first are short.
    """
    windows = _trailing(output.lazy(), ["outlet"], rule.window_days).rename({"articles": "total"})
    return windows.filter(pl.col("total") >= rule.min_window_articles, pl.col("day") <= last_day).collect()


def storm_mode(members: pl.DataFrame, windows: pl.DataFrame, rule: StormRule) -> pl.DataFrame:
    """Return the group, outlet, last `day` and `share` of each window in storm mode, given each member's day."""
    daily = (
        members.lazy()
        .join(windows.lazy().select("outlet").unique(), on="outlet", how="semi")
        .group_by("group", "outlet", "day")
        .agg(articles=pl.len())
    )
    return (
        _trailing(daily, ["group", "outlet"], rule.window_days)
        .join(windows.lazy(), on=["outlet", "day"])
        .select("group", "outlet", "day", share=pl.col("articles") / pl.col("total"))
        .filter(pl.col("share") >= rule.min_share)
        .collect()
    )


def count_storm_outlets(mode: pl.DataFrame) -> pl.DataFrame:
    """Return for each group the outlets ever in storm mode, and the most that were in it at once."""
    spread = _trailing(mode.lazy().with_columns(articles=1), ["group", "outlet"], TOGETHER_WINDOWS)
    return (
        spread.with_columns(at_once=pl.len().over("group", "day"))
        .group_by("group")
        .agg(storm_outlets=pl.col("outlet").n_unique(), storm_outlets_at_once=pl.col("at_once").max())
        .collect()
    )


def _trailing(daily: pl.LazyFrame, keys: list[str], days: int) -> pl.LazyFrame:
    shifted = pl.concat(daily.with_columns(pl.col("day") + later) for later in range(days))
    return shifted.group_by(*keys, "day").agg(pl.col("articles").sum())
