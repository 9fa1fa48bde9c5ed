from collections import Counter
from fractions import Fraction

import numpy as np
import polars as pl
import pytest

from mediastorm.settings import StormRule, Surges
from mediastorm.storms.coverage import Coverage
from mediastorm.storms.mode import counted_windows, storm_mode
from mediastorm.storms.news import News
from mediastorm.storms.rules import RULES


def coverage_of(articles):
    days, outlets, stories = (np.array(column, np.int32) for column in zip(*sorted(articles), strict=True))
    return Coverage.of(days, outlets, stories)


def surge_rule(coverage, rule):
    return verdicts_of(RULES["surge"], coverage, rule)


def paper_rule(coverage, rule):
    return verdicts_of(RULES["paper"], coverage, rule)


def verdicts_of(chosen, coverage, rule):
    matters = chosen.find_matters(News(coverage, None, "en", None, None), chosen.loosened(rule), Surges())
    return chosen.judge(matters, coverage, rule, Surges())


def random_case(seed):
    """Outlets of unequal size, days with nothing, and twelve bursts of all sizes and lengths among one-off articles."""
    chance = np.random.default_rng(seed)
    days = chance.choice(70, 64, replace=False)
    sizes = chance.dirichlet(np.ones(9))
    articles = [
        (chance.choice(days), outlet, 12 + story) for story, outlet in enumerate(chance.choice(9, 2500, p=sizes))
    ]
    for story in range(12):
        spread = chance.integers(70) + chance.integers(chance.integers(3, 13), size=chance.integers(4, 70))
        articles += [(day, chance.choice(9, p=sizes), story) for day in spread if day in days]
    share = Fraction(int(chance.choice([3, 10, 25])), 100)
    rule = StormRule(
        "surge", float(share), *(int(chance.integers(low, high)) for low, high in ((1, 5), (1, 12), (1, 5), (3, 9)))
    )
    return coverage_of(articles), rule, share


def windows_in_storm_mode(coverage, rows, rule, share):
    """Every (outlet, last day), by counting each window afresh in whole numbers."""
    everything = Counter(zip(coverage.outlets.tolist(), coverage.days.tolist(), strict=True))
    ours = Counter(zip(coverage.outlets[rows].tolist(), coverage.days[rows].tolist(), strict=True))
    found = set()
    for outlet in {outlet for outlet, _ in ours}:
        for last in range(coverage.days[-1] + 1):
            part, total = (
                sum(counts[outlet, last - back] for back in range(rule.window_days)) for counts in (ours, everything)
            )
            if total >= rule.min_window_articles and part >= share * total:
                found.add((outlet, last))
    return found


def span(coverage, rows):
    return coverage.days[rows].max() - coverage.days[rows].min() + 1


@pytest.mark.parametrize("seed", range(20))
def test_storm_mode_agrees_with_brute_force(seed):
    coverage, rule, share = random_case(seed)
    rows = np.flatnonzero(coverage.stories < 12)
    articles = pl.DataFrame({"outlet": coverage.outlets, "day": coverage.days, "group": coverage.stories})
    windows = counted_windows(articles.group_by("outlet", "day").agg(articles=pl.len()), coverage.days[-1], rule)
    mode = storm_mode(articles[rows], windows, rule)
    for story in range(12):
        expected = windows_in_storm_mode(coverage, np.flatnonzero(coverage.stories == story), rule, share)
        assert set(mode.filter(group=story).select("outlet", "day").rows()) == expected


@pytest.mark.parametrize("seed", range(20))
def test_the_papers_rule_agrees_with_brute_force(seed):
    coverage, rule, share = random_case(seed)
    expected = set()
    for story in set(coverage.stories[coverage.stories < 12]):
        rows = np.flatnonzero(coverage.stories == story)
        outlets = {outlet for outlet, _ in windows_in_storm_mode(coverage, rows, rule, share)}
        if span(coverage, rows) >= rule.min_days and len(outlets) >= rule.min_outlets:
            expected.add((tuple(rows), len(outlets)))
    verdicts = paper_rule(coverage, rule)
    storms = verdicts.table.with_row_index().filter(pl.col("failed").is_null()).select("index", "storm_outlets")
    assert {(tuple(verdicts.members[[group]].indices), outlets) for group, outlets in storms.rows()} == expected


