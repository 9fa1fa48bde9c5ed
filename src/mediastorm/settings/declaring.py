"""Declaring a setting, and checking a value against that."""

import dataclasses
import datetime as dt
import types
import typing
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from mediastorm.errors import InputError


def setting(default: Any, meaning: str, low: float | None = None, high: float | None = None) -> Any:
    """Declare a setting with its help text and its inclusive bounds."""
    return field(default=default, metadata={"meaning": meaning, "low": low, "high": high})


@dataclass(frozen=True)
class Declaration:
    """One setting, as the command, the checks and the docs need it."""

    name: str
    group: str
    heading: str
    kind: Any  # its type, without `| None`
    default: Any
    meaning: str
    low: float | None
    high: float | None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def checked(self, value: Any) -> Any:
        """Return the value in the setting's own type, or say what it should have been."""
        if value is None and self.default is None:
            return None
        try:
            return self._converted(value)
        except (TypeError, ValueError):
            raise InputError(f"{self.flag} cannot be {value!r}. Give {self._expected()}.") from None

    def _converted(self, value: Any) -> Any:
        origin = typing.get_origin(self.kind)
        if origin is tuple:
            return (value,) if isinstance(value, str) else tuple(sorted(map(str, value)))
        if self.kind is dt.date:
            return value.date() if isinstance(value, dt.datetime) else dt.date.fromisoformat(str(value))
        if origin is Literal:
            valid = value in typing.get_args(self.kind)
        elif self.kind in (int, float):
            valid = self.kind(value) == value and self.low <= value <= (self.high or float("inf"))
            value = self.kind(value)
        else:
            value = str(value) if isinstance(value, Path) else value
            valid = isinstance(value, self.kind)
        if not valid:
            raise ValueError(value)
        return value

    def _expected(self) -> str:
        if typing.get_origin(self.kind) is Literal:
            return " or ".join(typing.get_args(self.kind))
        if self.kind in (int, float):
            bounds = f"from {self.low} to {self.high}" if self.high else f"of {self.low} or more"
            return f"a {'whole ' if self.kind is int else ''}number {bounds}"
        return {dt.date: "a day as YYYY-MM-DD", bool: "true or false"}.get(self.kind, "text")


def declared_in(name: str, group: Any) -> Iterator[Declaration]:
    for member in dataclasses.fields(group):
        optional = typing.get_origin(member.type) in (types.UnionType, typing.Union)
        kind = typing.get_args(member.type)[0] if optional else member.type
        yield Declaration(member.name, name, str(group.__doc__), kind, member.default, **member.metadata)
