import numpy as np
import pytest

from mediastorm.storms import curves


def floats(*values):
    return np.array(values, float)


def test_days_are_counted_and_summed_with_their_neighbours():
    counts = curves.daily_counts(np.array([11, 11, 13], np.int32), 10, 15)
    assert (counts.tolist(), curves.three_day(counts).tolist()) == ([0, 2, 0, 1, 0], [2, 2, 3, 1, 1])


def test_the_crest_is_by_share_and_its_peak_by_count():
    counts, volumes = floats(0, 30, 0, 0, 0, 4, 6, 5, 0), floats(*[1000] * 4, *[10] * 5)
    assert curves.crest(counts, volumes, 0, 9) == (6, 0.5)
    assert curves.crest(counts, volumes, 0, 2) == (1, 30 / 2000)


@pytest.mark.parametrize(("after_lull", "lull_days", "last"), [(4, 2, 4), (3, 2, 1), (4, 1, 1)])
def test_a_lull_is_crossed_if_it_is_short_and_made_up_for(after_lull, lull_days, last):
    """At one article a day, two empty days and the third cost three."""
    assert curves.extent(floats(1, 9, 0, 0, after_lull), np.full(5, 100.0), 1, 0.01, lull_days) == (1, last)


def test_an_outage_is_a_quarter_of_a_lull():
    counts, volumes = floats(9, 0, 0, 0, 0, 2), floats(100, 0, 0, 0, 0, 100)
    assert [curves.extent(counts, volumes, 0, 0.01, lull_days)[1] for lull_days in (0, 1)] == [0, 5]


def test_the_usual_share_is_that_of_the_quietest_three_weeks():
    counts = floats(*[5] * 10, *[1] * 20, *[5] * 10)
    assert curves.usual_share(counts, np.full(40, 100.0), np.arange(40)) == pytest.approx(25 / 2100)


@pytest.mark.parametrize(("first", "earlier"), [(20, [*range(20)]), (3, [0, 1, 2, *range(26, 30)])])
def test_later_days_stand_in_near_the_corpuss_start(first, earlier):
    assert curves.quiet_days(np.ones(30), 0.0, first, 25)[2].tolist() == earlier
