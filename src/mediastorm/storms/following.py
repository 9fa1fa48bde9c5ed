"""Following surges to their matters."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.settings import Surges
from mediastorm.storms.constants import ALIKE_FACTOR, NEARLY, QUIET_REACH_DAYS, REACH_DAYS, ROUNDS
from mediastorm.storms.coverage import Coverage, groups_of
from mediastorm.storms.joining import alike_pairs, overlapping_pairs
from mediastorm.storms.matching import match_own_stories, match_signatures
from mediastorm.storms.matters import Matters, members_in
from mediastorm.storms.membership import score_matters
from mediastorm.storms.news import News
from mediastorm.storms.signatures import signatures_of
from mediastorm.storms.slices import join_slices
from mediastorm.storms.tracing import between_sure_ends, trace, trim

Step = Callable[[sparse.csr_array, News, Surges], pl.DataFrame]  # gives a row for each group
Follow = Callable[[Step, sparse.csr_array, News, Surges], pl.DataFrame]  # takes a step, or remembers what it gave


def afresh(step: Step, groups: sparse.csr_array, news: News, settings: Surges) -> pl.DataFrame:
    return step(groups, news, settings)


def follow_seeds(seeds: sparse.csr_array, news: News, settings: Surges) -> pl.DataFrame:
    """Return the table of each seed's matter. One that did not rise has its figures, and no article.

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
    return matters.only(rose[groups_of(matters.members)]).table()


def last_days_followed(step: Step, groups: sparse.csr_array, coverage: Coverage) -> Array:
    return np.asarray(coverage.spans(groups)[1] + (QUIET_REACH_DAYS if step is score_matters else REACH_DAYS))


def follow_surges(surges: Matters, news: News, settings: Surges, follow: Follow) -> tuple[Matters, list[Matters]]:
    """Return the matters that rose, which share no article, and those that did not."""
    risen, flat = surges, []
    for _ in range(ROUNDS):
        if not len(risen):
            break
        followed = _followed(risen.members, news, settings, follow)
        rose = followed.sizes > 0
        flat.append(replace(followed, members=risen.members).take(~rose))
        risen = _shared_out(followed.take(rose), news, settings)
        risen = join_alike(risen, news, ALIKE_FACTOR * settings.join_similarity)
    return risen.take(risen.sizes > 0), flat


def settle_matters(matters: Matters, news: News, settings: Surges, follow: Follow) -> Matters:
    """Give matters the articles that the model finds to be about them, with mixes split and slices joined."""
    if not (news.vectors and len(matters)):
        return matters
    scored = follow(score_matters, matters.members, news, settings).with_row_index("group")
    parts = scored.explode("parts").drop_nulls().unnest("parts")
    members, is_part = members_in(parts, matters.members.shape[1]), parts["group"].is_duplicated().to_numpy()
    settled = replace(matters.take(parts["group"].to_numpy()), members=members, scored=np.ones(parts.height, np.bool_))
    if is_part.any():  # each has to stand out by itself
        own = _followed(members[is_part], news, settings, follow)
        settled.rises[is_part], settled.novelties[is_part] = own.rises, own.novelties
    settled = join_slices(settled, parts["own_terms"], news, settings)
    settled = between_sure_ends(_shared_out(settled, news, settings))
    return settled.take(settled.sizes > 0)


def _followed(seeds: sparse.csr_array, news: News, settings: Surges, follow: Follow) -> Matters:
    return Matters.of_table(follow(follow_seeds, seeds, news, settings), seeds.shape[1])


def _shared_out(matters: Matters, news: News, settings: Surges) -> Matters:
    matters = matters.merged(*overlapping_pairs(matters.members, settings.join_overlap))
    return trim(matters.take(matters.sizes >= settings.min_surge_articles), news.coverage, settings)


def join_alike(matters: Matters, news: News, least: float) -> Matters:
    """Largest first, let each group take in the free ones that are like it in words and in timing."""
    return matters.merged(*alike_pairs(matters.members, news, least)) if news.vectors and len(matters) else matters
