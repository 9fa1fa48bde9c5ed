"""Each source writes the same two articles in its own way."""

import contextlib
import datetime as dt
import io
import json
import random
import sqlite3
import zipfile

import polars as pl
import pytest

import mediastorm
from mediastorm import InputError
from mediastorm.corpus import reading
from mediastorm.corpus.inputs import find_inputs
from mediastorm.corpus.readers import nexis

BRIDGE = ("2021-04-13", "Bridge shuts at café", "Cracks were found.\nIt may reopen: nobody knows.")
FERRY = ("2021-04-14", "Ferry is full", "Queues & delays.")
EXPECTED = [(dt.date.fromisoformat(day), "nytimes.com", title, text) for day, title, text in (BRIDGE, FERRY)]
NYT = "The New York Times"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def database(**tables):
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        for name, rows in tables.items():
            connection.execute(f"CREATE TABLE {name} ({', '.join(rows[0])})")
            marks = ", ".join(f":{column}" for column in rows[0])
            connection.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)
        connection.commit()
        return connection.serialize()


def docx(*lines, prolog=""):
    section = "<w:p><w:pPr><w:sectPr/></w:pPr></w:p>"
    body = "".join(f"<w:p><w:r><w:t>{escaped(line)}</w:t></w:r></w:p>" if line else section for line in lines)
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'{prolog}<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    return zipped({"word/document.xml": document})


def escaped(text):
    return text.replace("&", "&amp;").replace("<", "&lt;")


def paragraphs(text, tag="p", attributes=""):
    return "".join(f"<{tag}{attributes}>{escaped(line)}</{tag}>" for line in text.split("\n"))


def each(write):
    return [write(day, title, text) for day, title, text in (BRIDGE, FERRY)]


def spelled(day, pattern):
    return f"{dt.date.fromisoformat(day):{pattern}}"


def nela(day, title, text):
    published = "Tue, 13 Apr 2021 15:03:25 +0000" if title == BRIDGE[1] else "yesterday"
    return {"date": day, "source": "thenewyorktimes", "title": title, "content": text, "published": published}


def nela_local(day, title, text):
    return {"article_id": title, "sourcedomain_id": "nytimes.com", "date": day, "title": title, "content": text}


def newsapi(day, title, text):
    return {"source": {"name": NYT}, "title": title, "publishedAt": day, "content": f"{text} [+899 chars]"}


def nexis_lines(day, title, text):
    date = spelled(day, "%B %d, %Y %A 9:20 AM GMT, Late Edition - Final")
    head = [*title.split(" ", 1), NYT, date, "Copyright 2021", "Length:\xa09 words"]
    return ["", *head, "Body", *text.split("\n"), "Graphic", "PHOTO", "Load-Date:\xa0May 3, 2021", "End of Document"]


def factiva_coded(day, title, text):
    fields = {"HD": title, "PD": spelled(day, "%d avril %Y"), "ET": "15:32", "SN": NYT, "LP": text, "AN": "Document X"}
    rows = (
        f'<tr><td class="index"><b>{code}</b>&nbsp;</td><td>{paragraphs(v)}</td></tr>' for code, v in fields.items()
    )
    return f'<div class="article frArticle"><table>{"".join(rows)}</table></div>'


def factiva_plain(day, title, text):
    below = paragraphs(f"9 Wörter\n{spelled(day, '%d April %Y')}\n09:15\n{NYT}\nNYTF", "div")
    body = paragraphs(text, attributes=' class="articleParagraph enarticleParagraph"')
    return (
        f'<div class="article enArticle"><div>Metro</div><div id="hd">{title}</div>{below}{body}<p>Dokument X</p></div>'
    )


def factiva_xml(day, title, text):
    return (
        f"<article><headline><paragraph>\n <hlt>{title[:3]}</hlt>{title[3:]}</paragraph></headline>"
        f"<leadParagraph>{paragraphs(text, 'paragraph')}</leadParagraph><sourceName>{NYT}</sourceName>"
        f"<publicationDate><date>{day}</date></publicationDate></article>"
    )


