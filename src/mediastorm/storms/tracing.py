"""The onset and the end of a matter, and how far it rose, read from its matches."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.compiled import Whole, compiled
from mediastorm.settings import Surges
from mediastorm.storms import curves
from mediastorm.storms.constants import (
    ALWAYS_SHARE,
    CLEAR_MATCH,
    ENOUGH_QUIET_DAYS,
    FEWEST_QUIET_DAYS,
    OPENING_SCORE,
    SHRINK_ARTICLES,
    STRAY_ARTICLES,
    USUAL_FACTOR,
)
from mediastorm.storms.coverage import Coverage, groups_of, only
from mediastorm.storms.matters import Matters


def trace(
    seeds: sparse.csr_array, matches: sparse.csr_array, novelties: Array, coverage: Coverage, settings: Surges
) -> Matters:
    """Return each seed's matches from its matter's onset to its end, and the matter's rise."""
    typical = _typical_scores(seeds, matches)
    clear = only(matches, matches.data >= CLEAR_MATCH * typical[groups_of(matches)])
    starts, stops = coverage.reaches(seeds)
    by_time, output = np.lexsort((stops, starts)), coverage.output
    firsts, lasts, rises = _trace(
        by_time[typical[by_time] > 0],
        (coverage.dated(seeds), coverage.dated(clear), coverage.dated(matches)),
        coverage.outlets[matches.indices],
        (starts, stops),
        (output.indptr.astype(np.int64), output.indices.astype(np.uint32), output.data, output.shape[1]),
        coverage.volumes,
        settings.edge_share,
        settings.max_lull_days,
    )
    matters = replace(
        Matters.unfollowed(matches), followed=np.ones(len(rises), np.bool_), rises=rises, novelties=novelties
    )
    return matters.only(coverage.between(matches, firsts, lasts))


def trim(matters: Matters, coverage: Coverage, settings: Surges) -> Matters:
    """Drop the scraps that each matter kept of days which it lost to another."""
    members = matters.members
    bounds = _main_stretches(*coverage.dated(members), coverage.volumes, settings.edge_share, settings.max_lull_days)
    return matters.only(coverage.between(members, *bounds))


def between_sure_ends(matters: Matters) -> Matters:
    """Let each matter begin with its first sure article, and end with its last likely one."""
    members, groups = matters.members, groups_of(matters.members)
    sure, likely = (np.append(0, np.cumsum(members.data >= least)) for least in (OPENING_SCORE, 0.5))
    return matters.only((sure[1:] > sure[members.indptr[groups]]) & (likely[:-1] < likely[members.indptr[groups + 1]]))


def _typical_scores(seeds: sparse.csr_array, matches: sparse.csr_array) -> Array:
    """Return the median score of each seed's own articles, among those that match it, or else 0."""
    own = matches * seeds.astype(np.bool_)
    medians = pl.DataFrame({"group": groups_of(own), "score": own.data}).group_by("group").median()
    typical = np.zeros(seeds.shape[0], np.float32)
    typical[medians["group"].to_numpy()] = medians["score"].to_numpy()
    return typical


@compiled
def _trace(
    groups: Array,
    dated: tuple[tuple[Array, Array], ...],
    outlets: Array,
    reaches: tuple[Array, Array],
    output: tuple[Array, Array, Array, int],
    all_volumes: Array,
    edge_share: float,
    lull_days: int,
) -> tuple[Array, Array, Array]:
    """`dated` has the days of the seeds, of their clear matches and of all matches. Groups come in order of time."""
    count = len(reaches[0])
    firsts, lasts, rises = np.ones(count, np.int64), np.zeros(count, np.int64), np.zeros(count)
    published, held_start, held_stop = np.zeros(output[3]), np.int64(0), np.int64(0)
    for group in groups:
        start, stop = reaches[0][group], reaches[1][group]
        _add_days(published, output, held_stop, stop)
        _add_days(published, output, start, held_start)
        held_start, held_stop = start, stop
        seed, clear, matched = [curves.daily_counts(days[at[group] : at[group + 1]], start, stop) for at, days in dated]
        exposure = _exposure(outlets[dated[2][0][group] : dated[2][0][group + 1]], published, output, start, stop)
        volumes = all_volumes[start:stop]
        first, last = curves.core(seed, volumes, *curves.crest(seed, volumes, np.int64(0), len(seed)))
        around = (max(first - 1, 0), last + 2)
        first, last, _ = _bound(clear, exposure, around, edge_share, lull_days)
        firsts[group], lasts[group] = start + first, start + last
        rises[group] = _bound(matched, exposure, around, edge_share, lull_days)[2]
    return firsts, lasts, rises


