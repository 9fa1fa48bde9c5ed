"""The stage from a study's storms to the tables of its analyses."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.analyses.catalogue import CATALOGUE, NO_TOPIC
from mediastorm.analyses.inputs import AnalysisInputs
from mediastorm.analyses.tables import NO_TOPICS, Outcome, make_all
from mediastorm.corpus.duplicates import article_ids
from mediastorm.corpus.outlet_matching import describe_outlets
from mediastorm.pipeline.context import Run
from mediastorm.pipeline.storms import coverage_of
from mediastorm.settings import Settings, topic_names
from mediastorm.storage.article_topics import TOPIC_COLUMNS
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import save_table, scan_table
from mediastorm.storage.manifest import Manifest
from mediastorm.storage.shares import Shares
from mediastorm.storms.constants import CONFIDENT_SCORE
from mediastorm.storms.rules import RULES

SOURCES = ("index", "article_stories", "storms", "members", "marks", "topic_terms", "outlet_listing", "totals")
NAME_TERMS = 3


def with_analyses(run: Run, manifest: Manifest) -> Manifest:
    """Add the analyses' tables and notes to the manifest of a study that has its storms and marks."""
    folder, settings = run.folder, run.settings
    ingredients = (*map(manifest.tables.get, SOURCES), settings.analyses, settings.storms, run.shares.whole_outputs)
    files = {name: folder.table(__name__, name, *ingredients) for name in CATALOGUE} | {
        "article_topics": manifest.file("marks")
    }
    receipt = folder.work(__name__, "analyses", *ingredients, suffix="parquet")

    def made() -> dict[str, Path]:
        return {name: files[name] for name in scan_table(receipt).filter("made").collect()["name"]}

    if not (receipt.exists() and all(map(Path.exists, made().values()))):
        for _ in run.workers.progress.showing("Analysing storms", [None]):
            folder.settle()
            _save_all(analysis_inputs(manifest), run.corpus, files, receipt)
    notes = dict(scan_table(receipt).select("name", "note").drop_nulls().collect().rows())
    return replace(manifest.with_tables(made()), notes=notes)


def analysis_inputs(manifest: Manifest) -> AnalysisInputs:
    settings, corpus = manifest.settings, Corpus.of(manifest)
    stored = {name: scan_table(manifest.file(name)) for name in SOURCES if name in manifest.tables}
    shares, names = Shares.of(manifest, corpus), corpus.census.names
    coverage = coverage_of(corpus, manifest.file("article_stories"), shares)
    first_day = coverage.first_day
    articles = corpus.index.select("date", "has_time")[corpus.counted].with_columns(
        *stored["marks"].select("topic", "wire").collect(),
        outlet=coverage.outlets,
        day=coverage.days,
        story=coverage.stories,
    )

    storms = stored["storms"].select("storm_id", "label", "cut_off", onset=pl.col("start").cast(pl.Int32) - first_day)
    in_storms = stored["members"].filter("is_storm").join(storms.with_row_index("storm"), on="storm_id")
    listed = in_storms.sort("storm", "row").collect()
    rows = np.searchsorted(corpus.counted, listed["row"].to_numpy())
    members = articles[rows].with_columns(listed["storm"], article_ids(corpus.index["content"]).gather(listed["row"]))
    scores = listed.get_column("score", default=pl.repeat(None, listed.height, dtype=pl.Float64, eager=True))
    # An edit can leave a storm with no confident article. Its surest then stands in.
    least = pl.min_horizontal(CONFIDENT_SCORE, pl.col("score").max().over("storm"))
    texts = coverage.is_original[rows] | (not RULES[settings.storms.rule].by_texts or "score" not in listed)
    members = members.with_columns(score=scores).with_columns(
        confident=(pl.col("score") >= least).fill_null(True), distinct=texts
    )
    summed = stored["marks"].select(TOPIC_COLUMNS).collect()[rows].group_by(listed["storm"]).sum().sort("storm")
    weights = summed.drop("storm").to_numpy()
    topic = pl.Series(np.where(weights.any(axis=1), weights.argmax(axis=1) + 1, NO_TOPIC)).replace(NO_TOPIC, None)

    listing = stored["outlet_listing"].collect() if "outlet_listing" in stored else None
    counts = {
        name: np.bincount(table["outlet"].to_numpy(), minlength=len(names))
        for name, table in (("articles", articles), ("storm_articles", members))
    }
    return AnalysisInputs(
        articles,
        members,
        storms.collect().with_columns(topic=topic),
        describe_outlets(names.to_frame().with_columns(**counts), listing),
        _named(stored["topic_terms"].collect(), settings),
        first_day,
        coverage.volumes > 0,
        settings.analyses,
        settings.storms,
        shares.whole_outputs,
        None if shares.totals is None else coverage.known_output,
    )


def _named(topics: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    given = pl.DataFrame(
        list(topic_names(settings.analyses).items()), {"topic": pl.Int64, "name": pl.String}, orient="row"
    )
    own = pl.col("terms").list.filter(pl.element().str.contains(r"\D")).list.head(NAME_TERMS).list.join(", ")
    named = topics.cast({"topic": pl.Int64}).join(given, on="topic", how="left", maintain_order="left")
    # Two topics of one name would be one bar in a figure.
    repeated = pl.format("{} ({})", "name", "topic")
    return named.with_columns(pl.col("name").fill_null(own)).with_columns(
        name=pl.when(pl.col("name").is_duplicated()).then(repeated).otherwise("name")
    )


def _save_all(inputs: AnalysisInputs, corpus: Corpus, files: dict[str, Path], receipt: Path) -> None:
    outcomes = make_all(inputs) | {"wire_copy": Outcome(_wire_copy(inputs, corpus))}
    for name, outcome in outcomes.items():
        if outcome.table is not None:
            save_table(files[name], outcome.table, "zstd")
    rows = [(name, outcome.table is not None, outcome.note) for name, outcome in outcomes.items()]
    rows.append(("article_topics", False, NO_TOPICS) if inputs.topics.is_empty() else ("article_topics", True, None))
    save_table(receipt, pl.DataFrame(rows, {"name": pl.String, "made": pl.Boolean, "note": pl.String}, orient="row"))


def _wire_copy(inputs: AnalysisInputs, corpus: Corpus) -> pl.DataFrame:
    index = corpus.index.select(article_ids(corpus.index["content"]), "outlet", date="day")
    copies = index[corpus.counted].filter(inputs.articles["wire"])
    storms = inputs.members.select("article_id", inputs.of_storm("storm_id"))
    return copies.join(storms, on="article_id", how="left", maintain_order="left")
