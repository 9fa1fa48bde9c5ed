"""Settings. `groups` lists them all."""

from mediastorm.settings.choosing import Settings, declarations
from mediastorm.settings.declaring import Declaration
from mediastorm.settings.groups import (
    BASE_MODEL,
    GDELT_URL,
    PAPER_MODEL,
    SEMANTIC_MODEL,
    Analyses,
    Embedding,
    Lexical,
    Reading,
    Stories,
    StormRule,
    Surges,
    Triplets,
)

__all__ = [
    "BASE_MODEL",
    "GDELT_URL",
    "PAPER_MODEL",
    "SEMANTIC_MODEL",
    "Analyses",
    "Declaration",
    "Embedding",
    "Lexical",
    "Reading",
    "Settings",
    "Stories",
    "StormRule",
    "Surges",
    "Triplets",
    "declarations",
]
