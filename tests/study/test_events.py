import datetime as dt
import shutil
from unittest import mock

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import mediastorm
from mediastorm import InputError
from mediastorm.cli.command import app
from mediastorm.corpus.simulator import PlantedChange, write_gdelt
from mediastorm.events import evaluation

QUICK = {"method": "events", "glove_dimensions": 16, "glove_epochs": 8, "triplet_batches": 30, "progress": False}
CHANGE = PlantedChange("Mara Voss", ("Tom Ilk", "Ada Rell"), ("Ida Lund", "Per Holm"), dt.date(2024, 2, 1))


@pytest.fixture(scope="module")
def files(small, tmp_path_factory):
    write_gdelt(small.articles, folder := tmp_path_factory.mktemp("gdelt"), change=CHANGE, titles=False)
    return folder


@pytest.fixture(scope="module")
def study(files, tmp_path_factory):
    return mediastorm.run(files, tmp_path_factory.mktemp("events"), until="storms", **QUICK)


@pytest.fixture(scope="module")
def weekly(files, tmp_path_factory):
    inputs = files / "202401[01]*"
    return mediastorm.run(inputs, tmp_path_factory.mktemp("weeks"), until="stories", embedding_period="week", **QUICK)


def command(*words):
    result = CliRunner().invoke(app, ["events", *map(str, words)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_planted_storms_are_found_and_named_without_headlines(small, study):
    truth = small.articles.filter(~pl.col("true_repeat")).select("url", "true_storm")
    articles = study.articles.join(truth, on="url")
    assert study.articles.height == small.articles.height and study.storms.height == 2
    for storm_id, label in study.storms.select("storm_id", "label").rows():
        members = articles.filter(storm_id=storm_id)
        planted = members["true_storm"].mode()[0]
        hits = (members["true_storm"] == planted).sum()
        assert hits > 0.9 * max(len(members), (articles["true_storm"] == planted).sum())
        assert members["text"].str.contains(label.split(", ")[0], literal=True).mean() > 0.3


def test_a_planted_change_of_company_shows_in_the_neighbours(study):
    old, new, history = {"tom ilk", "ada rell"}, {"ida lund", "per holm"}, study.events.history("MARA VOSS", most=4)
    assert set(history.filter(period="2024-01")["name"].head(2)) == old
    assert set(history.filter(period="2024-02", new=True)["name"]) == new
    effect = study.events.pool_effect(["Mara Voss"])  # only the pool remembers the old company
    assert [set(effect.filter(pooled=pooled)["name"]) & (old | new) for pooled in (False, True)] == [new, old | new]
    assert "+ida lund" in command("history", study.path, "Mara Voss")
    assert "tom ilk" in command("neighbours", study.path, "person:Mara Voss", "--period", "2024-01", "--most", 2)


def test_changing_a_later_month_changes_no_earlier_vector(files, study, tmp_path, short_partitions):
    """The second run also stores its articles in other parts, and has one thread."""
    fewer = [*files.glob("202401*"), *files.glob("2024020[12]*")]
    other = mediastorm.run(fewer, tmp_path, until="stories", threads=1, **QUICK).events
    assert other.entity_vectors("2024-01").equals(study.events.entity_vectors("2024-01"))
    assert not other.entity_vectors("2024-02").equals(study.events.entity_vectors("2024-02"))
    for name in ("ours", "concatenation"):
        ours, theirs = (events.article_vectors("2024-01", name) for events in (study.events, other))
        np.testing.assert_allclose(ours["vector"].to_numpy(), theirs["vector"].to_numpy(), atol=1e-5)
        assert ours.drop("vector").equals(theirs.drop("vector"))


def test_no_test_label_reaches_training(weekly, monkeypatch):
    spies = {name: mock.Mock(wraps=getattr(evaluation, name)) for name in ("fit_network", "score_pairs")}
    for name, spy in spies.items():
        monkeypatch.setattr(evaluation, name, spy)
    weekly.events.evaluate(progress=False, threads=1)
    trained, scored = (
        {event for call in spy.call_args_list for event in call.args[0]["events"].explode()} for spy in spies.values()
    )
    assert trained and scored and not trained & scored


def test_the_papers_preset_runs_and_can_leave_no_person(files, tmp_path):
    settings = QUICK | {"embedding_preset": "paper", "min_person_uses": 10_000, "until": "stories"}
    events = mediastorm.run(files / "2024010[1-5]*", tmp_path, **settings).events
    events.report(events.evaluate(progress=False), tmp_path / "page.html")
    assert events.entity_vectors().filter(kind="theme")["articles"].min() >= 15  # 20 uses, of which a few are twice
    assert "no person with a vector" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_period_of_nothing_but_repeats_is_empty(files, tmp_path, short_partitions):
    given = mediastorm.run(files / "2024010[1-7]*", tmp_path, until="stories", progress=False).articles.head(1500)
    given = given.select("date", "outlet", "text", "persons", "organisations", "themes", "events")
    late = given.filter(pl.col("text").str.len_bytes() > 90).head(3).with_columns(pl.col("date").dt.offset_by("2mo"))
    study = mediastorm.run([given, late], tmp_path, until="stories", **QUICK)
    events = study.events
    assert events.periods == ["2024-01", "2024-03"] and events.article_vectors("2024-03").is_empty()
    assert events.similar(study.articles["article_id"][-1], most=3).height == 3
    assert events.evaluate(progress=False).periods["left_out"].to_list() == [None, evaluation.NO_PAIR]


def test_entity_vectors_need_no_label(files, weekly, tmp_path):
    bare = mediastorm.run(files / "202401[01]*gkg*", tmp_path, until="stories", embedding_period="week", **QUICK)
    assert bare.events.entity_vectors().equals(weekly.events.entity_vectors())
    with pytest.raises(InputError, match="--event-column"):
        bare.events.evaluate(progress=False)
    with pytest.raises(InputError, match="too few labels"):
        bare.events.article_vectors(representation="network")


def test_the_evaluation_reports_the_papers_tables(weekly, tmp_path):
    printed = command("evaluate", weekly.path, "-o", tmp_path / "page.html", "--entity", "Mara Voss")
    rows = {line.split()[0]: float(line.split()[1]) for line in printed.splitlines()[1:5]}
    assert list(rows) == ["sif", "network", "concatenation", "ours"] and max(rows, key=rows.get) == "ours"
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert all(f"{part}. " in page for part in ("Table 3", "Table 4", "Table 5", "Table 6", "Figure 5", "Figure 7"))
    assert "person:mara voss" in page


def test_similar_articles_are_those_of_the_exported_vectors(weekly, tmp_path):
    command("export", weekly.path, "articles", "-o", tmp_path / "vectors.parquet", "--period", "2024-W02")
    vectors = pl.read_parquet(tmp_path / "vectors.parquet")
    asked = vectors.row(len(vectors) // 2, named=True)
    own = dict(zip(asked["entities"], asked["weights"], strict=True))
    cosines = {
        name: np.dot(vector, asked["vector"]) + sum(own.get(e, 0) * w for e, w in zip(entities, weights, strict=True))
        for name, _, vector, entities, weights in vectors.rows()
    }
    assert cosines.pop(asked["article_id"]) == pytest.approx(1, abs=1e-5)
    similar = weekly.events.similar(asked["article_id"], most=5, days=1)
    assert similar["similarity"].to_list() == pytest.approx([cosines[name] for name in similar["article_id"]], abs=1e-5)
    near = weekly.articles.filter(day=dt.date(2024, 1, 11))["article_id"]
    assert similar["similarity"][0] >= max(cosines.get(name, 0) for name in near) - 1e-5
    assert set(similar["shared"][0]) <= {entity.partition(":")[2] for entity in own}
    assert "shares: " in command("similar", weekly.path, similar["url"][0])


def test_vectors_outlast_the_work_folder(weekly, tmp_path):
    shutil.copytree(weekly.path, tmp_path / "copy", ignore=shutil.ignore_patterns("work"))
    command("export", tmp_path / "copy", "entities", "-o", tmp_path / "entities.csv")
    command("export", tmp_path / "copy", "entities", "-o", tmp_path / "entities.xlsx")
    heights = [pl.read_csv(tmp_path / "entities.csv").height, pl.read_excel(tmp_path / "entities.xlsx").height]
    assert heights == [weekly.events.entity_vectors().height] * 2


def test_slips_name_a_remedy(weekly, small_study):
    events = weekly.events
    for call, remedy in [
        (lambda: small_study.events, "--method events"),
        (lambda: events.neighbours("Voss"), "person:mara voss"),
        (lambda: events.neighbours("Mara Voss", "2024-01"), "2024-W01"),
        (lambda: events.neighbours("Mara Voss", kind="animal"), "person, organisation"),
        (lambda: events.similar("nothing"), "articles table"),
        (lambda: events.evaluate(glove_rate=0.3), "mediastorm run"),
    ]:
        with pytest.raises(InputError, match=remedy):
            call()


def test_a_corpus_too_thin_for_any_vector_still_has_stories(files, tmp_path):
    thin = mediastorm.run(files / "20240101*", tmp_path, min_entities=500, until="storms", **QUICK)
    assert thin.events.entity_vectors().is_empty() and 1 < thin.stories.height < thin.articles.height
    assert thin.events.similar(thin.articles["url"][0]).height == 10


def test_plain_text_gets_entities_from_spacy_and_events_from_a_column(tmp_path):
    spacy = pytest.importorskip("spacy")
    people = ["Ann Lee", "Bo Ek", "Cy Orr", "Di Fox"]
    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": name} for name in people])
    pipeline.to_disk(tmp_path / "model")
    matters = ["flood levee river", "trial jury verdict", "strike union wages", "vote ballot recount"]
    rows = [
        {"date": dt.date(2024, 1, 1 + row // 2), "outlet": f"o{row}", "title": "", "case": row // 4}
        | {"text": f"{people[row // 4 % 4]} on the {matters[row // 4 % 4]} and topic{row // 4} or item{row % 2}."}
        for row in range(40)
    ]
    settings = QUICK | {"entity_model": str(tmp_path / "model"), "kept_share": 1, "until": "stories"}
    events = mediastorm.run(pl.DataFrame(rows), tmp_path / "study", event_column="case", **settings).events
    assert {("person", "ann lee"), ("theme", "levee")} <= set(events.entity_vectors().select("kind", "name").rows())
    assert events.evaluate(progress=False).periods.select("events", "train", "test").row(0) == (10, 14, 6)
    with pytest.raises(InputError, match="no column"):
        mediastorm.run(pl.DataFrame(rows), tmp_path / "study", event_column="lost", **settings)
