import importlib.util
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial import distance

import mediastorm
from mediastorm import InputError
from mediastorm.metrics.clusters import bcubed
from mediastorm.pipeline.ingest import partitions
from mediastorm.pipeline.models import cache as store
from mediastorm.pipeline.models import runner
from mediastorm.pipeline.models.encoder import SAMPLE_TEXTS, encode
from mediastorm.pipeline.stories.semantic import semantic_vectors
from mediastorm.settings import Settings, Stories
from mediastorm.stories.episodes import find_episodes
from mediastorm.stories.neighbours import MOST_NEIGHBOURS, find_neighbours
from mediastorm.vectors.blending import blend
from mediastorm.vectors.neural.encoders import identify, unit, unit_vectors
from mediastorm.vectors.neural.windows import Window
from mediastorm.vectors.sparse import Vectors
from mediastorm.workers import start_workers


@pytest.fixture
def semantic(tmp_path):
    def run(articles, encoder=None, **changes):
        settings = {"method": "semantic", "until": "stories", "progress": False, "opening_characters": 10_000} | changes
        return mediastorm.run(articles, tmp_path / "study", encoder=encoder, **settings)

    return run


def blended(seed, count):
    """Random rows, and their likeness worked out apart. The neural weights are signs, so that sums of them cancel."""
    chance = np.random.default_rng(seed)
    lexical = unit((chance.random((count, 60)) < 0.1) * chance.uniform(0.2, 1, (count, 60)))
    neural = unit(
        np.sign(chance.normal(size=(25, 32))[chance.integers(25, size=count)] + chance.normal(size=(count, 32)))
    )
    vectors = blend(Vectors.of(np.arange(60, dtype=np.uint64), sparse.csr_array(lexical)), neural, 0.6)
    return vectors, 0.4 * lexical @ lexical.T + 0.6 * neural @ neural.T


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_are_the_best_by_the_weighted_mean_of_both_cosines(seed):
    vectors, likeness = blended(seed, 400)
    firsts = np.arange(400) // 200 * 150
    pairs = find_neighbours(vectors, firsts, np.arange(400), 0.311, 1)
    assert pairs.similarities == pytest.approx(likeness[pairs.rows, pairs.others], abs=1e-5)
    for row, first in enumerate(firsts):
        best = np.sort(likeness[row, first:row])[-MOST_NEIGHBOURS:]
        assert np.sort(pairs.similarities[pairs.rows == row]) == pytest.approx(best[best >= 0.311], abs=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_episodes_are_scipys_average_linkage(seed):
    vectors, likeness = blended(seed, 80)
    tree = hierarchy.average(distance.squareform(1 - likeness, checks=False))
    found = find_episodes(vectors, np.zeros(80, np.int32), Stories(episode_similarity=0.28)).of_article
    assert bcubed(hierarchy.fcluster(tree, 0.72, "distance"), found).f1 == 1


def test_an_encoder_that_knows_both_languages_links_them(semantic, news, hashing):
    one = (
        news(0)
        .filter(pl.col("text").str.len_chars() > 100)
        .with_columns(title=pl.lit(""), date=pl.date(2024, 1, pl.col("date").dt.day() // 5 + 1))
    )
    both = pl.concat([one, one.with_columns(pl.col("text").str.replace_all("w", "v"))])
    found = semantic(both, hashing(meaning=lambda word: word[1:]), neural_weight=0.8, neural_similarity=0.55).articles
    assert bcubed(found["subject"], found["story_id"]).f1 > 0.9
    found = semantic(both, method="lexical").articles
    assert bcubed(found["subject"], found["story_id"]).recall <= 0.5


def test_the_planted_storms_are_found_and_the_report_names_the_encoder(semantic, small, small_study, hashing):
    study = semantic(small.articles, hashing(), until=None, neural_similarity=0.4)
    assert study.storms["peak"].to_list() == small_study.storms["peak"].to_list() != []
    assert "our own encoder (Hashing)" in (study.path / "report.html").read_text(encoding="utf-8")


def test_the_opening_counts_as_much_as_the_whole(hashing, tmp_path):
    texts, encoder = pl.Series(["one two three four", "one two", "five"]), hashing()
    settings = Settings.of({"method": "semantic", "model": "mine", "opening_characters": 7})
    with start_workers(1, False) as workers:
        found = semantic_vectors(encode(tmp_path, [lambda: texts], settings.neural, None, encoder, workers), texts, 7)
    whole, opening, short = unit(np.array(encoder.encode(texts.to_list())))
    assert found == pytest.approx(unit(np.array([whole + opening, opening, short])), abs=1e-3)


def test_stories_depend_on_neither_partitions_nor_row_order_nor_threads(semantic, news, hashing, monkeypatch):
    whole = semantic(news(0), hashing(), neural_weight=1).articles
    monkeypatch.setattr(partitions, "PARTITION_ARTICLES", 20)
    assert semantic(news(0).reverse(), hashing(), neural_weight=1, threads=3).articles.equals(whole)


def test_a_text_is_encoded_once_across_copies_methods_and_new_articles(semantic, news, hashing):
    articles, encoder = news(0).sort("date"), hashing()
    semantic(pl.concat([articles[:100], articles[:100].with_columns(outlet=pl.lit("wire.example"))]), encoder)
    assert len(encoder.asked) == SAMPLE_TEXTS + 100
    semantic(articles, method="lexical")
    encoder.asked.clear()
    semantic(pl.concat([articles, articles.with_columns(outlet=pl.lit("wire.example"))]), encoder, neural_weight=0.5)
    assert len(encoder.asked) == SAMPLE_TEXTS + 50


def test_a_stopped_run_keeps_its_vectors(semantic, news, hashing):
    class Stopping(hashing):
        def encode(self, texts):
            if self.seed == 0 and len(self.asked) > 100 and stop:
                raise KeyboardInterrupt
            return super().encode(texts)

    first, second, stop = Stopping(), Stopping(), True
    with pytest.raises(KeyboardInterrupt):
        semantic(news(0), first)
    stop = False
    semantic(news(0), second)
    assert len(first.asked) + len(second.asked) == 2 * SAMPLE_TEXTS + 150


def test_a_cache_that_was_cut_short_is_begun_again(tmp_path):
    texts, workers = pl.Series(map(str, range(5000))), SimpleNamespace(remote=False)
    for _ in range(2):
        kept = store.ModelCache.of(tmp_path, "test", "model")
        kept.fill(
            "Encoding", [lambda: texts], runner.ModelRunner("model", lambda some: [*map(str.encode, some)]), workers
        )
        assert kept.read(texts[-1:]) == [b"4999"]
        kept.file.write_bytes(kept.file.read_bytes()[:10_000])


def test_batches_shrink_to_what_takes_seconds_and_the_time_left_is_told(tmp_path, monkeypatch):
    clock, sizes, lines = [0.0], [], []
    monkeypatch.setattr(runner.time, "perf_counter", lambda: clock[0])

    def slowly(texts):
        clock[0] += len(texts) / 2
        sizes.append(len(texts))
        return [text.encode() for text in texts]

    texts, kept = pl.Series(map(str, range(1000))), store.ModelCache.of(tmp_path, "test", "model")
    kept.fill(
        "Encoding",
        [lambda: texts[:600], lambda: texts[400:]],
        runner.ModelRunner("model", slowly),
        SimpleNamespace(progress=SimpleNamespace(say=lines.append), remote=False),
    )
    assert lines[0] == "Encoding: 984 texts to go, about 8 minutes"
    assert max(sizes) == 30
    assert kept.read(texts[[7, 999, 7]]) == [b"7", b"999", b"7"]


def test_two_encoder_objects_of_one_class_are_not_confused(semantic, news, hashing):
    study, other = semantic(news(0), hashing(0)), hashing(1)
    assert study.settings.neural.model == "encoder:Hashing"
    semantic(news(0), other)
    assert len(other.asked) == SAMPLE_TEXTS + 150
    with pytest.raises(InputError, match="Pass it again"):
        semantic(news(0), model=study.settings.neural.model)


@pytest.mark.parametrize(
    ("vectors", "message"), [(np.ones((2, 4)), "shape"), (np.full((SAMPLE_TEXTS, 4), np.nan), "NaN")]
)
def test_an_encoders_bad_output_is_refused(semantic, news, hashing, vectors, message):
    encoder = hashing()
    encoder.encode = lambda _: vectors
    with pytest.raises(InputError, match=message):
        semantic(news(0, 30), encoder)


def test_a_model_that_would_not_be_used_is_refused(semantic, news):
    with pytest.raises(InputError, match="would not use your model"):
        semantic(news(0), method="lexical", model="mine")


def test_without_the_extra_the_install_command_is_named(semantic, news, rated, tmp_path, monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if "transformers" in name else find_spec(name))
    for method in ("semantic", "paper"):
        with pytest.raises(InputError, match=r"pip install .\.\[neural\]"):
            semantic(news(0), method=method)
    with pytest.raises(InputError, match=r"pip install .\.\[neural\]"):
        mediastorm.train(rated, tmp_path / "model")


def loaded(model, window=None, **settings):
    return identify(Settings.of({"model": model} | settings).neural, window, None, [])


def test_the_tuned_path_gives_the_librarys_vectors_whatever_the_batch(tiny_model, news):
    from sentence_transformers import SentenceTransformer

    texts = [" ".join(text.split()[: 3 * row]) for row, text in enumerate(news(0, 60)["text"])]
    expected = SentenceTransformer(tiny_model).encode(texts, batch_size=8, normalize_embeddings=True)
    assert loaded(tiny_model, full_precision=True).encoder.encode(texts) == pytest.approx(expected, abs=1e-5)
    fast = loaded(tiny_model).encoder
    assert (fast.encode(texts) * expected).sum(axis=1).min() > 0.999
    assert np.concatenate([fast.encode([text]) for text in texts]) == pytest.approx(fast.encode(texts), abs=2e-3)


def test_a_model_is_known_by_its_weights_and_window_and_not_by_its_name(tiny_model, tmp_path):
    from mediastorm.vectors.neural.models import load_model

    model, identity = load_model(tiny_model), loaded(tiny_model).identity
    model.save(str(tmp_path), create_model_card=False)
    assert loaded(tmp_path).identity == identity != loaded(tmp_path, Window(288, 96)).identity
    next(model.parameters()).data += 0.01
    model.save(str(tmp_path), create_model_card=False)
    assert loaded(tmp_path).identity != identity


def test_a_model_of_static_word_vectors_works_too(tiny_model, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    static = StaticEmbedding(SentenceTransformer(tiny_model).tokenizer, embedding_dim=16)
    SentenceTransformer(modules=[static]).save(str(tmp_path), create_model_card=False)
    first, reordered, other = unit_vectors(loaded(tmp_path).encoder, ["w1 w2", "w2 w1", "w3"])
    assert first @ reordered == pytest.approx(1, abs=0.01) != first @ other


def test_an_update_encodes_only_what_is_new_and_equals_a_fresh_run(semantic, news, hashing, tmp_path):
    articles, encoder = news(0).sort("date"), hashing()
    study = semantic(articles[:100], hashing())
    updated = mediastorm.update(study.path, articles[100:], encoder=encoder, until="stories", progress=False).articles
    assert len(encoder.asked) == SAMPLE_TEXTS + 50
    fresh = mediastorm.run(
        articles, tmp_path / "fresh", method="semantic", encoder=hashing(), until="stories", opening_characters=10_000
    )
    assert updated.equals(fresh.articles)
    assert mediastorm.update(study.path, method="lexical", until="stories").settings.neural.model is None
