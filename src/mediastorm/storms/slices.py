"""One matter in slices, such as a tournament by team or a pandemic by country. A risen term holds them together."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array, locate
from mediastorm.settings import Surges
from mediastorm.storms import curves
from mediastorm.storms.constants import (
    ONE_TERM_SCORE,
    UMBRELLA_DAYS,
    UMBRELLA_FACTOR,
    UMBRELLA_MATTERS,
    UMBRELLA_SHARE,
    UMBRELLA_SIDE_DAYS,
)
from mediastorm.storms.matters import Matters
from mediastorm.storms.news import News
from mediastorm.storms.signatures import daily_uses, date_terms
from mediastorm.vectors.language import term_hashes
from mediastorm.vectors.sparse import Vectors


@dataclass(frozen=True)
class Stretch:
    """The weeks in which a term is most in the news, with its share of all articles then, before and after."""

    first: int
    last: int
    share: float
    before: float
    after: float  # NaN where the corpus has too few days to tell

    def names_a_matter(self, matters: int) -> bool:
        """Unless it takes over the news, it has to end, since a new leader's name also rises over several matters."""
        if self.share >= UMBRELLA_SHARE and self.share >= UMBRELLA_FACTOR * self.before:
            return matters > 0
        stands_out = self.share >= 2 * self.before and self.share >= UMBRELLA_FACTOR * self.after  # a run-up is allowed
        return stands_out and matters >= UMBRELLA_MATTERS


def join_slices(matters: Matters, own_terms: pl.Series, news: News, settings: Surges) -> Matters:
    """Join the matters that share a risen term, and give them its other articles of that time.

    `own_terms` lists, for each matter, the terms that most of its articles have.
    """
    coverage, free, wholes = news.coverage, np.ones(len(matters), np.bool_), []
    listed = own_terms.to_frame("term").with_row_index("matter").explode("term").drop_nulls()
    years = term_hashes([*map(str, range(1900, 2100))], news.language)
    listed = listed.filter(~pl.col("term").is_in(pl.Series(np.append(date_terms(news.language), years)).implode()))
    holders, (starts, ends) = listed.group_by("term").all().sort("term"), coverage.spans(matters.members)
    uses = daily_uses(holders["term"].to_numpy(), np.arange(len(coverage.volumes)), news).astype(np.float64)
    for place in np.argsort(-uses.sum(axis=1), kind="stable").tolist():
        slices, daily = holders["matter"][place].to_numpy(), uses[place]
        if len(slices) < UMBRELLA_MATTERS and (daily < UMBRELLA_SHARE * np.maximum(coverage.volumes, 1)).all():
            continue
        stretch = busiest_stretch(daily, coverage.volumes)
        slices = slices[free[slices] & (ends[slices] >= stretch.first) & (starts[slices] <= stretch.last)]
        # One large matter can raise a word by itself. Its namesakes are then no slices of it.
        risen = (daily - stretch.before * coverage.volumes)[stretch.first : stretch.last + 1].sum()
        in_pieces = 2 * matters.sizes[slices].max(initial=0) < risen
        if in_pieces and stretch.last - stretch.first + 1 >= UMBRELLA_DAYS and stretch.names_a_matter(len(slices)):
            free[slices] = False
            wholes.append(_whole(matters.take(slices), holders["term"][place], daily, stretch, news, settings))
    return Matters.stack([*wholes, matters.take(free)])


def busiest_stretch(uses: Array, volumes: Array) -> Stretch:
    """Start from a term's busiest weeks, and go on to both sides while it has half of its share of those."""
    window = np.ones(min(UMBRELLA_DAYS, len(uses)))
    levels = np.convolve(uses, window, "same") / np.maximum(np.convolve(volumes, window, "same"), 1)
    first, last = curves.extent(uses, volumes, int(levels.argmax()), levels.max() / 2, np.int64(UMBRELLA_DAYS // 2))
    sides = curves.quiet_days(volumes, 0.0, first, last)[:2]
    before, after = (
        np.median(uses[days] / volumes[days]) if len(days) >= UMBRELLA_SIDE_DAYS else np.nan for days in sides
    )
    return Stretch(first, last, levels.max(), before, after)


def _whole(slices: Matters, term: int, uses: Array, stretch: Stretch, news: News, settings: Surges) -> Matters:
    """The chance that an article with the term is about the matter is the share of its use, that day, that is new."""
    coverage, (starts, ends) = news.coverage, news.coverage.spans(slices.members)
    shares = curves.three_day(uses) / np.maximum(curves.three_day(coverage.volumes), 1)
    rows = _rows_with(term, min(stretch.first, starts.min()), max(stretch.last, ends.max()), news)
    scores, usual = np.zeros((1, len(coverage.days)), np.float32), np.fmin(stretch.before, stretch.after)
    scores[0, rows] = np.minimum(1 - usual / shares[coverage.days[rows]], ONE_TERM_SCORE)
    np.maximum.at(scores[0], slices.members.indices, slices.members.data)
    return replace(
        slices.take(np.array([slices.sizes.argmax()])),
        members=sparse.csr_array(scores * (scores >= settings.min_storm_score)),
        rises=np.fmax.reduce(slices.rises, keepdims=True),
        novelties=np.array([1 - usual / stretch.share]),
    )


def _rows_with(term: int, first: int, last: int, news: News) -> Array:
    assert news.vectors
    start, stop = news.coverage.rows_on(np.array([first]), np.array([last + 1]))
    partitions = news.vectors.partitions_with(start, stop)
    rows = np.concatenate([*news.vectors.each(_having, partitions, lambda rows: (term, rows.start))])
    return np.asarray(rows[(rows >= start) & (rows < stop)])


def _having(vectors: Vectors, term: int, first_row: int) -> Array:
    entries = np.flatnonzero(vectors.indices == locate(vectors.terms, np.array([term], np.uint64)))
    return np.asarray(first_row + np.searchsorted(vectors.indptr, entries, "right") - 1, np.int32)
