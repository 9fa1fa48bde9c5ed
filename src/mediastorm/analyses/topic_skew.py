"""The topics of storm articles against those of all others."""

import numpy as np
import polars as pl

from mediastorm.analyses.inputs import AnalysisInputs, cross_count
from mediastorm.arrays import Array
from mediastorm.metrics.resampling import estimate, if_enough, p_value, ratio, resample

DRAWS = 999


def topics(inputs: AnalysisInputs) -> pl.DataFrame:
    articles = _by_topic(inputs, inputs.articles["topic"])
    return inputs.topics.with_columns(articles=articles, share=_shares(articles))


def topic_shares(inputs: AnalysisInputs) -> pl.DataFrame:
    per_storm, resampled, others = _distributions(inputs)
    return inputs.topics.with_columns(
        storms=_by_topic(inputs, inputs.storms["topic"].gather(inputs.members["storm"].unique())),
        storm_share=resampled[0],
        other_share=others,
        **estimate("difference", resampled - others, len(per_storm)),
    ).sort("difference", descending=True, maintain_order=True)


def topic_skew(inputs: AnalysisInputs) -> pl.DataFrame:
    """A few large storms, each on one topic, are skewed whatever their topics. So chance keeps their size and focus."""
    per_storm, resampled, others = _distributions(inputs)
    rng = np.random.default_rng(inputs.settings.seed)
    # A storm is one matter, so topics are drawn as often as stories have them. A large beat counts once.
    outside = inputs.articles.join(inputs.members, on="story", how="anti")
    weights = outside.select(1 / pl.len().over("story")).to_series()
    rates = np.bincount(outside["topic"].to_numpy(), weights.to_numpy(), len(others) + 1)[1:]
    drawn = np.zeros((DRAWS, len(others)))
    for counts in np.sort(per_storm)[:, ::-1]:
        # Ordering by waiting times draws without replacement, each topic at its rate.
        order = np.argsort(ratio(rng.exponential(size=drawn.shape), rates), kind="stable")
        drawn[np.arange(DRAWS)[:, None], order] += counts

    def measures(shares: Array) -> Array:
        return np.stack([gini(shares), np.abs(shares - others).sum(axis=-1) / 2], axis=-1)

    chance, storm = measures(_shares(drawn)), measures(resampled)
    return pl.DataFrame(
        {
            "measure": ["gini", "distance"],
            "other": measures(others),
            **estimate("storm", storm, len(per_storm)),
            "chance": chance.mean(axis=0),
            "p_value": if_enough(p_value(storm[0], chance), len(per_storm) * np.isfinite(storm[0])),
        }
    )


def gini(shares: Array) -> Array:
    """Return 0 for equal shares, and nearly 1 if one has all."""
    count = shares.shape[-1]
    return np.asarray((np.sort(shares) * (2 * np.arange(count) + 1 - count)).sum(axis=-1) / count)


def _distributions(inputs: AnalysisInputs) -> tuple[Array, Array, Array]:
    """Return each storm's articles by topic, their shares in each resample, and the other articles' shares."""
    shape = (inputs.storms.height, inputs.topics.height + 1)
    per_storm = cross_count(inputs.members, "storm", "topic", shape).toarray()[:, 1:].astype(np.float64)
    per_storm = per_storm[per_storm.any(axis=1)]
    others = _by_topic(inputs, inputs.articles["topic"]) - per_storm.sum(axis=0)
    return per_storm, _shares(resample(len(per_storm), inputs.settings.seed) @ per_storm), _shares(others)


def _by_topic(inputs: AnalysisInputs, numbers: pl.Series) -> Array:
    return np.bincount(numbers.drop_nulls().to_numpy(), minlength=inputs.topics.height + 1)[1:]


def _shares(counts: Array) -> Array:
    return ratio(counts, counts.sum(axis=-1, keepdims=True))
