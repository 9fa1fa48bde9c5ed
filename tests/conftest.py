import os
from pathlib import Path

import pytest

import mediastorm
from mediastorm.corpus.simulator import PlantedStorm, Scenario, simulate
from mediastorm.pipeline import vectors
from mediastorm.pipeline.ingest import partitions, pending
from mediastorm.storms import tables


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if not os.environ.get("MEDIASTORM_DATA"):
        pytest.skip("MEDIASTORM_DATA is not set")
    return Path(os.environ["MEDIASTORM_DATA"])


@pytest.fixture(scope="session")
def small():
    """A simulation of two months with two storms, for tests of everything but accuracy."""
    storms = [PlantedStorm("explosive", 20), PlantedStorm("two_peaks", 28)]
    return simulate(Scenario(seed=11, days=60, articles_per_day=260, outlets=14, body_words=30, storms=storms))


@pytest.fixture(scope="session")
def small_study(small, tmp_path_factory):
    """The finished study of `small`. Do not change it."""
    return mediastorm.run(small.articles, tmp_path_factory.mktemp("small") / "study", progress=False)


@pytest.fixture
def short_partitions(monkeypatch):
    """Make a small corpus behave as a large one: many partitions, a warm-up that ends, and batches on disk."""
    monkeypatch.setattr(partitions, "PARTITION_ARTICLES", 1500)
    monkeypatch.setattr(pending, "HELD_BYTES", 1_000_000)
    monkeypatch.setattr(vectors, "WARM_UP_ARTICLES", 3000)
    monkeypatch.setattr(tables, "LEAST_PAST_ARTICLES", 4096)
