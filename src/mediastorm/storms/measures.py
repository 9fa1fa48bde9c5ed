"""The dates and counts of groups of articles, by which they are judged."""

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.settings import StormRule
from mediastorm.storms.constants import EDGE_DAYS, EDGE_REACH_DAYS, FEW_ARTICLES, OPENING_DAYS, SUDDEN_OPENING
from mediastorm.storms.coverage import Coverage
from mediastorm.storms.mode import count_storm_outlets, counted_windows, storm_mode


def measure(members: sparse.csr_array, coverage: Coverage, rule: StormRule, by_texts: bool = False) -> pl.DataFrame:
    """Return a row for each group, in the groups' order. `by_texts`, copies do not count towards its peak."""
    listing = coverage.listing(members).with_columns(texts=coverage.is_original[members.indices] | (not by_texts))
    output = coverage.known_output.filter(
        pl.col("day") > listing["day"].to_numpy().min(initial=2**30) - rule.window_days
    )
    mode = storm_mode(listing, counted_windows(output, len(coverage.volumes) - 1, rule), rule)
    day, volumes = pl.col("day"), pl.lit(pl.Series(coverage.volumes))
    observed = pl.lit(pl.Series(np.cumsum(np.pad(coverage.volumes > 0, (EDGE_REACH_DAYS + 1, EDGE_REACH_DAYS)))))

    def observed_from(first: pl.Expr) -> pl.Expr:
        return observed.gather(first + 2 * EDGE_REACH_DAYS) - observed.gather(first + EDGE_REACH_DAYS)

    level = pl.col("share") * pl.col("texts") / pl.col("articles")  # a share, so that a weekend slows no onset
    spans = (
        listing.group_by("group", "day")
        .agg(pl.sum("texts"), articles=pl.len())
        .with_columns(share=pl.col("articles") / volumes.gather(day))
        .sort("group", "day")
        .group_by("group")
        .agg(
            pl.col("articles").sum(),
            start=day.min(),
            peak=day.get(pl.col("texts").arg_max()),
            end=day.max(),
            peak_share=pl.col("share").max(),
            opening=level.filter(day < day.min() + OPENING_DAYS).max() / level.max(),
        )
    )
    start, end = pl.col("start"), pl.col("end")
    at_start, at_end = (observed_from(first) < EDGE_DAYS for first in (start - EDGE_REACH_DAYS, end + 1))
    ends = {"both": at_start & at_end, "start": at_start, "end": at_end}
    return (
        spans.join(listing.group_by("group").agg(outlets=pl.col("outlet").n_unique()), on="group")
        .join(count_storm_outlets(mode, coverage.voices), on="group", how="left")
        .sort("group")
        .select(
            (pl.col("start", "peak", "end") + coverage.first_day).cast(pl.Date),
            (end - start + 1).cast(pl.Int64).alias("days"),
            pl.col("articles", "outlets", "^(storm|firm)_outlets.*$").fill_null(0).cast(pl.Int64),
            "peak_share",
            firm_days=_firm_days(members, coverage),
            onset=pl.when(pl.col("opening") >= SUDDEN_OPENING).then(pl.lit("sudden")).otherwise(pl.lit("gradual")),
            cut_off=at_start | at_end,
            cut_off_at=pl.coalesce(pl.when(cut).then(pl.lit(name)) for name, cut in ends.items()),
        )
    )


def _firm_days(members: sparse.csr_array, coverage: Coverage) -> Array:
    """Return the shortest span that is left to each group once it has lost a few articles."""
    (starts, days), lost = coverage.dated(members), np.arange(FEW_ARTICLES + 1)[:, None]
    firsts, lasts = np.minimum(starts[:-1] + lost, starts[1:] - 1), np.maximum(starts[1:] - 1 - lost[::-1], starts[:-1])
    return np.asarray((days[lasts] - days[firsts] + 1).min(axis=0))
