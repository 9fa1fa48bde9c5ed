import datetime as dt

import numpy as np
import polars as pl
import pytest

from mediastorm.corpus.duplicates import article_ids, fingerprint, first_copies

BODY = "The harbour board voted on Tuesday to close the eastern quay until the storm damage has been repaired."


def firsts(*rows):
    articles = pl.DataFrame(rows, ["outlet", "title", "text"], orient="row").with_columns(
        date=dt.datetime(2024, 1, 1) + pl.duration(hours=pl.int_range(pl.len())), url=pl.lit(None, pl.String)
    )
    return first_copies(fingerprint(articles).with_columns(partition=0)).to_list()


def test_a_repeat_points_to_the_earliest_copy_at_its_own_outlet():
    assert firsts(("a", "Quay", BODY), ("b", "Quay", BODY), ("a", "Quay", BODY), ("a", "Quay", BODY)) == [
        None,
        None,
        0,
        0,
    ]


def test_a_new_headline_over_the_same_body_is_a_repeat():
    assert firsts(("a", "Quay to close", BODY), ("a", "Quay closes", BODY)) == [None, 0]


def test_headlines_without_a_body_are_repeats_only_of_the_same_headline():
    assert firsts(("a", "One", ""), ("a", "Two", ""), ("a", "One", "")) == [None, None, 0]


def test_a_notice_under_many_headlines_makes_no_repeats():
    assert firsts(*[("a", title, BODY) for title in "ABCDA"]) == [None, None, None, None, 0]


def test_equal_rows_get_ids_of_their_own():
    ids = article_ids(pl.Series([255, 255, 255, 2**64 - 1], dtype=pl.UInt64))
    assert ids.to_list() == ["00000000000000ff", "00000000000000ff-2", "00000000000000ff-3", "f" * 16]


@pytest.mark.parametrize("seed", range(5))
def test_later_partitions_get_the_same_first_copies_on_their_own(seed):
    bodies, titles = np.random.default_rng(seed).integers([40, 6], size=(300, 2)).T
    index = pl.DataFrame({"body": bodies, "copy": 10 * bodies + titles, "partition": np.arange(300) // 50})
    for start in (50, 250):
        assert first_copies(index, start).equals(first_copies(index)[start:])
