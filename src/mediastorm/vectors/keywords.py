"""The words of a sample that could be a search's keywords, and the few that are in nearly all of its articles."""

import functools

import numpy as np
import polars as pl
import stopwordsiso

from mediastorm.arrays import Array
from mediastorm.corpus.duplicates import content_hash
from mediastorm.vectors.boilerplate import blank_boilerplate, find_passages, texts_of
from mediastorm.vectors.language import NO_TERM, calendar_terms, term_hashes
from mediastorm.vectors.words import IN_TITLE, Words, split_words

BODY_CHARACTERS = 100_000  # a search reads all of a text
BOILERPLATE_ARTICLES = 4
TEMPLATE_SHARE = 0.9  # of a word's articles have it in one place, if it is a template's
TEMPLATE_USES = 0.1  # near the ends of titles and bodies, for each article. A word with fewer is not tested
EDGE_WORDS = 20  # a dateline or a credit is within this many words of a body's start or end
HEADLINE_SHARE = 0.1  # of a keyword's articles have it in the headline, at least
ROOT_LETTERS = 5  # searches match parts of words: "ukrain" finds Ukraine and Ukrainians
MOST_KEYWORDS, FIRST_KEYWORDS = 8, 12  # in one set, and tried as the first of a set
FEWEST_HITS = 4  # that a keyword adds to those of the others
UNCOVERED_SHARE = 0.04  # of a search's hits may lack the keywords, for having a rare one or another form
CHANCE_FACTOR, CHANCE_ARTICLES = 4, 25  # chance must leave this many times more articles without them, and this many


def word_uses(sample: pl.DataFrame, language: str) -> pl.DataFrame:
    """Return each use's `article`, `word`, `term`, `root` and `in_title`, less dates, boilerplate and templates.

    A stop word has no term. A short stop word of any language has no root, or "the" and "les" would cover a mixed
    corpus. Longer ones have, since the lists hold words such as "research".
    """
    texts = texts_of(sample, BODY_CHARACTERS)
    passages = find_passages(texts, content_hash(sample["outlet"]).to_numpy())
    blank_boilerplate(texts, passages, [], np.zeros(sample.height, np.int32), BOILERPLATE_ARTICLES)
    words = split_words(texts)
    vocabulary = _vocabulary(words, language)
    uses = _placed(words).filter(np.asarray(vocabulary["counts"])[words.numbers])
    uses = uses.filter(~pl.col("number").is_in(_template_words(uses).implode()))
    return uses.select("article", "in_title").hstack(vocabulary.drop("counts")[uses["number"]])


def _vocabulary(words: Words, language: str) -> pl.DataFrame:
    """Return each `word` with its `term` and `root`, and whether it `counts`."""
    spelled = pl.Series(words.spellings, dtype=pl.String).str.to_lowercase()
    repeated = np.flatnonzero(np.bincount(words.numbers) > 1)  # half of all words are not, and stemming is slow
    terms = np.full(len(spelled), NO_TERM)
    terms[repeated] = term_hashes(spelled.gather(repeated).to_list(), language)
    word, term = pl.col("word"), pl.col("term")
    has_root = (word.str.len_chars() > 1) & ~word.is_in(_short_stop_words())
    return pl.DataFrame({"word": spelled, "term": terms}).select(
        word,
        term=pl.when(term != NO_TERM).then(term),
        root=pl.when(has_root).then(word.str.head(ROOT_LETTERS).rank("dense")),
        counts=((term != NO_TERM) | has_root) & ~np.isin(terms, calendar_terms(language)),
    )


