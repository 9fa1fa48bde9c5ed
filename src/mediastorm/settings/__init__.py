"""Settings. `groups` lists them all."""

from mediastorm.settings.choosing import Settings, declarations, topic_names
from mediastorm.settings.declaring import Declaration
from mediastorm.settings.groups import (
    BASE_MODEL,
    GDELT_URL,
    PAPER_MODEL,
    SEMANTIC_MODEL,
    Analyses,
    Embedding,
    Lexical,
    Neural,
    Reading,
    Stories,
    StormRule,
    Surges,
    Triplets,
)
from mediastorm.settings.options import RunOptions

__all__ = [
    "BASE_MODEL",
    "GDELT_URL",
    "PAPER_MODEL",
    "SEMANTIC_MODEL",
    "Analyses",
    "Declaration",
    "Embedding",
    "Lexical",
    "Neural",
    "Reading",
    "RunOptions",
    "Settings",
    "Stories",
    "StormRule",
    "Surges",
    "Triplets",
    "declarations",
    "topic_names",
]
