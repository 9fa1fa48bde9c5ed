"""Reading a curve of daily counts against each day's volume. Shares are used throughout, so an outage is no lull."""

import numpy as np

from mediastorm.arrays import Array
from mediastorm.compiled import Whole, compiled
from mediastorm.storms.constants import CORE_LULL_DAYS, CORE_SHARE, ENOUGH_QUIET_DAYS, QUIET_DAYS, QUIET_REACH_DAYS


@compiled
def daily_counts(days: Array, start: int, stop: int) -> Array:
    counts = np.zeros(stop - start)
    for day in days:
        counts[day - start] += 1
    return counts


@compiled
def three_day(daily: Array) -> Array:
    """Add its neighbours to each day."""
    sums = daily.copy()
    for day in range(1, len(daily)):
        sums[day] += daily[day - 1]
        sums[day - 1] += daily[day]
    return sums


@compiled
def extent(counts: Array, volumes: Array, peak: int, level: float, lull_days: Whole) -> tuple[int, int]:
    """Return the first and last day of the stretch around a peak with the most articles in excess of a share.

    A lull is crossed if what follows makes up for it in time. A day with no articles at all is a quarter of a day.
    """
    first = last = peak
    for step in (-1, 1):
        excess = lull = 0.0
        day = peak + step
        while 0 <= day < len(counts) and lull <= lull_days:
            excess += counts[day] - level * volumes[day]
            lull += 1 if volumes[day] > 0 else 0.25
            if excess > 0:
                first, last, excess, lull = min(first, day), max(last, day), 0.0, 0.0
            day += step
    return first, last


@compiled
def crest(counts: Array, volumes: Array, start: Whole, stop: int) -> tuple[int, float]:
    """Return the busiest of the three days with the highest share, and that share. Their middle is in a range."""
    counts3, volumes3 = three_day(counts), three_day(volumes)
    middle, top = int(start), 0.0
    for day in range(start, min(stop, len(counts))):
        share = counts3[day] / max(volumes3[day], 1e-12)
        if share > top:
            middle, top = day, share
    peak = max(middle - 1, 0)
    for day in range(middle, min(middle + 2, len(counts))):
        peak = day if counts[day] > counts[peak] else peak
    return peak, top


@compiled
def core(counts: Array, volumes: Array, peak: int, share: float) -> tuple[int, int]:
    return extent(counts, volumes, peak, CORE_SHARE * share, np.int64(CORE_LULL_DAYS))


@compiled
def quiet_days(volumes: Array, least: float, first: int, last: int) -> tuple[Array, Array, Array]:
    """Return the days near a core with more than some volume: those before, those after, and the earlier level's.

    That level is read from the days before. Near the corpus's start, later days stand in.
    """
    days, before, found = np.empty(2 * QUIET_REACH_DAYS, np.int64), 0, 0
    for day in range(max(first - QUIET_REACH_DAYS, 0), min(last + QUIET_REACH_DAYS + 1, len(volumes))):
        if volumes[day] > least and not first <= day <= last:
            days[found] = day
            before, found = before + (day < first), found + 1
    return days[:before], days[before:found], days[: before if before >= ENOUGH_QUIET_DAYS else found]


@compiled
def usual_share(counts: Array, volumes: Array, days: Array) -> float:
    """Return the share in the quietest stretch of some days."""
    length, quietest = min(QUIET_DAYS, len(days)), np.inf
    count = volume = 0.0
    for place in range(len(days)):
        count, volume = count + counts[days[place]], volume + volumes[days[place]]
        if place >= length - 1:
            quietest = min(quietest, count / volume)
            leaving = days[place - length + 1]
            count, volume = count - counts[leaving], volume - volumes[leaving]
    return quietest
