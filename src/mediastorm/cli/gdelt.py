"""The verbs for GDELT's files."""

from pathlib import Path
from typing import Annotated

import typer

from mediastorm.cli.flags import Inputs, with_flags
from mediastorm.errors import InputError
from mediastorm.settings import GDELT_URL

LISTED_MISSING = 20
Sources = Annotated[list[str] | None, typer.Option(metavar="OUTLET", help="As for `run`. Repeat it for several.")]
Day = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="In UTC.")]

app = typer.Typer(help="Download GDELT's files, or count their records.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
@with_flags("config")
def fetch(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Folder for the files.")],
    first_day: Day = None,
    last_day: Day = None,
    only_outlet: Sources = None,
    drop_outlet: Sources = None,
    same_outlet: Annotated[list[str] | None, typer.Option(metavar="OLD=NEW", help="A family: fox*.com=Fox.")] = None,
    table: Annotated[list[str] | None, typer.Option(help="gkg, mentions or export. [default: the first two]")] = None,
    translated: Annotated[bool, typer.Option("--translated", help="Also get the machine-translated news.")] = False,
    base_url: Annotated[str, typer.Option(metavar="URL", help="Where the files and their list are.")] = GDELT_URL,
    **config: Path,
) -> None:
    """Download a range of days, keeping only the chosen sources. The same command again resumes."""
    from mediastorm import gdelt
    from mediastorm.cli.printing import aligned
    from mediastorm.corpus.gdelt.fetching import FETCHED, HELD, UNLISTED

    given = {"first_day": first_day, "last_day": last_day}
    given |= {"only_outlet": only_outlet, "drop_outlet": drop_outlet, "same_outlet": same_outlet}  # type: ignore[dict-item]
    options = {name: value for name, value in (given | {"tables": table}).items() if value}
    files = gdelt.fetch(output, translated=translated, base_url=base_url, **config, **options)  # type: ignore[arg-type]
    fetched, held = ((files["status"] == status).sum() for status in (FETCHED, HELD))
    missing = files.filter(~files["status"].is_in([FETCHED, HELD]))
    print(f"{fetched:,} files fetched, {held:,} already here, {len(missing):,} missing.")
    report = output / ".missing.tsv"  # hidden, or `run` would take it for articles
    missing.write_csv(report, separator="\t")
    if len(missing):
        print(*aligned(missing.head(LISTED_MISSING)), f"{report} lists them all.", sep="\n")
    if failed := (missing["status"] != UNLISTED).sum():
        raise InputError(f"{failed:,} listed files could not be had. Run the same command again to try only those.")


@app.command()
def read(inputs: Inputs) -> None:
    """Count each file's good and bad records."""
    from mediastorm import gdelt
    from mediastorm.cli.printing import aligned

    print(*aligned(gdelt.count_records(inputs)), sep="\n")
