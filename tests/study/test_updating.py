import datetime as dt
import itertools
import os
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import mediastorm
from mediastorm import InputError
from mediastorm.corpus.simulator import PlantedStorm, Scenario, simulate
from mediastorm.pipeline import vectors
from mediastorm.storage import origins
from mediastorm.storms import following, tables

QUICK = {"until": "storms", "progress": False}
day = pl.col("date").dt.date()


def assert_same(left, right):
    for table in ("articles", "stories", "storms", "candidates"):
        assert_frame_equal(left.table(table), right.table(table), check_exact=True)


@pytest.mark.parametrize("seed", range(4))
def test_updates_give_what_a_fresh_run_does_however_the_input_is_split(seed, small, tmp_path, short_partitions):
    chance, articles = np.random.default_rng(seed), small.articles
    # From in order of time, through a few late articles, to no order at all.
    arrival = np.arange(articles.height) / articles.height + chance.exponential(
        [0, 0.02, 0.3, 100][seed], articles.height
    )
    parts = np.split(np.argsort(arrival), np.sort(chance.integers(1, articles.height, 3)))
    mediastorm.run(articles[parts[0]], tmp_path / "daily", **QUICK)
    for part in parts[1:]:
        study = mediastorm.update(tmp_path / "daily", articles[part], **QUICK)
    assert study.storms.height == 2
    assert_same(study, mediastorm.run(articles, tmp_path / "fresh", **QUICK))


@pytest.fixture(scope="module")
def long():
    """Long enough for early storms to be out of a new day's reach, with storms under way at both ends."""
    shapes = {"plateau": (-20, 170), "explosive": (4, 60, 150), "two_peaks": (30, 185), "trial": (100, 175)}
    storms = [PlantedStorm(shape, first) for shape, firsts in shapes.items() for first in firsts]
    articles = simulate(
        Scenario(seed=12, days=215, articles_per_day=240, outlets=9, body_words=20, storms=storms)
    ).articles
    return articles.with_columns(number=(day - day.min()).dt.total_days())


@pytest.mark.parametrize(
    ("ends", "late_share", "options"),
    [
        ([12, 20, 21, 45, 80], 0, {}),
        ([180, 188, 189, 196, 214], 0, {}),
        ([190, 191, 200, 214], 0.02, {"min_outlets": 2, "join_similarity": 0.1}),
        ([195, 196, 214], 0, {"rule": "paper", "window_days": 20}),
    ],
)
def test_what_is_remembered_from_earlier_days_changes_no_result(
    ends, late_share, options, long, tmp_path, short_partitions
):
    chance = np.random.default_rng(0)
    arrival = long["number"] + (chance.random(long.height) < late_share) * chance.integers(1, 9, long.height)
    mediastorm.run(long.filter(arrival <= ends[0]), tmp_path / "daily", **options, **QUICK)
    for before, end in itertools.pairwise(ends):
        study = mediastorm.update(tmp_path / "daily", long.filter(arrival.is_between(before + 1, end)), **QUICK)
        assert_same(study, mediastorm.run(long.filter(arrival <= end), tmp_path / str(end), **options, **QUICK))
    assert study.storms.height


def test_new_totals_for_old_days_are_not_masked_by_what_is_remembered(small, tmp_path, short_partitions):
    """Each day's volume stays the same."""
    totals = small.articles.select(day.unique()).join(small.outlets.select("outlet", total=150), how="cross")
    first, second = small.outlets["outlet"][:2]
    more = {name: totals.with_columns(pl.col("total") + 500 * (pl.col("outlet") == name)) for name in (first, second)}
    before = mediastorm.run(small.articles, tmp_path / "daily", totals=more[first], **QUICK)
    study = mediastorm.update(tmp_path / "daily", totals=more[second], **QUICK)
    assert not before.candidates.equals(study.candidates)
    assert_same(study, mediastorm.run(small.articles, tmp_path / "fresh", totals=more[second], **QUICK))


def test_a_new_day_follows_and_labels_only_the_matters_near_it(long, tmp_path, short_partitions, monkeypatch):
    first = mediastorm.run(long.filter(pl.col("number") < 214), tmp_path, **QUICK)
    mediastorm.update(tmp_path, **QUICK)  # a run that needs no memo must keep it
    last_days, labelled, trace, describe = [], [], following.trace, tables.describe

    def tracing(seeds, matches, novelties, coverage, settings):
        last_days.extend(coverage.spans(seeds)[1])
        return trace(seeds, matches, novelties, coverage, settings)

    monkeypatch.setattr(following, "trace", tracing)
    monkeypatch.setattr(tables, "describe", lambda *given: labelled.append(describe(*given)) or labelled[-1])
    mediastorm.update(tmp_path, long.filter(number=214), **QUICK)
    assert min(last_days) > 90
    assert labelled[0].height < first.candidates.height / 4


