"""Factiva's page of articles, saved from a browser, with field codes or without."""

import re

from mediastorm.corpus.columns import DATABASE, FACTIVA
from mediastorm.corpus.date_words import WRITTEN_DAY
from mediastorm.corpus.readers.files import File
from mediastorm.corpus.readers.markup import Element, parse_html, read_markup, text_of
from mediastorm.corpus.readers.records import listed
from mediastorm.corpus.readers.table import Fields, Table
from mediastorm.errors import InputError
from mediastorm.settings import Reading

_ARTICLE = re.compile(r"article \w+Article")
_CLOCK = re.compile(r"\d{1,2}:\d\d.{0,12}")


def read(file: File, reading: Reading) -> list[Table]:
    content = read_markup(file)
    try:
        page = content.decode(reading.encoding)
    except UnicodeDecodeError:  # browsers on Windows save it in their own code page, and leave it declaring UTF-8
        page = content.decode("cp1252")
    articles = [div for div in parse_html(page).iter("div") if _ARTICLE.match(div.get("class", ""))]
    if not articles:
        raise InputError(
            "of web pages we read only Factiva's, and this holds none of its articles. Save the page of full "
            "articles again, or pass --encoding utf-16 if it was saved as 'Unicode'."
        )
    if "</html>" not in page.lower():
        raise InputError("it is cut off. Save the page again once it has loaded.")
    return [listed(str(file), map(_fields, articles))]


def _fields(article: Element) -> Fields:
    coded = {text_of(row[0]): text_of(row[1]) for row in article.iter("tr") if len(row) == 2 and _is_code(row[0])}
    fields = coded or _by_position(article)
    return {
        "date": f"{fields.get('PD', '')} {fields.get('ET', '')}",
        "outlet": fields.get("SN"),
        "title": fields.get("HD"),
        "text": "\n".join(fields.get(code, "") for code in ("LP", "TD")),
        "author": fields.get("BY"),
        "section": fields.get("SE"),
        "document_id": fields.get("AN", "").rpartition(" ")[2],
        DATABASE: FACTIVA,
    }


def _is_code(cell: Element) -> bool:
    return cell.get("class") == "index"


def _by_position(article: Element) -> dict[str, str]:
    """Above the body stand the section, headline, byline, length, date, perhaps a time, and the source."""
    divs = article.findall("div")
    lines = [text_of(div) for div in divs]
    headline = next((at for at, div in enumerate(divs) if div.get("id") == "hd"), -1)
    fields = {
        "SE": " ".join(lines[: max(headline, 0)]),
        "HD": lines[headline] if headline >= 0 else "",
        "BY": text_of(article.find("div[@class='author']")),
        "TD": "\n".join(text_of(part) for part in article.iter() if "articleParagraph" in part.get("class", "")),
        "AN": text_of(article.find("p[last()]")),
    }
    for at in range(headline + 1, len(lines) - 1):
        if WRITTEN_DAY.fullmatch(lines[at]):
            codes = ("PD", "ET", "SN") if _CLOCK.fullmatch(lines[at + 1]) else ("PD", "SN")
            return fields | dict(zip(codes, lines[at:], strict=False))
    return fields
