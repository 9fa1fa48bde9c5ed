"""Following a storm's id as the storm grows, merges and splits. An id holds on to some of its articles: its anchors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from mediastorm.arrays import Array
from mediastorm.errors import InputError
from mediastorm.storms.edits import CannotApply

MOST_ANCHORS = 200
LEAST_HELD = 0.25  # of an id's anchors, for a storm to be its heir
ANCHORS = pl.Schema({"storm_id": pl.String, "content": pl.UInt64, "articles": pl.Int64})


@dataclass(frozen=True)
class Aliases:
    anchors: pl.DataFrame  # of every id that the study has ever given
    contents: pl.Series  # the hash of each counted article
    days: Array

    def with_storms(self, storms: dict[str, Array]) -> "Aliases":
        """Anchor some ids anew."""
        parts = [
            pl.select(
                storm_id=pl.lit(name),
                content=self.contents.gather(rows[:: -(-len(rows) // MOST_ANCHORS)]),
                articles=len(rows),
            ).cast(ANCHORS)
            for name, rows in storms.items()
        ]
        older = self.anchors.filter(~pl.col("storm_id").is_in(list(storms)))
        return Aliases(pl.concat([older, *parts]), self.contents, self.days)

    def table(self, storms: dict[str, Array]) -> pl.DataFrame:
        """Return each earlier id as an `alias`, with the storm that now has most of its articles, if any has."""
        heirs = pl.Series(list(storms), dtype=pl.String).gather(
            np.repeat(np.arange(len(storms)), [*map(len, storms.values())])
        )
        owners = pl.DataFrame({"heir": heirs, "row": np.concatenate([[], *storms.values()]).astype(np.uint32)})
        past = self._rows.filter(~pl.col("storm_id").is_in(list(storms)))
        votes = past.join(owners, on="row", how="left").group_by("storm_id", "heir").len()
        enough = pl.when(pl.col("len") >= LEAST_HELD * pl.col("len").sum().over("storm_id")).then("heir")
        ranked = votes.with_columns(enough).sort(pl.col("heir").is_null(), -pl.col("len").cast(pl.Int64), "heir")
        return ranked.unique("storm_id", keep="first").select(alias="storm_id", storm_id="heir").sort("alias")

    def follow(self, name: str, storms: dict[str, Array]) -> str:
        """Return the storm that an edit of an earlier id is meant for."""
        own = self._rows.filter(storm_id=name)
        if own.is_empty():
            raise InputError(f"{name} was never a storm's id in this study. `mediastorm storms STUDY` lists the ids.")
        heir: str | None = self.table(storms).filter(alias=name)["storm_id"].item()
        if heir is None:
            raise CannotApply(f"{name} is not a storm now")
        days, heir_days = self.days[own["row"].drop_nulls().to_numpy()], self.days[storms[heir]]
        if np.sum((heir_days >= days.min()) & (heir_days <= days.max())) > 2 * own["articles"][0]:
            raise CannotApply(f"{name} is now only a small part of {heir}")
        return heir

    @cached_property
    def _rows(self) -> pl.DataFrame:
        rows = self.contents.to_frame("content").with_row_index("row")
        return self.anchors.join(
            rows.filter(pl.col("content").is_in(self.anchors["content"].implode())), on="content", how="left"
        )
