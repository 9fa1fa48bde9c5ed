import datetime as dt
import io
import tomllib
import typing
import zipfile
from xml.etree import ElementTree

import polars as pl
import pytest

import mediastorm
from mediastorm import InputError, wording
from mediastorm.pipeline.stories import method_of
from mediastorm.report.figures import FIGURES
from mediastorm.report.methods import methods
from mediastorm.report.phases import phases_of
from mediastorm.settings import Settings, Stories
from mediastorm.study import report as reporting

QUICK = {"topics": 4, "progress": False}


def test_phases_are_waves_and_what_lies_around_them():
    counts = [1, 2, 12, 9, 1, None, 10, 2, 0, 1, 3, 30, 9, 1]
    days = pl.DataFrame(
        {"date": pl.date_range(dt.date(2024, 1, 1), dt.date(2024, 1, 14), eager=True), "articles": counts}
    )
    assert [(phase.name, phase.start.day, phase.end.day, phase.articles) for phase in phases_of(days)] == [
        ("Build-up", 1, 2, 3),
        ("Earlier wave", 3, 3, 12),
        ("Between waves", 4, 6, 10),
        ("Earlier wave", 7, 7, 10),
        ("Between waves", 8, 11, 6),
        ("Peak", 12, 12, 30),
        ("Decline", 13, 14, 10),
    ]
    weekend = days.head(5).with_columns(articles=pl.Series([9, 1, 1, 8, 7]))
    assert [(phase.name, phase.articles) for phase in phases_of(weekend)] == [("Peak", 26)]


def test_rounding_never_says_none_or_all_of_what_is_neither():
    assert [wording.percent(share) for share in (0, 0.004, 0.006, 0.996, 1)] == ["0%", "<1%", "1%", ">99%", "100%"]
    assert [wording.signed(number) for number in (-3, 2.26, -0.04)] == ["−3", "+2.3", "0.0"]


def test_a_report_never_outlives_its_results(small, tmp_path, monkeypatch):
    report = mediastorm.run(small.articles, tmp_path / "study", **QUICK).report
    written = report.stat().st_mtime_ns
    assert mediastorm.run(small.articles, tmp_path / "study", **QUICK).report.stat().st_mtime_ns == written
    page = report.read_bytes()
    assert mediastorm.run(small.articles, tmp_path / "study", until="storms", min_days=20, **QUICK).report is None
    assert mediastorm.run(small.articles.reverse(), tmp_path / "study", **QUICK).report.read_bytes() == page

    monkeypatch.setattr(reporting, "study_page", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        mediastorm.run(small.articles, tmp_path / "study", min_days=20, **QUICK)
    assert not report.exists()


def test_page_and_bundle_hold_no_body_even_where_titles_are_missing(small, tmp_path):
    body, headline = "as of the it was", "it is up to them"  # stop words, which can be no key term
    articles = small.articles.with_columns(
        title=pl.when(pl.int_range(pl.len()) % 2 == 0).then(pl.col("title") + f" {headline}").otherwise(pl.lit("")),
        text=pl.format(f"{{}} {body} {{}}", "title", "text"),
        private=pl.lit(body),
    )
    articles.write_csv(tmp_path / "news.csv")
    with (tmp_path / "news.csv").open("a") as stream:
        stream.write(f"{body},{body}\n")
    study = mediastorm.run(tmp_path / "news.csv", tmp_path / "study", **QUICK)
    assert any(body in each for each in study.storms["headlines"].explode())
    assert study.rejects.height == 1
    page = study.report.read_text(encoding="utf-8")
    assert (body in page, headline in page, str(tmp_path) in page) == (False, True, False)

    study.export("bundle", tmp_path / "bundle.zip")
    with zipfile.ZipFile(tmp_path / "bundle.zip") as bundle:
        files = {name: bundle.read(name).decode("utf-8-sig") for name in bundle.namelist()}
    assert [name for name, text in files.items() if body in text or headline in text or tmp_path.name in text] == []
    assert {"figures/timeline.svg", "tables/panel.csv", "methods.txt"} <= set(files)
    assert Settings.of(tomllib.loads(files["settings.toml"])) == study.settings
    counted = pl.read_csv(io.StringIO(files["tables/articles.csv"]), infer_schema=False)["storm_id"].drop_nulls()
    assert dict(counted.value_counts().rows()) == dict(study.storms.select("storm_id", "articles").rows())


def test_every_figure_is_exported_or_says_why_not(small_study, tmp_path):
    storm = small_study.storms["storm_id"][0]
    drawn = {name: None for name in FIGURES if not name.startswith(("national", "type"))}
    for name, of in (drawn | {"storm_curve": storm, "storm_mode": storm}).items():
        small_study.export(name, tmp_path / "figure.svg", storm=of)
        texts = [element.text for element in ElementTree.parse(tmp_path / "figure.svg").iter()]
        assert small_study.figure(name, of).title in texts
    refusals = [
        ({"table": "type_network"}, "--outlets"),
        ({"table": "storms"}, "no figure named storms"),
        ({"table": "storm_curve"}, "--storm"),
        ({"table": "storm_curve", "storm": "other"}, "never a storm"),
        ({"table": "influence", "by": "owner"}, "no outlet has"),
        ({"table": "timeline", "by": "owner"}, "cannot be drawn by"),
    ]
    for arguments, cause in refusals:
        with pytest.raises(InputError, match=cause):
            small_study.export(file=tmp_path / "refused.png", **arguments)
    assert not (tmp_path / "refused.png").exists()


def test_methods_tell_what_was_run_and_what_was_edited(small, tmp_path):
    settings = {"story_column": "true_story", "rule": "paper", "min_share": 0.025}
    study = mediastorm.run(small.articles, tmp_path / "study", **settings, **QUICK)
    (study.path / "edits.toml").write_text(f'[[edit]]\nstorm = "{study.storms["storm_id"][0]}"\nrename = "A name"\n')
    study = mediastorm.update(study.path, progress=False)
    text = " ".join(methods(study))
    for said in ("our own coding", "one whole story", "at least 2.5%", "(1 renaming)", "4 topics", "Jurgens"):
        assert said in text
    assert "TF-IDF" not in text
    assert "A name" in study.report.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (
            {"method": "semantic", "model": "/home/me/tuned", "neural_weight": 0.5, "neural_similarity": 0.6},
            ["the model tuned.", "weighed 0.5", "cosine of 0.4."],
        ),
        (
            {"method": "paper", "model": "lab/encoder", "pair_similarity": 0.8},
            ["the model lab/encoder, from its first 288", "cosine of 0.8 or", "connected components"],
        ),
    ],
)
def test_the_words_for_a_neural_method_follow_its_settings(given, said):
    text = method_of(settings := Settings.of(given)).describe(settings, "en")
    assert [part for part in said if part not in text] == []


def test_every_method_has_its_words():
    for name in typing.get_args(typing.get_type_hints(Stories)["method"]):
        assert method_of(settings := Settings.of({"method": name, "pair_similarity": 0.9})).describe(settings, "en")
