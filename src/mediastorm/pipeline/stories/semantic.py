"""--method semantic: lexical vectors blended with a neural model's, and linked in the same way."""

import functools
import tempfile
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from mediastorm.arrays import Array
from mediastorm.pipeline.context import Partition, Run
from mediastorm.pipeline.models.cache import ModelCache, Texts
from mediastorm.pipeline.models.encoder import cache_of, encode, readers_of, stored_vectors, texts_of
from mediastorm.pipeline.stories.lexical import lexical_similarities, stems_in_words
from mediastorm.pipeline.stories.linking import link_stories
from mediastorm.pipeline.stories.method import Grouping, StoryMethod, cosines_of_halves, linking_in_words
from mediastorm.pipeline.vectors import vectorise
from mediastorm.settings import SEMANTIC_MODEL, Settings
from mediastorm.storage.files import load, save
from mediastorm.vectors.blending import blend, thresholds
from mediastorm.vectors.neural.choosing import Encoder, model_in_words, with_model
from mediastorm.vectors.neural.encoders import unit
from mediastorm.vectors.neural.windows import whole_text
from mediastorm.vectors.sparse import Vectors
from mediastorm.wording import count
from mediastorm.workers import Workers


class Semantic(StoryMethod):
    tuned = ("neural_similarity",)
    tuning_values = tuple(n / 100 for n in range(10, 96, 5))

    def settle(self, settings: Settings, encoder: Encoder | None) -> Settings:
        return with_model(settings, encoder, SEMANTIC_MODEL)

    def build(self, run: Run) -> Grouping:
        settings, lexical = run.settings, vectorise(run, run.shares.dilution)
        cache = _encode(run.folder.path, readers_of(run.partitions), settings, run.encoder, run.workers)
        mixing = (settings.neural.neural_weight, settings.neural.opening_characters)
        blended = [run.folder.work(__name__, "blended", file, cache.file, *mixing) for file in lexical]
        jobs = [(*job, cache, *mixing) for job in zip(blended, lexical, run.partitions, strict=True)]
        run.workers.build("Blending vectors", _blend, jobs)
        return Grouping(link_stories(run, blended, thresholds(settings)), lexical)

    def describe(self, settings: Settings, language: str) -> str:
        neural = settings.neural
        return (
            f"Each article was represented by {stems_in_words(settings.lexical, language)}, and by the sum of the "
            f"embeddings of its text and of its first {count(neural.opening_characters, 'character')}, from "
            f"{model_in_words(str(neural.model))}. The cosine of two articles was a mean of the two, in which the "
            f"embedding weighed {neural.neural_weight:g}. {linking_in_words(thresholds(settings))}"
        )

    def similarities(self, pairs: pl.DataFrame, settings: Settings, encoder: Encoder | None, workers: Workers) -> Array:
        settings, texts = self.settle(settings, encoder), pairs.select(whole_text()).to_series()
        with tempfile.TemporaryDirectory() as folder:
            cache = _encode(Path(folder), [lambda: texts], settings, encoder, workers)
            neural = cosines_of_halves(semantic_vectors(cache, texts, settings.neural.opening_characters))
        weight = settings.neural.neural_weight
        return weight * neural + (1 - weight) * lexical_similarities(pairs, settings.lexical)


METHOD = Semantic()


def semantic_vectors(cache: ModelCache, texts: pl.Series, opening: int) -> Array:
    """The opening says what happened, and the rest mostly what it is about. The two together do better than either."""
    return unit(stored_vectors(cache, texts) + stored_vectors(cache, texts.str.head(opening)))


def _encode(
    study: Path, parts: Sequence[Texts], settings: Settings, own: Encoder | None, workers: Workers
) -> ModelCache:
    both = [functools.partial(_with_openings, part, settings.neural.opening_characters) for part in parts]
    return encode(cache_of(study, settings), both, settings.neural, None, own, workers)


def _with_openings(part: Texts, opening: int) -> pl.Series:
    texts = part()
    return pl.concat([texts, texts.str.head(opening)])


def _blend(target: Path, lexical: Path, partition: Partition, cache: ModelCache, weight: float, opening: int) -> None:
    save(target, blend(load(lexical, Vectors), semantic_vectors(cache, texts_of(partition), opening), weight))
