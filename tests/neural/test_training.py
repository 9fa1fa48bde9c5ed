import json

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import mediastorm
from mediastorm import InputError
from mediastorm.cli.command import app
from mediastorm.corpus.rated import read_rated
from mediastorm.settings import Reading, Settings
from mediastorm.vectors.neural.folds import NAMES, splits

QUICK = {"learning_rate": 0.01, "batch_pairs": 10, "head_tokens": 4, "tail_tokens": 2, "progress": False}


def articles_in(pairs):
    return set(pairs.select(NAMES).unpivot()["value"].drop_nulls())


@pytest.mark.parametrize("seed", range(5))
def test_no_article_is_on_both_sides_and_translations_are_never_scored(seed):
    def pairs(language, count):
        ids = np.random.default_rng([seed, count]).integers(300, size=(2, count)).astype(str)
        texts = {side: [f"{language} {each}" for each in row] for side, row in zip(NAMES, ids, strict=False)}
        return pl.DataFrame(texts | {"first_id": ids[0], "second_id": ids[1]})

    english, translated = pairs("english", 100), pairs("translated", 60)
    folds = list(splits(english, translated, 5))
    assert pl.concat(held_out for _, held_out in folds).sort(NAMES).equals(english.sort(NAMES))
    for learnt, held_out in folds:
        assert not articles_in(learnt) & articles_in(held_out)
        assert 0 < learnt["first"].str.starts_with("translated").sum() < 60


def test_semevals_layout_reads_as_the_plain_table_does(rated, tmp_path, caplog):
    for pair_id, *texts in rated.select("pair_id", "text1", "text2").rows()[1:]:
        for name, text in zip(pair_id.split("_"), texts, strict=True):
            (tmp_path / "articles" / name[-2:]).mkdir(parents=True, exist_ok=True)
            (tmp_path / "articles" / name[-2:] / f"{name}.json").write_text(json.dumps({"title": "", "text": text}))
    languages = {"url1_lang": pl.lit("en"), "url2_lang": pl.Series(["en"] * 80 + ["de"] * 10)}
    table = rated.select(**languages, pair_id="pair_id", link1=pl.lit("a"), link2=pl.lit("b"), Overall="Overall")
    table.write_csv(tmp_path / "pairs.csv")
    found = read_rated(tmp_path / "pairs.csv", tmp_path / "articles", "en", Reading())
    assert found.equals(read_rated(rated[1:80], None, "en", Reading()))
    assert found["similarity"].sum() == (rated[1:80]["Overall"] == 1).sum()
    assert "79 of 80 pairs with both texts" in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop("Overall"), "has no rating"),
        (lambda table: table.rename({"Overall": "similarity"}), "'4.0' as a pair's similarity"),
        (lambda table: table.with_columns(Overall=None), "a number from 1 to 4"),
        (lambda table: table.drop("text2"), "--articles"),
        (lambda table: table.with_columns(Overall=2), "ratings that differ"),
        (lambda table: table.clear(), "no pair"),
    ],
)
def test_unusable_pairs_are_refused(rated, change, message):
    with pytest.raises(InputError, match=message):
        mediastorm.evaluate(change(rated))


def test_a_step_is_that_of_the_librarys_cosine_loss(tiny_model, rated):
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.losses import CosineSimilarityLoss

    from mediastorm.vectors.neural import tuning, windows

    still = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    ours, theirs = (SentenceTransformer(tiny_model, device="cpu", config_kwargs=still) for _ in range(2))
    pairs = rated[:5].select(first="text1", second="text2", similarity=(4 - pl.col("Overall")) / 3)
    tuning.fine_tune(
        ours, pairs, windows.Window(288, 96), Settings.of({"learning_rate": 0.01, "full_precision": True}), seed=0
    )
    for rate, optimiser in zip((0.01, 0.005), [torch.optim.Adam(theirs.parameters())] * 2, strict=True):
        optimiser.param_groups[0]["lr"] = rate
        sides = [theirs.preprocess(pairs[side].to_list()) for side in ("first", "second")]
        CosineSimilarityLoss(theirs)(sides, torch.tensor(pairs["similarity"].to_list())).backward()
        optimiser.step()
        optimiser.zero_grad()
    texts = rated["text1"].to_list()
    assert ours.encode(texts) == pytest.approx(theirs.encode(texts), abs=2e-3)


def test_training_raises_held_out_r_and_the_folder_is_a_tuned_model(tiny_model, entity_model, rated, news, tmp_path):
    trained = mediastorm.train(rated, tmp_path / "model", model=tiny_model, folds=3, seeds=2, **QUICK)
    gain, runs = trained.gain.row(0, named=True), trained.runs
    assert gain["pairs"] == 90
    assert 0 < gain["low"] < gain["gain"] < gain["high"]
    by_seed = [runs.filter(seed=seed)["r"].mean() for seed in (0, 1)]
    assert trained.seeds.select("mean_r", "max_r").row(0) == pytest.approx((np.mean(by_seed), max(by_seed)))
    assert by_seed[0] != by_seed[1]
    assert (tmp_path / "model" / "lengths.svg").read_text(encoding="utf-8").startswith("<svg")

    assert mediastorm.evaluate(rated, method="paper", model=trained.path)["r"].item() > gain["stock_r"] + 0.2
    options = {"method": "paper", "model": trained.path, "entity_model": entity_model, "until": "stories"}
    assert mediastorm.run(news(0, 30), tmp_path / "study", **options).settings.paper.pair_similarity == 0.9
    with pytest.raises(InputError, match="left alone"):
        mediastorm.train(rated, tmp_path / "model", model=tiny_model)


def test_the_ablation_has_the_rows_of_table_3(tiny_model, rated, tmp_path):
    options = {"model": tiny_model, "folds": 2, "one_fold": True, "ablation": True} | QUICK
    trained = mediastorm.train(rated[:40], tmp_path / "a", translated=rated[40:], **options)
    rows = [(4, 2, True), (3, 3, True), (6, 0, True), (4, 2, False)]
    assert trained.ablation.select("head", "tail", "translated").rows() == rows
    assert trained.runs["pairs"].to_list() == [20] * 4
    again = mediastorm.train(rated[:40].reverse(), tmp_path / "b", translated=rated[40:], **options)
    assert again.predictions.equals(trained.predictions)


def test_the_command_scores_on_test_pairs(tiny_model, rated, tmp_path):
    rated[:60].write_csv(tmp_path / "train.csv")
    rated[50:].write_csv(tmp_path / "test.csv")
    files = [str(tmp_path / name) for name in ("train.csv", "test.csv", "model")]
    result = CliRunner().invoke(app, ["train", files[0], "--test", files[1], "-o", files[2], "--model", tiny_model])
    assert "Table 1" in result.stdout, result.exception
    assert pl.read_csv(tmp_path / "model" / "runs.csv")["pairs"].to_list() == [40]
