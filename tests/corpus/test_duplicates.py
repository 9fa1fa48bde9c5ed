import datetime as dt

import numpy as np
import polars as pl
import pytest

from mediastorm.corpus.duplicates import article_ids, fingerprint, first_copies, outlet_hash

BODY = "The harbour board voted on Tuesday to close the eastern quay until the storm damage has been repaired."


def firsts(*rows, links=None):
    articles = pl.DataFrame(rows, ["outlet", "title", "text"], orient="row").with_columns(
        date=dt.datetime(2024, 1, 1) + pl.duration(hours=pl.int_range(pl.len())),
        url=pl.Series(links or [None] * len(rows), dtype=pl.String),
    )
    return first_copies(
        fingerprint(articles).with_columns(articles["outlet"], day=articles["date"].dt.date(), partition=0)
    ).to_list()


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


def test_a_page_saved_again_under_its_link_is_a_repeat_at_its_own_outlet():
    rows = [("a", "Quay to close", "Soon"), ("a", "Quay closes", "Now"), ("b", "Quay closes", "Now"), ("a", "Quay", "")]
    assert firsts(*rows, links=["https://a.example/quay"] * 4) == [None, 0, None, 0]


@pytest.mark.parametrize(
    ("link", "titles"), [("https://a.example/", "AB"), ("n/a", "AB"), ("https://a.example/feed", "ABCD")]
)
def test_a_link_that_is_no_articles_own_makes_no_repeats(link, titles):
    for rows in ([("a", title, "") for title in titles], [("a", "", text) for text in titles]):
        assert firsts(*rows, links=[link] * len(titles)) == [None] * len(titles)


@pytest.mark.parametrize("seed", range(5))
def test_later_partitions_get_the_same_first_copies_on_their_own(seed):
    bodies, titles, links = np.random.default_rng(seed).integers([60, 6, 200], size=(300, 3), dtype=np.uint64).T
    outlets = pl.Series(["a", "b", "c"] * 100)
    hashes = {"body": bodies, "copy": 10 * bodies + titles, "link": links, "page": 10 * links + titles}
    index = pl.DataFrame(hashes).with_columns(
        pl.col("body", "copy") ^ outlet_hash(outlets),
        outlet=outlets,
        day=0,
        partition=np.arange(300) // 50,
        content=np.arange(300, dtype=np.uint64),
    )
    whole = first_copies(index)
    assert whole.gather(whole.drop_nulls()).is_null().all()
    for start in (50, 250):
        assert first_copies(index, first_copies(index[:start])).equals(whole)
