"""The command. A verb imports the library only once it runs, so that `--help` answers at once."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

import mediastorm
from mediastorm.cli import events, finding, gdelt, reading, revising, scoring
from mediastorm.cli.flags import GroupedHelp
from mediastorm.errors import InputError, printable

app = typer.Typer(
    help="Group news articles into stories and find the media storms among them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for verb in (
    finding.demo,
    finding.check,
    finding.run,
    reading.storms,
    reading.candidates,
    reading.tables,
    reading.export,
):
    app.command(cls=GroupedHelp)(verb)
app.add_typer(events.app, name="events")
app.add_typer(gdelt.app, name="gdelt")
for verb in (revising.update, revising.sweep, revising.review, scoring.evaluate, scoring.train):
    app.command(cls=GroupedHelp)(verb)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(mediastorm.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def run() -> None:
    """Exit with 2 on bad input or usage. A fault of ours keeps its traceback, and so exits with 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe cannot take every headline
    # Python's search for cycles among the libraries' many objects would take a tenth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # else idle BLAS threads spin on the cores that we need
    try:
        app(prog_name="mediastorm")
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}. Check the path, its permissions and the free space, and run again.")


def _fail(message: str) -> None:
    print("error:", printable(message).replace("\n", "\n       "), file=sys.stderr)
    sys.exit(2)
