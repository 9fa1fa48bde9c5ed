import collections
import itertools
import shutil

import numpy as np
import polars as pl
import pytest

import mediastorm
from mediastorm import InputError
from mediastorm.metrics.clusters import bcubed
from mediastorm.pipeline.ingest import partitions
from mediastorm.pipeline.models import runner
from mediastorm.pipeline.stories import paper as paper_method
from mediastorm.storage.files import load
from mediastorm.stories.neighbours import Pairs


@pytest.fixture
def paper(tiny_model, entity_model, tmp_path):
    def run(articles, **changes):
        settings = {"model": tiny_model, "entity_model": entity_model, "pair_similarity": 0.9, "until": "stories"}
        return mediastorm.run(articles, tmp_path / "study", method="paper", progress=False, **settings | changes)

    return run


def by_hand(folder, texts):
    """Look up each word, keep 288 and 96 tokens, and average the bare transformer's output, one text at a time."""
    import torch
    import transformers

    model, ids = (
        transformers.AutoModel.from_pretrained(folder),
        transformers.AutoTokenizer.from_pretrained(folder).vocab,
    )
    vectors = []
    for text in texts:
        tokens = [ids["<s>"], *(ids.get(word, ids["[UNK]"]) for word in text.split()), ids["</s>"]]
        window = tokens if len(tokens) <= 384 else tokens[:288] + tokens[-96:]
        vectors.append(model(torch.tensor([window])).last_hidden_state[0].mean(dim=0).detach().numpy())
    return np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)


def in_a_gap(cosines):
    """A threshold from which rounding moves no pair across."""
    near = np.sort([cosine for cosine in cosines if 0.7 < cosine < 0.8])
    widest = np.diff(near).argmax()
    return float(near[widest : widest + 2].mean())


@pytest.mark.parametrize(("seed", "partition_articles"), [(0, 20_000), (1, 40)])
def test_pairs_and_components_are_those_of_brute_force(paper, news, tiny_model, monkeypatch, seed, partition_articles):
    monkeypatch.setattr(partitions, "PARTITION_ARTICLES", partition_articles)
    stored = []
    monkeypatch.setattr(paper_method, "load", lambda file, kind: stored.append(load(file, kind)) or stored[-1])
    study = paper(news(seed, 260), entity_cap=24, full_precision=True)
    articles, pairs = study.articles, [each for each in stored if isinstance(each, Pairs)]

    names = [{name.lower() for name in title.split() if "Ruritania" not in name} for title in articles["title"]]
    common = {name: count for name, count in collections.Counter(itertools.chain(*names)).items() if count > 24}
    assert dict(study.table("dropped_entities").rows()) == common != {}
    vectors, days = by_hand(tiny_model, articles["title"] + " " + articles["text"]), articles["day"]
    cosines = {
        (later, earlier): vectors[later] @ vectors[earlier]
        for earlier, later in itertools.combinations(range(articles.height), 2)
        if (days[later] - days[earlier]).days < 8 and names[later] & names[earlier] - {*common}
    }
    starts = np.cumsum([0, *(partition.articles for partition in study.manifest.partitions)])
    found = {
        (start + row, start + other): cosine
        for start, part in zip(starts, pairs, strict=False)
        for row, other, cosine in zip(part.rows, part.others, part.similarities, strict=True)
    }
    assert {pair for pair in cosines if cosines[pair] > 0.601} <= {*found} <= {p for p in cosines if cosines[p] > 0.599}
    assert found == pytest.approx({pair: cosines[pair] for pair in found}, abs=5e-4)

    threshold, expected = in_a_gap(cosines.values()), np.arange(articles.height)
    for (later, earlier), cosine in cosines.items():
        if cosine >= threshold:
            expected[expected == expected[later]] = expected[earlier]
    stories = paper(news(seed, 260), entity_cap=24, full_precision=True, pair_similarity=threshold).articles["story_id"]
    assert bcubed(expected, stories).f1 == 1
    assert 10 < stories.n_unique() < articles.height - 10


@pytest.mark.parametrize("words", [0, 5, 381, 382, 383, 1000])
def test_the_window_is_the_first_288_and_the_last_96_tokens(tiny_model, words):
    from mediastorm.vectors.neural import models, network, windows

    model, text = models.load_model(tiny_model), " ".join(f"w{place % 199}" for place in range(words))
    ids = [5 + place % 199 for place in range(words)]
    expected = [0, *ids, 2] if words <= 382 else [0, *ids[:287], *ids[-95:], 2]
    assert network.tokenise(model, [text], windows.Window(288, 96)) == [expected]
    assert network.tokenise(model, [text], windows.Window(384, 0)) == [[0, *ids[:382], 2]]
    assert network.words_in_window(model, [text], windows.Window(288, 96)).row(0) == (words, min(words, 382))


