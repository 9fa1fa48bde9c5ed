"""The evidence that an article is about a matter. None of it knows a word, an outlet or a language."""

from dataclasses import dataclass

import numpy as np

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.storms.constants import BUSY_ARTICLES, CLEAR_MATCH, NEIGHBOURS
from mediastorm.storms.pools import Pool, nearest


@dataclass(frozen=True)
class Centre:
    """The middle of what is believed of a matter, read from its busy days."""

    core: Array  # marks its articles on those days
    centroid: Array
    cosines: Array  # of the pool's articles to the centroid, over the core's median
    typical: float  # that median
    clear: Array  # marks its articles that are close to the centroid
    peak: int


def centre_of(pool: Pool, beliefs: Array) -> Centre:
    """`beliefs` are the probabilities, so far, that the pool's articles are about the matter."""
    believed = beliefs >= min(0.5, beliefs.max())
    daily = np.bincount(pool.days, beliefs * believed)
    core = believed & (daily[pool.days] > daily.max() / 3)
    cosines = np.ones(len(beliefs), np.float32)
    for _ in range(3):  # articles near the centroid count for more, which draws it into the densest part
        centroid = pool.direction(core * beliefs * cosines)
        cosines = pool.matrix @ centroid
    typical = max(_median(cosines[core]), 1e-6)
    clear = believed & (cosines >= min(CLEAR_MATCH * typical, cosines[core].max()))
    return Centre(core, centroid, cosines / typical, typical, clear, int(daily.argmax()))


def evidence_of(pool: Pool, beliefs: Array, centre: Centre) -> dict[str, Array]:
    """Return each kind of evidence for each article. `weights.py` says what it counts for."""
    marks, cosines, hours = pool.landmarks, centre.cosines, pool.hours
    central = nearest(pool.cosines, np.flatnonzero((centre.core & (cosines >= 1))[marks]), NEIGHBOURS)[1].sum(axis=1)
    central /= max(_median(central[centre.core]), 1e-6)
    places, likeness = pool.neighbours
    vote = (likeness**2 * beliefs[places]).sum(axis=1) / ((likeness**2).sum(axis=1) + 0.02)
    own = pool.vectors
    best_term = _largest_parts(own.indptr, own.indices, own.data, centre.centroid) / centre.typical
    episode = np.bincount(pool.episodes, cosines)[pool.episodes] / pool.episode_sizes

    def clear_within(start: float, end: float) -> Array:
        times = hours[centre.clear]
        return np.asarray(np.searchsorted(times, hours + end) - np.searchsorted(times, hours + start) + 0.5)

    ours, everyone = pool.uses(beliefs), pool.holders
    telling = pool.matrix @ (centre.centroid * ((ours + 0.3) / (everyone + 1)) ** 2)
    return {
        "neighbours": np.log((vote + 0.02) / (1.02 - vote)),  # what is believed of the articles most like it
        "central": central,  # its likeness to the nearest of the matter's central articles
        "breadth": cosines - best_term,  # its likeness to the centroid, without its best word
        "own_words": np.log(telling / max(_median(telling[centre.core]), 1e-9) + 0.05),  # which look-alikes lack
        "foreign_words": _foreign_words(own.indptr, own.indices, own.data, beliefs, ours, everyone),
        "episode": np.log(episode + 0.05),  # its episode's likeness to the centroid
        "episode_size": np.log(pool.episode_sizes),
        "story": np.log(np.bincount(pool.stories, beliefs)[pool.stories] / beliefs.sum() + 0.003),  # its story's part
        "around": np.log(
            np.minimum(clear_within(-24, 24), BUSY_ARTICLES)
        ),  # how much the matter was in the news at the time
        "before": np.log(clear_within(-48, 0) / centre.clear.sum()),
        "early": np.log1p(np.maximum(centre.peak - pool.days, 0)),  # how long before the peak it came
    }


def _median(values: Array) -> float:
    """The upper one, which is several times quicker than np.median on so few values."""
    return float(np.sort(values)[len(values) // 2])


@compiled
def _foreign_words(indptr: Array, terms: Array, weights: Array, beliefs: Array, ours: Array, everyone: Array) -> Array:
    """Sum, over each article's terms, how far the other articles with that term are not about the matter."""
    sums = np.zeros(len(beliefs))
    for row in range(len(sums)):
        for entry in range(indptr[row], indptr[row + 1]):
            share = (ours[terms[entry]] - beliefs[row] + 0.4) / everyone[terms[entry]]
            if share < 0.5:
                sums[row] += weights[entry] * np.log((1 - share) / share)
    return sums


@compiled
def _largest_parts(indptr: Array, terms: Array, weights: Array, centroid: Array) -> Array:
    largest = np.zeros(len(indptr) - 1, np.float32)
    for row in range(len(largest)):
        for entry in range(indptr[row], indptr[row + 1]):
            largest[row] = max(largest[row], weights[entry] * centroid[terms[entry]])
    return largest
