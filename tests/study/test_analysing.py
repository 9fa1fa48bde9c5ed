import datetime as dt
import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import mediastorm
from mediastorm import InputError
from mediastorm.analyses.catalogue import CATALOGUE


def run(articles, folder, **settings):
    return mediastorm.run(articles, folder, progress=False, **settings)


def made(study):
    return {name: study.table(name) for name in CATALOGUE if not study.why_not(name)}


@pytest.fixture(scope="module")
def month(small):
    """It holds one storm."""
    return small.articles.filter(pl.col("date").dt.date() < dt.date(2024, 1, 29))


def test_an_analysis_that_lacks_its_column_says_so(small_study):
    with pytest.raises(InputError, match=r"scope or reliability is known.*--outlets"):
        small_study.table("national_influence")
    with pytest.raises(InputError, match="no outlet has a leaning"):
        small_study.table("mean_curve", by="leaning")
    assert small_study.table("storm_list")["national_share"].is_null().all()
    assert "scope or state" in small_study.note("storm_list")
    assert "storm_days" in small_study.note("mean_curve")


def test_new_thresholds_names_and_outlets_redo_neither_topics_nor_wire_copy(small, small_study, tmp_path, monkeypatch):
    shutil.copytree(small_study.path, tmp_path / "study")
    for task in ("topics._fit", "topics._infer", "wire._mark_wire"):
        monkeypatch.setattr(f"mediastorm.pipeline.{task}", None)
    study = run(small.articles, tmp_path / "study", min_days=20, topic_name="2=Courts", outlets=small.outlets)
    assert study.table("storm_list").height == 1
    assert study.table("topics")["name"][1] == "Courts"
    assert not study.why_not("type_influence")


def test_results_depend_on_neither_row_order_nor_cores_nor_deleted_work(month, tmp_path, short_partitions):
    first = made(run(month, tmp_path / "first", threads=1, topics=8))
    assert first["storm_list"].height == 1
    run(month.reverse(), tmp_path / "second", threads=3, topics=8)
    shutil.rmtree(tmp_path / "second" / "work")
    second = made(run(month.reverse(), tmp_path / "second", threads=3, topics=8))
    assert first.keys() == second.keys()
    for name, table in first.items():
        assert_frame_equal(table, second[name], check_exact=True)


def test_wire_copy_is_found_across_partitions_and_only_across_outlets(tmp_path, short_partitions):
    text = "Harbour dredging contract awarded after lengthy tender dispute between rival engineering consortia"
    other = "Orchard growers report record apricot harvest despite spring frost warnings across valley farms"
    rows = [
        (1, "a", "", text),
        (2, "b", "", text + " today"),
        (9, "c", "", text),
        (2, "a", "", other),
        (2, "a", "", other + "!"),
    ]
    rows += [(1, "d", f"filler{number}", "") for number in range(1500)]
    articles = pl.DataFrame(rows, ["date", "outlet", "title", "text"], orient="row")
    study = run(articles.with_columns(date=pl.date(2024, 1, "date")), tmp_path)
    assert len(study.manifest.partitions) == 2
    assert study.table("wire_copy")["outlet"].to_list() == ["a", "b"]


def test_a_study_with_no_storm_and_no_words_says_why_tables_are_missing(tmp_path):
    study = run(pl.DataFrame({"date": ["2024-01-01", "2024-01-02"], "outlet": "a", "title": ["?", "the"]}), tmp_path)
    assert made(study).keys() == {"outlets", "unmatched_outlets", "wire_copy"}
    assert "No storm" in study.why_not("influence")
    assert "too few words" in study.why_not("topics")


def test_coded_storms_without_words_get_all_but_topics(month, tmp_path):
    numbered = month.select("date", "outlet", "true_storm", title=pl.format("x{}", pl.int_range(pl.len())))
    study = run(numbered, tmp_path, story_column="true_storm", rule="paper")
    assert study.table("storm_list")["topic"].to_list() == [None]
    assert study.table("influence").height
    assert "too few words" in study.why_not("gatekeeping")


def test_the_shares_of_a_searchs_hits_are_of_the_totals_or_unknown(month, tmp_path):
    counted = month.filter(~pl.col("true_repeat"))
    totals = counted.group_by("outlet", date=pl.col("date").dt.date()).agg(total=pl.len())
    hits = counted.filter(pl.col("true_storm").is_not_null())
    options = {"story_column": "true_storm", "rule": "paper", "corpus_kind": "search", "topics": 2}
    study = run(hits, tmp_path / "known", totals=totals, **options)
    panel = study.table("panel").join(totals, on=["outlet", "date"], how="left")
    assert panel["outlet_articles"].to_list() == panel["total"].to_list()
    assert study.table("storm_mode")["outlet"].n_unique() == study.storms["storm_outlets"].item()
    assert study.table("storm_days")["share"].max() < 0.5

    assert "keyword search" in study.why_not("gatekeeping")


def test_a_run_that_stops_at_storms_says_so(month, tmp_path):
    with pytest.raises(InputError, match="with no --until"):
        run(month.head(50), tmp_path, until="storms").table("topics")


@pytest.mark.parametrize("names", ["Courts", "31=Courts", "2=", ["2=A", "2=B"]])
def test_a_bad_topic_name_is_refused_before_the_run(tmp_path, names):
    with pytest.raises(InputError, match="3=Courts"):
        run("nothing.csv", tmp_path, topic_name=names)
