"""GDELT's files, for Python users. `mediastorm.run` takes them as they are."""

from mediastorm.api.fetch import fetch
from mediastorm.corpus.gdelt.tables import count_records, read, stream

__all__ = ["count_records", "fetch", "read", "stream"]
