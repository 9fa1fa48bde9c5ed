"""A run's settings, from the defaults, a study's own, a TOML file and what the user passes."""

import dataclasses
import difflib
import tomllib
import zoneinfo
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mediastorm.errors import InputError
from mediastorm.settings.declaring import Declaration, declared_in
from mediastorm.settings.groups import (
    PAPER_EMBEDDING,
    RULE_OF_METHOD,
    Analyses,
    Embedding,
    Lexical,
    Neural,
    Paper,
    Reading,
    Stories,
    StormRule,
    Surges,
    Training,
    Triplets,
)


@dataclass(frozen=True)
class Settings:
    """All settings, in groups that each stage takes as it needs them. `--help` lists them in this order."""

    reading: Reading = Reading()
    storms: StormRule = StormRule()
    surges: Surges = Surges()
    lexical: Lexical = Lexical()
    stories: Stories = Stories()
    analyses: Analyses = Analyses()
    neural: Neural = Neural()
    paper: Paper = Paper()
    training: Training = Training()
    embedding: Embedding = Embedding()
    triplets: Triplets = Triplets()

    @classmethod
    def of(
        cls, values: Mapping[str, Any], config: str | Path | None = None, base: "Settings | None" = None
    ) -> "Settings":
        """Build settings from flat names and values, which override those in a TOML file, and those a base."""
        given = {**(_read_config(Path(config)) if config else {}), **values}
        given = PAPER_EMBEDDING | given if given.get("embedding_preset") == "paper" else given
        given = _inherited(base or cls(), given) | given
        known = {declared.name: declared for declared in declarations()}
        groups: dict[str, dict[str, Any]] = {group.name: {} for group in dataclasses.fields(cls)}
        for name, value in given.items():
            if name not in known:
                close = difflib.get_close_matches(name, known, n=1)
                remedy = f"Did you mean {close[0]}?" if close else "`mediastorm run --help` lists them."
                raise InputError(f"there is no setting named {name}. {remedy}")
            groups[known[name].group][name] = known[name].checked(value)
        settings = cls(**{group.name: group.type(**groups[group.name]) for group in dataclasses.fields(cls)})  # type: ignore[operator]
        _check_reading(settings.reading)
        topic_names(settings.analyses)
        return settings

    def flat(self) -> dict[str, Any]:
        """Return the names and values that `of` takes."""
        return {name: value for group in dataclasses.asdict(self).values() for name, value in group.items()}


def declarations() -> Iterator[Declaration]:
    """Yield every setting, in the order of the help page."""
    for group in dataclasses.fields(Settings):
        yield from declared_in(group.name, group.type)


def topic_names(analyses: Analyses) -> dict[int, str]:
    """Return the user's name for each topic that has one."""
    names = {}
    for pair in analyses.topic_name:
        number, _, name = (part.strip() for part in pair.partition("="))
        if number not in map(str, range(1, analyses.topics + 1)) or not name or int(number) in names:
            raise InputError(
                f"--topic-name cannot be {pair!r}. Name a topic from 1 to {analyses.topics} once, as in 3=Courts."
            )
        names[int(number)] = name
    return names


def _inherited(base: Settings, given: Mapping[str, Any]) -> dict[str, Any]:
    """A model belongs to its method, and a threshold to its model. A method can bring its own rule."""
    kept, method = base.flat(), given.get("method", base.stories.method)
    if method != base.stories.method:
        kept |= {"model": None, "pair_similarity": None}
        if RULE_OF_METHOD.keys() & {method, base.stories.method}:
            kept["rule"] = RULE_OF_METHOD.get(method, StormRule.rule)
    if given.get("model", base.neural.model) != base.neural.model:
        kept["pair_similarity"] = None
    return kept


def _read_config(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}. Give a TOML file with lines such as `min_days = 7`.") from None
    return {name.replace("-", "_"): value for name, value in values.items()}


def _check_reading(reading: Reading) -> None:
    try:
        zoneinfo.ZoneInfo(reading.timezone)
    except (KeyError, ValueError, OSError):
        raise InputError(f"{reading.timezone!r} is no time zone. Give a name such as America/New_York.") from None
    if reading.first_day and reading.last_day and reading.first_day > reading.last_day:
        raise InputError(f"--first-day {reading.first_day} is after --last-day {reading.last_day}. Swap them.")
