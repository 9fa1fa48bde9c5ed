"""From surges to matters: all the coverage of one thing, from its onset to its end."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mediastorm.arrays import Array
from mediastorm.compiled import compiled
from mediastorm.settings import Surges
from mediastorm.storms.coverage import REACH_DAYS, Coverage, groups_of, only
from mediastorm.storms.joining import alike_pairs, merge_into_larger, overlapping_pairs
from mediastorm.storms.matching import match_own_stories, match_signatures
from mediastorm.storms.memo import Memo
from mediastorm.storms.signatures import TermProfiles
from mediastorm.storms.tracing import trace, trim, without_early_strays

ROUNDS = 2  # the second signature, taken from all that the first found, covers a matter's other phases
ALIKE_FACTOR = 1.5  # whole matters have more words in common than surges do, so joining them takes more
NEARLY = 0.8  # a matter that nearly rises keeps its articles, which would else be pressed into a storm


@dataclass(frozen=True)
class Matters:
    """Groups of articles, and how far each stands out from the usual."""

    members: sparse.csr_array
    rises: Array  # its peak over its usual level: NaN if no other days show that, and infinite if it was not followed
    novelties: Array  # the share of the use of its main terms that is above their usual level

    @classmethod
    def unmeasured(cls, members: sparse.csr_array) -> "Matters":
        return cls(members, *np.full((2, members.shape[0]), np.inf))

    def __len__(self) -> int:
        return len(self.rises)

    @property
    def sizes(self) -> Array:
        return np.asarray(np.diff(self.members.indptr))

    def take(self, wanted: Array) -> "Matters":
        return Matters(self.members[np.flatnonzero(wanted)], self.rises[wanted], self.novelties[wanted])

    def merged(self, left: Array, right: Array) -> "Matters":
        """Fold groups into their larger partners, whose figures hold, and leave each article to its best match."""
        members, (hosts, leading) = self.members, merge_into_larger(self.sizes, left, right)
        shared_out = _share_out(members.indptr, members.indices, members.data, hosts, len(leading), members.shape[1])
        members = sparse.csr_array(shared_out, (len(leading), members.shape[1]))
        return Matters(members, self.rises[leading], self.novelties[leading])


def follow_matters(
    seeds: sparse.csr_array, profiles: TermProfiles | None, coverage: Coverage, settings: Surges, memo: Memo
) -> tuple[Matters, list[Matters]]:
    """Return the matters that rose, which share no article, and those that did not."""
    risen, flat = Matters.unmeasured(seeds), []
    for number in range(ROUNDS):
        if not len(risen):
            break
        of_round = memo.within(f"round-{number}")
        followed = _follow(risen.members, profiles, coverage, settings, of_round)
        rose = followed.sizes > 0
        flat.append(replace(followed, members=risen.members).take(~rose))
        risen = followed.take(rose)
        risen = risen.merged(*overlapping_pairs(risen.members, settings.join_overlap))
        risen = risen.take(risen.sizes >= settings.min_surge_articles)
        risen = replace(risen, members=trim(risen.members, coverage, settings))
        risen = join_alike(risen, profiles, ALIKE_FACTOR * settings.join_similarity, of_round)
    risen = replace(risen, members=without_early_strays(risen.members, coverage))
    return risen.take(risen.sizes > 0), flat


def join_alike(matters: Matters, profiles: TermProfiles | None, least: float, memo: Memo) -> Matters:
    """Largest first, let each group take in the free ones that are like it in words and in timing."""
    if not profiles or not len(matters):
        return matters
    return matters.merged(*alike_pairs(matters.members, profiles, least, memo.within("alike")))


def _follow(
    seeds: sparse.csr_array, profiles: TermProfiles | None, coverage: Coverage, settings: Surges, memo: Memo
) -> Matters:
    """Return each seed's matter. One that did not rise has its figures, and no article."""

    def work_out(groups: Array) -> Matters:
        some = seeds[groups]
        matches = match_signatures(some, profiles, settings, memo) if profiles else match_own_stories(some, coverage)
        members, rises = trace(some, matches, coverage, settings)
        rose = (rises >= NEARLY * settings.min_rise) & (matches.novelties >= NEARLY * settings.min_novelty)
        return Matters(only(members, rose[groups_of(members)]), rises, matches.novelties)

    if not profiles:  # the user's coding is no part of a key
        return work_out(np.arange(seeds.shape[0]))
    return memo.recall("matters", memo.keys(seeds, coverage.spans(seeds)[1] + REACH_DAYS), Matters, work_out)


@compiled
def _share_out(
    indptr: Array, rows: Array, scores: Array, hosts: Array, host_count: int, articles: int
) -> tuple[Array, Array, Array]:
    """Return a CSR matrix that gives each article to the host of the first group where it scores best, sign aside."""
    owners, best = np.zeros(articles, np.int32), np.zeros(articles, np.float32)
    for group in range(len(hosts)):
        for entry in range(indptr[group], indptr[group + 1]):
            if abs(scores[entry]) > abs(best[rows[entry]]):
                owners[rows[entry]], best[rows[entry]] = hosts[group] + 1, scores[entry]
    starts = np.zeros(host_count + 2, np.int32)
    for owner in owners:
        starts[owner + 1] += owner > 0
    for host in range(host_count):
        starts[host + 2] += starts[host + 1]
    kept_rows, kept_scores = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for row, owner in enumerate(owners):
        if owner:
            kept_rows[starts[owner]], kept_scores[starts[owner]] = row, best[row]
            starts[owner] += 1
    return kept_scores, kept_rows, starts[:-1]
