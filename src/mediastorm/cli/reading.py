"""The verbs that read a study."""

from pathlib import Path
from typing import Annotated

import typer

import mediastorm
from mediastorm.cli.flags import Overwrite, StudyPath


def storms(study: StudyPath) -> None:
    """List a study's storms."""
    from mediastorm.cli import printing

    printing.outcome(mediastorm.open(study))


def candidates(
    study: StudyPath,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD...]", help="Words that your case's articles have.")
    ] = None,
    most: Annotated[int, typer.Option(min=1, help="How many to list.")] = 10,
) -> None:
    """Say why a case is missing. This lists the surges that are not storms, and what each lacks."""
    from mediastorm.cli import printing

    opened = mediastorm.open(study)
    printing.candidates(opened.search(" ".join(words)) if words else opened.candidates, most)


def export(
    study: StudyPath,
    table: Annotated[
        str, typer.Argument(metavar="TABLE", help="A table or a figure, which `tables` lists, methods or bundle.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Its extension picks the format.")],
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="An outlet column to group an analysis by.")] = None,
    storm: Annotated[str | None, typer.Option(metavar="ID", help="The storm, for a figure of one storm.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a table, a figure or the replication bundle.

    A table is .csv, .parquet, .xlsx or .dta, a network also .gexf, a figure .svg, .pdf or .png, and the bundle .zip.
    """
    mediastorm.open(study).export(table, output, by, storm, overwrite)


def tables(study: StudyPath) -> None:
    """List the tables of a study's analyses, and say why any is missing."""
    from mediastorm.cli import printing

    printing.tables(mediastorm.open(study))
