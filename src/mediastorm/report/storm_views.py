"""The table of storms, and the view that each links to."""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from mediastorm import wording
from mediastorm.report.figures import one_storm
from mediastorm.report.page import Block, Cell, Facts, Listing, Section, Table
from mediastorm.report.phases import Phase, phases_of
from mediastorm.report.quotes import Articles, quotes
from mediastorm.report.source import Source, listed_storms, scope_caveat

Row = Mapping[str, Any]
FIRST_OUTLETS = 8
MOST_STORMS = 400  # which keeps the page small enough to email
NO_HEADLINE = "(no headline)"
CUT_OFF = {
    "start": "It was under way when the corpus begins, so it may have begun earlier.",
    "end": "It is still running when the corpus ends, so it may last longer.",
    "both": "It touches an edge of the corpus, so it may have begun earlier or lasted longer.",
}
MARGINAL = "It is marginal: with a few articles fewer, it would be no storm."
MEASURES: dict[str, tuple[str, str, Callable[[float], str]]] = {  # each one's heading, meaning and form
    "days": ("Days", "days", wording.amount),
    "articles": ("Articles", "articles", wording.amount),
    "outlets": ("Outlets", "outlets", wording.amount),
    "storm_outlets": ("Storm\N{NO-BREAK SPACE}mode", "in storm mode", wording.amount),
    "national_share": ("National", "national, where known", wording.percent),
    "wire_share": ("Wire copy", "wire copy", wording.percent),
    "robustness": ("Robust", "of swept thresholds find it", wording.percent),
}


def storm_pages(source: Source, articles: Articles) -> tuple[Table, list[Section]]:
    every_storm = listed_storms(source)
    storms = every_storm.filter(pl.col("articles").rank("ordinal", descending=True) <= MOST_STORMS)
    days, windows = (_by_storm(source.table(name), storms) for name in ("storm_days", "storm_mode"))
    phases = {storm_id: phases_of(own) for storm_id, own in days.items()}
    every_first = source.table("storm_firsts").join(storms, on="storm_id", how="semi", maintain_order="left")
    earliest = every_first.filter(pl.int_range(pl.len()).over("storm_id") < FIRST_OUTLETS)
    central, firsts = (_by_storm(table, storms) for table in quotes(articles, phases, earliest))
    tied = dict(every_first.group_by("storm_id").agg((pl.col("rank") == 1).sum()).rows())
    measures = {name: how for name, how in MEASURES.items() if name in storms.columns and storms[name].count()}

    listed, rows, views = storms.to_dicts(), [], []
    for place, storm in enumerate(listed):
        storm_id = storm["storm_id"]
        quoted = central[storm_id].to_dicts()
        rows.append(_row(storm, days[storm_id], phases[storm_id], quoted, measures))
        neighbours = {"Previous": listed[place - 1 : place], "Next": listed[place + 1 : place + 2]}
        links = [Cell(text, f"#{other['anchor']}") for text, others in neighbours.items() for other in others]
        blocks: list[Block] = [
            _about(storm),
            Facts(
                [
                    Cell(form(storm[name]), detail=meaning)
                    for name, (_, meaning, form) in measures.items()
                    if storm[name] is not None
                ]
            ),
            one_storm.curve(storm, days[storm_id]),
            *(
                _phase(phase, [each for each in quoted if each["phase"] == number])
                for number, phase in enumerate(phases[storm_id])
            ),
            _firsts(storm, firsts[storm_id], tied[storm_id], source.settings.reading.timezone),
            one_storm.mode(storm, windows[storm_id], source.settings.storms),
        ]
        views.append(Section(storm["anchor"], storm["label"], blocks, [Cell("← All storms", "#storms"), *links]))

    numbers = ["Start", "Peak", *(heading for heading, _, _ in measures.values())]
    caption = "Choose a storm for its phases and headlines, or a heading to sort. Storm mode counts outlets."
    caption += " A + marks a storm that the corpus cuts off." * storms["cut_off"].any()
    caption += f" {scope_caveat(storms)}" if "national_share" in measures else ""
    caption += " Robust is the share of a sweep of thresholds in which the storm is found." * ("robustness" in measures)
    title = "Every storm" if storms.height == every_storm.height else f"The {storms.height} largest storms"
    command = "mediastorm export STUDY storm_list -o storms.xlsx"
    search = "Search names and headlines"
    return Table(title, ["Storm", "Curve", *numbers], rows, ["Curve", *numbers], "", caption, command, search), views


