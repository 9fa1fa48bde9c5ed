"""Flags made from the settings' declarations."""

import datetime as dt
import functools
import inspect
import itertools
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from mediastorm.settings import Declaration, declarations

Inputs = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files or folders of articles.")]
StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="A folder that `run` made.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Settings, which flags override.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Periods to work on at once. The result is the same.")]
Outlets = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A table of outlets. Repeatable.")]
Totals = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Each outlet's true daily counts, for a search's hits.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler whose workers share the storage.")
]
Until = Annotated[Literal["stories", "storms"] | None, typer.Option(help="Stop after this stage.")]
Verb = Callable[..., None]


def with_settings(*groups: str) -> Callable[[Verb], Verb]:
    """Give a verb flags for some settings and groups. Those that are set reach its `**settings`."""
    return _with_flags([_parameter(each) for each in declarations() if {each.group, each.name} & {*groups}])


def with_run_flags(verb: Verb) -> Verb:
    """Give a verb the options and the settings of a run."""
    options = {"outlets": Outlets, "totals": Totals, "config": Config, "until": Until}
    options |= {"threads": Threads, "scheduler": Scheduler}
    settings = (_parameter(each) for each in declarations() if each.group != "training")
    return _with_flags([*itertools.starmap(_flag, options.items()), *settings])(verb)


def _with_flags(flags: list[inspect.Parameter]) -> Callable[[Verb], Verb]:
    added = {flag.name for flag in flags}

    def decorate(verb: Verb) -> Verb:
        @functools.wraps(verb)
        def with_flags(**values: Any) -> None:
            verb(**{name: value for name, value in values.items() if name not in added or value not in (None, [], ())})

        own = [each for each in inspect.signature(verb).parameters.values() if each.kind != each.VAR_KEYWORD]
        with_flags.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
        with_flags.__annotations__ = {each.name: each.annotation for each in (*own, *flags)}
        return with_flags

    return decorate


def _flag(name: str, annotation: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _parameter(declared: Declaration) -> inspect.Parameter:
    kind = (
        list[str] if typing.get_origin(declared.kind) is tuple else str if declared.kind is dt.date else declared.kind
    )
    default = "" if declared.default in (None, ()) else f" [default: {declared.default}]"
    option = typer.Option(declared.flag, help=declared.meaning + default, show_default=False)
    return _flag(declared.name, Annotated[kind | None, option])
