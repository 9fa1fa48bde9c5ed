"""Stories: each episode joins the story whose recent days are most like it, or starts one. Stories never merge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.settings import Stories
from mediastorm.stories.episodes import Episodes
from mediastorm.stories.neighbours import Pairs, dot, find_neighbours
from mediastorm.vectors.sparse import Vectors


@dataclass(frozen=True)
class Stretch:
    """A partition's episodes, after those of the days before it that they can link to."""

    days: Array
    sizes: Array
    means: Vectors
    pairs: Pairs  # an episode can be like a story only if it is as like one of the story's episodes


def find_links(earlier: Sequence[Episodes], episodes: Episodes, settings: Stories) -> Stretch:
    """Do the part of linking that needs no earlier stories, and so can run for all partitions at once."""
    reach = episodes.days[0] - settings.link_days if len(episodes.days) else np.inf
    recent = [(part, slice(int(np.searchsorted(part.days, reach)), None)) for part in earlier]
    days = np.concatenate([*(part.days[rows] for part, rows in recent), episodes.days])
    sizes = np.concatenate([*(part.sizes[rows] for part, rows in recent), episodes.sizes])
    means = Vectors.stack([*(part.means.take(rows) for part, rows in recent), episodes.means])
    ends = np.searchsorted(days, days)
    ends[: len(days) - len(episodes.days)] = 0
    firsts = np.searchsorted(days, days - settings.link_days)
    return Stretch(
        days, sizes, means, find_neighbours(means, firsts, ends, settings.link_similarity, settings.search_effort)
    )


def link(stretch: Stretch, earlier_stories: Array, new_stories: Array, settings: Stories) -> Array:
    """Return the story of each of the partition's episodes: an earlier one, or its own entry in `new_stories`.

    `earlier_stories` ends with the stories of the episodes just before the partition.
    """
    known = len(stretch.days) - len(new_stories)
    names, stories = np.unique(
        np.concatenate([earlier_stories[len(earlier_stories) - known :], new_stories]), return_inverse=True
    )
    means, pairs = stretch.means, stretch.pairs
    _link(
        (means.indptr, means.indices, means.data),
        len(means.terms),
        stretch.days,
        stretch.sizes,
        np.searchsorted(pairs.rows, np.arange(len(stories) + 1)),
        pairs.others,
        stories,
        settings.link_days,
        settings.link_similarity,
    )
    return np.asarray(names[stories[known:]])


@compiled
def _link(
    means: tuple[Array, Array, Array],
    term_count: int,
    days: Array,
    sizes: Array,
    pair_starts: Array,
    others: Array,
    stories: Array,
    link_days: int,
    threshold: float,
) -> None:
    indptr, indices, data = means
    latest, previous = np.full(len(stories), -1), np.full(len(stories), -1)  # each story's episodes, as a linked list
    asking, next_asking = np.full(len(stories), -1), np.full(len(others), -1)  # and the pairs that point to it today
    askers, asked = np.empty(len(others), np.int64), np.empty(len(stories), np.int64)
    best = np.zeros(len(stories))
    spread = np.zeros(term_count, np.float32)
    first = 0
    while first < len(days):
        end, asked_count = first, 0
        while end < len(days) and days[end] == days[first]:
            for pair in range(pair_starts[end], pair_starts[end + 1]):
                story = stories[others[pair]]
                if asking[story] < 0:
                    asked[asked_count] = story
                    asked_count += 1
                elif askers[asking[story]] == end:
                    continue
                askers[pair], next_asking[pair], asking[story] = end, asking[story], pair
            end += 1
        for story in asked[:asked_count]:
            articles, episode = 0, latest[story]
            while episode >= 0 and days[episode] >= days[first] - link_days:
                for entry in range(indptr[episode], indptr[episode + 1]):
                    spread[indices[entry]] += data[entry] * sizes[episode]
                articles, episode = articles + sizes[episode], previous[episode]
            while asking[story] >= 0:
                asker, asking[story] = askers[asking[story]], next_asking[asking[story]]
                similarity = dot(spread, indices, data, indptr[asker], indptr[asker + 1]) / articles
                if similarity >= threshold and similarity > best[asker]:
                    best[asker], stories[asker] = similarity, story
            episode = latest[story]
            while episode >= 0 and days[episode] >= days[first] - link_days:
                for entry in range(indptr[episode], indptr[episode + 1]):
                    spread[indices[entry]] = 0
                episode = previous[episode]
        for episode in range(first, end):
            previous[episode], latest[stories[episode]] = latest[stories[episode]], episode
        first = end
