import datetime as dt
import re
import zipfile

import polars as pl
import pytest

import mediastorm
from mediastorm import InputError

QUICK = {"until": "storms", "progress": False}


@pytest.fixture
def study(small, tmp_path):
    return mediastorm.run(small.articles, tmp_path, **QUICK)


def edit(study, *edits, **settings):
    (study.path / "edits.toml").write_text("".join(f"[[edit]]\n{each}\n" for each in edits))
    edited = mediastorm.update(study.path, **QUICK, **settings)
    day = pl.col("day")
    counts = (
        edited.articles.drop_nulls("storm_id")
        .group_by("storm_id")
        .agg(start=day.min(), end=day.max(), articles=pl.len())
    )
    assert sorted(counts.rows()) == sorted(edited.storms.select(counts.columns).rows())
    return edited


def test_rename_and_drop(study):
    first, second = study.storms["storm_id"]
    edited = edit(study, f'storm = "{first}"\nrename = "=Mine"', f'storm = "{second}"\ndrop = true')
    assert edited.storms.select("storm_id", "label", "edited").rows() == [(first, "=Mine", True)]
    assert edited.candidates.filter(failed="dropped")["storm_id"].to_list() == [second]
    assert edited.manifest.edits == {"rename": 1, "drop": 1}
    assert edit(study).storms.equals(study.storms)


def test_a_merged_storm_answers_to_both_ids(study):
    first, second = study.storms["storm_id"]
    edited = edit(study, f'storm = "{first}"\nmerge = ["{second}"]')
    assert edited.storms["articles"].to_list() == [study.storms["articles"].sum()]
    assert edited.storm(second)["storm_id"] == first


def test_the_parts_of_a_split_storm_can_be_edited_in_turn(study):
    whole = study.storms.row(1, named=True)
    day = whole["start"] + dt.timedelta(16)
    later = f"{day}{whole['storm_id'][10:]}"
    edited = edit(study, f'storm = "{whole["storm_id"]}"\nsplit = {day}', f'storm = "{later}"\nrename = "Second wave"')
    one, two = edited.storm(whole["storm_id"]), edited.storm(later)
    assert one["end"] < day <= two["start"]
    assert (one["articles"] + two["articles"], two["label"]) == (whole["articles"], "Second wave")


def test_new_dates_drop_articles_or_bring_those_of_the_storms_stories(small, tmp_path):
    articles = small.articles.with_columns(code="true_storm")
    study = mediastorm.run(articles, tmp_path, story_column="code", edge_share=0.3, **QUICK, min_days=3)
    storm, planted = study.storms.row(0, named=True), small.storms.row(0, named=True)
    assert storm["end"] < planted["end"]
    longer = edit(study, f'storm = "{storm["storm_id"]}"\nend = "{planted["end"]}"').storms.row(0, named=True)
    assert (longer["end"], longer["articles"]) == (planted["end"], planted["articles"])
    assert edit(study, f'storm = "{storm["storm_id"]}"\nstart = {storm["peak"]}').storms["start"][0] == storm["peak"]


def test_an_edit_follows_its_articles_when_the_id_changes(small, tmp_path):
    late = pl.col("date").dt.date() == small.storms["start"][0]
    study = mediastorm.run(small.articles.filter(~late), tmp_path, **QUICK)
    old = study.storms["storm_id"][0]
    edit(study, f'storm = "{old}"\nrename = "Mine"')
    now = mediastorm.update(tmp_path, small.articles.filter(late), **QUICK).storm(old)
    assert (now["storm_id"] != old, now["label"]) == (True, "Mine")


def test_an_edit_waits_while_its_storm_is_none(study):
    rename = f'storm = "{study.storms["storm_id"][0]}"\nrename = "Mine"'
    strict = edit(study, rename, min_days=20)
    assert "is not a storm now" in strict.manifest.edits_not_applied[0]
    assert "Mine" not in strict.storms["label"]
    assert edit(study, rename, min_days=7).storms["label"][0] == "Mine"


def test_a_bad_edit_is_named_and_changes_nothing(study):
    for text, message in [
        ('storm = "2020-01-01-typo"\ndrop = true', "never a storm's id"),
        ('storm = "x"\nremove = true', "has `remove`"),
        ('storm = "x"\nsplit = "03/04/2024"', "Give a day"),
        ("storm = x", "in quotes"),
        ("drop = true", "names no storm"),
    ]:
        with pytest.raises(InputError, match=message):
            edit(study, text)
    assert mediastorm.open(study.path).storms.equals(study.storms)


def test_an_excluded_article_leaves_the_storm_and_a_wrong_id_is_named(study):
    storm = study.storms.row(0, named=True)
    first = study.articles.filter(storm_id=storm["storm_id"])["article_id"][0]
    edited = edit(study, f'storm = "{storm["storm_id"]}"\nexclude = ["{first}"]')
    assert edited.articles.filter(article_id=first)["storm_id"].item() is None
    assert edited.storm(storm["storm_id"])["articles"] == storm["articles"] - 1
    assert "1 article exclusion" in edited.methods
    assert (
        "typo is not" in edit(study, f'storm = "{storm["storm_id"]}"\nexclude = "typo"').manifest.edits_not_applied[0]
    )


def test_a_bundle_repeats_a_study_whose_edits_name_an_earlier_id(small, tmp_path):
    late = pl.col("date").dt.date() == small.storms["start"][0]
    study = mediastorm.run(small.articles.filter(~late), tmp_path / "study", **QUICK)
    edit(study, f'storm = "{study.storms["storm_id"][0]}"\nrename = "Mine"')
    study = mediastorm.update(study, small.articles.filter(late), progress=False)
    study.export("bundle", tmp_path / "bundle.zip")
    with zipfile.ZipFile(tmp_path / "bundle.zip") as bundle:
        named = re.search(r"First copy (\S+) and (\S+) into", bundle.read("README.txt").decode()).groups()
        bundle.extractall(tmp_path / "replica", named)
    assert mediastorm.run(small.articles, tmp_path / "replica", **QUICK).storms.equals(study.storms)
