"""The tables of storms and candidates as users read them."""

import itertools
from collections.abc import Callable

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array, offsets
from mediastorm.storms.constants import BACKGROUND_HEADLINES, CANDIDATE_HEADLINES, LEAST_PAST_ARTICLES, STORM_HEADLINES
from mediastorm.storms.coverage import Coverage, groups_of, only
from mediastorm.storms.labels import describe
from mediastorm.storms.news import News
from mediastorm.storms.rules.rule import Verdicts

COLUMNS = (
    *("storm_id", "label", "start", "peak", "end", "days", "articles", "outlets", "storm_outlets", "cut_off"),
    *(
        "cut_off_at",
        "onset",
        "marginal",
        "storm_outlets_at_once",
        "rise",
        "novelty",
        "key_terms",
        "headlines",
        "edited",
    ),
)

Label = Callable[[sparse.csr_array, News, Array], pl.DataFrame]


def label_groups(members: sparse.csr_array, news: News, is_storm: Array) -> pl.DataFrame:
    """Return each group's label, key terms and headlines.

    They depend on no other group, and on no day after `last_days_labelled`.
    """
    distinct = news.coverage.is_original[members.indices]
    distinct[members.indptr[:-1]] = True
    members = only(members, distinct)  # copies add no words
    sizes, pasts = np.diff(members.indptr), _pasts(members)
    rates = np.where(is_storm, STORM_HEADLINES, np.maximum(CANDIDATE_HEADLINES, 5 * sizes**0.5 - 20)) / sizes
    articles, backgrounds = _sample(members, rates, is_storm, news), _backgrounds(np.unique(pasts), news)
    of_title, parts = pasts[articles["group"].to_numpy()], []
    for past, titles in backgrounds.items():
        own = articles.filter(of_title == past)
        parts.append(describe(own.filter("sampled"), titles, news.language, own.filter("in_storm")))
    return pl.concat(parts).sort("group").drop("group")


def last_days_labelled(members: sparse.csr_array, coverage: Coverage) -> Array:
    return np.asarray(np.maximum(coverage.spans(members)[1], coverage.days[_pasts(members) - 1]))


def named(verdicts: Verdicts, news: News, label: Label = label_groups) -> pl.DataFrame:
    """Add an id, a label, key terms and headlines to each verdict."""
    table = verdicts.table.hstack(label(verdicts.members, news, verdicts.table["failed"].is_null().to_numpy()))
    words = pl.col("key_terms").list.first().fill_null("story").str.to_lowercase().str.replace_all(r"\W+", "-")
    stem = pl.format("{}-{}", "start", words)
    # Storms come first, so that no candidate can change a storm's id.
    ranked = table.with_row_index("group").sort(pl.col("failed").is_not_null(), "group").with_columns(stem=stem)
    repeat = pl.int_range(1, pl.len() + 1).over("stem")
    storm_id = pl.when(repeat > 1).then(pl.format("{}_{}", "stem", repeat)).otherwise("stem")
    return ranked.with_columns(storm_id=storm_id, edited=False).sort("group").select(*COLUMNS, "failed", "why")


def _sample(members: sparse.csr_array, rates: Array, is_storm: Array, news: News) -> pl.DataFrame:
    """Return a share of each group's headlines, `sampled` evenly over its days, and all that are `in_storm`."""
    groups = groups_of(members)
    places = np.arange(members.nnz) - members.indptr[groups]
    sampled = np.ceil((places + 1) * rates[groups]) > np.ceil(places * rates[groups])
    marked = pl.DataFrame({"group": groups, "row": members.indices, "sampled": sampled, "in_storm": is_storm[groups]})
    wanted = marked.filter(pl.col("sampled") | pl.col("in_storm"))
    rows = wanted["row"].to_numpy()
    return wanted.with_columns(day=news.coverage.days[rows], title=news.headlines(rows))


def _pasts(members: sparse.csr_array) -> Array:
    """Return how many of the corpus's first articles each group is set against: over half of those before its end.

    So later days change no label, and no id.
    """
    ends = np.maximum(members.indices[members.indptr[1:] - 1], LEAST_PAST_ARTICLES)
    return np.asarray(np.minimum(1 << np.log2(ends).astype(np.int64), members.shape[1]))


def _backgrounds(pasts: Array, news: News) -> dict[int, pl.Series]:
    """Return an even sample of the headlines of each past."""
    samples = {past: np.arange(0, past, -(-past // BACKGROUND_HEADLINES)) for past in pasts.tolist() or [1]}
    titles = news.headlines(np.concatenate(list(samples.values())))
    starts = offsets(np.array([*map(len, samples.values())])).tolist()
    return {past: titles[start:end] for past, (start, end) in zip(samples, itertools.pairwise(starts), strict=True)}
