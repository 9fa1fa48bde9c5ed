"""Factiva's XML export."""

from collections.abc import Iterator
from typing import IO

from mediastorm.corpus.columns import DATABASE, FACTIVA
from mediastorm.corpus.readers.markup import Element, text_of, xml_elements
from mediastorm.corpus.readers.table import Fields

_COLUMNS = {
    "date": ["publicationDate"],
    "outlet": ["sourceName"],
    "title": ["headline"],
    "text": ["leadParagraph", "tailParagraphs"],
    "author": ["byline"],
    "section": ["sectionName"],
    "document_id": ["accessionNo"],
}


def articles_in(stream: IO[bytes]) -> Iterator[Fields]:
    for article in xml_elements(stream, "{*}article"):
        fields: Fields = {column: "\n".join(_paragraphs(article, tags)) for column, tags in _COLUMNS.items()}
        yield fields | {DATABASE: FACTIVA}


def _paragraphs(article: Element, tags: list[str]) -> Iterator[str]:
    for field in article.iterchildren(*(f"{{*}}{tag}" for tag in tags)):
        yield from map(text_of, field.findall("{*}paragraph") or [field])
