import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from mediastorm.analyses import lda
from mediastorm.analyses.tables import make_all
from mediastorm.analyses.topic_skew import gini
from mediastorm.vectors.sparse import Vectors


def test_lda_recovers_the_topics_and_shares_that_made_a_corpus():
    rng = np.random.default_rng(0)
    topics, shares = rng.dirichlet(np.full(200, 0.05), 5), rng.dirichlet(np.full(5, 0.5), 600)
    counts = rng.multinomial(np.r_[0, np.full(599, 150)], shares @ topics)
    articles = Vectors.of(np.arange(1, 201, dtype=np.uint64), sparse.csr_array(counts))
    inferred = lda.infer(lda.fit(articles.take(slice(400)), 5, seed=1), articles)
    assert not inferred[0].any()
    assert inferred[1:].sum(axis=1) == pytest.approx(1, abs=1e-4)
    order = linear_sum_assignment(-shares.T @ inferred)[1]
    assert np.abs(inferred[400:, order] - shares[400:]).mean() < 0.03


def test_gini_is_half_the_relative_mean_difference():
    shares = np.random.default_rng(0).dirichlet(np.ones(7))
    assert gini(shares) == pytest.approx(np.abs(shares[:, None] - shares).mean() / shares.mean() / 2)


def test_storm_articles_are_set_against_all_others_that_have_a_topic(inputs):
    rows = [{"topic": topic, "storm": 0} for topic in (1, 1, 1, 2, 0)] + [{"topic": topic} for topic in (1, 2, 2, 2, 0)]
    outcomes = make_all(inputs(rows))
    shares = outcomes["topic_shares"].table["topic", "storms", "storm_share", "other_share", "difference"]
    assert shares.rows() == [(1, 1, 0.75, 0.25, 0.5), (2, 0, 0.25, 0.75, -0.5)]
    skew = outcomes["topic_skew"].table
    assert skew["measure", "other", "storm"].rows() == [("gini", 0.25, 0.25), ("distance", 0, 0.5)]
    assert skew["chance"][1] == pytest.approx(0.25 * 0.5, abs=0.03)  # it draws topic 1 one time in four
    assert "fewer than 10 storms" in outcomes["topic_skew"].note
