import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import pair_confusion_matrix
from typer.testing import CliRunner

import mediastorm
from mediastorm import InputError
from mediastorm.cli.command import app
from mediastorm.metrics.clusters import bcubed, pairwise
from mediastorm.metrics.correlation import pearson, r_interval
from mediastorm.pipeline.models.encoder import SAMPLE_TEXTS


@pytest.mark.parametrize("seed", range(5))
def test_pairwise_scores_are_scikit_learns(seed):
    labels, groups = np.random.default_rng(seed).integers(6, size=(2, 80))
    (_, wrong), (missed, right) = pair_confusion_matrix(labels, groups)
    score = pairwise(labels, groups)
    assert (score.precision, score.recall) == pytest.approx((right / (right + wrong), right / (right + missed)))


def test_a_merge_with_the_other_part_counts_against_this_one():
    for measure, precision in ((bcubed, 1 / 2), (pairwise, 1 / 3)):
        assert measure([0, 0, 1, 1], [0, 0, 0, 0], [True, True, False, False]).precision == precision


def test_the_interval_of_r_is_near_fishers_and_that_of_a_gain_is_paired():
    ratings, noise, more = np.random.default_rng(0).normal(size=(3, 400))
    scores, expected = ratings + noise, stats.pearsonr(ratings + noise, ratings)
    assert pearson(scores, ratings) == pytest.approx(expected.statistic)
    assert r_interval(scores, ratings) == pytest.approx(expected.confidence_interval(), abs=0.015)
    low, high = r_interval(scores, ratings, baseline=scores + more / 100)
    assert 0 < high - low < 0.005


def test_a_study_is_scored_on_its_labelled_articles_alone(news, tmp_path):
    articles = news(0).with_columns(pl.col("subject").replace(0, None))
    study = mediastorm.run(articles, tmp_path / "study", until="stories", progress=False)
    labelled = study.articles.drop_nulls("subject")
    scores = mediastorm.evaluate(study, "subject")
    assert scores["articles"][0] == labelled.height < 150
    assert scores["f1"].to_list() == [each(labelled["subject"], labelled["story_id"]).f1 for each in (bcubed, pairwise)]
    assert mediastorm.evaluate(articles, "subject", progress=False).equals(scores)
    assert mediastorm.evaluate(study, "subject", link_days=7, progress=False).equals(scores)
    printed = CliRunner().invoke(app, ["evaluate", str(study.path), "--labels", "subject"]).stdout
    assert f"{scores['f1'][0]:.3f}" in printed
    with pytest.raises(InputError, match=r"Give one of: .*subject"):
        mediastorm.evaluate(articles, "topic")


def test_tuning_finds_a_better_threshold_and_leaves_the_study_and_its_vectors(news, hashing, tmp_path):
    encoder, options = hashing(), {"method": "semantic", "neural_weight": 1, "neural_similarity": 0.95}
    study = mediastorm.run(news(0), tmp_path, encoder=encoder, until="stories", progress=False, **options)
    encoder.asked.clear()
    tuned = mediastorm.evaluate(study, "subject", tune=True, encoder=encoder, progress=False).filter(measure="bcubed")
    assert tuned["part"].to_list() == ["tuning", "held out"]
    assert tuned["articles"].sum() == 150
    assert tuned["f1"].min() > mediastorm.evaluate(study, "subject")["f1"][0] + 0.2
    assert tuned["neural_similarity"][0] < 0.8
    assert len(set(encoder.asked)) == SAMPLE_TEXTS
    assert mediastorm.open(tmp_path).manifest == study.manifest


def test_rated_pairs_are_scored_by_r(rated, hashing):
    encoder = hashing()
    first, second = (np.array(encoder.encode(rated[side].to_list())) for side in ("text1", "text2"))
    cosines = (first * second).sum(axis=1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)
    found = mediastorm.evaluate(rated, method="semantic", neural_weight=1, encoder=encoder)
    assert found["r"].item() == pytest.approx(-stats.pearsonr(cosines, rated["Overall"]).statistic, abs=1e-3)
    assert mediastorm.evaluate(rated)["low"].item() > 0.4