def proquest(day, title, text):
    fields = [
        *(title, "Publication info: New York Times", "Abstract: None available.", f"Full text: {text}"),
        *(f"Title: {title}", "Publication title: New York Times, Late Edition (East Coast); New York, N.Y."),
        *(f"Publication date: {spelled(day, '%b %d, %Y')}", "ProQuest documentID: 1", "Database: News"),
    ]
    return "\n\n".join(["_" * 60, *fields, ""])


def rss(day, title, text):
    body = escaped(f'<img src="a.png"><script>track()</script>{paragraphs(text)}')
    titles = f"<m:title>Photo</m:title><title>{title}</title>"
    return f"<item>{titles}<pubDate>{day}</pubDate><description>{body}</description></item>"


def atom(day, title, text):
    return (
        f"<entry><title>{title}</title><updated>2021-05-01</updated><published>{day}</published>"
        f'<summary>Short</summary><content type="html"><![CDATA[{paragraphs(text)}]]></content></entry>'
    )


def channel(items):
    return f'<rss xmlns:m="m"><channel><title>NYT: Metro</title><link>https://www.nytimes.com/metro</link>{items}</channel></rss>'


COVER = ["Date and Time: May 5, 2021", "Documents (2)", "1. Bridge", "May 1, 2021"]
SOURCES = {
    "nela.json": json.dumps(each(nela)),
    "nela-gt.db": database(newsdata=each(nela), tweet=[{"id": 1, "article_id": "a", "embedded_tweet": "t"}]),
    "nela-local.db": database(articles=each(nela_local), outlets=[{"sourcedomain_id": "a", "description": "A paper"}]),
    "newsapi.json": json.dumps({"status": "ok", "totalResults": 9, "articles": each(newsapi)}),
    "nexis.DOCX": docx(*COVER, *(line for lines in each(nexis_lines) for line in lines)),
    "coded.html": f"<html>{''.join(each(factiva_coded))}</html>",
    "plain.htm": f'<html><meta charset="UTF-8">{"".join(each(factiva_plain))}</html>'.encode("cp1252"),
    "factiva.xml": f'\ufeff<PPSResponse xmlns="pps">{"".join(each(factiva_xml))}</PPSResponse>',
    "proquest.txt": ("".join(each(proquest)) + "_" * 60 + "\n\nContact us at: us").replace("\n", "\r\n"),
    "feed.xml": channel("".join(each(rss))),
    "feed.atom": '<feed xmlns="http://www.w3.org/2005/Atom"><link rel="self" href="https://feeds.example/a"/>'
    f'<link href="https://nytimes.com"/>{"".join(each(atom))}</feed>',
}


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def essentials(articles):
    return articles.select("day", "outlet", "title", "text").rows()


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_is_read_as_downloaded(name, tmp_path):
    assert essentials(mediastorm.read(save(tmp_path, {name: SOURCES[name]}))) == EXPECTED


@pytest.mark.parametrize("name", SOURCES)
def test_a_download_from_a_database_is_a_search_unless_the_user_says_otherwise(name, tmp_path):
    database = {"nexis.DOCX": "Nexis Uni", "proquest.txt": "ProQuest"}
    database |= dict.fromkeys(["coded.html", "plain.htm", "factiva.xml"], "Factiva")
    folder = save(tmp_path, {name: SOURCES[name]})
    assert mediastorm.check(folder).search == (f"it was downloaded from {database[name]}" if name in database else None)
    assert mediastorm.check(folder, corpus_kind="whole").search is None


def test_a_download_stays_a_search_until_updates_make_it_the_smaller_part(tmp_path):
    quick, folder = {"until": "stories", "progress": False}, tmp_path / "study"
    mediastorm.run(save(tmp_path, {"nexis.docx": SOURCES["nexis.DOCX"]}) / "nexis.docx", folder, **quick)
    later = pl.DataFrame({"date": "2021-05-01", "outlet": NYT, "title": ["Pier shut", "Mayor resigns"]})
    assert "Nexis Uni" in mediastorm.update(folder, later[:1], **quick).audit.search
    assert mediastorm.update(folder, later[1:], **quick).audit.search is None


