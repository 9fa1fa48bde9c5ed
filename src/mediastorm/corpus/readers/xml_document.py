"""XML: its root tells a feed from a Factiva export."""

import functools
from collections.abc import Iterator

from lxml import etree

from mediastorm.corpus.readers import factiva_xml, feeds
from mediastorm.corpus.readers.files import File, open_bytes
from mediastorm.corpus.readers.markup import xml_root_tag
from mediastorm.corpus.readers.records import table_of
from mediastorm.corpus.readers.table import Fields, Table
from mediastorm.errors import InputError
from mediastorm.settings import Reading


def read(file: File, reading: Reading) -> list[Table]:
    with open_bytes(file) as stream:
        kind = etree.QName(xml_root_tag(stream)).localname
        if kind in ("rss", "RDF", "feed"):
            articles_in = functools.partial(feeds.articles_in, *feeds.name_and_home(stream))
        elif kind.lower().startswith("pps"):
            articles_in = functools.partial(factiva_xml.articles_in)
        else:
            raise InputError(
                f"its root is <{kind}>, and of XML we read only RSS, Atom and Factiva. Convert it to CSV or JSON."
            )

    def records() -> Iterator[tuple[int, Fields]]:
        with open_bytes(file) as stream:
            yield from enumerate(articles_in(stream), 1)

    return [table_of(str(file), records, same_fields=True)]
