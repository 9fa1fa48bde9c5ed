"""Files of a study that are lost or cut short, and the order in which files reach the disk."""

import os
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import mediastorm
from mediastorm import InputError

QUICK = {"until": "storms", "progress": False}
TABLES = ("articles", "rejects", "stories", "storms", "candidates")


def cut_short(file):
    os.truncate(file, file.stat().st_size // 2)


@pytest.fixture
def study(small, tmp_path, short_partitions):
    articles = small.articles.head(5000)
    articles.with_columns(pl.when(pl.int_range(pl.len()) != 9).then("date")).write_parquet(tmp_path / "news.parquet")
    return mediastorm.run(tmp_path / "news.parquet", tmp_path / "study", **QUICK)


@pytest.mark.parametrize("damage", [cut_short, Path.unlink])
@pytest.mark.parametrize("verb", ["run", "update"])
def test_any_kind_of_file_is_made_again(verb, damage, study, tmp_path):
    expected = {name: study.table(name) for name in TABLES}
    files = sorted([*study.path.glob("data/*"), *study.path.glob("work/*")])
    for kind, file in {file.name.split("-")[0]: file for file in files}.items():
        copy = shutil.copytree(study.path, tmp_path / kind)
        damage(copy / file.relative_to(study.path))
        for later in copy.glob("*/[sv][te][oc]*"):  # so that the stages read what they had kept
            later.unlink()
        news = tmp_path / "news.parquet"
        mended = mediastorm.run(news, copy, **QUICK) if verb == "run" else mediastorm.update(copy, **QUICK)
        for name, table in expected.items():
            assert_frame_equal(mended.table(name), table)


def test_the_analyses_are_made_again(small_study, tmp_path):
    copy = shutil.copytree(small_study.path, tmp_path / "study")
    for pattern in ("data/storm_list-*", "data/marks-*", "work/topic-*", "work/wire-*", "work/tally-*"):
        cut_short(next(copy.glob(pattern)))
    with pytest.raises(InputError, match="`mediastorm update STUDY` makes it again"):
        mediastorm.open(copy).table("storm_list")
    assert_frame_equal(mediastorm.update(copy, progress=False).table("storm_list"), small_study.table("storm_list"))


def test_articles_that_nothing_else_has_are_named_and_the_rest_can_be_saved(study, tmp_path, caplog):
    whole, lost = study.articles, study.manifest.partitions[1].articles
    cut_short(sorted(study.path.glob("data/articles-*"))[1])
    moved = (tmp_path / "news.parquet").rename(tmp_path / "moved.parquet")
    with pytest.raises(InputError, match="no longer have all of its articles"):
        mediastorm.update(study.path, **QUICK)
    mediastorm.open(study.path).export("articles", tmp_path / "saved.parquet")
    assert f"{whole.height - lost:,} of its {whole.height:,} articles" in caplog.text
    assert mediastorm.run(tmp_path / "saved.parquet", tmp_path / "new", **QUICK).articles.height == whole.height - lost
    assert_frame_equal(mediastorm.update(study.path, moved, **QUICK).articles, whole)


def test_lost_articles_come_back_as_they_were_or_not_at_all(small, tmp_path):
    news = small.articles.head(300).with_columns(code=1)
    for name, part in {"a": news[:200], "b": news[100:250].with_columns(code=2), "c": news[250:]}.items():
        part.write_csv(file := tmp_path / f"{name}.csv")
        study = (
            mediastorm.run(file, tmp_path / "s", **QUICK)
            if name == "a"
            else mediastorm.update(tmp_path / "s", file, **QUICK)
        )
    whole = study.articles
    cut_short(next(study.path.glob("data/articles-*")))
    assert_frame_equal(mediastorm.update(study, **QUICK).articles, whole)
    assert not [*study.path.glob("data/*.damaged")]
    for file in (tmp_path / "c.csv", *study.path.glob("data/articles-*"), *study.path.glob("data/index-*")):
        file.unlink()
    with pytest.raises(InputError, match="no longer have all"):
        mediastorm.update(study.path, **QUICK)


def test_articles_can_be_exported_with_all_else_gone(study, tmp_path):
    titles = study.articles["title"]
    for file in study.path.glob("data/*"):
        if not file.name.startswith("articles-"):
            cut_short(file)
    mediastorm.open(study.path).export("articles", tmp_path / "saved.parquet")
    assert pl.read_parquet(tmp_path / "saved.parquet")["title"].equals(titles)


def test_a_lost_table_of_the_users_is_asked_for(small, tmp_path):
    study = mediastorm.run(small.articles.head(300), tmp_path, outlets=small.outlets, **QUICK)
    cut_short(next(tmp_path.glob("data/outlet_listing-*")))
    with pytest.raises(InputError, match="update STUDY --outlets FILE"):
        mediastorm.update(study, **QUICK)
    assert mediastorm.update(study, outlets=small.outlets, **QUICK).articles.height == 300


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot sync a folder")
def test_all_that_a_manifest_names_is_on_the_disk_before_it_and_it_before_any_deletion(small, tmp_path, monkeypatch):
    mediastorm.run(small.articles[:300], tmp_path, **QUICK)
    events, fsync, replace, unlink = [], os.fsync, Path.replace, Path.unlink
    monkeypatch.setattr(os, "fsync", lambda file: events.append(os.fstat(file).st_ino) or fsync(file))
    monkeypatch.setattr(Path, "replace", lambda file, to: events.append(to.name) or replace(file, to))
    monkeypatch.setattr(Path, "unlink", lambda file, **how: events.append(file.suffix) or unlink(file, **how))
    mediastorm.update(tmp_path, small.articles[300:600], **QUICK)
    commit = events.index("manifest.json")
    needed = [*tmp_path.glob("data/*"), tmp_path / "data", tmp_path / "manifest.json"]
    assert {file.stat().st_ino for file in needed} <= {*events[:commit]}
    assert commit < events.index(tmp_path.stat().st_ino) < events.index(".parquet")


@pytest.mark.skipif(os.name != "posix" or os.uname().sysname == "Darwin", reason="only Linux has such names")
def test_a_name_that_is_not_utf8_is_read_or_clearly_refused(small, tmp_path):
    odd = tmp_path / os.fsdecode(b"caf\xe9")
    odd.mkdir()
    (odd / "news.csv").write_text(small.articles.head(50).write_csv())
    study = mediastorm.run(odd, tmp_path / "study", progress=False)
    assert mediastorm.update(study, odd, progress=False).articles.height == 50
    for attempt in (lambda: mediastorm.run(odd, odd / "study"), lambda: study.export("stories", odd / "stories.csv")):
        with pytest.raises(InputError, match=r"caf%E9.* is not UTF-8"):
            attempt()
