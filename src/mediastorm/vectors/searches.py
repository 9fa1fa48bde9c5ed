"""Telling the hits of a keyword search from outlets' whole output."""

import numpy as np
import polars as pl

from mediastorm.arrays import Array
from mediastorm.vectors.language import NO_TERM, calendar_terms, term_hashes
from mediastorm.vectors.words import Texts, split_words

FEWEST_ARTICLES = 30
LISTED_WORDS = 10
NEARLY_ALL, MOST = 0.9, 0.7
COMMON = 0.6  # in whole output, even full texts have few terms in this share of articles, and many just below it
UNEVEN_WEEKS = 1.5  # the busiest week over the quietest
HALF, HEADLINE_CHARACTERS, ENOUGH_HEADLINES = 0.5, 150, 200  # no word is in half of all headlines
FREQUENT = 0.25  # a search of the full texts leaves its keyword in about this share of the headlines, or more
SWOLLEN_WEEK = 3  # an outlet's busiest week over its median one


def signs_of_search(sample: pl.DataFrame, daily: pl.DataFrame, language: str) -> str | None:
    """Say what makes a corpus look like a search, given some of its titles and texts and its counts by outlet and day.

    Either one word is in most articles, or a word is frequent and most outlets' volume swells with the news.
    """
    if sample.height < FEWEST_ARTICLES or not (commonest := _commonest(sample, language)):
        return None
    (word, share), shares = commonest[0], [share for _, share in commonest]
    if len(shares) == LISTED_WORDS and min(shares) >= MOST:  # so many are the language's own, and say nothing
        return None
    found, weeks = f'"{word}" is in {share:.0%} of the articles', _weeks(daily)
    if (
        _stands_alone(shares)
        or (share >= HALF and _is_headlines(sample))
        or (share >= NEARLY_ALL and _is_uneven(weeks))
    ):
        return found
    if share >= FREQUENT and _is_mostly_swollen(weeks):
        return f"{found}, and most outlets have {SWOLLEN_WEEK} times as many articles in one week as usual"
    return None


def _stands_alone(shares: list[float]) -> bool:
    return shares[0] >= MOST and sum(share >= COMMON for share in shares) <= 2


def _is_headlines(sample: pl.DataFrame) -> bool:
    length = np.median(sample["title"].str.len_chars() + sample["text"].str.len_chars())
    return bool(length <= HEADLINE_CHARACTERS) and sample.height >= ENOUGH_HEADLINES


def _is_uneven(weeks: pl.DataFrame) -> bool:
    volumes = weeks.group_by("week").agg(pl.sum("articles"))["articles"].to_numpy()
    return bool(len(volumes) and volumes.max() >= UNEVEN_WEEKS * volumes.min())


def _is_mostly_swollen(weeks: pl.DataFrame) -> bool:
    articles = pl.col("articles")
    swollen = articles.max() >= SWOLLEN_WEEK * (articles.median() + 1)
    outlets = weeks.group_by("outlet").agg(articles.sum(), swollen=swollen)
    return bool(2 * outlets.filter("swollen")["articles"].sum() > outlets["articles"].sum())


def _commonest(sample: pl.DataFrame, language: str) -> list[tuple[str, float]]:
    """Return the words in most articles, with their shares. A word with a fixed place is a template's."""
    words = split_words(Texts.of(sample["title"], sample["text"]))
    terms = term_hashes(words.spellings, language)
    terms[np.isin(terms, calendar_terms(language))] = NO_TERM
    articles: Array = np.repeat(np.arange(sample.height), np.diff(words.article_starts))
    places = np.arange(len(words.numbers))
    uses = pl.DataFrame(
        {
            "word": words.numbers,
            "term": terms[words.numbers],
            "article": articles,
            "from_start": places - words.article_starts[articles],
            "from_end": words.article_starts[articles + 1] - places,
        }
    ).filter(pl.col("term") != NO_TERM)
    counts = (
        uses.group_by("term").agg(pl.first("word"), having=pl.col("article").n_unique()).sort("having", "term").tail(30)
    )
    fixed = pl.max_horizontal(pl.col("from_start", "from_end").unique_counts().max())
    placed = uses.join(counts, on="term", how="semi").group_by("term").agg(fixed=fixed)
    free = (
        counts.join(placed, on="term")
        .filter(pl.col("fixed") < NEARLY_ALL * pl.col("having"))
        .sort("having", "term", descending=True)
    )
    return [
        (words.spellings[word].lower(), having / sample.height)
        for word, having in free.select("word", "having").head(LISTED_WORDS).rows()
    ]


def _weeks(daily: pl.DataFrame) -> pl.DataFrame:
    """Return each outlet's articles in each whole week of the corpus that has any."""
    day = pl.col("day").cast(pl.Int32)
    whole = daily.with_columns(week=(day - day.min()) // 7).filter(pl.col("week") < (day.max() - day.min() + 1) // 7)
    return whole.group_by("outlet", "week").agg(pl.sum("articles"))
