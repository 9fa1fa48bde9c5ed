"""The two rules for what is a storm: the paper's, on whole stories, and ours, on matters that surge."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.settings import StormRule, Surges
from mediastorm.storms.coverage import Coverage, groups_of
from mediastorm.storms.matters import Matters, follow_matters, join_alike
from mediastorm.storms.measures import measure
from mediastorm.storms.memo import NO_MEMO, Memo
from mediastorm.storms.signatures import TermProfiles
from mediastorm.storms.surges import find_surges

LISTED_ARTICLES = 10  # a smaller group is a candidate only if it was large for its corpus


@dataclass(frozen=True)
class Verdicts:
    """Storms and candidates. In `table`, a row is a group of `members`, and a storm has `failed` null."""

    table: pl.DataFrame
    members: sparse.csr_array


def paper_rule(coverage: Coverage, rule: StormRule, memo: Memo = NO_MEMO) -> Verdicts:
    """A storm is a whole story that lasts long enough and has enough outlets in storm mode, at any time."""
    stories = coverage.by_story[np.diff(coverage.by_story.indptr) >= min(rule.min_outlets, LISTED_ARTICLES)]
    table = measure(stories, coverage, rule, memo).with_columns(
        rise=pl.lit(None, pl.Float64), novelty=pl.lit(None, pl.Float64)
    )
    criteria = {"days": pl.col("days") >= rule.min_days, "storm_outlets": pl.col("storm_outlets") >= rule.min_outlets}
    return _judge(table, stories, criteria, pl.lit(False), coverage)


def following(rule: StormRule) -> StormRule:
    """Return the looser rule by which a surge is worth following. Rules near the default share one."""
    return replace(rule, min_share=min(rule.min_share, 0.02), min_outlets=min(rule.min_outlets, 5), min_days=1)


def find_matters(
    coverage: Coverage, profiles: TermProfiles | None, rule: StormRule, settings: Surges, memo: Memo = NO_MEMO
) -> Matters:
    """Follow the surges that could be storms. Without their profiles, a matter is one story's articles and no others."""
    surges, of_surges = Matters.unmeasured(find_surges(coverage, settings)), memo.within("surges")
    surges, loose = join_alike(surges, profiles, settings.join_similarity, of_surges), following(rule)
    # At the looser share, one article can put a small outlet in storm mode.
    worth = (pl.col("storm_outlets") >= loose.min_outlets) & (pl.col("articles") >= 2 * loose.min_outlets)
    worth |= pl.col("peak_share") >= 1.5 * loose.min_share
    followed = measure(surges.members, coverage, loose, of_surges).select(worth).to_series().to_numpy()
    risen, flat = follow_matters(surges.take(followed).members, profiles, coverage, settings, memo)

    taken = np.zeros(len(coverage.days), np.bool_)
    taken[risen.members.indices] = True
    parts = [risen]
    for part in [*flat, surges.take(~followed & (surges.sizes >= LISTED_ARTICLES))]:
        # What went mostly into a matter that rose is no candidate of its own.
        elsewhere = np.bincount(groups_of(part.members)[taken[part.members.indices]], minlength=len(part))
        parts.append(part.take(2 * elsewhere < part.sizes))
    members = sparse.vstack([part.members for part in parts], format="csr")
    return Matters(members, *np.concatenate([[part.rises, part.novelties] for part in parts], axis=1))


def judge_matters(
    matters: Matters, coverage: Coverage, rule: StormRule, settings: Surges, memo: Memo = NO_MEMO
) -> Verdicts:
    """A storm is a matter that stands out, lasts long enough and has enough outlets in storm mode at once."""
    members = matters.members
    table = measure(members, coverage, rule, memo).with_columns(rise=matters.rises, novelty=matters.novelties)
    rise, figures = pl.col("rise"), pl.col("rise", "novelty")
    criteria = {
        "days": pl.col("days") >= rule.min_days,
        "storm_outlets": pl.col("storm_outlets_at_once") >= rule.min_outlets,
        "rise": (rise >= settings.min_rise) | rise.is_nan(),
        "novelty": pl.col("novelty") >= settings.min_novelty,
        "quiet_days": rise.is_not_nan(),
    }
    verdicts = _judge(table, members, criteria, pl.lit(True), coverage)
    return replace(verdicts, table=verdicts.table.with_columns(pl.when(figures.is_finite()).then(figures).name.keep()))


def _judge(
    table: pl.DataFrame, members: sparse.csr_array, criteria: dict[str, pl.Expr], notable: pl.Expr, coverage: Coverage
) -> Verdicts:
    if coverage.shares_unknown:
        criteria = {name: met for name, met in criteria.items() if name != "storm_outlets"} | {"totals": pl.lit(False)}
        table = table.with_columns(
            pl.lit(None, pl.Int64).alias(name) for name in ("storm_outlets", "storm_outlets_at_once")
        )
    failures = [pl.when(~met).then(pl.lit(name)) for name, met in criteria.items()]
    listed = (
        table.with_row_index("group")
        .with_columns(failed=pl.concat_str(failures, separator=", ", ignore_nulls=True).replace("", None))
        .filter(pl.col("failed").is_null() | notable | (pl.col("articles") >= LISTED_ARTICLES))
        .sort("start", "peak", "group")
    )
    return Verdicts(listed.drop("group"), members[listed["group"].to_numpy()])
