"""Signatures, matches and joins, worked by hand. The terms are a president, a new name, and filler."""

import numpy as np
import polars as pl
import pytest

from mediastorm.settings import Surges
from mediastorm.storms.following import follow_seeds, last_days_followed
from mediastorm.storms.joining import alike_pairs, merge_into_larger, overlapping_pairs
from mediastorm.storms.matching import match_signatures
from mediastorm.storms.matters import Matters
from mediastorm.storms.membership import score_matters
from mediastorm.storms.signatures import centroids_of, signatures_of
from mediastorm.storms.slices import join_slices

PRESIDENT, NAME, BOTH, FILLER = [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1]


@pytest.fixture
def scandal(news_of, groups):
    """Of four articles a day, one has the president. On days 20 and 21, two have him with the name."""
    usual, loud = [PRESIDENT, FILLER, FILLER, FILLER], [BOTH, BOTH, FILLER, FILLER]
    articles = [(day, row) for day in range(22) for row in (loud if day >= 20 else usual)]
    news = news_of([*articles, (22, PRESIDENT), (22, NAME)])
    return news, groups(news, [80, 81, 84, 85])


def test_a_centroid_is_the_unit_sum_of_its_articles(news_of, groups):
    news = news_of([(0, [3, 4, 0]), (1, PRESIDENT), (1, FILLER)])
    centroids = centroids_of(groups(news, [0, 1], [2]), news).matrix.toarray()
    assert centroids == pytest.approx(np.array([[2 / 5**0.5, 1 / 5**0.5, 0], FILLER]))


def test_a_signature_weighs_a_term_by_the_share_of_its_use_that_is_new(scandal):
    """Half of the president's uses are new, and all of the name's."""
    news, seed = scandal
    signature = signatures_of(seed, news, 40)
    assert signature.weights.matrix.toarray()[0] == pytest.approx(np.array([1, 2]) / 5**0.5)
    assert signature.familiar.matrix.toarray()[0] == pytest.approx([7 / 8 / 5**0.5, 0])
    assert signature.novelties == pytest.approx([0.75])
    assert signatures_of(seed, news, 1).weights.matrix.toarray()[0] == pytest.approx([0, 1])


def test_a_new_name_alone_is_a_match_and_a_familiar_one_is_not(scandal):
    news, seed = scandal
    matches = match_signatures(signatures_of(seed, news, 40), news.coverage.reaches(seed), news, 0.15)
    assert matches.indices.tolist() == [80, 81, 84, 85, 89]
    assert matches.data == pytest.approx([*[(1 / 8 + 2) / 10**0.5] * 4, 2 / 5**0.5])


def test_groups_are_alike_if_they_share_both_words_and_days(news_of, groups):
    """A day apart, the three-day counts have a cosine of 2/3."""
    news = news_of([(5, NAME), (5, FILLER), (6, BOTH), (15, NAME)])
    members, likeness = groups(news, [0], [1], [2], [3]), (1 / 2 * 2 / 3) ** 0.5
    assert {*map(frozenset, zip(*alike_pairs(members, news, likeness - 0.01), strict=True))} == {frozenset({0, 2})}
    assert not len(alike_pairs(members, news, likeness + 0.01)[0])


def test_overlap_is_a_share_of_the_smaller_group(news_of, groups):
    news = news_of([(day, FILLER) for day in range(9)])
    left, right = overlapping_pairs(groups(news, [0, 1, 2, 3, 4], [4, 5], [3, 6, 7]), 0.5)
    assert {(one, other) for one, other in zip(left, right, strict=True) if one < other} == {(0, 1)}


def test_joins_do_not_chain():
    numbers, leading = merge_into_larger(np.array([1, 5, 9]), np.array([0, 1]), np.array([1, 2]))
    assert (numbers.tolist(), leading.tolist()) == ([1, 0, 0], [2, 0])


@pytest.mark.parametrize("seed", range(3))
def test_a_seeds_matter_depends_on_neither_other_seeds_nor_later_days(seed, news_of, groups):
    """The cache of followed seeds rests on this."""
    chance = np.random.default_rng(seed)
    days, weights = np.repeat(range(300), 8), (chance.random((2400, 40)) < 0.1) * 1.0
    weights[:, :3] = 0
    weights[:, -1] = 0.1
    rows = [start + np.flatnonzero(chance.random(80) < 0.5) for start in (100, 700, 1300)]
    for term, own in enumerate(rows):
        weights[own, term] = 3
    news = news_of([*zip(days, weights, strict=True)])
    for step in (follow_seeds, score_matters):
        together = step(groups(news, *rows), news, Surges())
        assert together.to_series().list.len().min()
        for number, own in enumerate(rows):
            cut = news.until(int(last_days_followed(step, groups(news, own), news.coverage)[0]))
            assert step(groups(cut, own), cut, Surges()).equals(together[number])


def test_two_matters_that_share_only_a_name_are_split(news_of, groups):
    """The name has been in the news all along. Each matter has eight words and a week of its own."""
    chance = np.random.default_rng(0)
    days, weights = np.repeat(range(60), 30), (chance.random((1800, 200)) < 0.03) * 1.0
    weights[:, :17], weights[:, -1] = 0, 0.1
    weights[::5, 0] = 1.5
    halves = [first + np.flatnonzero(chance.random(210) < 0.3) for first in (750, 990)]
    for own, words in zip(halves, (slice(1, 9), slice(9, 17)), strict=True):
        weights[own, 0], weights[own, words] = 1.5, chance.random((len(own), 8)) < 0.5
    news = news_of([*zip(days, weights, strict=True)])
    found = np.union1d(np.concatenate(halves), np.arange(750, 1200, 10))
    parts = score_matters(groups(news, found), news, Surges())["parts"][0].struct.field("rows").sort()
    for part, own in zip(parts, halves, strict=True):
        assert len(np.intersect1d(part, own)) >= 0.85 * len(np.union1d(part, own))


@pytest.mark.parametrize(("cuts", "left"), [([150, 300], 1), ([430, 440], 3)])
def test_slices_are_joined_but_namesakes_of_one_large_matter_are_not(cuts, left, news_of, groups):
    """A name goes from 1 to 15 of a day's 100 articles for a month, and three matters share those."""
    articles = [
        (day, NAME if place < (15 if 30 <= day < 60 else 1) else FILLER) for day in range(90) for place in range(100)
    ]
    news, rows = news_of(articles), np.array([100 * day + place for day in range(30, 60) for place in range(15)])
    matters = Matters.unfollowed(groups(news, *np.split(rows, cuts)))
    joined = join_slices(matters, pl.Series([[2]] * 3, dtype=pl.List(pl.UInt64)), news, Surges())
    assert (len(joined), joined.members.nnz) == (left, 450)
