"""Telling the hits of a keyword search from outlets' whole output."""

import numpy as np
import polars as pl

from mediastorm.corpus.columns import DATABASE, SEARCHED_DATABASES
from mediastorm.vectors.keywords import covering_words, word_uses

FEWEST_ARTICLES = 30
LANGUAGE_WORDS, LANGUAGE_SHARE = 10, 0.7  # so many words that are so common belong to the language
NEARLY_ALL, MOST = 0.9, 0.75
COMMON = 0.6  # in whole output, even full texts have few terms in this share of articles, and many just below it
UNEVEN_WEEKS = 1.5  # the busiest week over the quietest
HALF, HEADLINE_CHARACTERS, ENOUGH_HEADLINES = 0.5, 150, 200
FULL_FEEDS, FULL_FEED_ARTICLES = 3, 10  # a corpus is thin unless this many outlets average this many articles a day
FREQUENT = 0.25  # a search of the full texts leaves its keyword in about this share of the headlines, or more
SWOLLEN_WEEK = 3  # an outlet's busiest week over its median one


def signs_of_search(sample: pl.DataFrame, daily: pl.DataFrame, language: str) -> str | None:
    """Say what makes a corpus look like a search, given some of its articles and its counts by outlet and day.

    The articles come from a database that is searched, or one word is in most, or a few words cover nearly all.
    """
    if downloaded := _download(sample):
        return downloaded
    if sample.height < FEWEST_ARTICLES or (uses := word_uses(sample, language)).is_empty():
        return None
    if keyword := _one_keyword(uses, sample, daily):
        return keyword
    if covering := covering_words(uses):
        words, share = covering
        return " or ".join(f'"{word}"' for word in words) + f" is in {share:.0%} of the articles"
    return None


def _download(sample: pl.DataFrame) -> str | None:
    databases = sample[DATABASE].filter(sample[DATABASE].is_in(SEARCHED_DATABASES))
    if 2 * len(databases) > sample.height:
        return f"it was downloaded from {' and '.join(databases.unique().sort())}"
    return None


def _one_keyword(uses: pl.DataFrame, sample: pl.DataFrame, daily: pl.DataFrame) -> str | None:
    """Short of nearly all articles, one word could also be a matter that fills the news. So volumes must agree."""
    terms = (
        uses.drop_nulls("term")
        .group_by("term")
        .agg(pl.first("word"), share=pl.col("article").n_unique() / sample.height)
    )
    words, shares = terms.sort("share", "term", descending=True).head(LANGUAGE_WORDS).select("word", "share")
    if shares.is_empty() or (shares >= LANGUAGE_SHARE).sum() == LANGUAGE_WORDS:
        return None
    share, weeks = shares[0], _weeks(daily)
    found = f'"{words[0]}" is in {share:.0%} of the articles'
    if (
        (share >= MOST and (shares >= COMMON).sum() <= 2)
        or (share >= HALF and _is_headlines(sample) and _is_thin(daily))
        or (share >= NEARLY_ALL and _is_uneven(weeks))
    ):
        return found
    if share >= FREQUENT and _is_mostly_swollen(weeks):
        return f"{found}, and most outlets have {SWOLLEN_WEEK} times as many articles in one week as usual"
    return None


def _is_headlines(sample: pl.DataFrame) -> bool:
    length = np.median(sample["title"].str.len_chars() + sample["text"].str.len_chars())
    return bool(length <= HEADLINE_CHARACTERS) and sample.height >= ENOUGH_HEADLINES


def _is_thin(daily: pl.DataFrame) -> bool:
    a_day = daily.group_by("outlet").agg(pl.sum("articles"))["articles"] / daily["day"].n_unique()
    return bool((a_day >= FULL_FEED_ARTICLES).sum() < min(FULL_FEEDS, len(a_day)))


def _is_uneven(weeks: pl.DataFrame) -> bool:
    volumes = weeks.group_by("week").agg(pl.sum("articles"))["articles"].to_numpy()
    return bool(len(volumes) and volumes.max() >= UNEVEN_WEEKS * volumes.min())


def _is_mostly_swollen(weeks: pl.DataFrame) -> bool:
    articles = pl.col("articles")
    swollen = articles.max() >= SWOLLEN_WEEK * (articles.median() + 1)
    outlets = weeks.group_by("outlet").agg(articles.sum(), swollen=swollen)
    return bool(2 * outlets.filter("swollen")["articles"].sum() > outlets["articles"].sum())


def _weeks(daily: pl.DataFrame) -> pl.DataFrame:
    """Return each outlet's articles in each whole week of the corpus that has any."""
    day = pl.col("day").cast(pl.Int32)
    whole = daily.with_columns(week=(day - day.min()) // 7).filter(pl.col("week") < (day.max() - day.min() + 1) // 7)
    return whole.group_by("outlet", "week").agg(pl.sum("articles"))
