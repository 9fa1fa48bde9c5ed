"""Planted in simulated news: what collecting does to it, mixes, slices, and news from before a happening."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

import mediastorm
from mediastorm.corpus.simulator import DISTORTIONS, PlantedStorm, Scenario, simulate
from mediastorm.corpus.voices import voices_of
from mediastorm.storms.onset import sharpest_jump
from mediastorm.storms.pools import nearest

day, row = pl.col("date").dt.date(), pl.int_range(pl.len())


def run(articles, folder, **settings):
    return mediastorm.run(articles, folder, until="storms", progress=False, **settings)


def members(study):
    return [
        set(part["url"].drop_nulls())
        for part in study.articles.drop_nulls("storm_id").sort("true_storm", nulls_last=True).partition_by("storm_id")
    ]


@pytest.mark.parametrize("name", DISTORTIONS)
def test_the_storms_hold_however_the_news_was_collected(name, small, small_study, tmp_path):
    study = run(DISTORTIONS[name](small.articles), tmp_path)
    assert study.storms["start"].to_list() == small_study.storms["start"].to_list()
    for now, plain in zip(members(study), members(small_study), strict=True):
        assert len(now & plain) >= 0.95 * len(now | plain)


def test_a_copy_counts_in_a_storms_size_and_its_outlets_are_named_as_one_voice(small, small_study, tmp_path):
    study = run(DISTORTIONS["one article everywhere"](small.articles), tmp_path)
    assert (study.storms["articles"] - small_study.storms["articles"]).is_between(495, 505).all()
    audit = mediastorm.check(DISTORTIONS["five sister sites"](small.articles))
    assert audit.voices.rows() == [(f"sister-{n}.example", small.articles["outlet"].mode()[0]) for n in range(5)]
    assert "one voice" in repr(audit)


def test_an_outlet_is_anothers_voice_once_over_half_of_it_is_copy():
    """Outlet 1 shares two of three texts with the larger 0, outlet 2 one of two, and 3 its only one with 1."""
    outlets, originals = np.array([0, 0, 0, 0, 1, 1, 1, 2, 2, 3]), np.array([0, 1, 2, 3, 0, 1, 6, 2, 8, 6])
    assert voices_of(outlets, originals).tolist() == [0, 0, 2, 0]


def test_scores_are_high_for_a_storms_articles_and_absent_for_others(small_study):
    articles = small_study.articles
    assert (articles["storm_score"].is_null() == articles["storm_id"].is_null()).all()
    assert articles["storm_score"].drop_nulls().is_between(0.4, 1).all()
    assert articles.drop_nulls("storm_id").group_by("storm_id").first()["storm_score"].min() >= 0.85


def test_onsets_and_the_ends_that_are_cut_off_are_named(tmp_path):
    planted = [PlantedStorm("plateau", -30), PlantedStorm("explosive", 40), PlantedStorm("trial", 45)]
    study = run(simulate(Scenario(seed=105, days=95, storms=planted)).articles, tmp_path)
    assert study.storms["cut_off_at"].to_list() == ["start", None, "end"]
    assert study.storms["onset"][1:].to_list() == ["sudden", "gradual"]


def test_earlier_news_of_the_same_place_is_not_about_a_sudden_happening(small, tmp_path):
    name, start = small.storms.select("name", "start").row(0)
    others = small.articles.filter(day == start - dt.timedelta(2), true_kind="one-off").head(4)
    earlier = others.with_columns(pl.col("title", "text") + f" {name}. {name}.", url=pl.lit("earlier"))
    study = run(pl.concat([small.articles, earlier]), tmp_path)
    assert study.articles.filter(url="earlier")["storm_id"].is_null().all()
    assert study.storms["start"][0] == start


def test_more_days_never_move_a_running_storms_end_back(tmp_path):
    simulation = simulate(Scenario(seed=7, days=40, storms=[PlantedStorm("explosive", 4, 2)], outages=False))
    lasts = [simulation.storms["start"][0] + dt.timedelta(days) for days in (9, 11, 13)]
    for last in lasts:
        storms = run(simulation.articles.filter(day <= last), tmp_path).storms
        assert storms.select("end", "cut_off_at").rows() == [(last, "end")]


@pytest.mark.parametrize(("share", "whole_weeks"), [(0.6, True), (0, False)])
def test_storms_under_one_risen_word_are_one_storm(share, whole_weeks, tmp_path):
    """With a share, the word is also in that much of all other news, and lasts to the end."""
    planted = [PlantedStorm("explosive", first) for first in (30, 38, 46, 54)]
    articles = simulate(Scenario(seed=8, days=75 if whole_weeks else 100, storms=planted, outages=False)).articles
    during = (day - day.min()).dt.total_days() >= 30
    marked = pl.col("true_storm").is_not_null() | (during & (row % 100 < 100 * share))
    articles = articles.with_columns(
        marked=marked, title=pl.when(marked).then("Zorvax " + pl.col("title")).otherwise("title")
    )
    study = run(articles, tmp_path)
    counted = study.articles.filter(pl.col("duplicate_of").is_null())
    assert study.storms.height == 1
    assert (counted["marked"] == counted["storm_id"].is_not_null()).mean() > 0.97


def test_the_sharpest_jump_is_against_the_three_days_before():
    hours = np.array([1, 30, 60, *range(100, 112), 130], float)
    assert sharpest_jump(hours, 200) == (100, 12 / (2 / 6 + 1))


@pytest.mark.parametrize("seed", range(3))
def test_the_nearest_agree_with_a_sort(seed):
    cosines, columns = np.random.default_rng(seed).random((20, 30), np.float32), np.arange(0, 30, 2)
    places, highest = nearest(cosines, columns, 4)
    assert (places == columns[np.argsort(-cosines[:, columns])[:, :4]]).all()
    assert (highest == np.take_along_axis(cosines, places, 1)).all()


def test_copies_set_neither_a_storms_peak_nor_its_end(small, small_study, tmp_path):
    own = small_study.articles.filter(storm_id=small_study.storms["storm_id"][0]).select(small.articles.columns)
    late = own[-1].with_columns(pl.col("date") + dt.timedelta(2), outlet=pl.lit("late.example"))
    copies = own[-20].join(pl.select(site=pl.format("{}.example", pl.int_range(300))), how="cross")
    study = mediastorm.run(
        [small.articles, late, copies.with_columns(outlet="site").drop("site")], tmp_path, progress=False
    )
    dates = ("start", "peak", "end")
    assert study.storms.select(*dates, "onset").equals(small_study.storms.select(*dates, "onset"))
    assert study.table("storm_list").select(dates).equals(study.storms.select(dates))


def test_an_edit_that_leaves_no_confident_article_still_gives_a_report(small, tmp_path):
    study = run(small.articles, tmp_path)
    own = study.articles.filter(storm_id=(storm_id := study.storms["storm_id"][0]))
    sure = own.filter(pl.col("storm_score") >= 0.7)["article_id"].to_list()
    (tmp_path / "edits.toml").write_text(f'[[edit]]\nstorm = "{storm_id}"\nexclude = {sure}')
    assert mediastorm.update(study, progress=False).table("storm_firsts").filter(storm_id=storm_id).height
