import datetime as dt

import numpy as np
import polars as pl
import pytest

from mediastorm.analyses.inputs import AnalysisInputs
from mediastorm.corpus.outlet_matching import describe_outlets
from mediastorm.corpus.outlet_tables import read_outlet_tables
from mediastorm.settings import Analyses, Reading, StormRule

USUAL = {"day": 0, "hour": None, "outlet": "a", "storm": None, "story": None, "topic": 1, "wire": False}
USUAL |= {"confident": True, "distinct": True}


def _material(rows, outlets=None, cut_off=(), topics=2, **more):
    """Build inputs from articles that differ from USUAL. Each is its own story, and every storm is on topic 1."""
    given = pl.DataFrame([USUAL | row for row in rows], infer_schema_length=None)
    names = given["outlet"].unique().sort()
    articles = (
        given.with_columns(
            date=pl.lit(dt.datetime(1970, 1, 1, tzinfo=dt.UTC))
            + pl.duration(days="day", hours=pl.col("hour").cast(pl.Int64).fill_null(0)),
            has_time=pl.col("hour").is_not_null(),
            outlet=pl.col("outlet").rank("dense") - 1,
            story=pl.col("story").fill_null(1000 + pl.int_range(pl.len())),
            article_id=pl.int_range(pl.len()).cast(pl.String),
        )
        .cast(dict.fromkeys(["day", "outlet", "storm"], pl.Int32))
        .sort("date", maintain_order=True)
    )
    members = articles.drop_nulls("storm")
    storms = members.group_by("storm").agg(onset=pl.min("day")).sort("storm")
    storm_id = pl.format("s{}", "storm")
    counts = {
        name: np.bincount(table["outlet"], minlength=len(names))
        for name, table in (("articles", articles), ("storm_articles", members))
    }
    return AnalysisInputs(
        articles,
        members,
        storms.with_columns(storm_id=storm_id, label=storm_id, cut_off=pl.col("storm").is_in(cut_off), topic=1),
        describe_outlets(
            names.to_frame().with_columns(**counts), outlets and read_outlet_tables(pl.DataFrame(outlets), Reading())
        ),
        pl.DataFrame([{"topic": topic, "name": f"t{topic}", "terms": ["t"]} for topic in range(1, topics + 1)]),
        0,
        np.bincount(articles["day"]) > 0,
        **{"settings": Analyses(), "rule": StormRule()} | more,
    )


@pytest.fixture
def inputs():
    return _material
