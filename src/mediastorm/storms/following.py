"""Following surges to their matters."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.settings import Surges
from mediastorm.storms.constants import ALIKE_FACTOR, NEARLY, REACH_DAYS, ROUNDS
from mediastorm.storms.coverage import Coverage, groups_of
from mediastorm.storms.joining import alike_pairs, overlapping_pairs
from mediastorm.storms.matching import match_own_stories, match_signatures
from mediastorm.storms.matters import Matters
from mediastorm.storms.news import News
from mediastorm.storms.signatures import signatures_of
from mediastorm.storms.tracing import trace, trim, without_early_strays

Follow = Callable[[sparse.csr_array, News, Surges], Matters]


def follow_seeds(seeds: sparse.csr_array, news: News, settings: Surges) -> Matters:
    """Return each seed's matter. One that did not rise has its figures, and no article.

    A seed's matter depends on no other seed, and on no day after `last_days_followed`.
    """
    coverage = news.coverage
    if news.vectors:
        signatures = signatures_of(seeds, news, settings.signature_terms)
        matches = match_signatures(signatures, coverage.reaches(seeds), news, settings.match_similarity)
        novelties = signatures.novelties.astype(np.float64)
    else:
        matches, novelties = match_own_stories(seeds, coverage), np.ones(seeds.shape[0])
    matters = trace(seeds, matches, novelties, coverage, settings)
    rose = (matters.rises >= NEARLY * settings.min_rise) & (novelties >= NEARLY * settings.min_novelty)
    return matters.only(rose[groups_of(matters.members)])


def last_days_followed(seeds: sparse.csr_array, coverage: Coverage) -> Array:
    return coverage.spans(seeds)[1] + REACH_DAYS


def follow_surges(surges: Matters, news: News, settings: Surges, follow: Follow) -> tuple[Matters, list[Matters]]:
    """Return the matters that rose, which share no article, and those that did not."""
    risen, flat = surges, []
    for _ in range(ROUNDS):
        if not len(risen):
            break
        followed = follow(risen.members, news, settings)
        rose = followed.sizes > 0
        flat.append(replace(followed, members=risen.members, narrow=risen.narrow).take(~rose))
        risen = followed.take(rose)
        risen = risen.merged(*overlapping_pairs(risen.members, settings.join_overlap))
        risen = trim(risen.take(risen.sizes >= settings.min_surge_articles), news.coverage, settings)
        risen = join_alike(risen, news, ALIKE_FACTOR * settings.join_similarity)
    risen = without_early_strays(risen, news.coverage)
    return risen.take(risen.sizes > 0), flat


def join_alike(matters: Matters, news: News, least: float) -> Matters:
    """Largest first, let each group take in the free ones that are like it in words and in timing."""
    return matters.merged(*alike_pairs(matters.members, news, least)) if news.vectors and len(matters) else matters
