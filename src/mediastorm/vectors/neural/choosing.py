"""Settling which model a run uses, before anything slow is done or imported."""

import importlib.util
import re
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, Protocol

from mediastorm.errors import InputError
from mediastorm.settings import PAPER_MODEL, Settings

CHECKPOINT = "state_dict.tar"  # the authors' file: the weights of all-mpnet-base-v2, tuned
TRAINING_RECORD = "training.json"  # marks a folder that `train` made
OWN = "encoder:"  # starts the recorded name of an encoder object, so that no later run takes a model in its place


class Encoder(Protocol):
    def encode(self, texts: list[str], /) -> Any:
        """Return a row of numbers for each text."""


def require_extra(*modules: str) -> None:
    if not all(map(importlib.util.find_spec, modules)):
        raise InputError('this needs the neural extra. In a clone, run: python -m pip install ".[neural]"')


def with_model(settings: Settings, encoder: Encoder | None, default: str) -> Settings:
    """Return the settings with the model's name filled in, as the manifest records it."""
    name = settings.neural.model
    if encoder is not None:
        if isinstance(encoder, str) or not callable(getattr(encoder, "encode", None)):
            raise InputError("the encoder has no method encode(texts). Give an object that has, or a name as model=.")
        name = OWN + (name or type(encoder).__qualname__).removeprefix(OWN)
    elif name and name.startswith(OWN):
        raise InputError(f"{name} is an encoder object, not a model. Pass it again in Python, as encoder=.")
    else:
        require_extra("sentence_transformers")
    cache = settings.neural.cache and str(Path(settings.neural.cache).expanduser().absolute())
    return replace(settings, neural=replace(settings.neural, model=found_anywhere(name or default), cache=cache))


def found_anywhere(model: str) -> str:
    """Make a model's path absolute, since a later update or a cluster's worker can have another directory."""
    path = Path(model).expanduser()
    return str(path.absolute()) if not model.startswith(OWN) and path.exists() else model


def is_tuned(name: str) -> bool:
    path = Path(name).expanduser()
    return name == PAPER_MODEL or any(map(Path.is_file, (path, path / CHECKPOINT, path / TRAINING_RECORD)))


def model_in_words(name: str) -> str:
    if name.startswith(OWN):
        return f"our own encoder ({name.removeprefix(OWN)})"
    on_hub = re.fullmatch(r"\w[\w.-]*/[\w.-]+", name)
    return f"the model {name if on_hub else PureWindowsPath(name).name}"  # this reads either kind of path
