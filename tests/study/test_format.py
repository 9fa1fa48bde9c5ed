"""The studies in `formats` were written by the release that brought each format. Never write one again."""

import datetime as dt
import functools
import shutil
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

import mediastorm
from mediastorm.analyses.catalogue import CATALOGUE
from mediastorm.storage import migrations

FORMAT_1 = Path(__file__).parent / "formats" / "1"
FORMAT_2 = FORMAT_1.with_name("2")


def test_a_study_of_format_1_opens_whole():
    study = mediastorm.open(FORMAT_1)
    assert (study.articles.height, study.rejects["reason"].to_list()) == (1005, ["no date"])
    assert study.storms.select("label", "start", "articles", "robustness").rows() == [
        ("Renamed", dt.date(2024, 1, 19), 64, 0.5)
    ]
    assert (
        study.articles["storm_id"].count() == study.table("storm_days")["articles"].sum() == study.storms["articles"][0]
    )
    assert study.stories["articles"].sum() == study.articles["duplicate_of"].null_count()
    assert study.audit.outlets.height == 6
    for table in ("candidates", "aliases", "sweep", "survival", *CATALOGUE):
        assert (table in CATALOGUE and study.why_not(table)) or study.table(table).width


def test_a_study_of_format_1_takes_an_update_and_keeps_its_edits(tmp_path):
    study = shutil.copytree(FORMAT_1, tmp_path / "study")
    late = pl.DataFrame({"date": [dt.date(2024, 3, 1)], "outlet": "new.example", "title": "A late headline"})
    old, new = mediastorm.open(FORMAT_1), mediastorm.update(study, late, until="storms", progress=False)
    kept = ("article_id", "date", "outlet", "title", "true_kind")
    assert_frame_equal(new.articles.select(kept).head(-1), old.articles.select(kept))
    assert new.storm(old.storms["storm_id"][0])["label"] == "Renamed"


def test_a_study_of_format_1_does_not_claim_scores_that_it_lacks():
    study = mediastorm.open(FORMAT_1)
    assert "storm_score" not in study.articles.columns
    assert "logistic" not in study.methods


def test_a_study_of_format_2_opens_whole_and_keeps_its_correction(tmp_path):
    old = mediastorm.open(FORMAT_2)
    assert (old.articles.height, old.rejects.height, old.storms["label"].to_list()) == (1006, 1, ["Renamed"])
    assert old.articles["storm_score"].count() == old.table("storm_days")["articles"].sum() == old.storms["articles"][0]
    new = mediastorm.update(shutil.copytree(FORMAT_2, tmp_path / "study"), until="storms", progress=False)
    kept = ("article_id", "title", "duplicate_of")
    assert_frame_equal(new.articles.select(kept), old.articles.select(kept))


def test_a_migration_renames_and_removes_settings(tmp_path, monkeypatch):
    study = mediastorm.run(
        mediastorm.open(FORMAT_1).articles.select("date", "outlet", "title"),
        tmp_path,
        min_days=9,
        until="stories",
        progress=False,
    )
    text = study.manifest.text().replace('"min_days"', '"gone": 1, "shortest_storm"')
    (tmp_path / "manifest.json").write_text(text)
    step = functools.partial(migrations.with_settings_renamed, shortest_storm="min_days", gone=None)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, step])
    assert mediastorm.open(tmp_path).settings.storms.min_days == 9
    assert '"min_days": 9' in mediastorm.update(tmp_path, until="stories", progress=False).manifest.text()