def test_a_known_file_is_hashed_again_only_once_it_has_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(origins, "QUIET_SECONDS", 0)
    news = tmp_path / "news.csv"
    news.write_text("date,outlet,title\n2024-01-01,a,One\n")
    mediastorm.run(news, tmp_path / "study", **QUICK)
    with monkeypatch.context() as patch:
        patch.setattr(origins, "file_hash", None)
        mediastorm.update(tmp_path / "study", news, **QUICK)
    before = news.stat()
    news.write_text("date,outlet,title\n2024-01-01,a,Two\n")
    os.utime(news, ns=(before.st_atime_ns, before.st_mtime_ns + (os.name == "nt") * 1000))
    assert mediastorm.run(news, tmp_path / "study", **QUICK).articles["title"].to_list() == ["Two"]


def test_a_file_given_twice_or_grown_adds_only_its_new_rows(small, tmp_path):
    news, copy, study = tmp_path / "news.csv", tmp_path / "copy.csv", tmp_path / "study"
    small.articles.head(600).write_csv(news)
    copy.write_bytes(news.read_bytes())
    mediastorm.run(news, study, **QUICK)
    assert mediastorm.update(study, [news, copy], **QUICK).articles.height == 600
    small.articles.head(900).write_csv(news)
    assert_same(mediastorm.update(study, news, **QUICK), mediastorm.run(news, tmp_path / "fresh", **QUICK))


def test_a_new_day_redoes_only_its_own_partition(small, tmp_path, short_partitions, monkeypatch):
    last = small.articles["date"].max().date()
    mediastorm.run(small.articles.filter(day < last), tmp_path, **QUICK)
    counted, count_terms = [], vectors.count_terms
    monkeypatch.setattr(vectors, "count_terms", lambda *given: counted.append(1) or count_terms(*given))
    mediastorm.update(tmp_path, small.articles.filter(day == last), **QUICK)
    assert len(counted) == 1


def test_a_storm_is_rising_on_its_sixth_day_and_keeps_its_id_as_it_grows(small, tmp_path):
    start = small.storms["start"][1]
    sixth, ninth = start + dt.timedelta(5), start + dt.timedelta(8)
    study = mediastorm.run(small.articles.filter(day <= sixth), tmp_path, **QUICK)
    assert study.rising.select("start", "days").rows() == [(start, 6)]
    study = mediastorm.update(tmp_path, small.articles.filter(day > sixth, day <= ninth), **QUICK)
    young = study.storms.row(-1, named=True)
    assert (young["start"], study.rising.height) == (start, 0)
    grown = mediastorm.update(tmp_path, small.articles.filter(day > ninth), **QUICK).storm(young["storm_id"])
    assert grown["start"] == start
    assert grown["days"] > 20


def test_a_run_does_not_drop_what_updates_added(small, tmp_path):
    mediastorm.run(small.articles[:100], tmp_path, min_days=9, **QUICK)
    assert mediastorm.update(tmp_path, small.articles[100:200], **QUICK).settings.storms.min_days == 9
    with pytest.raises(InputError, match="would drop them"):
        mediastorm.run(small.articles[:100], tmp_path, **QUICK)
    with pytest.raises(InputError, match="timezone applies"):
        mediastorm.update(tmp_path, timezone="Asia/Tokyo", **QUICK)
    assert mediastorm.open(tmp_path).articles.height == 200


def test_a_daily_job_goes_on_past_days_with_nothing(small, tmp_path, caplog):
    incoming, study = tmp_path / "incoming", tmp_path / "study"
    incoming.mkdir()
    mediastorm.run(small.articles[:500], study, **QUICK)
    for nothing in (incoming, small.articles[:0]):
        assert mediastorm.update(study, nothing, **QUICK).articles.height == 500
    small.articles[:0].write_csv(incoming / "1.csv")
    assert mediastorm.update(study, incoming, **QUICK).articles.height == 500
    (incoming / "2.csv").write_text("\n")
    small.articles[500:600].write_csv(incoming / "3.csv")
    assert mediastorm.update(study, incoming, **QUICK).articles.height == 600
    assert ("1.csv" in caplog.text, "2.csv" in caplog.text) == (True, True)
    assert mediastorm.read(incoming).height == 100
    with pytest.raises(InputError, match="none of the inputs has a row"):
        mediastorm.read([incoming / "1.csv", incoming / "2.csv"])


def test_a_second_download_and_another_spelling_of_the_path_add_no_repeats(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    small.articles[:300].write_csv("in/a.csv")
    study = mediastorm.run("in", "study", **QUICK)
    small.articles[:400].write_csv("in/a.csv")
    for name in ("in/b.csv", "in/b (1).csv"):
        small.articles[400:500].write_csv(name)
    study = mediastorm.update(study, tmp_path / "in", **QUICK)
    assert study.articles.height == 500
    assert_same(study, mediastorm.run("in", "fresh", **QUICK))
