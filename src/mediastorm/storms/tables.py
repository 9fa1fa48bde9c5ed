"""The tables of storms and candidates as users read them."""

import itertools
from collections.abc import Callable

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array, offsets
from mediastorm.settings import StormRule, Surges
from mediastorm.storms.coverage import Coverage, groups_of
from mediastorm.storms.labels import describe
from mediastorm.storms.memo import NO_MEMO, Memo, mixed
from mediastorm.storms.rules import Verdicts

STORM_SAMPLE, CANDIDATE_SAMPLE, BACKGROUND_SAMPLE = 400, 12, 8_000  # headlines from which labels are made
LEAST_PAST = 2**16  # articles
COLUMNS = (
    *("storm_id", "label", "start", "peak", "end", "days", "articles", "outlets", "storm_outlets", "cut_off"),
    *("storm_outlets_at_once", "rise", "novelty", "key_terms", "headlines", "edited"),
)

Headlines = Callable[[Array], pl.Series]


def named(
    verdicts: Verdicts, coverage: Coverage, headlines_of: Headlines, language: str, memo: Memo = NO_MEMO
) -> pl.DataFrame:
    """Add an id, a label, key terms and headlines to each verdict."""
    table, members = verdicts.table, verdicts.members
    sizes, is_storm = np.diff(members.indptr), table["failed"].is_null().to_numpy()
    rates = np.where(is_storm, STORM_SAMPLE, np.maximum(CANDIDATE_SAMPLE, 5 * sizes**0.5 - 20)) / sizes
    pasts = _pasts(members)
    # A label depends on the days of its own articles, and on those of its past.
    until = np.maximum(coverage.spans(members)[1], coverage.days[pasts - 1])

    def work_out(groups: Array) -> pl.DataFrame:
        sample = _sample(members[groups], rates[groups], headlines_of)
        backgrounds = _backgrounds(np.unique(pasts[groups]), coverage, headlines_of, memo)
        of_title = pasts[groups][sample["group"].to_numpy()]
        parts = (describe(sample.filter(of_title == past), titles, language) for past, titles in backgrounds.items())
        return pl.concat(parts).sort("group")

    keys = mixed(memo.keys(members, until), is_storm, pasts)
    table = table.hstack(memo.recall("labels", keys, pl.DataFrame, work_out).drop("group"))
    words = pl.col("key_terms").list.first().fill_null("story").str.to_lowercase().str.replace_all(r"\W+", "-")
    stem = pl.format("{}-{}", "start", words)
    # Storms come first, so that no candidate can change a storm's id.
    ranked = table.with_row_index("group").sort(pl.col("failed").is_not_null(), "group").with_columns(stem=stem)
    repeat = pl.int_range(1, pl.len() + 1).over("stem")
    storm_id = pl.when(repeat > 1).then(pl.format("{}_{}", "stem", repeat)).otherwise("stem")
    return ranked.with_columns(storm_id=storm_id, edited=False).sort("group").select(*COLUMNS, "failed")


def reasons(rule: StormRule, surges: Surges) -> pl.Expr:
    """Say in words why a candidate is no storm."""
    outlets, when = ("storm_outlets_at_once", " at once") if rule.rule == "surge" else ("storm_outlets", "")
    sentences = {
        "days": pl.format(f"It spans {{}} of the {rule.min_days} days needed (--min-days).", "days"),
        "storm_outlets": pl.format(
            f"It has {{}} of the {rule.min_outlets} outlets needed in storm mode{when} (--min-outlets).", outlets
        ),
        "rise": pl.format(
            f"It peaks at {{}} times its usual level, under {surges.min_rise:g} (--min-rise).",
            ((pl.col("rise") * 10).floor() / 10).round(1),
        ),
        "novelty": pl.lit("Its main words were nearly as common before, as in a standing beat (--min-novelty)."),
        "quiet_days": pl.lit("It fills the corpus, so its usual level is unknown: add days, or pass --rule paper."),
        "totals": pl.lit("In the hits of a search, its share of an outlet's output is unknown (--totals)."),
    }
    failed = pl.col("failed").str.split(", ")
    said = (pl.when(failed.list.contains(name)).then(sentence) for name, sentence in sentences.items())
    return pl.concat_str(said, separator=" ", ignore_nulls=True)


def _sample(members: sparse.csr_array, rates: Array, headlines_of: Headlines) -> pl.DataFrame:
    """Take a share of each group's headlines, evenly over its days."""
    groups = groups_of(members)
    places = np.arange(members.nnz) - members.indptr[groups]
    sampled = np.ceil((places + 1) * rates[groups]) > np.ceil(places * rates[groups])
    return pl.DataFrame({"group": groups[sampled], "title": headlines_of(members.indices[sampled])})


def _pasts(members: sparse.csr_array) -> Array:
    """Return how many of the corpus's first articles each group is set against: over half of those before its end.

    So later days change no label, and no id.
    """
    ends = np.maximum(members.indices[members.indptr[1:] - 1], LEAST_PAST)
    return np.asarray(np.minimum(1 << np.log2(ends).astype(np.int64), members.shape[1]))


def _backgrounds(pasts: Array, coverage: Coverage, headlines_of: Headlines, memo: Memo) -> dict[int, pl.Series]:
    """Return an even sample of the headlines of each past."""
    samples = {past: np.arange(0, past, -(-past // BACKGROUND_SAMPLE)) for past in pasts.tolist() or [1]}
    rows = np.concatenate(list(samples.values()))
    keys = mixed(rows, memo.version(coverage.days[rows]))
    titles = memo.recall("background", keys, pl.DataFrame, lambda some: headlines_of(rows[some]).to_frame()).to_series()
    starts = offsets(np.array([*map(len, samples.values())])).tolist()
    return {past: titles[start:end] for past, (start, end) in zip(samples, itertools.pairwise(starts), strict=True)}
