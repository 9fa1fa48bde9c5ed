"""The words of some groups' headlines, and how rare each is in the news at large."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from mediastorm.arrays import Array, offsets
from mediastorm.compiled import compiled
from mediastorm.vectors.language import NO_TERM, calendar_terms, term_hashes
from mediastorm.vectors.words import UNSPACED_SCRIPTS, Texts, Words, split_words

UNSPACED_LETTERS = "".join(f"{chr(first)}-{chr(last)}" for first, last in UNSPACED_SCRIPTS)  # for a pattern
ENDING = r"( [|–—-] [^|–—-]{1,40})$"  # may be an outlet's name


@dataclass(frozen=True)
class Headlines:
    """Headlines in order of group. A *use* is one word in one place of a headline."""

    titles: pl.Series  # without outlets' names
    group_starts: Array  # each group's first headline, and the end of the last
    title_starts: Array  # each headline's first use, and the end of the last
    vocabulary: pl.Series  # every spelling, in alphabetical order
    spellings: Array  # for each use, its place in the vocabulary
    words: Array  # for each use, the alphabetical rank of its lower case
    terms: Array  # for each use, the number of its stem; 0 for a stop word, a month or a weekday
    rarity: Array  # for each use, how rare its term is in the background

    @classmethod
    def of(cls, members: pl.DataFrame, background: pl.Series, language: str) -> "Headlines":
        titles = _without_mastheads(members, background)
        found = words_of(titles)
        hashes = term_hashes(found.spellings, language)
        hashes[np.isin(hashes, calendar_terms(language))] = NO_TERM
        terms = np.unique(np.append(hashes, NO_TERM), return_inverse=True)[1][found.numbers]
        starts = found.article_starts[: members.height + 1]
        own, others = slice(starts[-1]), slice(starts[-1], None)
        opens = first_alike(terms, found.article_starts) == np.arange(len(terms))
        usual = np.bincount(terms[others][opens[others]], minlength=len(hashes) + 1)
        vocabulary = pl.Series(found.spellings, dtype=pl.String)
        return cls(
            titles.head(members.height),
            offsets(members["group"].rle().struct.field("len").to_numpy()),
            starts,
            vocabulary.sort(),
            (vocabulary.rank("ordinal") - 1).to_numpy().astype(np.int64)[found.numbers[own]],
            vocabulary.str.to_lowercase().rank("dense").to_numpy().astype(np.int64)[found.numbers[own]],
            terms[own],
            np.log(1 + len(background) / (5 + usual))[terms[own]],
        )

    @cached_property
    def title_of(self) -> Array:
        """For each use, its headline."""
        return np.repeat(np.arange(len(self.titles)), np.diff(self.title_starts))

    @cached_property
    def group_of(self) -> Array:
        """For each headline, its group's place."""
        return np.repeat(np.arange(len(self.group_starts) - 1), np.diff(self.group_starts))

    @cached_property
    def counted(self) -> Array:
        """Whether each use is a headline's first of a term."""
        return np.asarray((first_alike(self.terms, self.title_starts) == np.arange(len(self.terms))) & (self.terms > 0))

    @cached_property
    def same_word(self) -> Array:
        """For each use, its group's first use of that word."""
        return first_alike(self.words, self.title_starts[self.group_starts])

    @cached_property
    def same_term(self) -> Array:
        """For each use, its group's first use of that term."""
        return first_alike(self.terms, self.title_starts[self.group_starts])

    @cached_property
    def weights(self) -> Array:
        """For each use, its term's rarity times the number of the group's headlines that have it."""
        return np.asarray(self.rarity * totals(self.same_term, self.counted))


def words_of(texts: pl.Series) -> Words:
    texts = texts.str.replace_all(";", " x ", literal=True)  # a lone letter ends a phrase, so listed names stay apart
    return split_words(Texts.of(texts, pl.repeat("", len(texts), eager=True)), keep_case=True)


def totals(kinds: Array, values: Array) -> Array:
    """Return, for each value, the sum of all that are of its kind."""
    return np.bincount(kinds, values)[kinds]


@compiled
def first_alike(values: Array, starts: Array) -> Array:
    """Return, for each value, the first place in its run that has the same."""
    firsts = np.empty(len(values), np.int64)
    seen_at = np.full(values.max() + 1 if len(values) else 0, -1)
    for run in range(len(starts) - 1):
        for place in range(starts[run], starts[run + 1]):
            if seen_at[values[place]] < starts[run]:
                seen_at[values[place]] = place
            firsts[place] = seen_at[values[place]]
    return firsts


def _without_mastheads(members: pl.DataFrame, background: pl.Series) -> pl.Series:
    """Drop what follows a last bar or dash, where that ends several headlines: it is an outlet's name."""
    titles = pl.concat([members.select("title", "group"), background.to_frame("title")], how="diagonal")
    ending, in_group = pl.col("ending"), pl.col("group").is_not_null()
    uses = (~in_group).sum().over(ending) + in_group.sum().over(ending, "group")
    signed = (
        titles.with_row_index("row")
        .filter(pl.col("title").str.contains_any([" | ", " – ", " — ", " - "]))
        .with_columns(ending=pl.col("title").str.extract(ENDING))
        .filter(ending.is_not_null(), uses >= 3)
    )
    return titles["title"].scatter(signed["row"], signed["title"].str.strip_suffix(signed["ending"]))
