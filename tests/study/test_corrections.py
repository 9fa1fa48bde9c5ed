"""An update keeps every version of an article, counts one, and never guesses."""

import datetime as dt
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import mediastorm
from mediastorm import InputError

QUICK = {"until": "storms", "progress": False}
row, day = pl.int_range(pl.len()), pl.col("date").dt.date()
RETITLED = pl.when(row % 50 == 7).then(pl.col("title") + " (corrected)").otherwise("title").alias("title")


@pytest.fixture
def news(small):
    return small.articles.filter(~pl.col("true_repeat")).select("date", "outlet", "title", "text", "url").head(4000)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch, short_partitions):
    monkeypatch.chdir(tmp_path)


def run_on(articles, file="news.csv", study="study"):
    articles.write_csv(file)
    return mediastorm.run(file, study, **QUICK)


def update_with(articles, file="news.csv", **keywords):
    articles.write_csv(file)
    return mediastorm.update("study", file, **QUICK, **keywords)


def assert_counts_as_a_fresh_run(study, articles):
    fresh = run_on(articles, "fresh.csv", "fresh")
    assert_frame_equal(*(each.articles.filter(pl.col("duplicate_of").is_null()) for each in (study, fresh)))
    for table in ("stories", "candidates"):
        assert_frame_equal(study.table(table), fresh.table(table))


@pytest.mark.parametrize("file", ["news.csv", "fixed.csv"])
@pytest.mark.parametrize("lacking", [[], ["url"], ["url", "text"]])
def test_a_corrected_title_is_counted_and_the_old_one_kept(lacking, file, news):
    news = news.drop(lacking)
    run_on(news)
    study = update_with(corrected := news.with_columns(RETITLED), file)
    assert_counts_as_a_fresh_run(study, corrected)
    both = study.articles.join(study.articles, left_on="duplicate_of", right_on="article_id")
    assert (both["title"] + " (corrected)" == both["title_right"]).sum() == 80 == study.articles.height - 4000


@pytest.mark.parametrize(
    "change", [pl.col("date") + dt.timedelta(9), pl.col("outlet") + ".org", pl.col("text") + "!", pl.col("url") + "/"]
)
def test_any_field_can_be_corrected_and_corrected_back(change, news):
    run_on(news)
    name = change.meta.output_name()
    corrected = news.with_columns(pl.when(row % 50 == 7).then(change).otherwise(name))
    assert_counts_as_a_fresh_run(update_with(corrected), corrected)
    assert_counts_as_a_fresh_run(update_with(news), news)


def test_a_page_that_comes_back_changed_in_a_later_file_is_counted_once(news):
    later = news[-20:].with_columns(pl.col("date") + dt.timedelta(1), pl.col("title", "text") + " Updated.")
    repeats = run_on(news).articles["duplicate_of"].count()
    study = update_with(later, "later.csv")
    assert (study.articles.height, study.articles["duplicate_of"].count()) == (4020, repeats + 20)
    assert_frame_equal(study.articles, mediastorm.run(["news.csv", "later.csv"], "fresh", **QUICK).articles)


@pytest.mark.parametrize("retitled", [RETITLED, pl.col("title").str.to_uppercase()])
def test_headlines_with_no_link_or_time_are_not_guessed_at(retitled, news):
    news = news.select(day, "outlet", "title").unique(["outlet", "title"], maintain_order=True)
    before, corrected = run_on(news).articles, news.with_columns(retitled)
    with pytest.raises(InputError, match="cannot tell whether the input was corrected"):
        update_with(corrected)
    assert_frame_equal(mediastorm.open("study").articles, before)
    shutil.copytree("study", "copy")
    assert mediastorm.update("copy", "news.csv", changed="additions", **QUICK).articles["duplicate_of"].count() == 0
    assert_counts_as_a_fresh_run(update_with(corrected, changed="corrections"), corrected)


def test_a_file_that_is_overwritten_each_morning_is_a_new_days(news):
    """Each file finishes the day before, and has neither links nor times."""
    files = news.select(day, "outlet", "title", file=(pl.col("date") + dt.timedelta(hours=12)).dt.date())
    first, *later = files.partition_by("file", include_key=False)[:5]
    run_on(first)
    for articles in later:
        study = update_with(articles)
    assert_counts_as_a_fresh_run(study, pl.concat([first, *later]))


def test_a_new_key_or_value_adds_no_row_and_reaches_the_old_ones(news):
    news = news.with_columns(pl.col("date").cast(pl.String), code=row % 3, note=pl.lit("kept"))
    news = news.with_columns(pl.when(row != 5).then("date"))
    news[:3000].write_ndjson("news.jsonl")
    mediastorm.run("news.jsonl", "study", **QUICK)
    news = news.with_columns(code=row % 4, likes=row)
    news.drop("note").write_ndjson("news.jsonl")
    study = mediastorm.update("study", "news.jsonl", **QUICK)
    fresh = mediastorm.run("news.jsonl", "fresh", **QUICK)
    assert_frame_equal(study.articles.drop("note"), fresh.articles)
    assert (study.articles["note"].count(), study.rejects.height) == (2999, 1)


