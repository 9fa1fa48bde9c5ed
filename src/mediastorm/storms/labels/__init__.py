"""Naming groups of articles from their headlines."""

import numpy as np
import polars as pl

from mediastorm.storms.constants import CENTRAL_HEADLINES, LABEL_TERMS
from mediastorm.storms.labels.headlines import Headlines
from mediastorm.storms.labels.key_terms import key_terms
from mediastorm.storms.labels.phrases import event_phrases


def describe(
    members: pl.DataFrame, background: pl.Series, language: str, storms: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Return each group's label, key terms and most central headlines.

    `members` has a `group` and a `title` in each row. `background` is a sample of the whole corpus's headlines.
    A label is the first key terms. Groups that also have the `group`, `day` and `title` of all their articles in
    `storms`, and a `day` in `members`, get a phrase that tells their event if there is one.

    What a group gets does not depend on which others are described with it.
    """
    members = members.sort("group", maintain_order=True)
    headlines = Headlines.of(members, background, language)
    table = _central(members, headlines).join(key_terms(headlines), on="place", how="left")
    labels = [pl.col("key_terms").list.head(LABEL_TERMS).list.join(", "), pl.col("headlines").list.first()]
    if storms is not None and storms.height:
        table = table.join(event_phrases(headlines, members, storms), on="group", how="left")
        labels.insert(0, pl.col("phrase"))
    label, terms = pl.coalesce(labels).alias("label"), pl.col("key_terms").fill_null([])
    return table.select("group", label, terms, "headlines").sort("group")


def _central(members: pl.DataFrame, headlines: Headlines) -> pl.DataFrame:
    rarity = headlines.rarity * headlines.counted
    shared, own = (np.bincount(headlines.title_of, rarity * by, members.height) for by in (headlines.weights, rarity))
    # The constant keeps a bare name from passing for the best headline. Rounding makes ties the same on any machine.
    likeness = (shared / np.sqrt(own + 200)).round(6)
    return (
        members.with_columns(place=headlines.group_of)[np.lexsort((-likeness, headlines.group_of))]
        .filter(pl.struct("place", "title").is_first_distinct())
        .group_by("place")
        .agg(pl.first("group"), headlines=pl.col("title").head(CENTRAL_HEADLINES))
    )
