"""The part of a headline that best tells a storm's event: who or what, and what happened.

A phrase gains by the words that the storm's other headlines share. It loses by words that they lack, and by being cut
where it may not read well. No rule knows a word of any language, apart from the stop lists.
"""

import numpy as np
import polars as pl

from mediastorm.arrays import Array, offsets
from mediastorm.storms.constants import (
    ECHOES,
    FULL_RARITY,
    LABEL_COVER,
    LABEL_LETTERS,
    LABEL_SOURCES,
    LABEL_TERMS,
    LABEL_WEIGHTS,
    NAME_LOWER_CASE,
    USUAL_SHARE,
)
from mediastorm.storms.labels.headlines import ENDING, Headlines, totals, words_of

# A piece is what stands between spaces, or between the marks of scripts without them. "Stone's" and "7.4" stay whole.
# Pieces leave out no character, so their words are the headline's words.
_GAP = r"\s，。、：；！？"
_PIECE = rf"[^\p{{L}}\p{{Nd}}]*[\p{{L}}\p{{Nd}}][^{_GAP}]*(?:[{_GAP}]+(?:[^\p{{L}}\p{{Nd}}\s]+(?:\s+|$))*|$)|(?s:.+)"
_ENDS_CLAUSE = r"([:;|?!，。：；！？]|\s[–—-]|\w{4}\.)\W*$"
_OPENS_QUOTE, _ENDS_QUOTE = r"^['\"]|[‘“„«(\[「]", r"['\"’]\W*$|[”»)\]」]"
_LOOSE_ENDS = r"^[\s\p{So}\p{Pd}|]+|[\s\p{So}\p{Pd}|.,:;!…،，。、：；！]+$"


def event_phrases(headlines: Headlines, sampled: pl.DataFrame, storms: pl.DataFrame) -> pl.DataFrame:
    """Return a `phrase` for each `group` of `storms` that has an apt one. It is never one of its whole headlines.

    `sampled` has the `group` and `day` of the `headlines`. `storms` has those and the `title` of every article.
    """
    sampled = sampled.join(_emphasis(storms), on=["group", "day"], how="left", maintain_order="left")
    uses = _uses(headlines, sampled["emphasis"].fill_null(0).to_numpy())
    uses = uses.with_columns(group=sampled["group"].gather(uses["title"]))
    terms = uses.group_by("group", "term").agg(pl.max("worth"))
    least = terms.group_by("group").agg(least=LABEL_COVER * pl.col("worth").top_k(LABEL_TERMS).sum())
    text = pl.lit(headlines.titles).gather("title").str.slice(pl.col("offset"), pl.col("letters"))
    return (
        _spans(_pieces(_of_best_headlines(uses), headlines.titles))
        .join(least, on="group")
        .filter((pl.col("worth") - pl.col("least")).round(6) > 0)
        .sort(-pl.col("score").round(6), "title", "offset", "letters")
        .filter(pl.int_range(pl.len()).over("group") < LABEL_SOURCES)  # enough for one that is no whole headline
        .with_columns(phrase=text.str.replace_all(_LOOSE_ENDS, ""))
        .join(_whole_headlines(storms), on=["group", _bare(pl.col("phrase"))], how="anti", maintain_order="left")
        .group_by("group")
        .agg(pl.first("phrase"))
    )


def _whole_headlines(storms: pl.DataFrame) -> pl.DataFrame:
    """Return, with and without an outlet's name, the headlines that are about as short as a label."""
    unsigned = storms.filter(pl.col("title").str.contains(" [|–—-] ")).with_columns(
        pl.col("title").str.replace(ENDING, "")
    )
    both = pl.concat([storms, unsigned]).select("group", phrase="title")
    return both.filter(pl.col("phrase").str.len_chars() < LABEL_LETTERS + 10)


