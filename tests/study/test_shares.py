import datetime as dt

import polars as pl
import pytest

import mediastorm
from mediastorm import InputError

QUICK = {"until": "storms", "progress": False}


def hits(articles, word):
    return articles.filter(pl.concat_str("title", "text", separator=" ").str.contains(f"(?i){word}"))


@pytest.fixture(scope="module")
def search(small):
    return hits(small.articles, small.storms["name"][0].split()[0])


@pytest.fixture(scope="module")
def totals(small):
    return (
        small.articles.filter(~pl.col("true_repeat")).group_by("outlet", pl.col("date").dt.date()).agg(total=pl.len())
    )


def test_whole_output_is_no_search(small):
    assert mediastorm.check(small.articles).search is None


@pytest.mark.parametrize("rule", ["surge", "paper"])
def test_a_search_without_totals_yields_surges_and_says_why(rule, small, search, tmp_path):
    study = mediastorm.run(search, tmp_path, rule=rule, min_window_articles=1, **QUICK)
    assert study.storms.is_empty()
    assert small.storms["name"][0].split()[0].lower() in study.why_no_storm()[0]
    largest = study.candidates.row(0, named=True)
    assert "--totals" in largest["why"]
    assert largest["storm_outlets"] is None


def test_with_totals_a_search_gives_the_storm_that_the_whole_corpus_has(small_study, search, totals, tmp_path):
    storm = mediastorm.run(search, tmp_path, totals=totals, **QUICK).storms.row(0, named=True)
    whole = small_study.storms.row(0, named=True)
    assert (storm["start"], storm["cut_off"]) == (whole["start"], False)
    assert storm["articles"] >= 0.9 * search["true_storm"].eq(search["true_storm"].mode()[0]).sum()
    assert abs(storm["storm_outlets"] - whole["storm_outlets"]) <= 1


def test_totals_feed_both_the_share_and_the_floor(tmp_path):
    days = [dt.date(2024, 1, 1) + dt.timedelta(day) for day in range(9)]
    daily = {"three-percent": 100, "too-little": 101, "under-the-floor": 13, "at-the-floor": 14}
    rows = [(day, outlet, f"{day} {n}") for day in days for outlet in [*daily, "no-totals"] for n in range(3)]
    articles = pl.DataFrame(rows, ["date", "outlet", "title"], orient="row").with_columns(code=1)
    (tmp_path / "totals.csv").write_text(
        "Daily output\n\nDay;Source;Count;Total count\n"
        + "".join(f"{day:%d %B %Y};{outlet.upper()};3;{total}\n" for day in days for outlet, total in daily.items())
    )
    study = mediastorm.run(
        articles,
        tmp_path / "study",
        totals=tmp_path / "totals.csv",
        story_column="code",
        rule="paper",
        min_outlets=1,
        **QUICK,
    )
    assert study.storms["storm_outlets"].to_list() == [2]
    assert study.audit.without_totals == ["no-totals"]
    assert set(study.audit.storm_capable["outlet"]) == {"three-percent", "too-little", "at-the-floor"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda totals: totals.with_columns(total=0), "missing or too low"),
        (lambda totals: totals.with_columns(outlet=pl.col("outlet") + "x"), "none of the corpus's outlets"),
        (lambda totals: pl.concat([totals, totals.head(1).with_columns(pl.col("total") + 1)]), "two counts"),
        (lambda totals: totals.with_columns(total=12.5), "whole number"),
        (lambda totals: totals.drop("total"), "no total column"),
    ],
)
def test_totals_that_cannot_be_right_are_refused(change, message, search, totals):
    with pytest.raises(InputError, match=message):
        mediastorm.check(search, totals=change(totals))


@pytest.mark.parametrize(
    ("corpus", "word"),
    [
        ("headlines-2020", "coronavirus"),
        ("headlines-2020", "floyd|minneapolis"),
        ("feeds-2023h1", "ukrain"),
        ("feeds-2023h1", "police|murder|shooting|arrest|prison"),
        ("fulltext-2019", "impeach"),
    ],
)
def test_real_searches_are_told_from_their_corpora(corpus, word, data):
    articles = pl.read_parquet(data / "corpora" / f"{corpus}.parquet")
    assert mediastorm.check(articles).search is None
    assert mediastorm.check(hits(articles, word)).search


def test_a_real_export_of_a_few_days_headlines_is_told_to_be_a_search(data):
    assert mediastorm.check(next((data / "formats" / "mediacloud-csv").glob("mc-*"))).search
