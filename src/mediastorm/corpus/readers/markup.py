"""Parsing XML and HTML, without entities, the network or other files."""

import re
from collections.abc import Iterator
from typing import IO, Any

from lxml import etree

from mediastorm.corpus.readers.files import File, read_whole
from mediastorm.errors import InputError

Element = etree._Element

MAX_MARKUP_BYTES = 200_000_000  # for HTML and Word files
MAX_NODES = 1_000_000  # tags and attributes in memory, at some 300 bytes each. A page of Factiva has about 10,000
BLOCK_BYTES, FIRST_BYTES = 500_000, 2_000  # parsed at a time, and at a time while seeking the root
_LIMITS = "Markup may nest 256 levels deep, and one text in it may hold 10 MB."  # libxml2's own
_ENTITIES = "it declares XML entities, which we never expand. Export it again without them."
_TOO_MANY_TAGS = f"a page or record in it is past the limit of {MAX_NODES:,} tags and attributes. Export it in parts."
_BLOCKS = ("p", "div", "br", "li", "tr", "td", "blockquote", "figcaption", "h1", "h2", "h3", "h4", "h5", "h6")
_TAG = re.compile(r"</[a-z][^<>]*>|<(br|hr|p|img)\b[^<>]*>|&#?\w+;", re.IGNORECASE)


def read_markup(file: File) -> bytes:
    return read_whole(file, MAX_MARKUP_BYTES)


def xml_root_tag(stream: IO[bytes]) -> str:
    root: Element = next(element for events in _xml_events(stream, FIRST_BYTES) for _, element in events)
    if (declared := root.getroottree().docinfo.internalDTD) is not None and declared.entities():  # type: ignore[attr-defined]
        raise InputError(_ENTITIES)
    return root.tag


def xml_elements(stream: IO[bytes], *tags: str) -> Iterator[Element]:
    """Yield the elements that have one of some tags. All but the last are dropped after use, to save memory."""
    root = used = None
    for events in _xml_events(stream, BLOCK_BYTES, xml_root_tag(stream), *tags):
        for event, element in events:
            if root is None:
                root = element
            elif event == "end" and element.tag != root.tag and next(element.iterancestors(*tags), None) is None:
                if used is not None:  # not sooner, because the parser may still be adding the text after it
                    used.getparent().remove(used)
                yield from (used := element).iter(*tags)
        if root is not None and stream.tell() > MAX_NODES and root.xpath("count(//*) + count(//@*)") > MAX_NODES:
            raise InputError(_TOO_MANY_TAGS)


def _xml_events(stream: IO[bytes], block_bytes: int, *tags: str) -> Iterator[Iterator[tuple[str, Any]]]:
    """Parse a document from its start, and yield for each block the starts and ends of some tags, or of all."""
    safely: dict[str, Any] = {"resolve_entities": False, "load_dtd": False, "no_network": True}
    parser = etree.XMLPullParser(("start", "end"), tag=tags or None, remove_comments=True, remove_pis=True, **safely)
    stream.seek(0)
    block = start = stream.read(block_bytes).lstrip()
    try:
        while block:
            parser.feed(block)
            if faults := parser.feed_error_log.filter_from_fatals():  # lxml raises none for an unknown entity
                raise _refusal(f"{faults[0].message}, line {faults[0].line}, column {faults[0].column}")
            yield parser.read_events()
            block = stream.read(block_bytes)
        parser.close()
        yield parser.read_events()
    except etree.XMLSyntaxError as error:
        raise InputError(_ENTITIES) if b"<!ENTITY" in start else _refusal(str(error.msg)) from None


def parse_html(text: str) -> Element:
    if text.count("<") - text.count("</") + text.count("=") > MAX_NODES:
        raise InputError(_TOO_MANY_TAGS)
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
    root = etree.fromstring(b"<html><body>" + text.encode(), parser)
    if faults := parser.error_log.filter_from_fatals():
        raise _refusal(faults[0].message)  # or the rest would be dropped without a word
    etree.strip_elements(root, "script", "style", with_tail=False)
    for block in root.iter(*_BLOCKS):
        block.text, block.tail = "\u2029" + (block.text or ""), "\u2029" + (block.tail or "")
    return root


def text_of(element: Element | None) -> str:
    """Return what a reader would see of an element, a line for each paragraph."""
    text = "" if element is None else "".join(map(str, element.itertext()))
    return "\n".join(line for paragraph in text.split("\u2029") if (line := " ".join(paragraph.split())))


def without_markup(text: str) -> str:
    return text_of(parse_html(text)) if _TAG.search(text) else text


def _refusal(cause: str) -> InputError:
    if re.search("depth|too (long|big)|limit", cause):
        return InputError(f"it is past a limit. {_LIMITS} Export it again, or leave it out.")
    remedy = "Make its first line name its true encoding." if "ncoding" in cause else "Download or export it again."
    return InputError(f"it is cut off or not XML ({' '.join(cause.split())}). {remedy}")