def test_another_threshold_scores_no_pair_again(paper, news, monkeypatch):
    strict = paper(news(0), pair_similarity=0.97).stories.height
    monkeypatch.delattr(paper_method, "score_pairs")
    assert paper(news(0), pair_similarity=0.7).stories.height < strict


def test_the_rule_is_the_papers_unless_another_is_named(paper, news):
    assert paper(news(0), until="storms").settings.storms.rule == "paper"
    assert paper(news(0), until="storms", rule="surge").settings.storms.rule == "surge"


def test_a_giant_component_is_warned_of(paper, news, caplog):
    paper(news(0, 400), pair_similarity=0.999)
    assert "giant" not in caplog.text
    paper(news(0, 400), pair_similarity=0.1)
    assert "giant component" in caplog.text


def test_articles_without_entities_are_each_their_own_story(paper, news):
    assert paper(news(0, 30).with_columns(title=pl.lit("w1"))).stories.height == 30


def test_a_file_in_the_authors_layout_loads_and_needs_no_threshold(paper, news, tiny_model, tmp_path, monkeypatch):
    import torch

    from mediastorm.vectors.neural import models

    monkeypatch.setattr(models, "BASE_MODEL", tiny_model)
    tuned = {name: part + 0.01 for name, part in models.load_model(tiny_model)[0].auto_model.state_dict().items()}
    saved = {f"model.{name}": part for name, part in tuned.items()}
    torch.save(saved | {"model.embeddings.position_ids": torch.arange(514)[None]}, tmp_path / "state_dict.tar")
    monkeypatch.setattr(models.huggingface_hub, "hf_hub_download", lambda _, file: tmp_path / file)
    for name in (models.PAPER_MODEL, tmp_path, tmp_path / "state_dict.tar"):
        loaded = models.load_model(str(name))[0].auto_model.state_dict()
        assert all(torch.equal(loaded[part], tuned[part]) for part in tuned)
    settings = paper(news(0, 30), model=None, pair_similarity=None).settings
    assert (settings.neural.model, settings.paper.pair_similarity) == ("Blablablab/newsSimilarity", 0.9)

    torch.save(dict(list(saved.items())[1:]), tmp_path / "partial.tar")
    (tmp_path / "page.tar").write_text("<html>Not found</html>")
    for file in ("partial.tar", "page.tar"):
        with pytest.raises(InputError, match="does not hold the weights"):
            models.load_model(str(tmp_path / file))


def test_no_model_is_put_in_the_place_of_one_out_of_reach(paper, news, monkeypatch):
    def unreachable(*_):
        raise OSError("no connection")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    with pytest.raises(InputError, match=r"(?s)newsSimilarity.*no connection.*state_dict.tar"):
        paper(news(0, 30), model=None)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pair_similarity": None}, "Give --pair-similarity"),
        ({"head_tokens": 500}, "reads 510 tokens, not 596"),
        ({"entity_model": "xx_none"}, "python -m spacy download xx_none"),
    ],
)
def test_what_cannot_work_is_refused(paper, news, changes, message):
    with pytest.raises(InputError, match=message):
        paper(news(0, 30), **changes)


def test_a_sweep_varies_the_papers_own_threshold(paper, news):
    swept = mediastorm.sweep(paper(news(0), until="storms").path, progress=False).table("sweep")
    assert swept["pair_similarity"].unique().sort().to_list() == [0.846, 0.873, 0.9, 0.927, 0.954]


def test_a_clusters_workers_do_the_encoding_and_give_the_same_stories(paper, news, tmp_path, monkeypatch):
    from distributed import Client, LocalCluster

    monkeypatch.setattr(partitions, "PARTITION_ARTICLES", 40)
    local = paper(news(2), full_precision=True).articles
    shutil.rmtree(tmp_path / "study")
    monkeypatch.setattr(runner.ModelRunner, "timed", None)  # in this process only
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        assert paper(news(2), full_precision=True, scheduler=client).articles.equals(local)
    assert local["story_id"].n_unique() < local.height
