"""--rule surge: a storm is a matter that stands out, lasts long enough and has enough outlets in storm mode at once."""

from dataclasses import replace

import numpy as np
import polars as pl

from mediastorm.settings import Settings, StormRule, Surges
from mediastorm.storms.constants import (
    CONFIDENT_SCORE,
    FIRM_FACTOR,
    FOLLOWED_DAY_FACTOR,
    FOLLOWED_DAYS,
    FOLLOWED_OUTLETS,
    FOLLOWED_SHARE,
    LISTED_ARTICLES,
    SHORT_DAYS,
    TOGETHER_WINDOWS,
)
from mediastorm.storms.coverage import groups_of
from mediastorm.storms.following import Follow, afresh, follow_surges, join_alike, settle_matters
from mediastorm.storms.matters import Matters
from mediastorm.storms.measures import measure
from mediastorm.storms.news import News
from mediastorm.storms.rules.rule import Criterion, Rule, days_and_outlets, days_and_outlets_in_words
from mediastorm.storms.surges import find_surges
from mediastorm.wording import count


class SurgeRule(Rule):
    by_texts = True

    def loosened(self, rule: StormRule) -> StormRule:
        share, outlets = min(rule.min_share, FOLLOWED_SHARE), min(rule.min_outlets, FOLLOWED_OUTLETS)
        return replace(rule, min_share=share, min_outlets=outlets, min_days=min(rule.min_days, FOLLOWED_DAYS))

    def find_matters(self, news: News, rule: StormRule, surges: Surges, follow: Follow = afresh) -> Matters:
        """Matters are read from distinct texts. Without vectors, one is a single story's articles and no others."""
        risen, others = rough_matters(news, rule, surges, follow)
        risen = settle_matters(risen, news.distinct, surges, follow)

        # What went mostly into a matter that rose is no candidate of its own.
        taken = np.zeros(risen.members.shape[1], np.bool_)
        taken[risen.members.indices] = True
        elsewhere = np.bincount(groups_of(others.members)[taken[others.members.indices]], minlength=len(others))
        matters = Matters.stack([risen, others.take(2 * elsewhere < others.sizes)])
        return replace(matters, members=news.coverage.with_copies(matters.members))

    def criteria(self, rule: StormRule, surges: Surges) -> dict[str, Criterion]:
        rise, novelty = pl.col("rise"), pl.col("novelty")
        return days_and_outlets(rule, "storm_outlets_at_once", " at once") | {
            "rise": Criterion(
                rise.is_null() | (rise >= surges.min_rise),
                pl.format(
                    f"It peaks at {{}} times its usual level, under {surges.min_rise:g} (--min-rise).",
                    ((rise * 10).floor() / 10).round(1),
                ),
                rise >= FIRM_FACTOR * surges.min_rise,
            ),
            "novelty": Criterion(
                novelty.is_null() | (novelty >= surges.min_novelty),
                pl.lit("Its main words were nearly as common before, as in a standing beat (--min-novelty)."),
                novelty >= FIRM_FACTOR * surges.min_novelty,
            ),
            "quiet_days": Criterion(
                rise.is_not_null() | ~pl.col("followed"),
                pl.lit("It fills the corpus, so its usual level is unknown: add days, or pass --rule paper."),
            ),
        }

    def describe(self, settings: Settings, scored: bool) -> str:
        surges = settings.surges
        test = f"{days_and_outlets_in_words(settings.storms)} within {TOGETHER_WINDOWS} consecutive windows"
        test += ", where outlets that shared most of their copy counted as one" if scored else ""
        rise = f"peaked at {surges.min_rise:g} or more times its usual level"
        extent = f"from its onset to its end, across lulls of up to {count(surges.max_lull_days, 'day')}"
        if settings.stories.story_column:
            return f"Unlike in that paper, a storm was a surge within a story, {extent}, that {rise}, {test}."
        scoring = (
            "Copies of one text counted once for that. A logistic model, fitted to model-labelled articles, then gave "
            f"each article a probability of being about the matter, and we kept those at {surges.min_storm_score:g} or "
            f"more; only those at {CONFIDENT_SCORE:g} or more counted as an outlet’s first. Mixes of two matters were "
            "split, and slices of one joined. "
        )
        return (
            "Unlike in that paper, a storm was not one story but all coverage of a matter. Where a story’s share of "
            f"all articles surged, we gathered the coverage that matched its {surges.signature_terms} most distinctive "
            f"terms at a cosine of {surges.match_similarity:g} or more, {extent}. {scoring if scored else ''}A matter "
            f"was a storm if it {rise}, owed at least {100 * surges.min_novelty:g}% of the use of its main terms to "
            f"that rise, {test}."
        )


def rough_matters(news: News, rule: StormRule, surges: Surges, follow: Follow = afresh) -> tuple[Matters, Matters]:
    """Return, as groups of distinct texts, the matters that could be storms and the others that are worth listing."""
    texts = news.distinct
    seeds = join_alike(Matters.unfollowed(find_surges(texts.coverage, surges)), texts, surges.join_similarity)
    # At the loosened share, one article can put a small outlet in storm mode.
    large = (pl.col("storm_outlets") >= rule.min_outlets) & (pl.col("articles") >= 2 * rule.min_outlets)
    large |= pl.col("peak_share") >= FOLLOWED_DAY_FACTOR * rule.min_share
    figures = measure(news.coverage.with_copies(seeds.members), news.coverage, rule)
    worth = figures.select(large).to_series().to_numpy()
    risen, flat = follow_surges(seeds.take(worth), texts, surges, follow)
    # Scoring adds few articles, so it is spent on the matters that come close to the rule.
    close = (pl.col("days") >= rule.min_days - SHORT_DAYS) & (pl.col("storm_outlets") >= rule.min_outlets - 1)
    near = measure(news.coverage.with_copies(risen.members), news.coverage, rule).select(close).to_series().to_numpy()
    unfollowed = seeds.take(~worth & (seeds.sizes >= LISTED_ARTICLES))
    return risen.take(near), Matters.stack([risen.take(~near), *flat, unfollowed])
