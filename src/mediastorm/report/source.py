"""What a report reads of a study."""

from typing import Protocol

import polars as pl

from mediastorm.corpus.audit import Audit
from mediastorm.settings import Settings
from mediastorm.storage.manifest import Manifest
from mediastorm.wording import percent


class Source(Protocol):
    settings: Settings
    manifest: Manifest

    @property
    def audit(self) -> Audit: ...

    def scan(self, table: str) -> pl.LazyFrame: ...

    def table(self, name: str, by: str | None = None) -> pl.DataFrame:
        """Raise an InputError that says why, if the table was not made."""

    def why_not(self, name: str) -> str | None: ...

    def note(self, name: str) -> str | None: ...

    def describe_stories(self) -> str: ...

    def why_no_storm(self) -> list[str]: ...


def without_text(storms: pl.DataFrame) -> pl.DataFrame:
    """Drop the headlines of storms or candidates, since an article's opening stands in for a missing one.

    A label is a short phrase or key terms, and is a whole headline only where there are no key terms.
    """
    quoted = pl.col("headlines").list.contains(pl.col("label")) & (pl.col("key_terms").list.len() == 0)
    return storms.with_columns(label=pl.when(quoted).then("storm_id").otherwise("label")).drop("headlines")


def listed_storms(source: Source) -> pl.DataFrame:
    """Return all that is known of each storm, and the `anchor` of its view."""
    storms = without_text(source.table("storms")).with_columns(anchor="storm-" + pl.col("storm_id"))
    if source.why_not("storm_list"):
        return storms
    more = source.table("storm_list").select("storm_id", pl.exclude(storms.columns))
    return storms.join(more, on="storm_id", how="left", maintain_order="left")


def scope_caveat(storms: pl.DataFrame) -> str:
    known = (storms["known_scope_share"] * storms["articles"]).sum() / int(storms["articles"].sum())
    return f"The national share counts the {percent(float(known))} of storm articles whose outlet’s scope is known."