@compiled
def _add_days(published: Array, output: tuple[Array, Array, Array, int], start: Whole, stop: Whole) -> None:
    """Add each outlet's articles of some days, or take them off if the days run backwards."""
    indptr, outlets, articles, _ = output
    for entry in range(indptr[min(start, stop)], indptr[max(start, stop)]):
        published[outlets[entry]] += articles[entry] if start < stop else -articles[entry]


@compiled
def _exposure(
    covering: Array, published: Array, output: tuple[Array, Array, Array, int], start: int, stop: int
) -> Array:
    """Count each outlet's output as far as it covers a matter. Else a beat surges when its outlets' feeds return."""
    indptr, outlets, articles, _ = output
    interest, everything = np.zeros(len(published)), 0.0
    for outlet in covering:
        interest[outlet] += 1
    for total in published:
        everything += total
    prior = SHRINK_ARTICLES * len(covering) / everything
    for outlet in range(len(published)):
        interest[outlet] = (interest[outlet] + prior) / (published[outlet] + SHRINK_ARTICLES)
    exposure = np.zeros(stop - start)
    for day in range(start, stop):
        total = 0.0
        for entry in range(np.uint64(indptr[day]), np.uint64(indptr[day + 1])):
            total += articles[entry] * interest[outlets[entry]]
        exposure[day - start] = total
    return exposure


@compiled
def _bound(
    counts: Array, exposure: Array, around: tuple[int, int], edge_share: float, lull_days: int
) -> tuple[int, int, float]:
    """Return the first and last day of the matter that peaks around some days, and its rise."""
    peak, top = curves.crest(counts, exposure, *around)
    daily = curves.three_day(exposure)[peak] / (1 + (peak > 0) + (peak + 1 < len(exposure)))
    first, last = curves.core(counts, exposure, peak, top)
    before, after, earlier = curves.quiet_days(exposure, daily / 5, first, last)
    if len(earlier) < FEWEST_QUIET_DAYS:
        return first, last, np.nan
    usual = curves.usual_share(counts, exposure, earlier)
    rise = 3 * daily * top / (3 * daily * usual + 1)
    # The background is the lower side's: a long run-up fills the days before the core, and a long tail those after.
    usual = np.inf
    for side, fewest in ((before, FEWEST_QUIET_DAYS), (after, ENOUGH_QUIET_DAYS)):
        if len(side) >= fewest:
            usual = min(usual, curves.usual_share(counts, exposure, side))
    usual = usual if usual < np.inf else 0.0
    level = max(edge_share * top, min(USUAL_FACTOR * usual + STRAY_ARTICLES / daily, ALWAYS_SHARE * top))
    first, last = curves.extent(counts, exposure, peak, level, lull_days)
    return first, last, rise


@compiled
def _main_stretches(
    starts: Array, days: Array, all_volumes: Array, edge_share: float, lull_days: int
) -> tuple[Array, Array]:
    firsts, lasts = np.zeros(len(starts) - 1, np.int64), np.zeros(len(starts) - 1, np.int64)
    for group in range(len(firsts)):
        own = days[starts[group] : starts[group + 1]]
        start, stop = max(own[0] - 2, 0), min(own[-1] + 3, len(all_volumes))
        counts, volumes = curves.daily_counts(own, start, stop), all_volumes[start:stop]
        peak, top = curves.crest(counts, volumes, np.int64(0), len(counts))
        first, last = curves.extent(counts, volumes, peak, edge_share * top, lull_days)
        firsts[group], lasts[group] = start + first, start + last
    return firsts, lasts
