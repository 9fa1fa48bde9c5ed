import subprocess
import sys
from importlib import metadata

import polars as pl
import pytest
from typer.testing import CliRunner

import mediastorm
from mediastorm.cli.command import app


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "mediastorm", *map(str, arguments)], capture_output=True, text=True, check=False
    )


def test_help_loads_no_heavy_library():
    loaded = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mediastorm", "run", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "--min-share" in loaded.stdout
    assert not {"polars", "numpy", "numba"} & {line.split("|")[-1].strip() for line in loaded.stderr.splitlines()}


def test_from_a_file_to_storms_candidates_and_an_export(small, tmp_path):
    small.articles.write_csv(tmp_path / "news.csv")
    (tmp_path / "settings.toml").write_text("min_days = 20\nmin_outlets = 50\n")
    assert "can reach storm mode" in command("check", tmp_path / "news.csv").stdout
    ran = command(
        "run",
        tmp_path / "news.csv",
        "-o",
        tmp_path / "study",
        "--config",
        tmp_path / "settings.toml",
        "--min-outlets",
        5,
    )
    short, long = (name.split()[0] for name in small.storms["name"])
    assert (ran.returncode, short in ran.stdout, long in ran.stdout) == (0, False, True)
    assert "14 outlets" in ran.stderr
    assert "of the 20 days needed" in command("candidates", tmp_path / "study", short, "--most", 1).stdout
    command("export", tmp_path / "study", "storms", "-o", tmp_path / "storms.csv")
    assert (
        pl.read_csv(tmp_path / "storms.csv")["label"].to_list()
        == mediastorm.open(tmp_path / "study").storms["label"].to_list()
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "nothing.csv", "-o", "study"], "no such file"),
        (["run", "nothing.csv", "-o", "study", "--min-share", "3"], "from 0 to 1"),
        (["check", "nothing.csv", "--timezone", "Mars"], "no time zone"),
        (["storms", "."], "not a study"),
    ],
)
def test_bad_usage_exits_with_two_and_names_the_cause(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed = command(*arguments)
    assert (failed.returncode, failed.stdout) == (2, "")
    assert cause in failed.stderr
    assert "Traceback" not in failed.stderr
    assert not list(tmp_path.iterdir())


def test_an_update_says_what_it_added_and_which_storms_became_one(small, tmp_path):
    study = mediastorm.run(small.articles[:-50], tmp_path / "study", until="storms", progress=False)
    first, second = study.storms["storm_id"]
    (study.path / "edits.toml").write_text(f'[[edit]]\nstorm = "{first}"\nmerge = ["{second}"]')
    small.articles[-50:].write_csv(tmp_path / "day.csv")
    said = [command("update", study.path, tmp_path / "day.csv", "--until", "storms").stdout for _ in range(2)]
    assert said[0].startswith("Added 50 articles from 1 new or changed file.")
    assert f"articles) and {second} (" in said[0].partition("Changed storms")[2]
    assert said[1].startswith("No new file.\nNew storms: none\nChanged storms: none")


def test_help_is_grouped_and_other_methods_come_last():
    shown = CliRunner().invoke(app, ["run", "--help"]).output
    places = [shown.index(part) for part in ("--until", "What counts as a storm:", "--min-days", "--topics", "--model")]
    assert places == sorted(places)
    assert (
        CliRunner().invoke(app, ["--version"]).output.strip()
        == mediastorm.__version__
        == metadata.version("mediastorm")
    )