def test_all_sources_mix_in_one_archive_as_one_outlet(tmp_path, caplog):
    beside = {"labels.csv": "source,label\na,1\n", "Files(2)_doclist.docx": docx(*COVER), "none.rss": channel("")}
    audit = mediastorm.check(save(tmp_path, {"all.zip": zipped(SOURCES | beside)}))
    assert audit.outlets.select("outlet", pl.col("articles") + pl.col("duplicates")).rows() == [("nytimes.com", 22)]
    assert {"NYT: Metro", NYT, "thenewyorktimes"} < set(audit.joined["outlet_as_given"])
    assert [caplog.text.count(name) for name in beside] == [1, 1, 1]
    assert {roles["date"] for source, roles in audit.columns if "newsapi" in source} == {"publishedAt"}


def test_the_parts_of_a_saved_page_are_passed_over(tmp_path):
    save(tmp_path, {"Factiva.html": SOURCES["coded.html"], "Factiva_files/style.css": "p {}"})
    assert essentials(mediastorm.read(tmp_path)) == EXPECTED


def test_proquests_citation_gives_the_date_where_no_field_does(tmp_path):
    record = (
        proquest(*BRIDGE)
        .replace("Publication date", "Last updated")
        .replace("Publication title", "Publication\xa0title")
    )
    record = record.replace("info: New York Times", "info: New York Times [New York, N.Y]13 Apr 2021: A.1.")
    assert essentials(mediastorm.read(save(tmp_path, {"a.txt": record}))) == EXPECTED[:1]


def test_an_article_named_for_its_headline_is_not_paperwork(tmp_path):
    assert mediastorm.read(save(tmp_path, {"License plates stolen.docx": SOURCES["nexis.DOCX"]})).height == 2


def test_masked_tokens_are_not_text():
    frame = pl.DataFrame([nela("2021-04-13", "A", "Ask @mayor who @ @ @ @ @ @ @ said so")])
    assert mediastorm.read(frame)["text"].item() == "Ask @mayor who … said so"


def test_an_aggregators_feed_gives_each_item_its_publisher(tmp_path):
    item = '<item><title>A</title><pubDate>2021-04-13</pubDate><source url="https://www.npr.org">NPR</source></item>'
    feed = channel(item).replace("www.nytimes.com", "news.google.com")
    assert mediastorm.read(save(tmp_path, {"a.rss": feed})).select("outlet", "outlet_as_given").row(0) == (
        "npr.org",
        "NPR",
    )


def test_a_feeds_outlet_answers_to_its_name_too(tmp_path):
    save(tmp_path, {"feed.xml": SOURCES["feed.xml"]})
    assert mediastorm.read(tmp_path, only_outlet="NYT: Metro").height == 2
    assert mediastorm.read(tmp_path, drop_outlet="NYT: Metro").height == 0
    assert set(mediastorm.read(tmp_path, same_outlet="NYT: Metro=metro")["outlet"]) == {"metro"}


def news_please(count, failed):
    article = {"authors": [], "date_publish": "2021-04-13 17:03:00", "source_domain": "a.org", "maintext": None}
    return {f"{at}.json": json.dumps(article | {"title": None if at < failed else f"T{at}"}) for at in range(count)}


def test_files_of_one_article_are_read_and_judged_together(tmp_path):
    save(tmp_path, news_please(300, failed=30))
    (batch,) = reading.read_articles(find_inputs(tmp_path), reading.Reading())
    assert batch.articles.height == 270
    assert set(batch.rejects.drop("record").rows()) == {
        (str(tmp_path / f"{at}.json"), 1, "neither title nor text") for at in range(30)
    }
    with pytest.raises(InputError, match=r"31 of 300 .*neither title nor text.*\b0\.json"):
        mediastorm.read(save(tmp_path, news_please(31, failed=31)))


