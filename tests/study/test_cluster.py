import os
import socket

import polars as pl
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from polars.testing import assert_frame_equal

import mediastorm
from mediastorm import InputError, workers
from mediastorm.pipeline.ingest import reading


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def files(small, tmp_path, short_partitions, monkeypatch):
    monkeypatch.setattr(reading, "OWN_TASK_BYTES", 1000)
    for number, part in enumerate(small.articles.sample(fraction=1, shuffle=True, seed=0).iter_slices(6000)):
        part.write_parquet(tmp_path / f"{number}.parquet")
    return sorted(tmp_path.glob("*.parquet"))


def assert_same(study, files, folder):
    local = mediastorm.run(files, folder, progress=False)
    assert local.storms.height == 2
    assert study.manifest.tables.keys() == local.manifest.tables.keys()
    for table in ("articles", *(name for name in local.manifest.tables if not local.why_not(name))):
        if table in mediastorm.study.results.TABLES or table in mediastorm.study.results.CATALOGUE:
            assert_frame_equal(study.table(table), local.table(table), check_exact=True)


def test_a_cluster_gives_the_tables_of_a_local_run_though_a_worker_is_killed(client, files, tmp_path):
    fuse = tmp_path / "fuse"
    fuse.touch()

    class Killer(WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if finish == "executing" and "find_episodes" in str(key):
                try:
                    fuse.unlink()
                except FileNotFoundError:
                    return
                os._exit(9)

    client.register_plugin(Killer())
    study = mediastorm.run(files, tmp_path / "cluster", scheduler=client.scheduler.address, progress=False)
    assert not fuse.exists()
    assert_same(study, files, tmp_path / "local")


def test_a_client_can_update_a_study(client, files, tmp_path):
    mediastorm.run(files[0], tmp_path / "cluster", scheduler=client, until="stories", progress=False)
    assert_same(
        mediastorm.update(tmp_path / "cluster", files, scheduler=client, progress=False), files, tmp_path / "local"
    )
    assert client.status == "running"


def test_bad_input_on_a_worker_is_still_a_clear_error(client, files, tmp_path):
    with pytest.raises(InputError, match="no column 'when'"):
        mediastorm.run(files, tmp_path / "study", scheduler=client, date_column="when", progress=False)


def test_an_address_with_no_scheduler_is_named(small, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.5)
    with socket.socket() as unused, pytest.raises(InputError, match="no Dask scheduler answers"):
        unused.bind(("127.0.0.1", 0))
        mediastorm.run(small.articles, tmp_path, scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


def test_a_worker_reads_the_file_in_the_users_directory_and_not_in_its_own(client, small, tmp_path, monkeypatch):
    for name, rows in (("mine", 200), ("theirs", 100)):
        (tmp_path / name).mkdir()
        small.articles.head(rows).with_columns(pl.col("date").shift()).write_csv(tmp_path / name / "news.csv")
    client.run(os.chdir, tmp_path / "theirs")
    monkeypatch.chdir(tmp_path / "mine")
    study = mediastorm.run("news.csv", "study", scheduler=client, until="stories", progress=False)
    assert (study.articles.height, study.rejects["file"].to_list()) == (199, ["news.csv"])
