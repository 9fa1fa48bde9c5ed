import dataclasses
import datetime as dt

import numpy as np
import polars as pl
import pytest

from mediastorm.corpus import rejects
from mediastorm.corpus.audit import audit
from mediastorm.corpus.census import Census
from mediastorm.settings import StormRule

MONDAY = dt.date(2021, 3, 1)
NO_REJECTS = pl.DataFrame(schema=rejects.SCHEMA)


def day(number):
    return MONDAY + dt.timedelta(number)


def corpus(**feeds):
    """Articles from each outlet's daily counts, given as a list or as {day number: count}."""
    rows = [
        (day(number), outlet, outlet, None)
        for outlet, counts in feeds.items()
        for number, count in (counts.items() if isinstance(counts, dict) else enumerate(counts))
        for _ in range(count)
    ]
    schema = {"day": pl.Date, "outlet": pl.String, "outlet_as_given": pl.String, "first_copy": pl.UInt64}
    own = pl.int_range(pl.len(), dtype=pl.UInt64)
    return pl.DataFrame(rows, schema, orient="row").with_columns(body=own, copy=own)


def census(articles):
    return Census(articles, np.array([0, articles.height]))


def audited(rule=None, **feeds):
    return audit(census(corpus(**feeds)), NO_REJECTS, rule or StormRule())


def test_an_outage_is_a_gap_with_the_articles_that_it_cost():
    result = audited(steady=[5] * 60, broken=[20] * 30 + [0] * 3 + [20] * 27, stopped=[10] * 10)
    assert result.gaps.rows() == [("stopped", day(10), day(59), 50, 500), ("broken", day(30), day(32), 3, 60)]
    assert result.jumps.is_empty()


def test_weekends_small_outlets_and_chance_raise_no_alarm():
    rng = np.random.default_rng(0)
    week = np.tile([1, 1, 1, 1, 1, 0, 0], 20)
    feeds = {f"o{index}": rng.poisson(rate * week) for index, rate in enumerate(np.geomspace(0.05, 80, 60))}
    result = audited(daily=[3] * 140, **feeds)
    assert (result.gaps.height, result.jumps.height, result.spikes.height) == (0, 0, 0)


def test_a_lasting_change_is_a_jump_and_one_day_is_a_spike():
    result = audited(
        grows=[5] * 30 + [40] * 30, dumps=[5] * 20 + [300] + [5] * 39, busy_week=[9] * 30 + [36] * 7 + [9] * 23
    )
    assert result.jumps.rows() == [("grows", day(30), 5, 40)]
    assert result.spikes.rows() == [("dumps", day(20), 300, 5)]


def test_days_empty_for_everyone_are_not_each_outlets_gap():
    feed = [30] * 20 + [0, 0] + [30] * 20
    result = audited(a=feed, b=feed)
    assert result.empty_days.rows() == [(day(20), day(21), 2)]
    assert result.gaps.is_empty()


def test_stray_dates_are_named_and_make_neither_gaps_nor_span():
    result = audited(a={-18_000: 1, -400: 1, **dict.fromkeys(range(5), 50), 9000: 1})
    assert result.stray_dates["day"].to_list() == [day(-18_000), day(-400), day(9000)]
    assert result.empty_days.is_empty()
    assert any(line.endswith("--first-day 2021-03-01 --last-day 2021-03-05.") for line in result.findings())
    assert result.why_no_storm()[0].endswith("--min-days 5.")


def test_duplicates_count_nowhere():
    articles = corpus(a=[45]).with_columns(first_copy=pl.when(pl.int_range(45) >= 39).then(1))
    result = audit(census(articles), NO_REJECTS, StormRule())
    assert result.outlets.select("articles", "duplicates", "can_reach_storm_mode").row(0) == (39, 6, False)
    assert result.duplicates.rows() == [("a", 6, 6 / 45)]


def test_joined_outlets_and_rejects_are_shown():
    articles = corpus(a=[2], b=[1], c=[1]).with_columns(pl.col("outlet").replace("b", "a"))
    rows = [
        ("f.csv", 9, rejects.NO_DATE, ""),
        ("f.csv", 4, rejects.NO_DATE, ""),
        ("f.csv", 2, rejects.OUTSIDE_DAYS, ""),
    ]
    result = audit(census(articles), pl.DataFrame(rows, rejects.SCHEMA, orient="row"), StormRule())
    assert result.joined.rows() == [("a", "a", 2), ("a", "b", 1)]
    assert "Rejected 2 rows: no date (first in f.csv, row 4)." in result.findings()
    assert result.rejects["filtered"].to_list() == [False, True]


@pytest.mark.parametrize("window_days", [1, 3, 7])
def test_busiest_window_agrees_with_brute_force(window_days):
    rng = np.random.default_rng(window_days)
    feeds = {f"o{index}": rng.integers(1, 30, 40) * (rng.random(40) < 0.4) for index in range(20)}
    expected = {outlet: np.convolve(counts, np.ones(window_days)).max() for outlet, counts in feeds.items()}
    result = audited(StormRule(window_days=window_days), **feeds)
    assert dict(result.outlets.select("outlet", "busiest_window").rows()) == expected
    assert set(result.storm_capable["outlet"]) == {outlet for outlet in feeds if expected[outlet] >= 40}


def test_the_suggested_flags_lift_every_obstacle():
    feeds = {"a": [20] * 4, "b": [5] * 4, "c": [2] * 4}
    flags = [sentence.rstrip(".").split()[-2:] for sentence in audited(**feeds).why_no_storm()]
    assert flags == [["--min-days", "4"], ["--min-outlets", "3"], ["--min-window-articles", "6"]]
    rule = dataclasses.replace(StormRule(), **{flag[2:].replace("-", "_"): int(value) for flag, value in flags})
    assert audited(rule, **feeds).why_no_storm() == []


def test_an_empty_corpus_is_explained():
    assert audited().findings() == ["There are no articles."]
    assert "--only-outlet" in audited().why_no_storm()[0]
