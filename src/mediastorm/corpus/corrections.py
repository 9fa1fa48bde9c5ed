"""Telling which articles of a new input are corrected versions of those that a study has."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from mediastorm.corpus.duplicates import NO_CORRECTIONS, NOTICE_HEADLINES, outlet_hash
from mediastorm.errors import InputError
from mediastorm.wording import count

Changed = Literal["corrections", "additions"]  # the user's word on what a file's new articles are
_DAY, _LINKLESS = pl.col("day"), pl.col("page").is_null()
_NO_PAIRS = NO_CORRECTIONS.select("content", "replaced_by")
_TIMED = pl.col("has_time") & (pl.col("date") != pl.col("date").dt.truncate("1d"))


@dataclass(frozen=True)
class Comparison:
    corrections: pl.DataFrame  # each old version's `content`, and what it is `replaced_by`
    restates: bool  # on the days that the study has, it knows most of the input's articles


def compare(held: pl.DataFrame, given: pl.DataFrame, same_place: bool, changed: Changed | None) -> Comparison:
    """Compare an input's index with that of a study's current articles, which is in order of date."""
    given = given.unique("content").sort("date")
    related = held.filter(
        pl.any_horizontal(pl.col(name).is_in(given[name].implode()) for name in ("date", "body", "link"))
    )
    related = _without_notices(related.unique("content"))
    pairing = _Pairing(related.join(given, on="content", how="anti"), given.join(related, on="content", how="anti"))
    for same in (("link",) if same_place else ("link", "outlet"), ("copy",), ("body",)):
        pairing.pair("date", *same)
    overlap = given.filter(held["day"][-1] >= _DAY).height
    restates = 2 * (given.height - pairing.new.height) >= max(overlap, 1)
    if changed == "additions":
        return Comparison(_NO_PAIRS, restates)
    # A collector's next file restates too, but moves on. There a changed page is a repeat, as in a fresh run.
    moves_on = given["date"][0] > held["date"][0] and given["date"][-1] > held["date"][-1]
    if not (same_place or changed or (restates and not moves_on)):
        pairing.pairs = [_NO_PAIRS]
    elif restates or changed:  # so a date or an outlet can have been corrected
        for same in ("link",), ("copy",):
            pairing.pair(*same, old=_DAY.is_between(given["day"][0], given["day"][-1]))
            pairing.pair(*same, new=held["day"][-1] > _DAY)
    if restates or same_place or changed:
        _pair_the_linkless(pairing, restates, changed)
        if (doubtful := _doubtful(pairing, restates, overlap, held["day"][-1], given["day"][-1])).height:
            raise _unclear(doubtful, changed)
    return Comparison(pl.concat(pairing.pairs), restates)


def _pair_the_linkless(pairing: "_Pairing", restates: bool, changed: Changed | None) -> None:
    pairing.old, pairing.new = pairing.old.filter(_LINKLESS), pairing.new.filter(_LINKLESS)
    if restates:
        pairing.pair("date", "outlet", new=_TIMED)
    if changed:
        pairing.pair("date", "outlet", several=True)
        pairing.pair("date", several=True)


def _doubtful(
    pairing: "_Pairing", restates: bool, overlap: int, last_held: dt.date, last_given: dt.date
) -> pl.DataFrame:
    """Return the new articles that could as well be versions of old ones as further ones."""
    if restates:
        return pairing.new.join(pairing.old, on="date", how="semi")
    old, new = (
        side.with_columns(words=side["copy"] ^ outlet_hash(side["outlet"])) for side in (pairing.old, pairing.new)
    )
    alike = pl.concat(new.join(old, on=["date", same], how="semi") for same in ("outlet", "words")).unique("content")
    if last_given > last_held:  # a new day's file may finish the day before
        alike = alike.filter(_TIMED | (last_held > _DAY))
    return alike if 2 * alike.height >= overlap else alike.clear()


@dataclass
class _Pairing:
    old: pl.DataFrame  # the study's articles that the input lacks, and that have no successor yet
    new: pl.DataFrame  # the reverse
    pairs: list[pl.DataFrame] = field(default_factory=lambda: [_NO_PAIRS])

    def pair(self, *same: str, old: pl.Expr | bool = True, new: pl.Expr | bool = True, several: bool = False) -> None:
        """Pair an old and a new article that alone share some values, or `several` if there are as many of each."""
        places = {"size": pl.len().over(same), "place": pl.col("content").rank().over(same)}
        left, right = (side.select("content", *same, **places) for side in (self.old.filter(old), self.new.filter(new)))
        found = left.filter(several | (pl.col("size") == 1)).join(right, on=[*same, *places])
        self.pairs.append(found.select("content", replaced_by="content_right"))
        self.old = self.old.join(found, on="content", how="anti")
        self.new = self.new.join(found, left_on="content", right_on="content_right", how="anti")


def _without_notices(index: pl.DataFrame) -> pl.DataFrame:
    """A paywall's notice or a section's link tells no article from another."""
    headlines = {"body": pl.col("copy").n_unique().over("body"), "link": pl.col("page").n_unique().over("link")}
    return index.with_columns(pl.when(number < NOTICE_HEADLINES).then(name) for name, number in headlines.items())


def _unclear(doubtful: pl.DataFrame, changed: Changed | None) -> InputError:
    outlet, day = doubtful.sort("date", "outlet").select("outlet", "day").row(0)
    remedy = (
        "There are more of one than of the other, so they cannot be paired. Run the corrected files into a new folder."
        if changed
        else "Pass --changed corrections if they replace those, or --changed additions if they are further ones."
    )
    return InputError(
        f"cannot tell whether the input was corrected or is a new one, so nothing was changed. It has "
        f"{count(doubtful.height, 'new article')} with no link, such as one of {outlet} on {day}, and lacks "
        f"articles of the same dates that the study has.\n{remedy}"
    )
