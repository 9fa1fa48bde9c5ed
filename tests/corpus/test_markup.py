"""XML is read a block at a time, and no more than a stated number of tags is ever in memory."""

import gzip

import pytest

import mediastorm
from mediastorm import InputError
from mediastorm.corpus.readers import markup

HEAD = "<title>Beacon</title><link>https://beacon.example</link>"
ITEM = "<item><title>Café {}</title><pubDate>2021-04-13</pubDate>{}</item>\n"


def feed(content):
    return f"<rss><channel>{content}</channel></rss>"


@pytest.mark.parametrize(
    ("name", "page"), [("a.xml", feed(HEAD + "{}")), ("a.xml", feed(ITEM.format(1, "{}"))), ("a.html", "<p>{}</p>")]
)
def test_too_many_tags_at_once_are_refused_with_the_limit(name, page, tmp_path):
    (tmp_path / name).write_text(page.format("<a/>" * 1_200_000), "utf-8")
    with pytest.raises(InputError, match="limit of 1,000,000 tags"):
        mediastorm.read(tmp_path / name)


def test_a_feed_with_more_tags_than_the_limit_is_read_whole_wherever_its_blocks_end(tmp_path, monkeypatch):
    monkeypatch.setattr(markup, "MAX_NODES", 100)
    monkeypatch.setattr(markup, "BLOCK_BYTES", 37)
    items = "".join(ITEM.format(number, "<category/>" * 20) for number in range(300))
    (tmp_path / "a.xml.gz").write_bytes(gzip.compress(feed(items + HEAD).encode()))
    articles = mediastorm.read(tmp_path / "a.xml.gz")
    assert articles.select("outlet", "title").rows() == [("beacon.example", f"Café {number}") for number in range(300)]
