"""The two halves into which a matter's articles fall most easily, and the evidence that they are two matters."""

from dataclasses import dataclass, replace

import numpy as np

from mediastorm.arrays import Array
from mediastorm.storms.constants import FEWEST_TO_SPLIT, SHARED_TERMS, SMALLEST_HALF, SPLIT_ARTICLES
from mediastorm.storms.curves import three_day
from mediastorm.storms.pools import Pool


@dataclass(frozen=True)
class Halves:
    larger: Array  # marks its articles in the pool
    smaller: Array
    evidence: dict[str, float]


def halves_of(pool: Pool, beliefs: Array) -> Halves | None:
    """Cut where the articles are least alike, leaving aside the words that most of them share, such as a name."""
    believed = np.flatnonzero(beliefs >= 0.5)
    if len(believed) < FEWEST_TO_SPLIT:
        return None
    shared = np.argsort(-pool.direction(beliefs >= 0.5), kind="stable")[:SHARED_TERMS]
    own = pool.vectors.take(believed)
    rest = replace(own, data=own.data * ~np.isin(own.indices, shared)).unit().matrix
    sample = rest[np.unique(np.linspace(0, len(believed) - 1, SPLIT_ARTICLES).astype(np.int64))]
    by_term = sample.T
    side, cut = _weakest_cut((sample @ by_term).toarray().astype(np.float64))
    ends = [_unit(by_term @ half.astype(np.float32)) for half in (side, ~side)]
    first = rest @ ends[0] > rest @ ends[1]
    if min(first.mean(), 1 - first.mean()) < SMALLEST_HALF / 2:
        return None
    larger, smaller = np.zeros((2, len(beliefs)), np.bool_)
    larger[believed], smaller[believed] = (first, ~first) if first.mean() >= 0.5 else (~first, first)

    words = [pool.direction(half) for half in (larger, smaller)]
    days = [_unit(three_day(np.bincount(pool.days, half))) for half in (larger, smaller)]
    stories = [_unit(np.bincount(pool.stories, half)) for half in (larger, smaller)]
    ours = (pool.uses(larger | smaller) / pool.holders) ** 2
    evidence = {
        "cut": np.log(cut),  # how much of the articles' likeness runs across the cut
        "own_words": np.log(words[0] * words[1] @ ours + 1e-3),  # which both halves have, and look-alikes lack
        "days": days[0] @ days[1],
        "stories": stories[0] @ stories[1],
        "apart": (1 - days[0] @ days[1]) * (1 - stories[0] @ stories[1]),  # in both, as two happenings of a kind are
    }
    return Halves(larger, smaller, evidence)


def _weakest_cut(cosines: Array) -> tuple[Array, float]:
    """Return one side of the best normalised cut (Shi and Malik) along either of two eigenvectors, and its cost."""
    links, count = cosines + 1e-4, len(cosines)
    np.fill_diagonal(links, 0)
    degrees, least = links.sum(axis=1), max(int(SMALLEST_HALF * count), 3)
    directions = np.linalg.eigh(links / np.sqrt(np.outer(degrees, degrees)))[1][:, -3:-1]
    cuts = []
    for direction in directions.T:
        order = np.argsort(
            (direction * np.sign(direction[np.abs(direction).argmax()]) / np.sqrt(degrees)).round(9), kind="stable"
        )
        volumes = np.cumsum(degrees[order])[:-1]
        across = volumes - np.cumsum(2 * np.tril(links[order][:, order]).sum(axis=1))[:-1]
        costs = (across / volumes + across / (degrees.sum() - volumes))[least - 1 : count - least]
        cuts.append((costs.min(), order[: least + costs.argmin()]))
    cost, side = min(cuts, key=lambda cut: cut[0])
    return np.isin(np.arange(count), side), float(cost)


def _unit(vector: Array) -> Array:
    return np.asarray(vector / max(np.linalg.norm(vector), 1e-9))
