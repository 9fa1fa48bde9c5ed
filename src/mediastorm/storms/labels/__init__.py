"""Naming groups of articles from their headlines."""

import numpy as np
import polars as pl

from mediastorm.storms.constants import CENTRAL_HEADLINES, LABEL_TERMS
from mediastorm.storms.labels.headlines import Headlines
from mediastorm.storms.labels.key_terms import key_terms


def describe(members: pl.DataFrame, background: pl.Series, language: str) -> pl.DataFrame:
    """Return each group's label, key terms and most central headlines.

    `members` has a `group` and a `title` in each row. `background` is a sample of the whole corpus's headlines.
    What a group gets does not depend on which others are described with it.
    """
    members = members.sort("group", maintain_order=True)
    headlines = Headlines.of(members, background, language)
    return (
        _central(members, headlines)
        .join(key_terms(headlines), on="place", how="left")
        .with_columns(label=pl.col("key_terms").list.head(LABEL_TERMS).list.join(", "))
        .with_columns(pl.col("label").fill_null(pl.col("headlines").list.first()), pl.col("key_terms").fill_null([]))
        .select("group", "label", "key_terms", "headlines")
        .sort("group")
    )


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
