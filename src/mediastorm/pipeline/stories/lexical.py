"""--method lexical, the default. It is loaded before the input is read, so it imports compiled loops only on use."""

import numpy as np
import polars as pl

from mediastorm.arrays import Array
from mediastorm.pipeline.context import Run
from mediastorm.pipeline.stories.method import Grouping, StoryMethod, cosines_of_halves, linking_in_words
from mediastorm.settings import Lexical, Settings
from mediastorm.vectors.boilerplate import texts_of
from mediastorm.vectors.neural.choosing import Encoder
from mediastorm.wording import count
from mediastorm.workers import Workers


class LexicalMethod(StoryMethod):
    def build(self, run: Run) -> Grouping:
        from mediastorm.pipeline.stories.linking import link_stories
        from mediastorm.pipeline.vectors import vectorise

        vectors = vectorise(run, run.shares.dilution)
        return Grouping(link_stories(run, vectors, run.settings.stories), vectors)

    def describe(self, settings: Settings, language: str) -> str:
        stems = stems_in_words(settings.lexical, language)
        return f"Each article was represented by {stems}. {linking_in_words(settings.stories)}"

    def similarities(self, pairs: pl.DataFrame, settings: Settings, encoder: Encoder | None, workers: Workers) -> Array:
        return lexical_similarities(pairs, self.settle(settings, encoder).lexical)


METHOD = LexicalMethod()


def stems_in_words(lexical: Lexical, language: str) -> str:
    return (
        f"the {lexical.top_terms} heaviest TF-IDF-weighted word stems (language: {language}) of its "
        f"headline and first {count(lexical.body_characters, 'character')}, less stop words and boilerplate"
    )


def lexical_similarities(pairs: pl.DataFrame, lexical: Lexical) -> Array:
    from mediastorm.vectors.language import detect_language
    from mediastorm.vectors.lexical import Tally, count_terms, weigh
    from mediastorm.vectors.words import split_words

    words = split_words(texts_of(pairs, lexical.body_characters))
    counts = count_terms(words, lexical.language or detect_language(words))
    vectors = weigh(counts, np.zeros(pairs.height, np.int32), Tally.total([], counts.terms), lexical.top_terms)
    return cosines_of_halves(vectors.matrix)
