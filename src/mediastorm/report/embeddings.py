"""The page of an evaluation of event embeddings, with the tables and figures of the paper by Ishlach and others."""

from collections.abc import Iterator

import polars as pl

from mediastorm.events.evaluation import AREAS, FEWEST_PERIODS, Evaluation
from mediastorm.report import charts
from mediastorm.report.figure import Figure, Spec
from mediastorm.report.page import Absence, Block, Section, Table, render_page
from mediastorm.report.theme import BLUE, GREEN, GREY, ORANGE
from mediastorm.settings import Embedding
from mediastorm.wording import count

NAMES = {"sif": "SIF", "network": "Network", "concatenation": "Concatenation", "ours": "Ours"}
COLOURS = dict(zip(NAMES.values(), (GREY, GREEN, BLUE, ORANGE), strict=True))
CASES = {
    (task, area): f"{pairs} {score}"
    for task, pairs in (("period", "Whole-period"), ("daily", "Daily"))
    for area, score in zip(AREAS, ("PR-AUC", "ROC-AUC"), strict=True)
}
LISTED = 20


def embeddings_page(
    evaluation: Evaluation, entities: pl.DataFrame, outlets: pl.DataFrame, pool: pl.DataFrame, settings: Embedding
) -> str:
    """`entities` has each one's kind, name and articles. `pool` has neighbours with and without the pool."""
    lead = (
        f"How well four representations tell which articles share an event, over "
        f"{count(evaluation.scores['period'].n_unique(), settings.embedding_period)}. Tables and figures are numbered "
        "as in Ishlach and others, “A Novel Method for News Article Event-Based Embedding”."
    )
    sections = [
        Section("scores", "Scores", [*_means(evaluation), *_spreads(evaluation)]),
        Section("tests", "Tests across periods", list(_tests(evaluation))),
        Section("training", "Training", [_losses(evaluation), _pool(pool, settings)]),
        Section("data", "Data", [_periods(evaluation), *_entities(entities), _outlets(outlets)]),
    ]
    return render_page("Event embeddings", lead, sections)


def _means(evaluation: Evaluation) -> Iterator[Block]:
    for measure, title in (("cosine", "Table 3. Scores by cosine"), ("euclidean", "The same by Euclidean distance")):
        summary = evaluation.summary.filter(measure=measure)
        cells = {
            (name, task, area): f"{mean:.3f}" + ("" if sd is None else f" ± {sd:.3f}")
            for name, task, _, area, mean, sd, _ in summary.rows()
        }
        main = dict(summary.filter(task="period", area="pr_auc").select("representation", "mean").rows())
        best = max(main, key=main.__getitem__)
        yield Table(
            title,
            ["Representation", *CASES.values()],
            [[shown, *(cells.get((name, *case), "") for case in CASES)] for name, shown in NAMES.items()],
            numbers=list(CASES.values()),
            finding=f"{NAMES[best]} has the highest PR-AUC over whole periods, {main[best]:.3f}.",
            caption="Mean and standard deviation over periods, on all pairs of the articles about each period's last "
            "events. Daily pairs are those of one day. Ours is SIF with the weighted overlap of entities.",
        )


def _spreads(evaluation: Evaluation) -> Iterator[Block]:
    areas = evaluation.areas.filter(measure="cosine").with_columns(pl.col("representation").replace(NAMES))
    colour = charts.coloured("representation", COLOURS)
    score = charts.quantity("value", None, ".3~f", zero=False)
    tooltip = charts.tips(representation="Representation", period="Period", value=("Score", ".3f"))
    period = {"field": "period", "type": "ordinal", "title": None, "axis": {"labelOverlap": True}}
    name = charts.names("representation", pl.Series(list(COLOURS)))

    def panels(mark: Spec, height: int, **encoding: object) -> list[Spec]:
        chosen = {title: areas.filter(task=task, area=area) for (task, area), title in CASES.items()}
        shared = {"mark": mark, "height": height, "encoding": encoding}
        return [{"title": title, "data": charts.data(rows), **shared} for title, rows in chosen.items() if len(rows)]

    yield Figure(
        "Figure 6. The spread of the scores",
        panels({"type": "boxplot", "extent": "min-max"}, 120, x=score, y=name, color=colour | {"legend": None}),
        caption="Each box holds the middle half of the periods, and its whiskers reach the lowest and the highest.",
    )
    yield Figure(
        "Figure 7. The scores of each period",
        panels({"type": "line", "point": True}, 200, x=period, y=score, color=colour, tooltip=tooltip),
    )


