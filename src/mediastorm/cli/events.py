"""The verbs for a study's entity and article vectors."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import mediastorm
from mediastorm.cli.flags import Overwrite, StudyPath, with_flags

Entity = Annotated[str, typer.Argument(metavar="ENTITY", help="A name or theme, or one with its kind: place:Paris.")]
Period = Annotated[str | None, typer.Option(help="A period's name, such as 2024-01.")]
Most = Annotated[int, typer.Option(min=1, help="How many to list.")]
Kind = Annotated[str | None, typer.Option(help="List only one of: person, organisation, place, country, date, theme.")]

app = typer.Typer(
    help="Use and evaluate the vectors of a study that was run with --method events.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def neighbours(study: StudyPath, entity: Entity, period: Period = None, most: Most = 10, kind: Kind = None) -> None:
    """List the entities nearest to one, by default in the last period that has it."""
    from mediastorm.cli import printing_events

    printing_events.neighbours(mediastorm.open(study).events.neighbours(entity, period, most, kind))


@app.command()
def history(study: StudyPath, entity: Entity, most: Most = 5, kind: Kind = None) -> None:
    """Show how an entity's neighbours change from period to period."""
    from mediastorm.cli import printing_events

    printing_events.history(mediastorm.open(study).events.history(entity, most, kind))


@app.command()
def similar(
    study: StudyPath,
    article: Annotated[str, typer.Argument(metavar="ARTICLE", help="An article_id or a URL.")],
    most: Most = 10,
    days: Annotated[int, typer.Option(min=0, help="Days before and after it that are searched.")] = 30,
) -> None:
    """List the articles most like one, with the entities that they share."""
    from mediastorm.cli import printing_events

    printing_events.similar(mediastorm.open(study).events.similar(article, most, days))


@app.command()
def export(
    study: StudyPath,
    table: Annotated[Literal["articles", "entities"], typer.Argument(metavar="TABLE", help="articles or entities.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Its extension picks the format.")],
    period: Period = None,
    representation: Annotated[Literal["ours", "sif", "network", "concatenation"], typer.Option()] = "ours",
    overwrite: Overwrite = False,
) -> None:
    """Write the vectors of articles or entities."""
    mediastorm.open(study).events.export(table, output, period, representation, overwrite)


@app.command()
@with_flags("threads", "scheduler", "triplets")
def evaluate(
    study: StudyPath,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.html", help="By default, events.html in the study.")
    ] = None,
    entity: Annotated[list[str] | None, typer.Option(help="An entity to show with and without the pool.")] = None,
    overwrite: Overwrite = False,
    **keywords: Any,
) -> None:
    """Score the four representations as the paper does, and write its tables and figures."""
    from mediastorm.cli import printing_events

    events, page = mediastorm.open(study).events, output or study / "events.html"
    for name in entity or ():
        events.neighbours(name)  # so that a slip is caught before the training
    evaluation = events.evaluate(**keywords)
    printing_events.evaluation(evaluation)
    events.report(evaluation, page, entity or (), overwrite or not output)
    print(f"The report is {page}")
