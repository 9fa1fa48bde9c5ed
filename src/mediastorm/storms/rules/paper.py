"""--rule paper: a storm is a whole story that lasts long enough and has enough outlets in storm mode, at any time."""

import numpy as np

from mediastorm.settings import Settings, StormRule, Surges
from mediastorm.storms.constants import LISTED_ARTICLES
from mediastorm.storms.following import Follow, afresh
from mediastorm.storms.matters import Matters
from mediastorm.storms.news import News
from mediastorm.storms.rules.rule import Criterion, Rule, days_and_outlets, days_and_outlets_in_words


class PaperRule(Rule):
    least_candidate = LISTED_ARTICLES

    def find_matters(self, news: News, rule: StormRule, surges: Surges, follow: Follow = afresh) -> Matters:
        stories = news.coverage.by_story
        return Matters.unfollowed(stories[np.diff(stories.indptr) >= min(rule.min_outlets, LISTED_ARTICLES)])

    def criteria(self, rule: StormRule, surges: Surges) -> dict[str, Criterion]:
        return days_and_outlets(rule, "storm_outlets")

    def describe(self, settings: Settings, scored: bool) -> str:
        test = days_and_outlets_in_words(settings.storms)
        return f"As in that paper, a storm was one whole story that {test} at some time."
