"""Naming groups of articles from their headlines."""

import numpy as np
import polars as pl

from mediastorm.storms.constants import (
    CENTRAL_HEADLINES,
    KEY_TERMS,
    LABEL_TERMS,
    PHRASE_PAIRS,
    PHRASE_SHARE,
    PHRASE_WORDS,
)
from mediastorm.vectors.language import NO_TERM, calendar_terms, term_hashes
from mediastorm.vectors.words import Texts, is_unspaced, joined, split_words


def describe(members: pl.DataFrame, background: pl.Series, language: str) -> pl.DataFrame:
    """Return each group's label, key terms and most central headlines.

    `members` has a `group` and a `title` in each row. `background` is a sample of the whole corpus's headlines.
    What a group gets does not depend on which others are described with it.
    """
    titles = _without_mastheads(members, background)
    titles = titles.str.replace_all(";", " x ", literal=True)  # a lone letter ends a phrase, so listed names stay apart
    words = split_words(Texts.of(titles, pl.repeat("", len(titles), eager=True)), keep_case=True)
    terms = term_hashes(words.spellings, language)
    terms[np.isin(terms, calendar_terms(language))] = NO_TERM
    vocabulary = pl.DataFrame({"spelling": pl.Series(words.spellings, dtype=pl.String), "term": terms})
    spelling = pl.col("spelling")
    numbers = vocabulary.select(
        "term", word=spelling.str.to_lowercase().rank("dense"), spelling=spelling.rank("ordinal") - 1
    )
    uses = numbers[words.numbers].with_columns(title=np.repeat(np.arange(len(titles)), np.diff(words.article_starts)))
    rarity = uses.filter(pl.col("title") >= members.height).group_by("term").agg(usual=pl.col("title").n_unique())
    uses = uses.filter(pl.col("title") < members.height).with_columns(group=pl.lit(members["group"]).gather("title"))
    weighted = (
        uses.filter(pl.col("term") != NO_TERM)
        .unique(["title", "term"], keep="first", maintain_order=True)
        .join(rarity, on="term", how="left", maintain_order="left")
        .with_columns(rarity=(1 + len(background) / (5 + pl.col("usual").fill_null(0))).log())
        .with_columns(weight=pl.col("rarity") * pl.len().over("group", "term"))
    )
    named = pl.DataFrame(
        _key_terms(uses, weighted, vocabulary.sort("spelling")),
        {"group": pl.Int32, "key_terms": pl.List(pl.String)},
        orient="row",
    )
    return (
        _central(members, weighted)
        .join(named, on="group", how="left")
        .with_columns(label=pl.col("key_terms").list.head(LABEL_TERMS).list.join(", "))
        .with_columns(pl.col("label").fill_null(pl.col("headlines").list.first()), pl.col("key_terms").fill_null([]))
        .select("group", "label", "key_terms", "headlines")
        .sort("group")
    )


def _without_mastheads(members: pl.DataFrame, background: pl.Series) -> pl.Series:
    """Drop what follows a last bar or dash, where that ends several headlines: it is an outlet's name."""
    titles = pl.concat([members.select("title", "group"), background.to_frame("title")], how="diagonal")
    ending, in_group = pl.col("ending"), pl.col("group").is_not_null()
    uses = (~in_group).sum().over(ending) + in_group.sum().over(ending, "group")
    return (
        titles.with_columns(ending=pl.col("title").str.extract(r"( [|–—-] [^|–—-]{1,40})$"))
        .select(pl.when(uses >= 3).then(pl.col("title").str.strip_suffix(ending)).fill_null(pl.col("title")))
        .to_series()
    )


def _central(members: pl.DataFrame, weighted: pl.DataFrame) -> pl.DataFrame:
    # The constant keeps a bare name from passing for the best headline. Rounding makes ties the same on any machine.
    likeness = (pl.col("rarity") * pl.col("weight")).sum() / (pl.col("rarity").pow(2).sum() + 200).sqrt()
    scores = weighted.group_by(row=pl.col("title").cast(pl.UInt32)).agg(score=likeness.round(6))
    return (
        members.with_row_index("row")
        .join(scores, on="row", how="left")
        .sort("group", -pl.col("score"), "row", nulls_last=True)
        .group_by("group")
        .agg(headlines=pl.col("title").unique(maintain_order=True).head(CENTRAL_HEADLINES))
    )


