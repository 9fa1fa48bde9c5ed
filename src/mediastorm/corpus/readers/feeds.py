"""Saved RSS (0.9 to 2.0) and Atom feeds."""

from collections import deque
from collections.abc import Iterator
from typing import IO
from urllib.parse import urljoin

from mediastorm.corpus.readers.markup import Element, text_of, without_markup, xml_elements
from mediastorm.corpus.readers.table import Fields

_ITEMS = ("{*}item", "{*}entry")
_ATOM, _DUBLIN_CORE = "{http://www.w3.org/2005/Atom}", "{http://purl.org/dc/elements/1.1/}"
_BODIES = ("{http://purl.org/rss/1.0/modules/content/}encoded", "content", "description", "summary")
_DATES = ("pubDate", "published", "issued", _DUBLIN_CORE + "date", _ATOM + "published", "updated", _ATOM + "updated")


def name_and_home(stream: IO[bytes]) -> tuple[str, str]:
    """Return a feed's own title and link, which may stand anywhere among its items."""
    if not (last := deque(xml_elements(stream, *_ITEMS), maxlen=1)):
        return "", ""
    root = last[0].getroottree().getroot()
    channel = next(root.iterchildren("{*}channel"), root)
    return _first(channel, "title"), _link(channel)


def articles_in(name: str, home: str, stream: IO[bytes]) -> Iterator[Fields]:
    """The outlet is the site that a feed belongs to, so that the feeds of its sections count as one."""
    for item in xml_elements(stream, *_ITEMS):
        source = _child(item, "source")  # aggregators name each item's publisher
        cited = None if source is None else source.get("url") or _link(source)
        is_aggregated = source is not None and cited and "//news.google." in home
        yield {
            "date": _first(item, *_DATES),
            "media_name": text_of(source) if is_aggregated else name,
            "media_url": cited if is_aggregated else home,
            "title": _first(item, "title"),
            "text": max((_first(item, tag) for tag in _BODIES), key=len),
            "url": urljoin(home, link) if (link := _link(item)).startswith("/") and "[" not in home + link else link,
            "author": _first(item, _DUBLIN_CORE + "creator", "author"),
        }


def _child(parent: Element, tag: str) -> Element | None:
    """A plain tag is in its parent's namespace: <media:title> is a picture's."""
    return parent.find(tag if tag.startswith("{") else parent.tag[: parent.tag.find("}") + 1] + tag)


def _first(parent: Element, *tags: str) -> str:
    for tag in tags:
        if (child := _child(parent, tag)) is not None:
            text = ("\n" if child.get("type") == "xhtml" else "").join(map(str, child.itertext())).strip()
            if text := text if child.get("type") == "text" else without_markup(text):
                return text
    return ""


def _link(parent: Element) -> str:
    pages = (link for link in parent.iterchildren("{*}link") if link.get("rel", "alternate") == "alternate")
    return next((address.strip() for link in pages if (address := link.get("href") or link.text)), "")
