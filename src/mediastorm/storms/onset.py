"""The moment at which a matter breaks, and whether anything before that can be about it."""

import numpy as np

from mediastorm.arrays import Array
from mediastorm.storms.constants import (
    FIRST_REPORT_HOURS,
    JUMP_HOURS,
    LEAD_UP_HOURS,
    RUN_UP_SHARE,
    SCOOP_HOURS,
    SCOOP_LIKENESS,
    SUDDEN_FACTOR,
)
from mediastorm.storms.evidence import Centre
from mediastorm.storms.pools import Pool


def before_the_happening(pool: Pool, believed: Array, centre: Centre) -> Array:
    """Mark what came before a sudden happening. A matter that had a run-up of any size keeps all of it.

    A scoop stays too. It is told from earlier news of the same person or place by the words that are new in the rush.
    """
    hours = pool.hours
    moment, factor = sharpest_jump(hours[centre.clear], hours[pool.days <= centre.peak][-1])
    early, rush = hours < moment - FIRST_REPORT_HOURS, believed & (hours >= moment) & (hours < moment + JUMP_HOURS)
    first_days = believed[~early & (hours < moment + 48)].sum()
    if factor < SUDDEN_FACTOR or believed[early].sum() > RUN_UP_SHARE * first_days or not rush.any():
        return np.zeros_like(early)
    new_words = np.maximum(pool.direction(rush) - pool.direction(hours < moment - SCOOP_HOURS), 0)
    likeness = pool.matrix @ new_words
    scoops = believed & (hours >= moment - SCOOP_HOURS) & (likeness >= SCOOP_LIKENESS * np.median(likeness[rush]))
    return np.asarray(early & (hours < hours[scoops].min(initial=moment)))


def sharpest_jump(hours: Array, peak_hour: float) -> tuple[float, float]:
    """Return the moment, up to the peak, after which articles come fastest against the days before, and that ratio."""
    moments = hours[: max(np.searchsorted(hours, peak_hour, "right"), 1)]
    now = np.searchsorted(hours, moments)
    # Articles that have only a date all come at one hour, or at two where clocks change, and are a whole day's.
    untimed = 2 * np.sort(np.unique(hours % 24, return_counts=True)[1])[-2:].sum() > len(hours)
    after = (np.searchsorted(hours, moments + JUMP_HOURS) - now) * (JUMP_HOURS / 24 if untimed else 1)
    before = now - np.searchsorted(hours, moments - LEAD_UP_HOURS)
    factors = after / (before * JUMP_HOURS / LEAD_UP_HOURS + 1)
    return moments[factors.argmax()], factors.max()