def _bare(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_all(r"\W+", "")


def _emphasis(storms: pl.DataFrame) -> pl.DataFrame:
    """Weigh each day's headlines. Half the weight goes to the days that set a record, since they report the event."""
    articles = pl.col("len").cast(pl.Int64)
    rise = (articles - articles.cum_max().shift(fill_value=0)).clip(0)
    emphasis = rise / articles / articles.max() + 1 / articles.sum()
    return storms.group_by("group", "day").len().sort("day").select("group", "day", emphasis=emphasis.over("group"))


def _uses(headlines: Headlines, emphasis: Array) -> pl.DataFrame:
    """Return what a group's other headlines tell of each word in the emphasised ones.

    A word's `worth` is the share of them that have its term, less if that is common in all news. It counts as a `name`
    if it is seldom in lower case, and else as a `deed`.
    """
    own = np.flatnonzero(emphasis[headlines.title_of])
    title, term, word = headlines.title_of[own], headlines.same_term[own], headlines.same_word[own]
    share = emphasis[title] / totals(headlines.group_of, emphasis)[title] * headlines.counted[own]
    rare = np.minimum(headlines.rarity[own] / FULL_RARITY, 1)
    worth = (totals(term, share) - share) * headlines.counted[own] * rare
    stop, closes = headlines.terms[own] == 0, np.diff(title, append=len(emphasis)) > 0
    of_term, of_word = np.bincount(term)[term], np.bincount(word)[word]
    lower_case = headlines.vocabulary.str.contains(r"^\p{Ll}").to_numpy()[headlines.spellings[own]]
    is_name = totals(term, lower_case) <= NAME_LOWER_CASE * of_term
    # "Dies" and "earthquake" often stand last, or before a stop word. "Former" and "prime" do not.
    stands_alone = totals(term, closes | np.roll(stop, -1)) / of_term
    pairs = np.unique(word * len(headlines.words) + np.roll(word, -1), return_inverse=True)[1]
    return pl.DataFrame(
        {
            "title": title,
            "term": term,
            "stop": stop,
            "worth": worth,
            "name": worth * is_name,
            "deed": worth * ~is_name * rare * (0.2 + stands_alone),
            "strange": np.maximum(1 - (totals(word, share) - share) / USUAL_SHARE, 0) * ~stop,
            "echo": np.minimum((totals(pairs, ~closes) - 1) / ECHOES, 1) * ~closes,  # the same word follows elsewhere
            "closes": (totals(word, closes) - closes) / (of_word + 2),
        }
    )


def _of_best_headlines(uses: pl.DataFrame) -> pl.DataFrame:
    """Keep the headlines in which a label is looked for."""
    score = pl.col("name").sqrt() + 2 * pl.col("deed").sqrt() - pl.col("strange") / 20
    sums = uses.group_by("title").agg(pl.first("group"), pl.sum("name", "deed", "strange"))
    best = sums.sort(-score.round(6), "title").filter(pl.int_range(pl.len()).over("group") < LABEL_SOURCES)
    return uses.filter(pl.col("title").is_in(best["title"].implode()))


def _pieces(uses: pl.DataFrame, titles: pl.Series) -> pl.DataFrame:
    """Cut the headlines of some uses into pieces, and add up each piece's words."""
    texts = uses.select("group", "title").unique(maintain_order=True)
    texts = texts.with_columns(text=titles.gather(texts["title"]).str.extract_all(_PIECE)).explode("text").drop_nulls()
    sizes = np.diff(words_of(texts["text"]).article_starts)
    sums = (
        uses.with_columns(piece=np.repeat(np.arange(len(sizes)), sizes))
        .group_by("piece")
        .agg(pl.sum("worth", "name", "deed", "strange"), pl.all("stop"), pl.last("echo", "closes"))
    )
    return (
        texts.with_row_index("piece")
        .join(sums, on="piece", how="left", maintain_order="left")
        .fill_null(0)
        .with_columns(
            ends_clause=pl.col("text").str.contains(_ENDS_CLAUSE) | pl.col("title").is_last_distinct(),
            comma=pl.col("text").str.contains(r"[,،、]\W*$"),
        )
    )


def _spans(pieces: pl.DataFrame) -> pl.DataFrame:
    """Score every run of a headline's pieces that is short enough for a label, and passes no semicolon or bar."""
    titles, letters = pieces["title"].to_numpy(), offsets(pieces["text"].str.len_chars().to_numpy())
    parted = pl.col("text").str.contains("[;|；]") | pl.col("title").is_last_distinct()
    parts = pieces.select(parted.shift(fill_value=True).cum_sum()).to_series().to_numpy()
    reach = np.searchsorted(letters, letters[:-1] + LABEL_LETTERS + 1, "right") - 1
    counts = np.minimum(reach, np.searchsorted(parts, parts, "right")) - np.arange(len(parts))
    first = np.repeat(np.arange(len(parts)), counts)
    last = first + np.arange(len(first)) - offsets(counts)[first]
    traits = _traits(pieces, first, last)
    return pieces.select("group", "title")[first].with_columns(
        score=sum(weight * traits[trait] for trait, weight in LABEL_WEIGHTS.items()),
        worth=traits["worth"],
        offset=letters[first] - letters[np.searchsorted(titles, titles)][first],
        letters=letters[last + 1] - letters[first],
    )


def _traits(pieces: pl.DataFrame, first: Array, last: Array) -> dict[str, Array]:
    """Measure runs of pieces by each of `LABEL_WEIGHTS`."""

    def each(value: pl.Expr) -> Array:
        return np.asarray(pieces.select(value.cast(pl.Float64).fill_null(0)).to_series())

    def total(value: pl.Expr, end: Array = last + 1) -> Array:
        sums = offsets((each(value) * 1e7).round())  # whole numbers add up the same after any other groups
        return np.asarray((sums[end] - sums[first]) / 1e7)

    name, deed = (pl.col(kind) / (pl.col(kind).max().over("group") + USUAL_SHARE) for kind in ("name", "deed"))
    text, stop, ends, comma = pl.col("text"), pl.col("stop"), pl.col("ends_clause"), pl.col("comma")
    at_joint = comma | stop.shift(-1)
    return {
        "worth": total(pl.col("worth")),
        "names": np.sqrt(total(name)),  # the roots make a name and a deed worth more than two names
        "deeds": np.sqrt(total(deed)),
        "strange words": total(pl.col("strange")),
        "stop words": total(stop),
        "echoes": total(pl.col("echo"), last) / np.maximum(last - first, 1),
        "marks": total(ends + comma / 2, last),
        "open quotations": np.abs(
            total(text.str.count_matches(_OPENS_QUOTE)) - total(text.str.count_matches(_ENDS_QUOTE))
        ),
        "questions": total(text.str.contains("[?？؟]")),
        "opens with a stop word": each(stop)[first],
        "opens inside a clause": each(~ends.shift())[first],
        "cut at a joint": each(~ends & at_joint & ~stop)[last],
        "cut elsewhere": each(~ends & (~at_joint | stop))[last],
        "cut inside a stock phrase": each(~ends * pl.col("echo"))[last],
        "usual last word": each((3 * pl.col("closes")).clip(0, 1))[last],
    }