def test_one_failed_download_is_a_reject_and_is_reported(tmp_path, caplog):
    assert mediastorm.read(save(tmp_path, news_please(3, failed=1))).height == 2
    assert "rejected: 1" in caplog.text
    assert mediastorm.read(tmp_path, table="rejects")["reason"].item() == "neither title nor text"


ENTITY = '<!DOCTYPE a [<!ENTITY a "many words">]>'
BROKEN = {
    "entity.rss": (ENTITY + channel("<item><title>&a;</title></item>"), "entities"),
    "entity.docx": (docx("A", prolog=ENTITY), "entities"),
    "deep.xml": (channel("<a>" * 300 + "</a>" * 300), "256 levels"),
    "deep.html": (SOURCES["coded.html"].replace("<p>", "<b>" * 300), "256 levels"),
    "long.rss": (channel(f"<item><title>{'a' * 10_000_001}</title></item>"), "10 MB"),
    "long.txt": (SOURCES["proquest.txt"].replace("Cracks", ("a" * 10**6 + "\n") * 17), "16 MB"),
    "long.db": (database(newsdata=[nela("2021-04-13", "A", "a" * 16_000_001)]), "16 MB"),
    "cut.xml": (SOURCES["factiva.xml"][:-30], "cut off"),
    "cut.html": (SOURCES["coded.html"][:-90], "cut off"),
    "cut.txt": (SOURCES["proquest.txt"].partition("delays")[0], "cut off"),
    "cut.docx": (SOURCES["nexis.DOCX"][:-30], "cut off"),
    "unfinished.docx": (docx(*nexis_lines(*BRIDGE), *nexis_lines(*FERRY)[:-1]), "cut off"),
    "cut.db": (SOURCES["nela-gt.db"][:-5000], "cut off"),
    "empty.rss": (channel(""), "no rows"),
    "other.xml": ("<sitemap/>", "<sitemap>.*RSS"),
    "other.html": ("<html><p>Sign in</p></html>", "only Factiva"),
    "other.txt": ("date,title\n", r"only ProQuest.*\.csv"),
    "other.docx": (docx("Dear Ann"), "only Nexis"),
    "other.db": (database(notes=[{"note": "a"}]), "no date column among 'note'"),
    "book.docx": (zipped({"xl/workbook.xml": ""}), "not a Word document"),
    "nela.csv": (SOURCES["nela-gt.db"], r"looks like SQLite.*\.db"),
    "refused.json": ('{"status": "error", "code": "rateLimited"}', "no date column among 'status'"),
    "nela.tar.bz2": ("BZh", "Unpack it"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_source_is_named_with_its_fault(name, tmp_path):
    content, fault = BROKEN[name]
    with pytest.raises(InputError, match=f"{name}.*: .*{fault}"):
        mediastorm.read(save(tmp_path, {name: content}))


def test_a_word_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(nexis, "MAX_MARKUP_BYTES", 1000)
    with pytest.raises(InputError, match="read whole"):
        mediastorm.read(save(tmp_path, {"a.docx": SOURCES["nexis.DOCX"]}))


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_damaged_anywhere_gives_rows_or_an_input_error(name, tmp_path):
    whole, rng = (save(tmp_path, {name: SOURCES[name]}) / name).read_bytes(), random.Random(0)
    for start in rng.sample(range(len(whole)), 8):
        with contextlib.suppress(InputError):
            assert mediastorm.read(save(tmp_path, {name: whole[:start] + whole[start + 40 :]})).height <= 2


def test_real_exports_give_their_counts_and_first_records(data):
    for row in pl.read_csv(data / "formats" / "SOURCES.tsv", separator="\t", quote_char=None).rows(named=True):
        articles = mediastorm.read(data / "formats" / row["file"])
        assert articles.height == (row["articles"] if row["first_title"] else 0), row["file"]
        for day, outlet, title in articles.head(1).select("day", "outlet_as_given", "title").rows():
            assert (title, str(day), outlet) == (row["first_title"], row["first_date"], row["first_outlet"])
