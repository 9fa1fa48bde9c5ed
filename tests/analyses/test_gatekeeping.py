import pytest

from mediastorm.analyses.catalogue import ALL, WITHOUT_STORM
from mediastorm.analyses.tables import make_all


@pytest.fixture
def rows():
    """Each day a has 1 article of 4 on the topic and b 0 of 1, and c, which ignores the storm, has only that."""
    usual = [("a", 1), ("a", 2), ("a", 2), ("a", 2), ("b", 2), ("c", 1), ("a", 0)]
    days = [day for day in range(30) if day != 12]
    return [
        *({"day": day, "outlet": outlet, "topic": topic} for day in days for outlet, topic in usual),
        *({"day": 10, "outlet": outlet, "storm": 0, "story": 1} for outlet in "ab"),
        {"day": 9, "outlet": "b", "story": 1},
        {"day": 11, "outlet": "b"},
    ]


def test_shares_are_means_over_the_covering_outlets_and_missing_days_are_null(inputs, rows):
    curves = make_all(inputs(rows))["gatekeeping"].table
    every, without = (dict(curves.filter(sample=sample)["day", "share"].rows()) for sample in (ALL, WITHOUT_STORM))
    days = (-11, -10, -1, 0, 1, 2, 3)
    assert [every[day] for day in days] == [None, 0.125, 0.375, 0.45, 0.375, None, 0.125]
    assert [without[day] for day in days] == [None, 0.125, 0.125, 0.125, 0.375, None, 0.125]


def test_the_rise_is_from_the_earlier_mean_to_the_later_mean_or_peak(inputs, rows):
    effects = make_all(inputs(rows))["gatekeeping_effect"].table
    rises = {(sample, measure): rise for sample, measure, rise in effects["sample", "measure", "rise"].rows()}
    assert rises[ALL, "peak"] == pytest.approx(0.45 - 0.15)
    assert rises[WITHOUT_STORM, "peak"] == pytest.approx(0.25)
    assert rises[WITHOUT_STORM, "mean"] == pytest.approx(0.25 / 14)
    assert effects["p_value"].null_count() == 4


def test_a_storm_with_no_days_before_it_gives_no_table(inputs, rows):
    outcome = make_all(inputs([row for row in rows if row["day"] >= 9]))["gatekeeping_effect"]
    assert outcome.table is None
    assert "Add earlier days" in outcome.note


def test_the_hits_of_a_search_get_no_gatekeeping_or_topic_skew(inputs, rows):
    outcomes = make_all(inputs(rows, whole_outputs=False))
    refused = {name for name, outcome in outcomes.items() if "keyword search" in (outcome.note or "")}
    assert refused == {"gatekeeping", "gatekeeping_storms", "gatekeeping_effect", "topic_shares", "topic_skew"}
    assert all(outcomes[name].table is None for name in refused)
    assert "--totals" in outcomes["storm_mode"].note
    assert outcomes["panel"].table["articles", "share", "storm_mode"].rows() == [(1, None, None)] * 2
    assert outcomes["storm_days"].table["share"].to_list() == [None]
