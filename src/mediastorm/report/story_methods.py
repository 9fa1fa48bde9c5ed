"""How a study's stories were made, in words, for each method."""

import re
from collections.abc import Callable
from pathlib import PureWindowsPath

from mediastorm.report.source import Source
from mediastorm.vectors.neural.choosing import OWN
from mediastorm.wording import count

STORMS_PAPER, EVENTS_PAPER = "Litterer et al. (2023)", "Ishlach et al. (2024)"


def story_method(source: Source) -> str:
    stories = source.settings.stories
    if stories.story_column:
        return f"Stories were our own coding (“{stories.story_column}”), and an uncoded article was a story of its own."
    return METHODS[stories.method](source)


def _lexical(source: Source) -> str:
    return f"Each article was represented by {_stems(source)}. {_linking(source)}"


def _semantic(source: Source) -> str:
    from mediastorm.vectors.blending import thresholds  # it needs numba, which other reports do not

    neural, mixed = source.settings.neural, thresholds(source.settings)
    return (
        f"Each article was represented by {_stems(source)}, and by the sum of the embeddings of its text and of its "
        f"first {count(neural.opening_characters, 'character')}, from {_model(str(neural.model))}. The cosine of two "
        f"articles was a mean of the two, in which the embedding weighed {neural.neural_weight:g}. "
        f"{_linking(source, mixed.episode_similarity, mixed.link_similarity)}"
    )


def _paper(source: Source) -> str:
    paper, model = source.settings.paper, str(source.settings.neural.model)
    window = f", from its first {paper.head_tokens} and last {paper.tail_tokens} tokens" * (not model.startswith(OWN))
    return (
        f"Following {STORMS_PAPER}, we embedded each article with {_model(model)}{window}. Two articles were linked "
        f"if they were at most {count(paper.pair_days, 'day')} apart, had a cosine of {paper.pair_similarity:g} or "
        f"more, and shared a named entity (spaCy, {PureWindowsPath(paper.entity_model).name}) that at most "
        f"{count(paper.entity_cap, 'article')} had. Stories were the connected components."
    )


def _events(source: Source) -> str:
    return (
        f"Drawing on {EVENTS_PAPER}, we represented each article by its entities, themes and words. For stories we "
        f"used not their learnt vectors but the {source.settings.lexical.top_terms} heaviest as terms of their own, "
        f"weighted by their rarity. {_linking(source)}"
    )


def _model(name: str) -> str:
    if name.startswith(OWN):
        return f"our own encoder ({name.removeprefix(OWN)})"
    on_hub = re.fullmatch(r"\w[\w.-]*/[\w.-]+", name)
    return f"the model {name if on_hub else PureWindowsPath(name).name}"  # this reads either kind of path


def _stems(source: Source) -> str:
    lexical = source.settings.lexical
    return (
        f"the {lexical.top_terms} heaviest TF-IDF-weighted word stems (language: {source.manifest['language']}) of its "
        f"headline and first {count(lexical.body_characters, 'character')}, less stop words and boilerplate"
    )


def _linking(source: Source, cut: float | None = None, link: float | None = None) -> str:
    stories = source.settings.stories
    return (
        "Each day’s articles were clustered by average linkage, cut at a mean cosine of "
        f"{cut or stories.episode_similarity:g}. Each cluster then joined the story whose last "
        f"{count(stories.link_days, 'day')} were most like it, at {link or stories.link_similarity:g} or more, or "
        "began a new one."
    )


METHODS: dict[str, Callable[[Source], str]] = {
    "lexical": _lexical,
    "semantic": _semantic,
    "paper": _paper,
    "events": _events,
}
