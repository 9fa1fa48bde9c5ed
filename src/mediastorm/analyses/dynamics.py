"""How large storms are, how long they last and when they peak."""

import numpy as np
import polars as pl

from mediastorm.analyses.inputs import AnalysisInputs
from mediastorm.arrays import Array
from mediastorm.metrics.resampling import mean_estimate, ratio
from mediastorm.storms.curves import three_day

LAST_EARLY_DAY, FIRST_LATE_DAY = 4, 15
SECOND_PEAK, TROUGH = 0.5, 0.5  # a second peak's least share of the first, and the trough's greatest of the second
SHAPES = ("early", "middle", "late", "double")
FEATURES = ("articles", "days", "outlets", "national_share", "peak_day", "wire_share")


def storm_days(inputs: AnalysisInputs) -> pl.DataFrame:
    counts = inputs.members.group_by("storm", "day").agg(
        articles=pl.len(), outlets=pl.col("outlet").n_unique(), states=_states(inputs)
    )
    observed = pl.lit(pl.Series(inputs.observed)).gather("day")
    return (
        counts.group_by("storm")
        .agg(last=pl.max("day"))
        .select("storm", day=pl.int_ranges(inputs.of_storm("onset"), pl.col("last") + 1, dtype=pl.Int32))
        .explode("day")
        .join(counts, on=["storm", "day"], how="left")
        .with_columns(pl.when(observed).then(pl.col("articles", "outlets", "states").fill_null(0)).name.keep())
        .with_columns(volume=pl.lit(pl.Series(inputs.coverage.volumes)).gather("day"))
        .with_columns(
            inputs.of_storm("storm_id"),
            states=pl.when(inputs.knows("state")).then("states"),
            share=pl.when(not inputs.shares_unknown).then(pl.col("articles") / pl.col("volume")),
            date=inputs.date_of("day"),
            day=pl.col("day") - inputs.of_storm("onset"),
        )
        .sort("storm", "day")
    )


def storm_list(inputs: AnalysisInputs) -> pl.DataFrame:
    curves = storm_days(inputs).partition_by("storm")
    double = [has_two_peaks(curve["articles"].fill_null(0).to_numpy(), curve["volume"].to_numpy()) for curve in curves]
    whole, peak_day = ~inputs.of_storm("cut_off"), pl.col("peak_day")
    shape = (
        pl.when(pl.Series(double, dtype=pl.Boolean))
        .then(pl.lit("double"))
        .when(peak_day <= LAST_EARLY_DAY)
        .then(pl.lit("early"))
        .when(peak_day < FIRST_LATE_DAY)
        .then(pl.lit("middle"))
        .otherwise(pl.lit("late"))
    )
    return (
        inputs.members.with_columns(inputs.of_outlet("scope"))
        .group_by("storm")
        .agg(
            start=pl.min("day"),
            peak=pl.col("day").filter("distinct").mode().min().fill_null(pl.min("day")),
            end=pl.max("day"),
            articles=pl.len(),
            outlets=pl.col("outlet").n_unique(),
            national_share=(pl.col("scope") == "national").mean(),
            known_scope_share=pl.col("scope").is_not_null().mean(),
            states=_states(inputs),
            wire_share=pl.mean("wire"),
        )
        .sort("storm")
        .with_columns(
            *map(inputs.of_storm, ("storm_id", "label", "cut_off", "topic")),
            *map(inputs.date_of, ("start", "peak", "end")),
            days=pl.col("end") - pl.col("start") + 1,
            peak_day=pl.when(whole).then(pl.col("peak") - inputs.of_storm("onset")),
            states=pl.when(inputs.knows("state")).then("states"),
        )
        .with_columns(shape=pl.when(whole).then(shape))
        .join(inputs.topics.select("topic", topic_name="name"), on="topic", how="left", maintain_order="left")
    )


