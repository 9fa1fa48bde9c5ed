"""What a story method has to say: how it builds stories, how it is described, and what can be varied."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from mediastorm.arrays import Array
from mediastorm.errors import InputError
from mediastorm.pipeline.context import Run
from mediastorm.settings import Settings, Stories
from mediastorm.vectors.neural.choosing import Encoder
from mediastorm.wording import count
from mediastorm.workers import Workers

Grid = Mapping[str, Sequence[Any]]  # values to try for each setting. Settings joined by + move together


@dataclass(frozen=True)
class Grouping:
    """What a story method builds."""

    firsts: list[Path]  # end to end, for each counted article the counted row of its story's first article
    vectors: list[Path] = field(default_factory=list)  # each partition's. With none, a storm holds one story only
    tables: dict[str, Path] = field(default_factory=dict)  # for the study to keep
    copies_follow: bool = True  # a copy of another outlet's text takes that one's story
    story_ids: pl.Series | None = None  # each counted article's, if a story is not named for its first article


class StoryMethod(ABC):
    """The defaults suit a method that links episodes and uses no model."""

    tuned: tuple[str, ...] = ("episode_similarity", "link_similarity")  # the settings that `evaluate --tune` moves
    tuning_values: Sequence[float] = (*(n / 1000 for n in range(100, 401, 25)), *(n / 100 for n in range(45, 91, 5)))

    @abstractmethod
    def build(self, run: Run) -> Grouping: ...

    @abstractmethod
    def describe(self, settings: Settings, language: str) -> str:
        """Return the sentences for the methods paragraph."""

    def settle(self, settings: Settings, encoder: Encoder | None) -> Settings:
        """Check the settings before anything slow is done, and fill in those that the method decides."""
        if settings.neural.model or encoder is not None:
            raise InputError(
                "this run would not use your model. Give --method semantic or paper, and no --story-column."
            )
        return settings

    def sweep_grid(self, settings: Settings) -> Grid:
        """Return what `sweep` varies by default, besides the share of storm mode."""
        return {"+".join(StoryMethod.tuned): around(settings.stories.episode_similarity, (0.8, 0.9, 1, 1.1, 1.2))}

    def similarities(self, pairs: pl.DataFrame, settings: Settings, encoder: Encoder | None, workers: Workers) -> Array:
        """Score pairs of a `title` and `text`: each row of the first half with its counterpart in the second."""
        raise InputError(
            f"--method {settings.stories.method} cannot score rated pairs. Give lexical, semantic or paper."
        )


def around(value: float, factors: Sequence[float]) -> list[float]:
    return sorted({min(round(value * factor, 4), 1) for factor in factors})


def cosines_of_halves(vectors: Any) -> Array:
    cosines: Array = (vectors[: vectors.shape[0] // 2] * vectors[vectors.shape[0] // 2 :]).sum(axis=1)
    return cosines


def linking_in_words(stories: Stories) -> str:
    return (
        "Each day’s articles were clustered by average linkage, cut at a mean cosine of "
        f"{stories.episode_similarity:g}. Each cluster then joined the story whose last "
        f"{count(stories.link_days, 'day')} were most like it, at {stories.link_similarity:g} or more, or "
        "began a new one."
    )
