import json
import shutil
import subprocess
import sys

import pytest
from polars.testing import assert_frame_equal

import mediastorm
from mediastorm import InputError
from mediastorm.storage.folder import writing

QUICK = {"until": "storms", "progress": False}
KILL_AT_NTH_FILE = """
import itertools, os, pathlib
count, replace = itertools.count(1), pathlib.Path.replace
def dying(self, target):
    if next(count) == {nth} or (target.name == "manifest.json" and {nth} == "last"):
        os._exit(9)
    replace(self, target)
    if target.name == "manifest.json" and {nth} == "after":
        os._exit(9)
pathlib.Path.replace = dying
"""
FILL_DISK = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))
"""


@pytest.fixture(scope="module")
def case(small, tmp_path_factory):
    """A study of the first articles, a file of the rest, and the study of all."""
    folder = tmp_path_factory.mktemp("faults")
    small.articles[:6000].write_parquet(folder / "first.parquet")
    small.articles[6000:].write_parquet(folder / "rest.parquet")
    old = mediastorm.run(folder / "first.parquet", folder / "old", **QUICK)
    return old, folder / "rest.parquet", mediastorm.run(sorted(folder.glob("*.parquet")), folder / "new", **QUICK)


def update_with(fault, study, file):
    script = f"{fault}\nfrom mediastorm.cli import main\nmain()"
    command = [sys.executable, "-c", script, "update", study, file, "--until", "storms"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def assert_same(left, right):
    for table in ("articles", "stories", "storms", "candidates"):
        assert_frame_equal(left.table(table), right.table(table), check_exact=True)


def assert_recovers(study, file, new):
    assert_same(mediastorm.update(study, file, **QUICK), new)
    assert not [*study.rglob("*.partial"), *study.rglob("scratch")]


@pytest.mark.parametrize("nth", [1, 3, 6, 9, 12, 15, "'last'", "'after'"])
def test_a_kill_leaves_the_study_whole_and_the_next_run_finishes(nth, case, tmp_path):
    old, rest, new = case
    study = shutil.copytree(old.path, tmp_path / "study")
    assert update_with(KILL_AT_NTH_FILE.format(nth=nth), study, rest).returncode == 9
    assert_same(mediastorm.open(study), new if nth == "'after'" else old)
    assert_recovers(study, rest, new)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
def test_a_full_disk_is_a_clear_error_and_leaves_the_study_whole(case, tmp_path):
    old, rest, new = case
    study = shutil.copytree(old.path, tmp_path / "study")
    for kind in ("parquet", "arrays"):
        failed = update_with(FILL_DISK.format(size=200_000), study, rest)
        assert (failed.returncode, "Traceback" in failed.stderr, "free space" in failed.stderr) == (2, False, True)
        assert_same(mediastorm.open(study), old)
        if kind == "parquet":  # next, fail in a later stage
            update_with(KILL_AT_NTH_FILE.format(nth=5), study, rest)
    assert_recovers(study, rest, new)


def test_a_second_command_is_refused_while_the_first_writes(case, tmp_path):
    old, rest, new = case
    study = shutil.copytree(old.path, tmp_path / "study")
    with writing(study):
        second = update_with("", study, rest)
        assert_same(mediastorm.open(study), old)
    assert (second.returncode, "another command" in second.stderr) == (2, True)
    assert_recovers(study, rest, new)


def test_a_study_of_a_newer_format_is_refused_and_left_alone(case, tmp_path):
    old, rest, _ = case
    study = shutil.copytree(old.path, tmp_path / "study")
    newer = json.dumps(json.loads(old.manifest.text()) | {"format_version": 99})
    (study / "manifest.json").write_text(newer)
    for attempt in (
        mediastorm.open,
        lambda path: mediastorm.run(rest, path),
        lambda path: mediastorm.update(path, rest),
    ):
        with pytest.raises(InputError, match="Upgrade mediastorm"):
            attempt(study)
    assert (study / "manifest.json").read_text() == newer
