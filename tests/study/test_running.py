import datetime as dt
import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import mediastorm
from mediastorm import InputError
from mediastorm.pipeline import vectors
from mediastorm.pipeline.stories import linking
from mediastorm.sources import importable
from mediastorm.study.results import TABLES


def run(inputs, folder, **settings):
    return mediastorm.run(inputs, folder, progress=False, **{"until": "storms"} | settings)


def assert_same(left, right):
    for table in ("articles", "stories", "storms", "candidates"):
        assert_frame_equal(left.scan(table).collect(), right.scan(table).collect(), check_exact=True)


def work_done(folder):
    return {path.name: path.stat().st_mtime_ns for path in (folder / "work").glob("*.arrays")}


def test_the_result_depends_on_neither_order_nor_files_nor_threads(small, tmp_path, short_partitions):
    shuffled = small.articles.sample(fraction=1, shuffle=True, seed=0)
    for number, part in enumerate(shuffled.iter_slices(500)):
        part.write_parquet(tmp_path / f"{99 - number}.parquet")
    from_files = run(sorted(tmp_path.glob("*.parquet")), tmp_path / "a", threads=4)
    assert len(from_files.manifest.partitions) > 5
    assert from_files.storms.height == 2
    assert_same(from_files, run(small.articles, tmp_path / "b", threads=1))


def test_later_days_change_no_earlier_story(small, tmp_path, short_partitions):
    last = dt.date(2024, 2, 10)
    early, whole = run(small.articles, tmp_path / "a", last_day=last), run(small.articles, tmp_path / "b")
    assert_frame_equal(
        early.articles.drop("^storm_.*$"), whole.articles.filter(pl.col("day") <= last).drop("^storm_.*$")
    )


def test_every_row_is_an_article_or_a_reject_and_the_tables_agree(small, tmp_path):
    broken = small.articles.with_columns(pl.when(pl.int_range(pl.len()) % 1000 > 0).then("date"))
    study = run(broken, tmp_path)
    assert study.rejects.height == broken["date"].null_count() == broken.height - study.articles.height
    assert study.articles["article_id"].is_unique().all()
    counted = study.articles.filter(pl.col("duplicate_of").is_null())
    day = pl.col("day")
    for table, key in ((study.stories, "story_id"), (study.storms, "storm_id")):
        expected = (
            counted.drop_nulls(key)
            .group_by(key)
            .agg(start=day.min(), end=day.max(), articles=pl.len(), outlets=pl.col("outlet").n_unique())
        )
        assert_frame_equal(table.select(expected.columns), expected, check_row_order=False, check_dtypes=False)


def test_a_repeat_takes_its_first_copys_story_and_is_in_no_storm(small_study):
    articles = small_study.articles
    repeats = articles.join(articles, left_on="duplicate_of", right_on="article_id", suffix="_first")
    assert repeats.height >= articles["true_repeat"].sum() > 0
    assert (repeats["story_id"] == repeats["story_id_first"]).all()
    assert (repeats["date"] >= repeats["date_first"]).all()
    assert repeats["storm_id"].is_null().all()


def test_a_new_storm_threshold_redoes_no_earlier_stage(small, tmp_path, monkeypatch):
    small.articles.write_parquet(tmp_path / "news.parquet")
    first = run(tmp_path / "news.parquet", tmp_path / "study")
    done = work_done(tmp_path / "study")
    monkeypatch.setattr("mediastorm.pipeline.ingest.reading.read_articles", None)
    second = run(tmp_path / "news.parquet", tmp_path / "study", min_days=20)
    assert work_done(tmp_path / "study") == done
    assert (first.storms.height, second.storms.height) == (2, 1)


def test_a_changed_file_is_read_again(small, tmp_path):
    for rows in (500, 400):
        small.articles.head(rows).write_csv(tmp_path / "news.csv")
        assert run(tmp_path / "news.csv", tmp_path / "study").articles.height == rows


def test_an_interrupted_run_keeps_the_old_study_and_resumes(small, tmp_path, monkeypatch, short_partitions):
    def interrupt(*_):
        raise KeyboardInterrupt

    old = run(small.articles.head(300), tmp_path / "study").articles
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(linking, "link", interrupt)
        run(small.articles, tmp_path / "study")
    assert_frame_equal(mediastorm.open(tmp_path / "study").articles, old)
    fresh = run(small.articles, tmp_path / "fresh")
    monkeypatch.setattr(vectors, "count_terms", None)
    assert_same(run(small.articles, tmp_path / "study"), fresh)


