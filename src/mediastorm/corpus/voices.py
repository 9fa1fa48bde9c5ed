"""Voices: sets of outlets that share most of their copy, as the sites of one chain do."""

import numpy as np
import polars as pl

from mediastorm.arrays import Array


def voices_of(outlets: Array, originals: Array) -> Array:
    """Return each outlet's voice: itself, or the larger outlet whose copy makes up most of its own.

    `originals` has, for each article, the row of the first one with its text.
    """
    sizes = np.bincount(outlets)
    voices, shared = np.arange(len(sizes)), np.bincount(originals)[originals] > 1
    articles = pl.DataFrame({"outlet": outlets[shared], "text": originals[shared], "size": sizes[outlets[shared]]})
    led = articles.with_columns(lead=pl.col("outlet").sort_by("size", -pl.col("outlet")).last().over("text"))
    leads = (
        led.filter(pl.col("lead") != pl.col("outlet"))
        .group_by("outlet", "size", "lead")
        .len()
        .sort("len", -pl.col("lead"))
    )
    following = (
        leads.group_by("outlet", "size").agg(pl.sum("len"), pl.last("lead")).filter(2 * pl.col("len") > pl.col("size"))
    )
    voices[following["outlet"].to_numpy()] = following["lead"].to_numpy()
    while (voices != voices[voices]).any():
        voices = voices[voices]
    return voices
