import numpy as np
import polars as pl
import pytest

import mediastorm

TEXT, TITLE, OUTLET = pl.col("text"), pl.col("title"), pl.col("outlet")


@pytest.fixture(scope="module")
def news(small):
    return small.articles.select("date", "outlet", "title", TEXT.str.head(200))


def with_words(news, words, shares):
    """Put one of some words, or none, somewhere in each headline."""
    rng = np.random.default_rng(0)
    titles = [title.split() for title in news["title"]]
    for title, word in zip(titles, rng.choice(words, len(titles), p=shares), strict=True):
        title.insert(rng.integers(len(title) + 1), str(word))
    return news.with_columns(title=pl.Series(map(" ".join, titles)))


@pytest.mark.parametrize(
    "text",
    [
        pl.format("{} The post {} appeared first on {}.", TEXT, TITLE, OUTLET),
        pl.format("WASHINGTON (Newswire) - {}", TEXT),
        pl.format("{} (Newswire) {}", TITLE.str.head(20), TEXT),
        pl.format('<div class="entry-content"><img src="https://cdn.{}/a.jpg" /><p>{}</p></div>', OUTLET, TEXT),
    ],
)
def test_a_template_in_every_row_makes_no_search(text, news):
    assert mediastorm.check(news.with_columns(text=text)).search is None


def test_one_word_in_most_headlines_of_full_feeds_makes_no_search(news):
    assert mediastorm.check(with_words(news.drop("text"), ["coronavirus", ""], [0.6, 0.4])).search is None


def test_a_few_words_that_cover_every_article_make_a_search(news):
    hits = with_words(news, ["Zembla", "Zemblans", "Kinbote", "Gradus", "Onhava"], [0.2, 0.1, 0.3, 0.25, 0.15])
    assert all(word in mediastorm.check(hits).search for word in ("zembla", "kinbote", "gradus", "onhava"))


def test_articles_without_words_make_no_search(news):
    assert mediastorm.check(news.head(50).with_columns(title=pl.lit("the"), text=pl.lit("<br>"))).search is None
