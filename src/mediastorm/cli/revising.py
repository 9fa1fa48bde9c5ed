"""The verbs that go back to a finished study."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import mediastorm
from mediastorm.cli.flags import RUN_FLAGS, StudyPath, with_flags
from mediastorm.errors import InputError


@with_flags(*RUN_FLAGS)
def update(
    study: StudyPath,
    inputs: Annotated[list[Path] | None, typer.Argument(metavar="[INPUT...]", help="Files or folders to add.")] = None,
    changed: Annotated[
        Literal["corrections", "additions"] | None,
        typer.Option(help="What an input's new articles are, if that is unclear."),
    ] = None,
    **options: Any,
) -> None:
    """Add articles to a study, or apply edits. The study's own settings hold, except where a flag changes one."""
    from mediastorm.cli import printing

    before = mediastorm.open(study)
    after = mediastorm.update(study, inputs or None, changed=changed, on_audit=printing.warnings, **options)
    if inputs:
        printing.additions(before, after)
    if after.manifest.until == "stories":
        print(f"{after.stories.height:,} stories are in {study}.")
        return
    try:
        earlier = before.storms
    except InputError:  # it had stopped at stories, or was damaged
        earlier = None
    if earlier is None or after.storms.is_empty():
        printing.outcome(after)
    if earlier is not None:
        printing.changes(earlier, after)


@with_flags("threads", "scheduler")
def sweep(
    study: StudyPath,
    vary: Annotated[
        list[str] | None, typer.Option(metavar="SETTING=A,B", help="Values to try. Repeat it for a grid.")
    ] = None,
    **options: Any,
) -> None:
    """See which storms survive other thresholds. By default: five story thresholds by five shares."""
    from mediastorm.cli import printing

    grid = {}
    for axis in vary or []:
        names, equals, values = axis.partition("=")
        if not equals:
            raise InputError(f"--vary {axis} gives no values. Write it as in --vary min-outlets=4,5,6.")
        grid[names.strip("- ")] = [_value(value.strip()) for value in values.split(",")]
    printing.sweep(mediastorm.sweep(study, grid, **options))


def review(
    study: Annotated[Path | None, typer.Argument(metavar="[STUDY]", help="The study to make a sheet of.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.xlsx", help="The sheet to write.")
    ] = None,
    read: Annotated[
        list[Path] | None, typer.Option(metavar="FILE.xlsx", help="A coder's sheet. Repeat it for each.")
    ] = None,
    per_storm: Annotated[int, typer.Option(min=3, help="Articles to draw from each storm.")] = 9,
    seed: Annotated[int, typer.Option(min=0, help="Picks the sample.")] = 0,
) -> None:
    """Write a sheet for coders, or score theirs."""
    from mediastorm.cli import printing

    if read and not output:
        printing.rounded(mediastorm.score_review(read))
    elif study and output and not read:
        mediastorm.open(study).review(output, per_storm, seed)
        print(f"Give each coder a copy of {output}, then run: mediastorm review --read FILE --read FILE")
    else:
        raise InputError("give STUDY and -o FILE.xlsx to write a sheet, or --read FILE.xlsx to score it.")


def _value(written: str) -> object:
    try:
        return float(written)
    except ValueError:
        return written
