"""The stages from a study's vectors to its episodes, and from those to its stories."""

from collections import deque
from concurrent.futures import Future
from pathlib import Path

import numpy as np

from mediastorm.arrays import Array, offsets
from mediastorm.pipeline.context import Run
from mediastorm.settings import Stories
from mediastorm.storage.files import load, save
from mediastorm.stories.episodes import Episodes, find_episodes
from mediastorm.stories.linking import Stretch, find_links, link
from mediastorm.vectors.sparse import Vectors


def link_stories(run: Run, vectors: list[Path], settings: Stories) -> list[Path]:
    """Return for each partition a file with each counted article's story: the counted row of its first article."""
    folder, partitions, workers = run.folder, run.partitions, run.workers
    episodes = [
        folder.work(__name__, "episodes", file, settings.episode_similarity, settings.search_effort) for file in vectors
    ]
    jobs = zip(episodes, vectors, partitions, strict=True)
    found = workers.building(
        "Finding episodes",
        _find_episodes,
        [(*files, partition.days, partition.distinct, settings) for *files, partition in jobs],
    )

    stories = [folder.work(__name__, "stories", *episodes[: number + 1], settings) for number in range(len(partitions))]
    starts = offsets(np.array([len(partition.rows) for partition in partitions]))
    last_days = np.maximum.accumulate([partition.days.max(initial=-(2**30)) for partition in partitions])
    linking = deque[tuple[int, slice, Future[Stretch]]]()
    for number, file in enumerate(found):
        if not stories[number].exists():
            first_day = partitions[number].days.min(initial=2**30) - settings.link_days
            reach = slice(int(np.searchsorted(last_days, first_day)), number)
            linking.append((number, reach, workers.executor.submit(_find_links, episodes[reach], file, settings)))
    for _ in workers.progress.showing("Linking stories", range(len(linking))):
        number, reach, stretch = linking.popleft()  # which lets go of it once it is used
        earlier = [
            load(file, np.ndarray)[_first_articles(of)]
            for file, of in zip(stories[reach], episodes[reach], strict=True)
        ]
        new = starts[number] + _first_articles(episodes[number])
        linked = link(stretch.result(), np.concatenate([new[:0], *earlier]), new, settings)
        save(stories[number], linked[_episode_of_article(episodes[number])])
    return stories


def _find_episodes(target: Path, vectors: Path, days: Array, distinct: Array, settings: Stories) -> None:
    """A copy is given no words, so that it pulls no episode towards its text. It joins its original's story later."""
    own = load(vectors, Vectors)
    save(
        target,
        find_episodes(own if distinct.all() else own.only(np.repeat(distinct, np.diff(own.indptr))), days, settings),
    )


def _find_links(earlier: list[Path], episodes: Path, settings: Stories) -> Stretch:
    return find_links([load(file, Episodes) for file in earlier], load(episodes, Episodes), settings)


def _episode_of_article(episodes: Path) -> Array:
    return load(episodes, np.ndarray)  # the record's first array


def _first_articles(episodes: Path) -> Array:
    """Episodes are numbered in the order of their first articles."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(_episode_of_article(episodes)), prepend=-1))
