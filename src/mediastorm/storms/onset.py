"""The moment at which a matter breaks, and whether anything before that can be about it."""

import numpy as np

from mediastorm.arrays import Array
from mediastorm.storms.constants import FIRST_REPORT_HOURS, JUMP_HOURS, LEAD_UP_HOURS, RUN_UP_SHARE, SUDDEN_FACTOR


def before_the_happening(hours: Array, believed: Array, clear: Array, peak_hour: float) -> Array:
    """Mark what came before a sudden happening. A matter that had a run-up of any size keeps all of it.

    Of some articles in order of time, those that are `believed` are about the matter, and the `clear` ones plainly so.
    """
    moment, factor = sharpest_jump(hours[clear], peak_hour)
    early = hours < moment - FIRST_REPORT_HOURS
    first_days = believed[~early & (hours < moment + 48)].sum()
    return np.asarray(early & (factor >= SUDDEN_FACTOR) & (believed[early].sum() <= RUN_UP_SHARE * first_days))


def sharpest_jump(hours: Array, peak_hour: float) -> tuple[float, float]:
    """Return the moment, up to the peak, after which articles come fastest against the days before, and that ratio."""
    moments = hours[: max(np.searchsorted(hours, peak_hour, "right"), 1)]
    now = np.searchsorted(hours, moments)
    # Articles that have only a date all come at one hour, and are a whole day's.
    after = (np.searchsorted(hours, moments + JUMP_HOURS) - now) * (JUMP_HOURS / 24 if np.ptp(hours % 24) == 0 else 1)
    before = now - np.searchsorted(hours, moments - LEAD_UP_HOURS)
    factors = after / (before * JUMP_HOURS / LEAD_UP_HOURS + 1)
    return moments[factors.argmax()], factors.max()