def _key_terms(uses: pl.DataFrame, weighted: pl.DataFrame, vocabulary: pl.DataFrame) -> list[tuple[int, list[str]]]:
    """Grow each group's heaviest terms into the phrases that they mostly stand in."""
    heaviest = (
        weighted.group_by("group", "term", "word")
        .agg(pl.first("weight"), pl.len())
        .sort("group", "weight", "len", "word", descending=[False, True, True, False])
        .unique(["group", "term"], keep="first", maintain_order=True)
        .group_by("group", maintain_order=True)
        .agg(pl.col("word").head(KEY_TERMS + 4))
    )
    spellings, terms = vocabulary["spelling"].to_list(), vocabulary["term"].to_list()
    beside = pl.col("title") == pl.col("title").shift()
    pairs = uses.with_columns(before=pl.when(beside).then(pl.col("word").shift()))
    pairs = pairs.with_columns(after=pl.when(beside.shift(-1)).then(pl.col("word").shift(-1)))
    before, after = _commonest(pairs, "before", PHRASE_SHARE), _commonest(pairs, "after", PHRASE_SHARE)
    # A neighbour is used twice or more, so no other word can be in a phrase.
    tops = heaviest.explode("word").with_columns(top=True)
    wanted = uses.join(tops, on=["group", "word"], how="left").filter(
        pl.col("top") | (pl.len().over("group", "word") > 1)
    )
    written = _commonest(wanted, "spelling", 0)

    def phrase_of(group: int, word: int, said: set[int]) -> list[int]:
        phrase = [word]
        most = PHRASE_PAIRS if is_unspaced(spellings[written[group, word]][0]) else PHRASE_WORDS
        for neighbours, end in ((after, -1), (before, 0)):
            while len(phrase) < most and (beyond := neighbours.get((group, phrase[end]))) is not None:
                spelling = written[group, beyond]
                if beyond in phrase or terms[spelling] in said or not _may_extend(spellings[spelling], terms[spelling]):
                    break
                phrase.insert(len(phrase) if end else 0, beyond)
        return [written[group, part] for part in phrase]

    named = []
    for group, top_words in heaviest.iter_rows():
        said: set[int] = set()
        phrases: list[str] = []
        for word in top_words:
            # A letter pair that mostly overlaps a pair of an earlier phrase is only that phrase's edge.
            paired = is_unspaced(spellings[written[group, word]][0])
            near = [word, *(side.get((group, word), word) for side in (before, after) if paired)]
            if len(phrases) < KEY_TERMS and said.isdisjoint(terms[written[group, other]] for other in near):
                phrase = phrase_of(group, word, said)
                said |= {terms[spelling] for spelling in phrase} - {0}
                phrases.append(joined([spellings[spelling] for spelling in phrase]))
        named.append((group, phrases))
    return named


def _commonest(uses: pl.DataFrame, column: str, share: float) -> dict[tuple[int, int], int]:
    """Map a group's word to its commonest value of a column, where that has more than a share of its uses."""
    counts = uses.group_by("group", "word", column).len()
    enough = (pl.col("len") > share * pl.col("len").sum().over("group", "word")) & (pl.col("len") > (share > 0))
    ranked = counts.filter(enough).drop_nulls(column).sort("len", -pl.col(column).cast(pl.Int64))
    return dict(
        zip(
            zip(ranked["group"].to_list(), ranked["word"].to_list(), strict=True), ranked[column].to_list(), strict=True
        )
    )


def _may_extend(spelling: str, term: int) -> bool:
    """A stop word joins a phrase only as part of a name: New York, Covid 19. In Thai it is also part of words."""
    return term != 0 or spelling.isdigit() or (len(spelling) > 1 and (spelling[0].isupper() or "ก" <= spelling < "๛"))