def _placed(words: Words) -> pl.DataFrame:
    """Return each use's word `number`, its `article`, and its place in the title or the body."""
    articles = np.repeat(np.arange(len(words.article_starts) - 1), np.diff(words.article_starts))
    sizes = np.bincount(2 * articles + (words.cases != IN_TITLE))
    from_start = np.arange(len(articles)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    places = {"from_start": from_start, "from_end": np.repeat(sizes, sizes) - from_start - 1}
    return pl.DataFrame({"number": words.numbers, "article": articles, "in_title": words.cases == IN_TITLE} | places)


def _template_words(uses: pl.DataFrame) -> pl.Series:
    """A template's word has a fixed place, or it stays out of headlines and near one end of the body."""
    article, in_title, places = pl.col("article"), pl.col("in_title"), (pl.col("from_start"), pl.col("from_end"))
    most = TEMPLATE_SHARE * article.n_unique()
    fixed = pl.any_horizontal((2 * place + in_title).unique_counts().max() >= most for place in places)
    at_edge = pl.any_horizontal(article.filter(place < EDGE_WORDS).n_unique() >= most for place in places)
    is_template = fixed | (at_edge & (in_title.sum() < _headline_share(uses) * article.n_unique()))
    numbers, at_an_edge = uses["number"].to_numpy(), uses.filter(pl.min_horizontal(places) < EDGE_WORDS)["number"]
    often = np.bincount(at_an_edge, minlength=numbers.max(initial=0) + 1) >= TEMPLATE_USES * uses["article"].n_unique()
    return uses.filter(often[numbers]).group_by("number").agg(template=is_template).filter("template")["number"]


def _headline_share(uses: pl.DataFrame) -> float:
    """Return the share of a keyword's articles that have it in the headline, at least, given that some have none."""
    return HEADLINE_SHARE * uses.filter("in_title")["article"].n_unique() / max(uses["article"].n_unique(), 1)


def covering_words(uses: pl.DataFrame) -> tuple[list[str], float] | None:
    """Return a few words of which nearly every article has one, far beyond chance, and the share that has.

    In whole output, an article that lacks one common word is no likelier to have another. In the hits of
    "trump OR biden", it is certain to.
    """
    words, has = _roots(uses)
    chances = has.mean(axis=1)
    if words and len(words[0]) >= ROOT_LETTERS and chances[0] >= 1 - UNCOVERED_SHARE:  # a short one could be grammar
        return words[:1], float(chances[0])
    for first in range(min(FIRST_KEYWORDS, len(words))):
        chosen, left, by_chance = [first], ~has[first], float((~has[first]).sum())
        while len(chosen) < MOST_KEYWORDS:
            added = has[:, left].sum(axis=1)
            best = int(np.argmax(np.where(added >= FEWEST_HITS, added - chances * left.sum(), -np.inf)))
            if added[best] < FEWEST_HITS:
                break
            chosen, left, by_chance = [*chosen, best], left & ~has[best], by_chance * (1 - chances[best])
            if left.mean() <= UNCOVERED_SHARE and by_chance >= max(CHANCE_FACTOR * left.sum(), CHANCE_ARTICLES):
                return [words[root] for root in chosen], float(1 - left.mean())
    return None


def _roots(uses: pl.DataFrame) -> tuple[list[str], Array]:
    """Return a word for each root that headlines use, commonest first, and which articles have the root."""
    having, rooted = pl.col("having"), uses.drop_nulls("root")
    roots = (
        rooted.group_by("root")
        .agg(pl.first("word"), having=pl.col("article").n_unique(), titled=pl.sum("in_title"))
        .filter(having >= FEWEST_HITS, pl.col("titled") >= _headline_share(uses) * having)
        .sort("having", "root", descending=True)
        .with_row_index("row")
    )
    articles, cells = np.unique(uses["article"]), rooted.join(roots, on="root")
    has = np.zeros((roots.height, len(articles)), np.bool_)
    has[cells["row"].to_numpy(), np.searchsorted(articles, cells["article"])] = True
    return roots["word"].to_list(), has


@functools.cache
def _short_stop_words() -> list[str]:
    return sorted(word for word in stopwordsiso.stopwords(stopwordsiso.langs()) if len(word) < ROOT_LETTERS)
