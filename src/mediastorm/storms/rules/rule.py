"""What every storm rule has, and the judging that they share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import polars as pl
from scipy import sparse

from mediastorm.settings import Settings, StormRule, Surges
from mediastorm.storms.coverage import Coverage
from mediastorm.storms.following import Follow, afresh
from mediastorm.storms.matters import Matters
from mediastorm.storms.measures import measure
from mediastorm.storms.news import News
from mediastorm.wording import count


@dataclass(frozen=True)
class Criterion:
    """The expressions read the columns of `measure`, and `followed`, `rise` and `novelty`."""

    met: pl.Expr
    why_not: pl.Expr  # a sentence for a candidate that fails it
    firm: pl.Expr = field(default_factory=lambda: pl.lit(True))  # it would be met with a few articles fewer


@dataclass(frozen=True)
class Verdicts:
    """Storms and candidates. In `table`, a row is a group of `members`, and a storm has `failed` null."""

    table: pl.DataFrame
    members: sparse.csr_array


class Rule(ABC):
    least_candidate = 1  # in articles
    by_texts = False  # whether a peak is read from distinct texts

    @abstractmethod
    def find_matters(self, news: News, rule: StormRule, surges: Surges, follow: Follow = afresh) -> Matters:
        """Return the groups of articles that could be storms. Any two that pass must share no article."""

    @abstractmethod
    def criteria(self, rule: StormRule, surges: Surges) -> dict[str, Criterion]:
        """Return what a storm must meet, by the names that the column `failed` gives."""

    @abstractmethod
    def describe(self, settings: Settings, scored: bool) -> str:
        """Say what a storm was, for the methods paragraph. The storms of a study of format 1 were not `scored`."""

    def loosened(self, rule: StormRule) -> StormRule:
        """Return the thresholds that `find_matters` is given. Those that come to the same share their matters."""
        return rule

    def judge(self, matters: Matters, coverage: Coverage, rule: StormRule, surges: Surges) -> Verdicts:
        figures = {
            "rise": matters.rises,
            "novelty": matters.novelties,
            "followed": matters.followed,
            "scored": matters.scored,
        }
        table = measure(matters.members, coverage, rule, self.by_texts).hstack(pl.DataFrame(figures, nan_to_null=True))
        criteria = self.criteria(rule, surges)
        if coverage.shares_unknown:
            criteria.pop("storm_outlets", None)
            why_not = pl.lit("In the hits of a search, its share of an outlet's output is unknown (--totals).")
            criteria["totals"] = Criterion(pl.lit(False), why_not)
            unknown = pl.lit(None, pl.Int64)
            table = table.with_columns(storm_outlets=unknown, storm_outlets_at_once=unknown)
        failed = (pl.when(~each.met).then(pl.lit(name)) for name, each in criteria.items())
        why = (pl.when(~each.met).then(each.why_not) for each in criteria.values())
        listed = (
            table.with_row_index("group")
            .with_columns(
                failed=pl.concat_str(failed, separator=", ", ignore_nulls=True).replace("", None),
                why=pl.concat_str(why, separator=" ", ignore_nulls=True),
            )
            .with_columns(
                marginal=pl.col("failed").is_null() & ~pl.all_horizontal(each.firm for each in criteria.values())
            )
            .filter(pl.col("failed").is_null() | (pl.col("articles") >= self.least_candidate))
            .sort("start", "peak", "group")
        )
        return Verdicts(listed.drop("group"), matters.members[listed["group"].to_numpy()])


def days_and_outlets(rule: StormRule, outlets: str, when: str = "") -> dict[str, Criterion]:
    """Return the two criteria of Litterer, Jurgens and Card, given the column that counts outlets in storm mode."""
    return {
        "days": Criterion(
            pl.col("days") >= rule.min_days,
            pl.format(f"It spans {{}} of the {rule.min_days} days needed (--min-days).", "days"),
            pl.col("firm_days") >= rule.min_days,
        ),
        "storm_outlets": Criterion(
            pl.col(outlets) >= rule.min_outlets,
            pl.format(
                f"It has {{}} of the {rule.min_outlets} outlets needed in storm mode{when} (--min-outlets).", outlets
            ),
            pl.col(outlets.replace("storm_", "firm_")) >= rule.min_outlets,
        ),
    }


def days_and_outlets_in_words(rule: StormRule) -> str:
    return (
        f"lasted at least {count(rule.min_days, 'day')} and put at least {count(rule.min_outlets, 'outlet')} in "
        "storm mode"
    )
