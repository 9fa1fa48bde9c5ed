"""Draw method.png from feeds-2023h1, in the folder that MEDIASTORM_DATA names: python docs/make_method_figure.py"""

import datetime as dt
import os
import tempfile
from pathlib import Path

import polars as pl

import mediastorm
from mediastorm.report.figure import Figure
from mediastorm.report.theme import BLUE, GREY

IN, OUT = "In the storm", "Names him, but is left out"


def figure(study: mediastorm.Study) -> Figure:
    in_storm = pl.col("storm_id").eq_missing(study.search("Berlusconi")["storm_id"][0])
    near = study.articles.filter(pl.col("day").is_between(dt.date(2023, 6, 7), dt.date(2023, 6, 21)))
    shown = near.filter(in_storm | pl.col("title").str.contains("Berlusconi")).select(
        time=pl.col("date").dt.to_string("%FT%TZ"),
        score=pl.when(in_storm).then("storm_score").otherwise(0),
        kind=pl.when(in_storm).then(pl.lit(IN)).otherwise(pl.lit(OUT)),
    )
    time = {"field": "time", "type": "temporal", "title": None, "scale": {"type": "utc", "nice": "day"}}
    panel = {
        "data": {"values": shown.to_dicts()},
        "height": 240,
        "mark": {"type": "circle", "size": 55, "opacity": 0.65},
        "encoding": {
            "x": time | {"axis": {"format": "%-d %B", "tickCount": 6}},
            "y": {"field": "score", "type": "quantitative", "title": "storm_score"},
            "color": {"field": "kind", "scale": {"domain": [IN, OUT], "range": [BLUE, GREY]}},
        },
    }
    caption = "Each dot is an article. Those that are left out have no score, and are drawn at 0."
    return Figure("The death of Silvio Berlusconi, June 2023", [panel], caption=caption)


if __name__ == "__main__":
    corpus = Path(os.environ["MEDIASTORM_DATA"], "corpora", "feeds-2023h1.parquet")
    with tempfile.TemporaryDirectory() as folder:
        drawn = figure(mediastorm.run(corpus, folder, until="storms"))
    Path(__file__).with_name("method.png").write_bytes(drawn.render(".png"))
