import datetime as dt
import itertools
from xml.etree import ElementTree

import polars as pl
import pytest

from mediastorm import InputError
from mediastorm.report import charts
from mediastorm.report.figure import Figure
from mediastorm.report.page import Cell, Listing, Passage, Section, Table, render_page

MARKUP = "</script><script>alert(1)</script><img src=x> <!-- {{ 1 + 1 }} ' \" &amp;"


def bar_figure(names):
    rows = pl.DataFrame({"name": names, "value": range(1, len(names) + 1)})
    return Figure(names[0], [charts.bars(rows, "name", charts.quantity("value", "Value"))], names[0], "A caption")


def test_text_stays_text_in_every_block_and_only_web_links_are_kept(visit, tmp_path):
    links = ["https://a.example/?q=" + MARKUP, "javascript:alert(1)", " javascript:alert(1)", "data:text/html,x", "//b"]
    blocks = [
        MARKUP,
        bar_figure([MARKUP, "=1+1"]),
        Table(MARKUP, [MARKUP], [[Cell(MARKUP, None, MARKUP, MARKUP, MARKUP)]], search=MARKUP),
        Listing(MARKUP, [Cell("link", link) for link in links]),
        Passage([MARKUP]),
    ]
    (tmp_path / "page.html").write_text(render_page(MARKUP, MARKUP, [Section("one", MARKUP, blocks)]), "utf-8")
    page = visit(tmp_path / "page.html")
    page.locator(".chart .mark-rect path").first.hover()
    assert MARKUP in page.locator("#vg-tooltip-element").inner_text()
    assert page.title() == page.locator("h1").inner_text() == page.locator("td bdi").inner_text() == MARKUP
    assert page.locator("img").count() == 0
    assert [link.get_attribute("href") for link in page.locator(".listing a").all()] == links[:1]


def test_a_figure_is_written_in_three_formats_with_its_text_as_text():
    figure = bar_figure(["<b>&", "bell\x07"])
    texts = {element.text for element in ElementTree.fromstring(figure.render(".svg")).iter()}
    assert {"<b>&", "bell", "Value"} <= texts
    assert figure.render(".PDF").startswith(b"%PDF")
    assert figure.render(".png").startswith(b"\x89PNG")
    with pytest.raises(InputError, match=r"\.svg"):
        figure.render(".gif")


def test_on_a_phone_the_dates_of_an_axis_stand_apart_and_whole(visit, tmp_path):
    first = dt.date(2026, 7, 8)
    rows = pl.DataFrame({"day": [first], "outlet": "egyptindependent.com"})
    y = charts.names("outlet", rows["outlet"])
    panels = [
        {"data": charts.data(rows), "height": 20, "mark": "rect", "encoding": {"x": x, "y": y}}
        for x in (charts.calendar("day", first, first + dt.timedelta(days)) for days in range(20, 30))
    ]
    (tmp_path / "page.html").write_text(render_page("", "", [Section("a", "", [Figure("", panels, "", "")])]), "utf-8")
    for chart in visit(tmp_path / "page.html", width=375).locator(".chart").all():
        labels = chart.locator(".role-axis-label").first.locator("text[opacity='1']").all()
        *spans, whole = ((box["x"], box["x"] + box["width"]) for box in (it.bounding_box() for it in [*labels, chart]))
        assert min(right[0] - left[1] for left, right in itertools.pairwise(spans)) >= 16
        assert spans[-1][1] <= whole[1] + 1