def _by_storm(table: pl.DataFrame, storms: pl.DataFrame) -> dict[str, pl.DataFrame]:
    parts = table.partition_by("storm_id", as_dict=True)
    return {storm_id: parts.get((storm_id,), table.clear()) for storm_id in storms["storm_id"]}


def _row(
    storm: Row, days: pl.DataFrame, phases: list[Phase], quoted: list[dict[str, Any]], measures: Mapping[str, Any]
) -> list[Cell]:
    at_peak = next((each["title"] for each in quoted if phases[each["phase"]].name == "Peak"), "")
    keywords = [storm["storm_id"], *storm["key_terms"], storm["topic_name"] or "", *(each["title"] for each in quoted)]
    counts = days["articles"].fill_null(0).to_list()
    cells = [
        Cell(
            storm["label"],
            f"#{storm['anchor']}",
            "Marginal. " * bool(storm.get("marginal")) + at_peak,
            keywords=" ".join(keywords),
        ),
        Cell(f"Up to {max(counts):,} articles a day", order=max(counts), curve=counts),
        *(Cell(wording.day(storm[name]), order=storm[name].toordinal()) for name in ("start", "peak")),
    ]
    for name, (_, _, form) in measures.items():
        text = "–" if storm[name] is None else form(storm[name]) + "+" * (name == "days" and storm["cut_off"])
        cells.append(Cell(text, order=storm[name]))
    return cells


def _about(storm: Row) -> str:
    said = [f"{wording.span(storm['start'], storm['end'])}."]
    said += [f"Topic: {storm['topic_name']}."] * bool(storm["topic_name"])
    said += [f"Its onset was {storm.get('onset')}."] * bool(storm.get("onset")) + [MARGINAL] * bool(
        storm.get("marginal")
    )
    said += [CUT_OFF[storm.get("cut_off_at") or "both"]] * storm["cut_off"]
    said += ["It was edited by the study’s author."] * bool(storm.get("edited"))
    return " ".join(said)


def _phase(phase: Phase, quoted: list[dict[str, Any]]) -> Listing:
    lead = f"{wording.span(phase.start, phase.end)}, {wording.count(phase.articles, 'article')}"
    entries: list[Cell | str] = [
        Cell(each["title"] or NO_HEADLINE, each["url"], f"{each['outlet']}, {wording.day(each['day'])}")
        for each in quoted
    ]
    if not all(each["title"] for each in quoted):
        entries.insert(0, f"Key terms: {', '.join(quoted[0]['terms'])}")
    return Listing(phase.name, entries, lead)


def _firsts(storm: Row, firsts: pl.DataFrame, tied: int, timezone: str) -> Table:
    listed = firsts.to_dicts()
    rows = [
        [
            Cell(first["outlet"], detail=f"No. {first['rank']}, {_when(first)}"),
            Cell(first["title"] or NO_HEADLINE, first["url"], "Wire copy" * first["wire"]),
        ]
        for first in listed
    ]
    finding = (
        f"{listed[0]['outlet']} was first in this corpus." if tied == 1 else f"{tied:,} outlets share first place."
    )
    caption = "Each outlet’s first article that is clearly about the storm. "
    caption += f"Times are in {timezone}, as the corpus gives them."
    caption += " Earlier articles may lie outside the corpus." * (storm["cut_off"] and storm.get("cut_off_at") != "end")
    return Table("Who was first", ["Outlet", "Its first article"], rows, finding=finding, caption=caption)


def _when(first: Row) -> str:
    return wording.day(first["time"]) + f", {first['time']:%H:%M}" * bool(first["has_time"])
