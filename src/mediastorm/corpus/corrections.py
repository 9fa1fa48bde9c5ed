"""Telling which articles of a new input are corrected versions of those that a study has."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from mediastorm.corpus.duplicates import NO_CORRECTIONS, NOTICE_HEADLINES
from mediastorm.errors import InputError
from mediastorm.wording import count

Changed = Literal["corrections", "additions"]  # the user's word on what a file's new articles are
_LINKLESS = pl.col("page").is_null()
_TIMED = pl.col("has_time") & (pl.col("date") != pl.col("date").dt.truncate("1d"))


@dataclass(frozen=True)
class Edition:
    """An input that takes the place of an earlier one."""

    corrections: pl.DataFrame  # each old version's `content`, and what it is `replaced_by`
    whole: bool  # it has at least half of the study's articles


def edition_of(held: pl.DataFrame, given: pl.DataFrame, same_place: bool, changed: Changed | None) -> Edition | None:
    """Compare two indexes. Return None if the given articles are simply further ones."""
    given = given.unique("content")
    related = held.filter(
        pl.any_horizontal(pl.col(name).is_in(given[name].implode()) for name in ("date", "body", "link"))
    )
    related = _without_notices(related.unique("content"))
    pairing = _Pairing(related.join(given, on="content", how="anti"), given.join(related, on="content", how="anti"))
    known = given.height - pairing.new.height
    for same in (("outlet", "link"), ("copy",), ("body",)):
        pairing.pair("date", *same)
    recognised = known + pairing.paired
    whole = 2 * recognised >= held.height
    if changed == "additions" or not (same_place or whole or changed):
        return None
    if whole or changed:  # so a date or an outlet can have been corrected too
        pairing.pair("link")
        pairing.pair("copy")
    pairing.old, pairing.new = pairing.old.filter(_LINKLESS), pairing.new.filter(_LINKLESS)
    if restates := 2 * recognised >= given.height:
        pairing.pair("date", "outlet", among=_TIMED)
    if changed:
        pairing.pair("date", "outlet", several=True)
        pairing.pair("date", several=True)
    doubtful = pairing.new.join(pairing.old, on="date", how="semi")
    if not restates and given["day"].sort()[-1] > held["day"][-1]:  # a new day's file may finish the day before
        doubtful = doubtful.filter(pl.col("day") < held["day"][-1])
    if doubtful.height and 2 * (recognised + doubtful.height) >= given.height:
        raise _unclear(doubtful, changed)
    return Edition(pl.concat(pairing.pairs), whole)


@dataclass
class _Pairing:
    old: pl.DataFrame  # the study's articles that the input lacks, and that have no successor yet
    new: pl.DataFrame  # the reverse
    pairs: list[pl.DataFrame] = field(default_factory=lambda: [NO_CORRECTIONS])

    @property
    def paired(self) -> int:
        return sum(map(len, self.pairs))

    def pair(self, *same: str, among: pl.Expr | bool = True, several: bool = False) -> None:
        """Pair an old and a new article that alone share some values, or `several` if there are as many of each."""
        places = {"size": pl.len().over(same), "place": pl.col("content").rank().over(same)}
        old, new = (side.filter(among).select("content", *same, **places) for side in (self.old, self.new))
        found = old.filter(several | (pl.col("size") == 1)).join(new, on=[*same, *places])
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
