"""Flags made from the declarations of settings and options."""

import dataclasses
import datetime as dt
import functools
import inspect
import typing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from mediastorm.settings import Declaration, RunOptions, Settings, declarations

Inputs = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files or folders of articles.")]
StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="A folder that `run` made.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a file that is not an unchanged export.")]
Verb = Callable[..., None]
RUN_FLAGS = ("options", *(group.name for group in dataclasses.fields(Settings) if group.name != "training"))


class GroupedHelp(typer.core.TyperCommand):
    """Lists flags under their headings, which typer itself does only in its boxed layout."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                plain = "Arguments" if parameter.param_type_name == "argument" else "Options"
                groups.setdefault(getattr(parameter, "rich_help_panel", None) or plain, []).append(record)
        for heading, records in groups.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def with_flags(*names: str) -> Callable[[Verb], Verb]:
    """Give a verb flags for some options, settings and groups of them. Those that are set reach its `**keywords`."""
    flags = [flag for group, flag in _flags() if {group, flag.name} & {*names}]
    added = {flag.name for flag in flags}

    def decorate(verb: Verb) -> Verb:
        @functools.wraps(verb)
        def flagged(**values: Any) -> None:
            verb(**{name: value for name, value in values.items() if name not in added or value not in (None, [], ())})

        own = [each for each in inspect.signature(verb).parameters.values() if each.kind != each.VAR_KEYWORD]
        flagged.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
        flagged.__annotations__ = {each.name: each.annotation for each in (*own, *flags)}
        return flagged

    return decorate


@functools.cache
def _flags() -> list[tuple[str, inspect.Parameter]]:
    """Return every flag with the name of its group."""
    return [*_option_flags(), *((declared.group, _setting_flag(declared)) for declared in declarations())]


def _option_flags() -> Iterator[tuple[str, inspect.Parameter]]:
    for option in dataclasses.fields(RunOptions):
        if option.metadata:
            yield "options", _flag(option.name, option.metadata["typed"], typer.Option(**option.metadata["typer"]))


def _setting_flag(declared: Declaration) -> inspect.Parameter:
    kind = (
        list[str] if typing.get_origin(declared.kind) is tuple else str if declared.kind is dt.date else declared.kind
    )
    default = "" if declared.default in (None, ()) else f" [default: {declared.default}]"
    option = typer.Option(
        declared.flag, help=declared.meaning + default, show_default=False, rich_help_panel=declared.heading
    )
    return _flag(declared.name, kind, option)


def _flag(name: str, kind: Any, option: object) -> inspect.Parameter:
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