def test_an_update_from_another_directory_adds_only_the_new_rows(news, tmp_path, monkeypatch):
    news = news.with_columns(pl.when(row != 3005).then("date"))
    run_on(news[:3000])
    update_with(news[3000:3100], "more.csv")
    Path("elsewhere").mkdir()
    news[3000:3200].write_csv("more.csv")
    monkeypatch.chdir("elsewhere")
    study = mediastorm.update(tmp_path / "study", "../more.csv", **QUICK)
    assert (study.articles.height, study.rejects.height) == (3199, 1)


def test_no_row_is_known_by_the_hash_of_polars(news, monkeypatch):
    run_on(news[:3000])
    hash_rows = pl.DataFrame.hash_rows
    monkeypatch.setattr(pl.DataFrame, "hash_rows", lambda frame: hash_rows(frame, seed=1))
    assert_frame_equal(update_with(news).articles, run_on(news, "fresh.csv", "fresh").articles)


def test_a_run_does_not_drop_the_days_of_an_overwritten_file(news):
    run_on(news[:1000])
    for start in (1000, 2000, 3000):
        update_with(news[start : start + 1000], "today.csv")
    with pytest.raises(InputError, match="holds 2,000 articles from"):
        mediastorm.run(["news.csv", "today.csv"], "study", **QUICK)
    assert mediastorm.open("study").articles.height == 4000
    assert run_on(news, "all.csv").articles.height == 4000  # under whatever name they come
    with pytest.raises(InputError, match="would drop them"):
        run_on(news[:10], "all.csv")


@pytest.mark.parametrize("file", ["1.csv", "fixed.csv"])
@pytest.mark.parametrize(
    ("lacking", "change"),
    [
        (["url", "text"], RETITLED),
        ([], pl.when(row % 50 == 7).then(pl.lit("new.example")).otherwise("outlet").alias("outlet")),
    ],
)
def test_one_file_of_several_can_be_corrected(lacking, change, file, news):
    parts = [*news.drop(lacking).iter_slices(1000)]
    for number, part in enumerate(parts):
        part.write_csv(f"{number}.csv")
    mediastorm.run("*.csv", "study", **QUICK)
    parts[1] = parts[1].with_columns(change)
    assert_counts_as_a_fresh_run(update_with(parts[1], file), pl.concat(parts))


def test_a_file_can_be_corrected_as_it_grows(news):
    run_on((news := news.drop("url", "text"))[:500])
    assert_counts_as_a_fresh_run(update_with(news.with_columns(RETITLED)), news.with_columns(RETITLED))


def test_a_correction_outlasts_the_file_that_still_has_the_mistake(news):
    run_on(news[:3000])
    corrected = pl.concat([news[:3000].with_columns(RETITLED), news[3000:]])
    update_with(corrected.filter(pl.col("title").str.ends_with("(corrected)")), "fixes.csv", changed="corrections")
    assert_counts_as_a_fresh_run(update_with(news), corrected)


def test_a_collectors_overlapping_file_gives_what_a_fresh_run_does(news):
    left_out = {"drop_outlet": news["outlet"][0]}
    news[:3000].write_csv("a.csv")
    mediastorm.run("a.csv", "study", **left_out, **QUICK)
    study = update_with(news[1000:].with_columns(RETITLED), "b.csv")
    fresh = mediastorm.run(["a.csv", "b.csv"], "fresh", **left_out, **QUICK)
    assert_frame_equal(*(each.articles.filter(pl.col("duplicate_of").is_null()) for each in (study, fresh)))
    assert_frame_equal(study.rejects, fresh.rejects)


def test_a_corrected_study_is_mended_rerun_and_rescued_without_its_old_versions(news):
    run_on(news)
    study = update_with(corrected := news.with_columns(RETITLED))
    study.manifest.file("stories").unlink()
    study.export("articles", "saved.parquet")
    assert pl.read_parquet("saved.parquet")["title"].is_in(corrected["title"].implode()).all()
    study.manifest.partition_files()[0].unlink()
    assert_counts_as_a_fresh_run(mediastorm.update("study", **QUICK), corrected)
    assert_counts_as_a_fresh_run(run_on(corrected), corrected)


def test_a_mistyped_date_or_outlet_leaves_no_trace_once_corrected(news):
    run_on(pl.concat([news[:-1], news[-1].with_columns(pl.col("date").dt.offset_by("1y"), outlet=pl.lit("typo"))]))
    study, fresh = update_with(news), run_on(news, "fresh.csv", "fresh")
    assert_frame_equal(study.audit.daily, fresh.audit.daily)
    assert_frame_equal(study.rising, fresh.rising)