def _tests(evaluation: Evaluation) -> Iterator[Block]:
    if evaluation.tests.is_empty():
        yield Absence("Tables 5 and 6", f"The rank tests need {FEWEST_PERIODS} scored periods or more.")
        return
    tests = evaluation.tests.filter(measure="cosine")
    overall = tests.select("task", "area", "friedman_p").unique(maintain_order=True)
    yield Table(
        "Table 5. Friedman's test",
        ["Case", "p"],
        [[CASES[task, area], f"{chance:.2g}"] for task, area, chance in overall.rows()],
        numbers=["p"],
        caption="A small p says that the representations differ. It is approximate, and rough with few periods.",
    )
    pairs: dict[tuple[str, str], dict[tuple[str, str], str]] = {}
    for row in tests.iter_rows(named=True):
        ahead = NAMES[row["first" if row["first_rank"] > row["second_rank"] else "second"]]
        cell = f"{row['nemenyi_p']:.2g}" + (f" ({ahead})" if row["nemenyi_p"] < 0.05 else "")
        pairs.setdefault((row["first"], row["second"]), {})[row["task"], row["area"]] = cell
    yield Table(
        "Table 6. Nemenyi's test",
        ["Pair", *CASES.values()],
        [[f"{NAMES[a]} and {NAMES[b]}", *(cells.get(case, "") for case in CASES)] for (a, b), cells in pairs.items()],
        numbers=list(CASES.values()),
        caption="The p of each pair, and the better of the two where it is under 0.05. The test sees only ranks, so "
        "with few periods even a large and steady lead is not significant.",
    )


def _losses(evaluation: Evaluation) -> Figure:
    panels = [
        {
            "title": title,
            "data": charts.data(evaluation.losses.filter(model=model)),
            "height": 220,
            "mark": {"type": "line", "strokeWidth": 1.5, "opacity": 0.7},
            "encoding": {
                "x": charts.quantity("step", step, ",d"),
                "y": charts.quantity("loss", "Loss"),
                "color": {"field": "period", "type": "ordinal", "scale": {"scheme": "viridis"}}
                | {"legend": {"columns": 4, "symbolLimit": 12}},
                "tooltip": charts.tips(period="Period"),
            },
        }
        for model, title, step in (("network", "Triplet network", "Batch"), ("glove", "GloVe", "Pass"))
    ]
    return Figure("Figure 5. Training loss", panels, caption="One line for each period.")


def _pool(pool: pl.DataFrame, settings: Embedding) -> Block:
    title = "Table 4. Neighbours with and without the pool"
    if pool.is_empty():
        return Absence(title, "The last period has no person with a vector. Name an entity with --entity.")
    ranked = pool.with_columns(rank=pl.int_range(1, pl.len() + 1).over("entity", "pooled"))
    sides = ranked.group_by("entity", "rank", maintain_order=True).agg(
        alone=pl.col("name").filter(~pl.col("pooled")).first(), pooled=pl.col("name").filter("pooled").first()
    )
    return Table(
        title,
        ["Entity", "Rank", "The period alone", "With the pool"],
        [
            [entity, str(rank), alone or "no vector", pooled]
            for entity, rank, alone, pooled in sides.sort("entity", "rank").rows()
        ],
        caption=f"The nearest entities in {pool['period'][0]}. The pool is drawn from up to "
        f"{count(settings.pool_periods, 'earlier period')}, and helps most where an entity is rare in this one.",
    )


def _periods(evaluation: Evaluation) -> Table:
    numbers = ["Articles", "Events", "Mentions", "Pairs that share", "Daily pairs", "Train", "Test"]
    rows = [
        [
            row["period"],
            *(f"{row[name]:,}" for name in ("articles", "events", "mentions")),
            *("" if row[name] is None else f"{row[name]:.3%}" for name in ("period_rate", "daily_rate")),
            *(f"{row[name]:,}" for name in ("train", "test")),
        ]
        for row in evaluation.periods.iter_rows(named=True)
    ]
    left_out = evaluation.periods.drop_nulls("left_out").select("period", "left_out").rows()
    return Table(
        "Tables 1 and 7. The periods",
        ["Period", *numbers],
        rows,
        numbers,
        finding=" ".join(f"{period} is not scored: {reason}." for period, reason in left_out),
        caption="Articles with an event, less duplicates and too-short ones, and the share of their pairs that have an "
        "event in common. An article with both early and late events is in neither part.",
    )


def _entities(entities: pl.DataFrame) -> Iterator[Block]:
    kinds = entities.group_by("kind").len().sort("len", "kind", descending=True)
    rows = [[kind.capitalize(), f"{number:,}"] for kind, number in [*kinds.rows(), ("all", len(entities))]]
    yield Table("Table 2. Entities with a vector", ["Kind", "Entities"], rows, ["Entities"])
    persons = entities.filter(kind="person").sort("articles", "name", descending=True)
    if total := int(persons["articles"].sum()):
        top = persons.head(LISTED)
        share = int(top["articles"].sum()) / total
        yield Figure(
            "Figure 2. The commonest persons",
            [charts.bars(top, "name", charts.quantity("articles", "Articles", ",d"))],
            finding=f"These {len(top)} of {len(persons):,} persons have {share:.0%} of the uses.",
        )


def _outlets(outlets: pl.DataFrame) -> Figure:
    top = outlets.sort("articles", "outlet", descending=True).head(LISTED)
    return Figure(
        "Figure 4. The largest sources",
        [charts.bars(top, "outlet", charts.quantity("articles", "Articles", ",d"))],
        caption=f"Of {count(len(outlets), 'source')}. A family of affiliates counts as one.",
    )
