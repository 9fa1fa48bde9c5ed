"""Whether a storm's topic gets more coverage around its start, apart from the storm itself."""

import functools
from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from mediastorm.analyses.catalogue import ALL, NO_TOPIC, WITHOUT_STORM
from mediastorm.analyses.inputs import AnalysisInputs, cross_count
from mediastorm.arrays import Array
from mediastorm.metrics.resampling import estimate, if_enough, mean_estimate, means, p_value, ratio, resample

REACH = 14
DAYS = np.arange(-REACH, REACH + 1)
FEWEST_DAYS = 3  # that a window needs on each side of its start
DRAWS = 999


def gatekeeping(inputs: AnalysisInputs) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Return the mean curves, each storm's curves and the rises."""
    seed, rng = inputs.settings.seed, np.random.default_rng(inputs.settings.seed)
    storms, around_onsets, drawn = [], [], []
    for storm, windows in _windows(inputs):
        onset = inputs.storms["onset"][storm]
        if _usable(windows[:, onset]).all():
            placebos = windows[1, onset % 7 :: 7]  # the same weekday, and never with the storm's own articles
            storms.append(storm)
            around_onsets.append(windows[:, onset])
            drawn.append(rng.choice(placebos[_usable(placebos)], DRAWS))
    observed = np.reshape(around_onsets, (len(storms), 2, len(DAYS)))
    placebo = np.reshape(drawn, (len(storms), DRAWS, len(DAYS)))
    placebo_curves = _mean(placebo, 0)
    by_chance = _rises(_mean(_less_before(placebo), 0), _mean(_after(placebo), 0))
    ids, taken = inputs.storms["storm_id"].gather(storms), resample(len(storms), seed)

    parts = []
    for number, sample in enumerate((ALL, WITHOUT_STORM)):
        shares = observed[:, number]
        rises = _rises(means(taken, _less_before(shares)), means(taken, _after(shares)))
        curve = {"day": DAYS, "storms": np.isfinite(shares).sum(axis=0), **mean_estimate("share", shares, seed)}
        each = {"storm_id": ids.gather(np.repeat(np.arange(len(ids)), len(DAYS))), "day": np.tile(DAYS, len(ids))}
        effect = pl.DataFrame({"measure": ["mean", "peak"], **estimate("rise", rises, len(storms))}).with_columns(
            storms=len(storms),
            before=float(_mean(_mean(shares[:, :REACH], 1), 0)),
            placebo=by_chance.mean(axis=0),
            excess=rises[0] - by_chance.mean(axis=0),
            p_value=if_enough(p_value(rises[0], by_chance), len(storms)),
        )
        tables = (curve | {"placebo": _mean(placebo_curves, 0)}, each | {"share": shares.ravel()}, effect)
        parts.append([pl.DataFrame(table).with_columns(sample=pl.lit(sample)) for table in tables])
    curves, each_storm, effects = (pl.concat(both) for both in zip(*parts, strict=True))
    return (curves, each_storm, effects) if storms else (curves.clear(), each_storm, effects.clear())


def _windows(inputs: AnalysisInputs) -> Iterator[tuple[int, Array]]:
    """Yield for each storm its topic's shares by sample, by the day that a window is around, and by day in that."""
    articles = inputs.articles.select("outlet", "day", "story", "topic").filter(pl.col("topic") != NO_TOPIC)
    count = functools.partial(
        cross_count, down="outlet", across="day", shape=(inputs.outlets.height, len(inputs.observed))
    )
    output, of_topic = count(articles), functools.cache(lambda topic: count(articles.filter(topic=topic)))
    in_stories = articles.join(inputs.members, on="story", how="semi")
    for storm, members in inputs.by_storm().items():
        if (topic := inputs.storms["topic"][storm]) is None:
            continue
        outlets = members["outlet"].unique().sort().to_numpy()
        own = in_stories.join(members, on="story", how="semi")
        on_topic, published = of_topic(topic)[outlets].toarray(), output[outlets].toarray()
        samples = [
            (on_topic, published),
            (on_topic - count(own.filter(topic=topic))[outlets], published - count(own)[outlets]),
        ]
        daily = [_mean(ratio(above.astype(np.float64), below), 0) for above, below in samples]
        padded = np.pad(daily, ((0, 0), (REACH, REACH)), constant_values=np.nan)
        yield storm, sliding_window_view(padded, len(DAYS), axis=1)


def _usable(windows: Array) -> Array:
    known = np.isfinite(windows)
    return np.asarray(np.minimum(known[:, :REACH].sum(axis=1), known[:, REACH:].sum(axis=1)) >= FEWEST_DAYS)


def _less_before(windows: Array) -> Array:
    """Return the days from the start on, less the mean before. So a storm that lacks a day does not move the level."""
    return np.asarray(windows[..., REACH:] - _mean(windows[..., :REACH], -1)[..., None])


def _after(windows: Array) -> Array:
    return _mean(_less_before(windows), -1)[..., None]


def _rises(curves: Array, mean_rises: Array) -> Array:
    return np.column_stack([mean_rises, np.fmax.reduce(curves, axis=1)])


def _mean(values: Array, axis: int) -> Array:
    """As np.nanmean, which warns where all are missing."""
    return ratio(np.nansum(values, axis=axis), np.isfinite(values).sum(axis=axis))