@pytest.mark.parametrize("seed", range(20))
def test_the_surge_rules_verdicts_and_counts_agree_with_brute_force(seed):
    coverage, rule, share = random_case(seed)
    verdicts = surge_rule(coverage, rule)
    assert verdicts.table.height
    for group, row in enumerate(verdicts.table.iter_rows(named=True)):
        rows = verdicts.members[[group]].indices
        mode = windows_in_storm_mode(coverage, rows, rule, share)
        at_once = max(len({outlet for outlet, day in mode if first <= day < first + 3}) for first in range(70))
        daily = np.bincount(coverage.days[rows])
        assert (row["articles"], row["outlets"]) == (len(rows), len(set(coverage.outlets[rows])))
        assert (row["days"], (row["peak"] - row["start"]).days) == (
            span(coverage, rows),
            daily.argmax() - coverage.days[rows[0]],
        )
        assert (row["storm_outlets"], row["storm_outlets_at_once"]) == (len({outlet for outlet, _ in mode}), at_once)
        is_storm = (
            span(coverage, rows) >= rule.min_days
            and at_once >= rule.min_outlets
            and (row["rise"] or 0) >= Surges().min_rise
        )
        assert (row["failed"] is None) == is_storm


def steady(days, outlets=6, daily=20):
    """One-off articles, each a story of its own from 1 up."""
    cells = [(day, outlet) for day in days for outlet in range(outlets) for _ in range(daily)]
    return [(day, outlet, 1 + story) for story, (day, outlet) in enumerate(cells)]


def story_on(days, outlets=6, daily=2):
    return [(day, outlet, 0) for day in days for outlet in range(outlets) for _ in range(daily)]


def failures(articles, rule=None):
    return surge_rule(coverage_of(articles), rule or StormRule()).table["failed"].to_list()


def test_outlet_below_the_floor_is_never_in_storm_mode():
    articles = steady(range(60), daily=11) + story_on(range(30, 40))
    assert failures(articles) == ["storm_outlets"]
    assert failures(articles, StormRule(min_window_articles=39)) == [None]


def test_a_storm_needs_its_seventh_day():
    assert [failures(steady(range(60)) + story_on(range(30, end))) for end in (36, 37)] == [["days"], [None]]


def test_a_standing_beat_passes_only_the_papers_rule():
    articles = steady(range(90)) + story_on(range(90))
    assert failures(articles) == ["quiet_days"]
    assert paper_rule(coverage_of(articles), StormRule()).table["failed"].to_list() == [None]


def test_a_beat_does_not_surge_when_its_outlets_feeds_return():
    others = [(day, 6 + outlet, story + 10**5) for day, outlet, story in steady(range(120), outlets=20)]
    present = [*range(10), *range(80, 120)]
    assert None not in failures(steady(present) + story_on(present) + others)


@pytest.mark.parametrize(("days", "cut_off"), [(range(10), True), (range(25, 35), False), (range(50, 60), True)])
def test_a_storm_at_the_corpuss_edge_is_found_and_marked(days, cut_off):
    table = surge_rule(coverage_of(steady(range(60)) + story_on(days)), StormRule()).table
    assert table.select("failed", "days", "cut_off").rows() == [(None, 10, cut_off)]


@pytest.mark.parametrize(
    ("days", "outlets", "daily", "marginal"), [(10, 6, 3, False), (7, 6, 3, False), (10, 5, 1, True)]
)
def test_a_storm_is_marginal_if_one_article_holds_an_outlet_in_storm_mode(days, outlets, daily, marginal):
    """Two of an outlet's 62 articles in a window are 3%, and one is not."""
    story = story_on(range(30, 30 + days, 1 if daily > 1 else 2), outlets, daily)
    table = surge_rule(coverage_of(steady(range(60)) + story), StormRule()).table
    assert table.select("failed", "marginal").rows() == [(None, marginal)]


def test_a_storm_is_marginal_if_a_few_articles_give_it_its_seventh_day():
    articles = steady(range(60)) + story_on(range(30, 36), daily=3)
    tables = [surge_rule(coverage_of(articles + story_on([36], last, 1)), StormRule()).table for last in (3, 4)]
    assert pl.concat(tables).select("failed", "marginal").rows() == [(None, True), (None, False)]
