import datetime as dt

import numpy as np
import polars as pl
import pytest

from mediastorm.analyses.dynamics import FIRST_LATE_DAY, has_two_peaks, summarise
from mediastorm.analyses.tables import make_all, make_by
from mediastorm.settings import StormRule

OUTLETS = {
    "outlet": ["a", "b", "c"],
    "scope": ["national", "local", "local"],
    "state": ["NY", "Ohio", "OH"],
}


@pytest.fixture
def three_storms(inputs):
    """Day 4 is missing from the corpus. Storm 2 is cut off, and outlet d is not described."""
    background = [{"day": day, "outlet": "d"} for day in range(10) if day != 4]
    first = [(2, "a"), (3, "a"), (3, "b"), (3, "c"), (5, "d")]
    rows = [{"day": day, "outlet": outlet, "storm": 0, "wire": outlet == "c"} for day, outlet in first]
    rows += [{"day": 6, "storm": 1}, {"day": 7, "storm": 1}, {"day": 8, "storm": 2}, {"day": 9, "storm": 2}]
    rows += [{"day": 2, "story": 1}, {"day": 6, "story": 1}, {"day": 0, "story": 2}, {"day": 3, "story": 2}]
    rule = StormRule(min_window_articles=2, min_share=0.6, window_days=2)
    return inputs(background + rows, OUTLETS, cut_off=[2], rule=rule)


@pytest.fixture
def tables(three_storms):
    return {name: outcome.table for name, outcome in make_all(three_storms).items()}


def test_a_storm_is_described_by_its_articles(tables):
    first, second, third = tables["storm_list"].rows(named=True)
    expected = {"days": 4, "peak_day": 1, "articles": 5, "outlets": 4, "shape": "early", "wire_share": 0.2}
    expected |= {"national_share": 0.5, "known_scope_share": 0.8, "states": 1, "peak": dt.date(1970, 1, 4)}
    assert {name: first[name] for name in expected} == expected
    assert second["peak_day"] == 0  # the earliest of equals
    assert (third["peak_day"], third["shape"]) == (None, None)


def test_a_storm_that_is_cut_off_stays_out_of_durations_and_peaks(tables):
    summary = {row["feature"]: row for row in tables["storm_summary"].rows(named=True)}
    assert (summary["articles"]["storms"], summary["articles"]["mean"]) == (3, 3)
    assert (summary["days"]["storms"], summary["days"]["mean"], summary["days"]["low"]) == (2, 3, None)
    assert tables["peak_shapes"]["storms"].to_list() == [2, 0, 0, 0]
    ecdf = tables["duration_ecdf"].select("kind", "days", "share").rows()
    assert ecdf == [("storms", 2, 0.5), ("storms", 4, 1), ("other stories", 5, 1)]


def test_the_mean_curve_pads_a_storm_that_is_over_and_skips_a_missing_day(tables):
    assert tables["storm_days"].filter(storm_id="s0")["articles"].to_list() == [1, 3, None, 1]
    curve = tables["mean_curve"].filter(measure="articles")
    assert curve.select("storms", "mean").rows() == [(2, 1), (2, 2), (1, 0), (2, 0.5)]
    assert tables["mean_curve"].filter(measure="states")["mean"].to_list() == [0, 0.5, 0, 0]


def test_the_panel_has_a_row_for_each_day_on_which_a_covering_outlet_published(tables):
    columns = ("outlet", "day", "articles", "outlet_articles", "storm_mode")
    assert tables["panel"].filter(storm_id="s0").select(columns).rows() == [
        *(("a", 0, 1, 2, False), ("a", 1, 1, 2, False), ("b", 1, 1, 1, False), ("c", 1, 1, 1, False)),
        *(("d", 0, 0, 1, False), ("d", 1, 0, 1, False), ("d", 3, 1, 2, False)),
    ]
    assert tables["panel"].filter(storm_id="s1")["storm_mode"].to_list() == [False, True]


def test_outlets_that_cannot_be_ordered_share_a_rank(inputs):
    rows = [("a", 0, 9), ("b", 0, 11), ("c", 0, None), ("d", 1, None), ("e", 1, None), ("a", 1, 5)]
    storm = inputs([{"outlet": outlet, "day": day, "hour": hour, "storm": 0} for outlet, day, hour in rows])
    ranks = make_all(storm)["storm_firsts"].table.select("outlet", "rank").rows()
    assert dict(ranks) == {"a": 1, "b": 2, "c": 1, "d": 4, "e": 4}


def test_a_group_has_its_own_outlets_articles_and_the_storms_start(three_storms):
    rows = make_by(three_storms, "storm_list", "scope").filter(storm_id="s0")
    assert rows.select("group", "articles", "days", "peak_day").rows() == [("local", 2, 1, 1), ("national", 2, 2, 0)]


@pytest.mark.parametrize(
    ("counts", "volumes", "double"),
    [
        ([9, 9, 9, 1, 1, 1, 6, 6, 6], [100] * 9, True),
        ([9, 9, 9, 1, 1, 1, 4, 4, 4], [100] * 9, False),
        ([9, 9, 9, 5, 5, 5, 8, 8, 8], [100] * 9, False),
        ([9, 9, 9, 1, 0, 1, 8, 8, 8], [100, 100, 100, 10, 0, 10, 100, 100, 100], False),
    ],
)
def test_a_second_peak_is_half_the_first_and_twice_the_trough(counts, volumes, double):
    assert has_two_peaks(np.array(counts), np.array(volumes)) == double


def test_the_papers_table_4_gives_its_summary_figures(data):
    paper = data.parent / "papers" / "media-storms.txt"
    if not paper.exists():
        pytest.skip("the paper's text is not beside MEDIASTORM_DATA")
    rows = paper.read_text(encoding="utf-8").split("\tDescription\n")[1].splitlines()
    listed = pl.DataFrame(
        [row.split("\t")[:5] for row in rows if row], ["start", "peak", "days", "articles", "national"], orient="row"
    )
    start, peak = (pl.col(name).str.to_date("%b %d, %y") for name in ("start", "peak"))
    storms = listed.with_columns(
        peak_day=(peak - start).dt.total_days(), national_share="national", cut_off=False, outlets=None, wire_share=None
    )
    summary = summarise(storms, 0).select("feature", "storms", "min", "max", pl.col("mean").round(2), "median")
    figures = {feature: values for feature, *values in summary.rows()}
    assert figures["articles"] == [98, 51, 1378, 207.46, 155.5]
    assert figures["days"] == [98, 7, 54, 15.01, 11]
    assert figures["peak_day"][-1] == 4.5
    assert round(figures["national_share"][3], 1) == 61.5
    assert (storms["peak_day"] >= FIRST_LATE_DAY).sum() == 13
