"""Surges: stretches in which a story runs far above its usual level."""

import numpy as np
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.settings import Surges
from mediastorm.storms.constants import REACH_DAYS, SURGE_AROUND_DAYS, SURGE_FACTOR, SURGE_LULL_DAYS
from mediastorm.storms.coverage import Coverage
from mediastorm.storms.curves import daily_counts, extent, three_day


def find_surges(coverage: Coverage, settings: Surges) -> sparse.csr_array:
    """Return the members of every story's surges."""
    stories = coverage.by_story
    starts, rows = _find(*coverage.dated(stories), stories.indices, coverage.volumes, settings.min_surge_articles)
    return sparse.csr_array((np.ones(len(rows), np.float32), rows, starts), (len(starts) - 1, len(coverage.days)))


@compiled
def _find(story_starts: Array, days: Array, rows: Array, all_volumes: Array, fewest: int) -> tuple[Array, Array]:
    """Return where each surge starts in a list of rows, and that list. Articles come by story, and then by day."""
    starts, surging = np.zeros(len(days) // fewest + 1, np.int32), np.empty(len(days), np.int32)
    all_volumes3 = three_day(all_volumes)
    found = filled = 0
    for story in range(len(story_starts) - 1):
        articles = range(story_starts[story], story_starts[story + 1])
        if len(articles) < fewest:
            continue
        start, stop = max(days[articles.start] - 2, 0), min(days[articles.stop - 1] + 3, len(all_volumes))
        volumes, volumes3 = all_volumes[start:stop], all_volumes3[start:stop]
        counts = daily_counts(days[articles.start : articles.stop], start, stop)
        shares = three_day(counts)
        for day in range(len(shares)):
            shares[day] /= max(volumes3[day], 1)
        while True:
            left, peak, top = three_day(counts), -1, 0.0
            for day in range(len(counts)):
                if left[day] >= fewest and left[day] / max(volumes3[day], 1) > top:
                    peak, top = day, left[day] / max(volumes3[day], 1)
            if peak < 0:
                break
            around = min(start + peak + SURGE_AROUND_DAYS + 1, len(all_volumes)) - max(
                start + peak - SURGE_AROUND_DAYS, 0
            )
            usual = _lower_quartile(shares[max(peak - SURGE_AROUND_DAYS, 0) : peak + SURGE_AROUND_DAYS + 1], around)
            # A story that fills a short corpus has no usual level. It is kept whole, so that it can be a candidate.
            level = max(top / 10, min(2 * usual, top / 2)) if top >= SURGE_FACTOR * usual else 0.0
            first, last = extent(counts, volumes, peak, level, np.int64(SURGE_LULL_DAYS))
            first, last = max(min(first, peak - 1), peak - REACH_DAYS, 0), min(max(last, peak + 1), peak + REACH_DAYS)
            for article in articles:
                if first <= days[article] - start <= last and counts[days[article] - start]:
                    surging[filled] = rows[article]
                    filled += 1
            counts[first : last + 1] = 0
            found += 1
            starts[found] = filled
    return starts[: found + 1], surging[:filled]


@compiled
def _lower_quartile(shares: Array, days: int) -> float:
    """Take the shares of some days, of which the others have none."""
    quartile, zeros = np.inf, days - len(shares)
    for share in shares:
        zeros += share == 0
    if 4 * zeros > days:
        return 0.0
    for share in shares:
        if share < quartile:
            below = days - len(shares)
            for other in shares:
                below += other <= share
            quartile = share if 4 * below > days else quartile
    return quartile
