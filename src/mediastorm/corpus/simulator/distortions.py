"""What collecting does to real news. None of it changes what the news was, so the storms should stay."""

from collections.abc import Callable

import polars as pl

_DAY, _TEXT = pl.col("date").dt.date(), pl.col("text")


def _run_by(articles: pl.DataFrame, sites: int) -> pl.DataFrame:
    names = pl.select(site=pl.format("sister-{}.example", pl.int_range(sites)))
    return articles.join(names, how="cross").with_columns(outlet="site", url=pl.lit(None, pl.String)).drop("site")


def _wire(articles: pl.DataFrame, daily: int) -> pl.DataFrame:
    largest = articles.filter(outlet=articles["outlet"].mode().min())
    return largest.filter(pl.int_range(pl.len()).shuffle(0).over(_DAY) < daily)


def _one_of_each_storm(articles: pl.DataFrame) -> pl.DataFrame:
    return articles.drop_nulls("true_storm").filter(pl.int_range(pl.len()).over("true_storm") == 20)


def _saved_again(articles: pl.DataFrame) -> pl.DataFrame:
    pages = articles.sample(60, seed=0)
    return pl.concat(
        pages.with_columns(pl.col("date") + pl.duration(minutes=visit), _TEXT + f" Last changed {visit} minutes ago.")
        for visit in range(1, 40)
    )


DISTORTIONS: dict[str, Callable[[pl.DataFrame], pl.DataFrame]] = {
    "one article everywhere": lambda news: pl.concat([news, _run_by(_one_of_each_storm(news), 500)]),
    "one article under each site's name": lambda news: pl.concat(
        [news, _run_by(_one_of_each_storm(news), 500).with_columns(title=pl.format("{} | {}", "title", "outlet"))]
    ),
    "a chain of small sites": lambda news: pl.concat([news, _run_by(_wire(news, 2), 100)]),
    "five sister sites": lambda news: pl.concat([news, _run_by(_wire(news, 15), 5)]),
    "pages saved often": lambda news: pl.concat([news, _saved_again(news)]),
    "a footer": lambda news: news.with_columns(text=pl.format("{} Read more of {} at {}.", _TEXT, "title", "outlet")),
    "a dateline": lambda news: news.with_columns(text="CAPITAL (Newswire) - " + _TEXT),
    "markup": lambda news: news.with_columns(text='<section class="story-body"><p>' + _TEXT + "</p></section>"),
}