def has_two_peaks(counts: Array, volumes: Array) -> bool:
    """Judge by three days' share of all articles, so that a weekend or an outage is no trough."""
    shares = ratio(three_day(counts.astype(np.float64)), three_day(volumes.astype(np.float64)))
    shares = shares[~np.isnan(shares)]
    lower_peak = np.minimum(np.maximum.accumulate(shares), np.maximum.accumulate(shares[::-1])[::-1])
    return bool(((lower_peak >= SECOND_PEAK * shares.max()) & (shares <= TROUGH * lower_peak)).any())


def summarise(storms: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Describe each feature of a list of storms that is known for any."""
    features = storms.with_columns(days=pl.when(~pl.col("cut_off")).then("days")).select(FEATURES).cast(pl.Float64)
    value = pl.col("value")
    return (
        features.unpivot(variable_name="feature")
        .group_by("feature", maintain_order=True)
        .agg(storms=value.count(), min=value.min(), max=value.max(), median=value.median())
        .with_columns(**mean_estimate("mean", features.to_numpy(), seed))
        .filter(pl.col("storms") > 0)
    )


def storm_summary(inputs: AnalysisInputs) -> pl.DataFrame:
    return summarise(storm_list(inputs), inputs.settings.seed)


def peak_shapes(inputs: AnalysisInputs) -> pl.DataFrame:
    shapes = storm_list(inputs)["shape"].drop_nulls().to_numpy()
    has = (shapes[:, None] == np.array(SHAPES)).astype(np.float64)
    table = pl.DataFrame({"shape": SHAPES, "storms": has.sum(0), **mean_estimate("share", has, inputs.settings.seed)})
    return table if len(shapes) else table.clear()


def mean_curve(inputs: AnalysisInputs) -> pl.DataFrame:
    days = storm_days(inputs).filter(~inputs.of_storm("cut_off"))
    storms, rows = np.unique(days["storm"].to_numpy(), return_inverse=True)
    curves = []
    for measure in ("articles", "states")[: 1 + inputs.knows("state")]:
        counts = np.zeros((len(storms), days["day"].to_numpy().max(initial=-1) + 1))
        counts[rows, days["day"].to_numpy()] = days[measure].cast(pl.Float64).to_numpy()
        curve = {"storms": (~np.isnan(counts)).sum(0), **mean_estimate("mean", counts, inputs.settings.seed)}
        curves.append(pl.DataFrame(curve).with_row_index("day").with_columns(measure=pl.lit(measure)))
    return pl.concat(curves)


def duration_ecdf(inputs: AnalysisInputs) -> pl.DataFrame:
    storms = storm_list(inputs).filter(~pl.col("cut_off"))["days"].to_numpy()
    lengths, counts = np.unique(storms, return_counts=True)
    shares = mean_estimate("share", (storms[:, None] <= lengths).astype(np.float64), inputs.settings.seed)
    stories = inputs.articles.group_by("story").agg(start=pl.min("day"), end=pl.max("day"), articles=pl.len())
    others = (
        stories.join(inputs.members.group_by("story").agg(in_storms=pl.len()), on="story", how="left")
        .filter(pl.col("articles") >= 2, 2 * pl.col("in_storms").fill_null(0) < pl.col("articles"))
        .filter(pl.col("start") > 1, pl.col("end") < len(inputs.observed) - 2)  # or else cut off, as a storm is
        .group_by(days=pl.col("end") - pl.col("start") + 1)
        .agg(count=pl.len())
        .sort("days")
        .with_columns(kind=pl.lit("other stories"), share=pl.col("count").cum_sum() / pl.sum("count"))
    )
    own = pl.DataFrame({"days": lengths, "count": counts, **shares}).with_columns(kind=pl.lit("storms"))
    return pl.concat([own, others], how="diagonal_relaxed")


def _states(inputs: AnalysisInputs) -> pl.Expr:
    """A national outlet's state is only its address."""
    states = inputs.outlets.select(pl.when(pl.col("scope").ne_missing("national")).then("state")).to_series()
    return pl.lit(states).gather("outlet").drop_nulls().n_unique()
