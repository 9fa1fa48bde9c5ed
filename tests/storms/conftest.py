from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse

from mediastorm.storms.coverage import Coverage
from mediastorm.storms.news import News
from mediastorm.vectors.sparse import Vectors
from mediastorm.vectors.store import VectorStore


@pytest.fixture
def news_of():
    """Make news of (day, weights) pairs, in two partitions. A weight's place in its list is its term."""

    def make(articles):
        days, weights = np.array([day for day, _ in articles], np.int32), np.array([row for _, row in articles], float)
        vectors = Vectors.of(np.arange(1, weights.shape[1] + 1, dtype=np.uint64), sparse.csr_array(weights)).unit()
        half, numbers = int(np.searchsorted(days, days[-1] // 2 + 1)), np.arange(len(days), dtype=np.int32)
        loaders = [lambda: vectors.take(slice(half)), lambda: vectors.take(slice(half, None))]
        return News(
            Coverage.of(days, 0 * numbers, numbers),
            VectorStore(loaders, np.array([0, half, len(days)]), threads),
            "none",
            None,
            24.0 * days,
        )

    with ThreadPoolExecutor(1) as threads:
        yield make


@pytest.fixture
def groups():
    """Make a matrix of members of lists of rows."""
    return lambda news, *rows: news.coverage.members(
        np.repeat(range(len(rows)), [*map(len, rows)]), np.concatenate(rows)
    )
