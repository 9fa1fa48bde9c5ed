"""A study's report: what goes on the page, and in which order."""

import dataclasses

import polars as pl

from mediastorm import wording
from mediastorm.analyses.catalogue import FEWEST_STORMS
from mediastorm.corpus.rejects import FILE_NAME
from mediastorm.errors import InputError
from mediastorm.report import tables
from mediastorm.report.figures import FIGURES, draw
from mediastorm.report.methods import methods
from mediastorm.report.page import Abreast, Absence, Block, Cell, Facts, Listing, Passage, Section, render_page
from mediastorm.report.quotes import Articles
from mediastorm.report.source import Source
from mediastorm.report.storm_views import storm_pages
from mediastorm.wording import count


def study_page(source: Source, articles: Articles) -> str:
    audit, storms = source.audit, source.table("storms")
    days, total = audit.dated_days()["day"], int(audit.outlets["articles"].sum())
    found = count(storms.height, "media storm") if storms.height else "No media storm"
    title = f"{found}, {wording.span(days[0], days[-1])}"
    lead = f"In {count(total, 'article')} from {count(audit.outlets.height, 'outlet')}. {_definition(source)}"
    if audit.outlets["outlet"].str.ends_with(".example").all():  # a domain that no real outlet can have
        lead = f"This corpus is simulated: every headline and outlet is invented. {lead}"
    opening: list[Block] = [Absence("An edit was left out", why) for why in source.manifest.edits_not_applied]
    if storms.is_empty():
        opening += [Listing("Why there is none", source.why_no_storm()), *_candidates(source)]
        return render_page(title, lead, [Section("storms", "Storms", opening), *_closing(source, [])])
    table, views = storm_pages(source, articles)
    opening += [_facts(storms, total), *_figures(source, "timeline"), table]
    analyses = _analyses(source, storms.height)
    sections = [Section("storms", "Storms", opening), *analyses, *_closing(source, _candidates(source))]
    return render_page(title, lead, sections, views)


def _definition(source: Source) -> str:
    rule = source.settings.storms
    return (
        f"A storm is {'a surge of coverage' if rule.rule == 'surge' else 'a story'} that lasts "
        f"{count(rule.min_days, 'day')} or more and puts at least {count(rule.min_outlets, 'outlet')} in storm mode, "
        f"giving it {100 * rule.min_share:g}% of their articles over {count(rule.window_days, 'day')}."
    )


def _facts(storms: pl.DataFrame, total: int) -> Facts:
    articles = int(storms["articles"].sum())
    cells = [
        Cell(f"{articles:,}", detail="articles in storms"),
        Cell(wording.percent(articles / total, 1), detail="of the corpus"),
    ]
    medians = storms.select(days=pl.col("days").filter(~pl.col("cut_off")).median(), outlets=pl.median("outlets"))
    whose = "the median storm" if storms.height > 1 else "the storm"
    cells += [
        Cell(wording.amount(value), detail=f"{name} in {whose}")
        for name, value in medians.row(0, named=True).items()
        if value
    ]
    return Facts(cells)


def _analyses(source: Source, storms: int) -> list[Section]:
    few = storms < FEWEST_STORMS
    dynamics: list[Block] = ["One storm has no average or spread. Its own view has its curve and its numbers."]
    if storms > 1:
        dynamics = [tables.summary(source), *_figures(source, "mean_curve", "distributions", "peak_shapes")]
    dynamics += _figures(source, "duration_ecdf")
    difference, *distributions = _figures(source, "topic_difference", "storm_topics", "other_topics")
    topics: list[Block] = [
        "A topic model sorts all articles by their words. Topics are named for their commonest terms.",
        *[tables.each_topic(source)] * (few and not source.why_not("topics")),
        difference,
        *[Abreast(distributions)] * bool(distributions),
    ]
    gatekeeping: list[Block] = [
        "Do outlets run more on a storm’s topic once it starts, beyond the storm itself? A rise is an association: the "
        "same events may lie behind both.",
        *_figures(source, "gatekeeping"),
    ]
    influence: list[Block] = [
        "Which outlets publish on a storm before others do? Being earlier is an association, and does not show that "
        "others followed. It also reflects time zones, and when the corpus collected each outlet.",
        *[tables.each_lead(source)] * few,
        *_figures(source, "influence", "outlet_network"),
        *_figures(source, "national_network", "national_influence"),
        *_figures(source, "type_network", "type_influence"),
    ]
    parts = {"Dynamics": dynamics, "Topics": topics, "Gatekeeping": gatekeeping, "Influence": influence}
    return [Section(title.lower(), title, blocks) for title, blocks in parts.items()]


def _closing(source: Source, candidates: list[Block]) -> list[Section]:
    audit = dataclasses.replace(source.audit, rejects=source.audit.rejects.with_columns(FILE_NAME))
    corpus: list[Block] = [
        *_figures(source, "corpus"),
        Listing("What the audit found", audit.findings()),
        tables.outlets(source),
        *candidates,
    ]
    written: list[Block] = [
        "Written from this study’s own settings. Add where the articles came from.",
        Passage(methods(source)),
    ]
    return [Section("corpus", "Corpus", corpus), Section("methods", "Methods", written)]


def _candidates(source: Source) -> list[Block]:
    return [tables.candidates(source)] if source.table("candidates").height else []


def _figures(source: Source, *names: str) -> list[Block]:
    """Return some figures, and in place of any that this study cannot have, the reason, once."""
    blocks: list[Block] = []
    reasons = set()
    for name in names:
        try:
            blocks.append(draw(source, name))
        except InputError as error:
            reason = str(error).rpartition(" was not made. ")[2]
            if reason not in reasons:
                blocks.append(Absence(FIGURES[name].title, f"Not shown. {reason[0].upper()}{reason[1:]}"))
            reasons.add(reason)
    return blocks