@pytest.mark.parametrize(
    "contents", [{"notes.txt": "mine"}, {"manifest.json": '{"format_version": 1, "name": "mine"}'}]
)
def test_a_folder_that_is_not_a_study_is_left_alone(contents, small, tmp_path):
    for name, text in contents.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="is not a study"):
        run(small.articles.head(50), tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == contents


def test_a_users_own_files_in_a_study_survive_a_rerun(small, tmp_path):
    run(small.articles.head(50), tmp_path)
    (tmp_path / "data" / "mine.parquet").write_text("mine")
    run(small.articles.head(60), tmp_path)
    assert (tmp_path / "data" / "mine.parquet").read_text() == "mine"


@pytest.mark.parametrize("rule", ["surge", "paper"])
def test_the_users_coding_is_the_stories(rule, small, tmp_path):
    coded = small.articles.with_columns(story_id=pl.col("true_storm"), title=pl.int_range(pl.len()).cast(pl.String))
    study = run(coded, tmp_path, story_column="story_id", rule=rule)
    articles = study.articles.filter(pl.col("duplicate_of").is_null())
    assert (articles["story_id"] == articles["true_storm"].fill_null(articles["article_id"])).all()
    assert articles.drop_nulls("storm_id").n_unique(["storm_id", "true_storm"]) == study.storms.height == 2


@pytest.mark.parametrize(
    "titles", [["One"], ["?", "the", "!"], ["Same words"] * 60, [f"Quay flood {n}" for n in range(60)]]
)
@pytest.mark.parametrize("rule", ["surge", "paper"])
def test_the_smallest_corpora_give_every_table(titles, rule, tmp_path):
    study = run(pl.DataFrame({"title": titles, "date": "2024-01-05", "outlet": "a"}), tmp_path / "s[1]", rule=rule)
    assert study.articles.height == len(titles)
    assert "spans 1 day" in study.why_no_storm()[0]
    for table in TABLES:
        study.export(table, tmp_path / "table.csv")


def test_a_partition_of_nothing_but_repeats_is_no_obstacle(small, tmp_path, short_partitions):
    first = small.articles.head(1700).with_columns(date=dt.datetime(2024, 1, 1))
    copies = [first.with_columns(date=dt.datetime(2024, 1, day)) for day in (2, 4)]
    study = run([first, *copies, small.articles.tail(1700).with_columns(date=dt.datetime(2024, 1, 3))], tmp_path)
    assert study.articles["duplicate_of"].count() >= 3400


def test_files_whose_other_columns_differ_lose_nothing(tmp_path):
    base = {"date": "2024-01-05", "outlet": "a"}
    frames = [
        pl.DataFrame([base | {"title": "A", "tag": ["x"]}]),
        pl.DataFrame([base | {"title": "B", "tag": 7, "page": 1}]),
    ]
    assert run(frames, tmp_path).articles.sort("title").select("tag", "page").rows() == [('["x"]', None), ("7", 1)]


def test_the_manifest_records_the_run(small_study):
    manifest = json.loads((small_study.path / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["language"], manifest["settings"]["min_share"]) == (2, "en", 0.03)
    assert manifest["versions"]["polars"] == pl.__version__


def test_an_export_never_overwrites_what_the_study_was_made_from(small, tmp_path):
    news, outlets = tmp_path / "news.csv", tmp_path / "outlets.csv"
    small.articles.head(200).write_csv(news)
    small.outlets.write_csv(outlets)
    study = mediastorm.update(run(news, tmp_path / "study", outlets=outlets), until="storms", progress=False)
    for file in (news.rename(tmp_path / "moved.csv"), outlets):
        before = file.read_bytes()
        with pytest.raises(InputError, match="one of the study's inputs"):
            study.export("stories", file)
        assert file.read_bytes() == before
    for _ in range(2):
        study.export("stories", tmp_path / "stories.csv")


def test_a_filter_that_names_no_outlet_is_pointed_out(small, tmp_path, caplog):
    first, second = small.outlets["outlet"][:2]
    run(small.articles.head(200), tmp_path, drop_outlet=[first.removesuffix(".example"), second])
    assert [f"Did you mean '{first}'" in message for message in caplog.messages] == [True]


def test_the_corpus_is_no_table_of_outlets(small, tmp_path):
    with pytest.raises(InputError, match="lists articles, not outlets"):
        run(small.articles.head(200), tmp_path, outlets=small.articles.head(200))


@pytest.mark.parametrize("name", ["coder.xlsx", "notes.csv"])
def test_an_export_replaces_only_its_own_unchanged_file(name, small_study, tmp_path):
    file = tmp_path / name
    small_study.export("storms", file)
    small_study.export("candidates", file)
    file.write_bytes(filled := file.read_bytes() + b"my answers")
    with pytest.raises(InputError, match="--overwrite"):
        small_study.export("storms", file)
    assert file.read_bytes() == filled
    small_study.export("storms", file, overwrite=True)
    assert not file.read_bytes().endswith(b"my answers")
    with pytest.raises(InputError, match="own files"):
        small_study.export("storms", next(small_study.path.glob("data/articles-*")), overwrite=True)


def test_filtered_rows_wait_on_disk(small, tmp_path, monkeypatch):
    monkeypatch.setattr("mediastorm.corpus.reading.BATCH_ROWS", 1000)
    monkeypatch.setattr("mediastorm.corpus.readers.table.CHUNK_ROWS", 200)
    monkeypatch.setattr("mediastorm.pipeline.ingest.pending.HELD_REJECTS_BYTES", 100_000, raising=False)
    written, write = [], pl.DataFrame.write_parquet
    monkeypatch.setattr(
        pl.DataFrame, "write_parquet", lambda table, *to, **how: written.append(table) or write(table, *to, **how)
    )
    study = run(small.articles, tmp_path, last_day="2024-01-02")
    assert max(table.height for table in written if "record" in table.columns) < 2000
    assert_frame_equal(study.rejects, mediastorm.read(small.articles, table="rejects", last_day="2024-01-02"))


def test_a_stage_is_keyed_on_the_code_that_it_can_import_and_no_other():
    storms, vectors = (importable(f"mediastorm.pipeline.{stage}") for stage in ("storms", "vectors"))
    assert {"mediastorm.storms.rules.surge", "mediastorm.storms.constants"} <= storms
    assert "mediastorm.vectors.boilerplate" in vectors
    assert not [name for name in vectors if name.split(".")[1] in ("storms", "stories", "report")]
