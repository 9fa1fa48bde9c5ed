import itertools

import numpy as np
import pytest

from mediastorm.analyses import influence
from mediastorm.analyses.catalogue import ALL, WITHOUT_WIRE
from mediastorm.analyses.participation import storm_firsts
from mediastorm.analyses.tables import make_all, make_by


def storm(*articles, number=0):
    return [dict(zip(("outlet", "day", "hour", "wire"), article, strict=False), storm=number) for article in articles]


def edges(table, sample=ALL):
    return {
        (source, target): n for source, target, n in table.filter(sample=sample)["source", "target", "weight"].rows()
    }


def slow_edges(articles):
    """Return the edges and the ties among (outlet, day, hour or None), in order of time."""
    found, tied = set(), set()
    firsts = {outlet: (day, hour) for outlet, day, hour in reversed(articles)}
    for (source, day, hour), (target, (first_day, first_hour)) in itertools.product(articles, firsts.items()):
        timed = hour is not None and first_hour is not None
        gap, most = (24 * (first_day - day) + first_hour - hour, 48) if timed else (first_day - day, 2)
        if source != target and 0 <= gap <= most:
            (found if gap else tied).add((source, target))
    return found, tied - found


@pytest.mark.parametrize("seed", range(12))
def test_edges_and_ties_are_those_of_brute_force(inputs, seed):
    rng = np.random.default_rng(seed)
    hours = [[None], [0, 6, 12, 18], [None, 6, 12, 18]][seed % 3]
    articles = [(str(rng.integers(9)), int(rng.integers(7)), rng.choice(np.array(hours, object))) for _ in range(25)]
    articles.sort(key=lambda article: (article[1], article[2] or 0))
    given = inputs(storm(*articles))
    _, found, ties = influence.network(given, influence.leading_outlets(given))
    expected, tied = slow_edges(articles)
    assert edges(found) == dict.fromkeys(expected, 1)
    assert ties["ties"][0] == len(tied)


def test_expected_edges_are_the_mean_over_all_orders_of_the_same_counts(inputs):
    days, outlets = [0, 1, 2, 4, 5], "aaabc"
    orders = [slow_edges([*zip(order, days, [None] * 5, strict=True)])[0] for order in itertools.permutations(outlets)]
    given = inputs(storm(*zip(outlets, days, strict=True)))
    nodes = influence.network(given, influence.leading_outlets(given))[0].filter(sample=ALL, node="a")
    exact = np.mean([sum((source == "a") - (target == "a") for source, target in order) for order in orders])
    assert exact > 0.5  # publishing more leads by chance
    assert nodes["expected"].item() == pytest.approx(exact, abs=0.15)


def test_an_edge_counts_once_in_a_storm_and_wire_copy_can_be_left_out(inputs):
    first = storm(("a", 0, 1, True), ("a", 0, 2, True), ("b", 1, 1), ("c", 3, 2), ("a", 3, 9))
    outlets = {"outlet": [*"abc"], "scope": ["national", "local", "local"], "reliability": ["reliable"] * 3}
    given = inputs(first + storm(("a", 5, 1), ("b", 5, 2), ("c", 5, 3), number=1), outlets)
    tables = {name: outcome.table for name, outcome in make_all(given).items()}
    assert edges(tables["influence_edges"]) == {("a", "b"): 2, ("a", "c"): 1, ("b", "c"): 1}
    assert edges(tables["influence_edges"], WITHOUT_WIRE) == dict.fromkeys(map(tuple, ["ab", "ac", "bc", "ca"]), 1)
    assert dict(tables["influence"].filter(sample=ALL)["node", "net"].rows()) == {"a": 3, "b": -1, "c": -2}
    assert edges(tables["type_influence_edges"]) == {("national reliable", "local"): 3, ("local", "local"): 1}
    assert edges(make_by(given, "influence_edges", "scope")) == {("national", "local"): 3, ("local", "local"): 1}
    assert tables["national_influence"] is None  # it would have one outlet


def test_an_article_that_is_not_confident_makes_no_outlet_first(inputs):
    rows = [{"outlet": "b", "confident": False}, {"day": 1}, {"outlet": "b", "day": 2}]
    firsts = storm_firsts(inputs([row | {"storm": 0} for row in rows]))
    assert firsts.select("outlet", "rank", "articles").rows() == [("a", 1, 1), ("b", 2, 2)]
