"""Which articles are about a matter: one model gives each a probability, and tells two matters from one."""

import functools
from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy import sparse
from threadpoolctl import threadpool_limits

from mediastorm.arrays import Array
from mediastorm.settings import Surges
from mediastorm.storms import weights
from mediastorm.storms.constants import COMMON_SHARE, MARGIN_DAYS, SPLIT_PROBABILITY
from mediastorm.storms.evidence import centre_of, evidence_of
from mediastorm.storms.mixes import halves_of
from mediastorm.storms.news import News
from mediastorm.storms.onset import before_the_happening
from mediastorm.storms.pools import Pool, pools_of

PART = pl.Struct({"rows": pl.List(pl.Int32), "scores": pl.List(pl.Float32), "own_terms": pl.List(pl.UInt64)})


def score_matters(members: sparse.csr_array, news: News, settings: Surges) -> pl.DataFrame:
    """Return for each group its `parts`: two for a mix, and else one. Each has the fields of PART.

    A group's result depends on no other group, and on no day after `last_days_followed`.
    """
    assert news.vectors
    by_time = np.argsort(members.indices[members.indptr[:-1]], kind="stable")
    pools = pools_of(members[by_time], news) if len(by_time) else iter(())
    scored = news.vectors.map(functools.partial(_parts_of, least=settings.min_storm_score), pools)
    with threadpool_limits(1, "blas"):  # pools run side by side, and their products are too small to share out
        return pl.Series("parts", [*scored], pl.List(PART)).to_frame()[np.argsort(by_time)]


def probability(evidence: Mapping[str, Array | float], weighed: Mapping[str, float]) -> Array:
    log_odds = weighed["constant"] + sum(weighed[name] * value for name, value in evidence.items())
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def beliefs_from(pool: Pool, found: Array) -> Array:
    """Return each article's probability, given some that stand for the matter. Each round starts from the last."""
    days = pool.days[found]
    possible = (pool.days >= days[0] - MARGIN_DAYS) & (pool.days <= days[-1] + MARGIN_DAYS)
    beliefs = found.astype(np.float64)
    for weighed in weights.ROUNDS:
        centre = centre_of(pool, beliefs)
        beliefs = possible * probability(evidence_of(pool, beliefs, centre), weighed)
    return beliefs


def _parts_of(pool: Pool, least: float) -> list[dict[str, object]]:
    beliefs = beliefs_from(pool, pool.found)
    parts = [beliefs]
    if (halves := halves_of(pool, beliefs)) and probability(halves.evidence, weights.MIX) >= SPLIT_PROBABILITY:
        first, second = (beliefs_from(pool, half) for half in (halves.larger, halves.smaller))
        # A half alone is too narrow a guide, so what was believed of the whole counts as much.
        parts = [(first >= second) * (beliefs + first) / 2, (first < second) * (beliefs + second) / 2]
    return [_members(pool, own, least) for own in parts if own.max() >= least]


def _members(pool: Pool, beliefs: Array, least: float) -> dict[str, object]:
    believed = beliefs >= least
    kept = believed & ~before_the_happening(pool, believed, centre_of(pool, beliefs))
    own_terms = pool.vectors.terms[pool.uses(kept) >= COMMON_SHARE * kept.sum()]
    return {"rows": pool.rows[kept].tolist(), "scores": beliefs[kept].tolist(), "own_terms": own_terms.tolist()}
