"""Group news articles into stories and find the media storms among them."""

TYPE_CHECKING = False  # nothing is imported here, not even `typing`, since the command cannot yet handle Ctrl-C
if TYPE_CHECKING:
    from typing import Any

    from mediastorm.api.check import check
    from mediastorm.api.evaluate import evaluate
    from mediastorm.api.read import read
    from mediastorm.api.run import run
    from mediastorm.api.sweep import sweep
    from mediastorm.api.train import train
    from mediastorm.api.update import update
    from mediastorm.errors import InputError
    from mediastorm.report.review import score_review
    from mediastorm.study.results import Study
    from mediastorm.study.results import Study as open

__version__ = "0.3.0"

__all__ = [
    "InputError",
    "Study",
    "check",
    "evaluate",
    "open",
    "read",
    "run",
    "score_review",
    "sweep",
    "train",
    "update",
]

_HOMES = {
    "InputError": "errors.InputError",
    "read": "api.read.read",
    "Study": "study.results.Study",
    "open": "study.results.Study",
    "check": "api.check.check",
    "run": "api.run.run",
    "update": "api.update.update",
    "score_review": "report.review.score_review",
    "sweep": "api.sweep.sweep",
    "evaluate": "api.evaluate.evaluate",
    "train": "api.train.train",
}


def __getattr__(name: str) -> "Any":
    """Import polars and numba only when they are needed, so that `--help` answers at once."""
    import importlib

    if name not in _HOMES:
        raise AttributeError(f"module 'mediastorm' has no attribute {name!r}")
    module, attribute = _HOMES[name].rsplit(".", 1)
    return getattr(importlib.import_module(f"mediastorm.{module}"), attribute)


def __dir__() -> list[str]:
    return __all__
