import contextlib
import csv
import datetime as dt
import gzip
import io
import json
import os
import random
import zipfile
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

from mediastorm.corpus import reading
from mediastorm.corpus.inputs import find_inputs
from mediastorm.corpus.readers import files, table
from mediastorm.corpus.reading import read_articles
from mediastorm.corpus.rejects import IS_FILTERED
from mediastorm.errors import InputError
from mediastorm.settings import Reading

HEADER = ["date", "outlet", "title", "text"]
ROWS = [
    ["2021-04-03 09:30:00", "cnn.com", "Café opens, at last", 'She said "yes".\nThen; she left.'],
    ["2021-04-13 00:00:00", "Le Monde", "1984", ""],
    ["2021-04-14 23:59:59", "cnn.com", "", "Only a body"],
]
FRAME = pl.DataFrame(ROWS, HEADER, orient="row")
RECORDS = FRAME.to_dicts()


def read(source, **settings):
    batches = list(read_articles(find_inputs(source), Reading(**settings)))
    return pl.concat(batch.articles for batch in batches), pl.concat(batch.rejects for batch in batches)


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(index, 0, row)
    return content.getvalue()


def as_parquet(frame):
    content = io.BytesIO()
    frame.write_parquet(content)
    return content.getvalue()


def as_zip(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def tiny_batches(monkeypatch):
    monkeypatch.setattr(reading, "BATCH_ROWS", 3)
    monkeypatch.setattr(table, "CHUNK_ROWS", 2)
    monkeypatch.setattr(table, "CHUNK_BYTES", 150)


CSV = as_csv([HEADER, *ROWS])
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
SAME_TABLE = {
    "clean.csv": CSV,
    "semicolons.csv": as_csv([HEADER, *ROWS], delimiter=";"),
    "tabs.tsv": as_csv([HEADER, *ROWS], delimiter="\t"),
    "bom.csv": "\ufeff" + as_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "no-last-line-end.csv": CSV.rstrip(),
    "titled.csv": as_csv([["News, by date"], [], ["Source", "Archive"], HEADER, *ROWS]),
    "empty-rows.csv": as_csv([HEADER, [], ROWS[0], [""] * 4, *ROWS[1:], [" "]]),
    "spare-columns.csv": as_csv([*row, "", ""] for row in [HEADER, *ROWS]),
    "other-names.csv": as_csv([[" Publish Date", "SOURCE", "Headline", "full_text"], *ROWS]),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": JSON_LINES,
    "lines.json": JSON_LINES,
    "packed.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "list.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"status": "ok", "response": {"docs": RECORDS}}),
    "keyed.json": json.dumps(dict(enumerate(RECORDS))),
    "columns.json": json.dumps(FRAME.to_dict(as_series=False)),
    "pandas.json": pd.DataFrame(RECORDS).to_json(),
    "pandas-split.json": pd.DataFrame(RECORDS).to_json(orient="split"),
    "table[1].parquet": as_parquet(FRAME),
    "packed.parquet.gz": gzip.compress(as_parquet(FRAME)),
    "book.xlsx": as_workbook(
        notes=[["About this file"]],
        news=[["News"], [], HEADER, ROWS[0], [], [dt.date(2021, 4, 13), "Le Monde", 1984], ROWS[2]],
    ),
}


def test_the_article_table_has_the_promised_columns_and_values():
    articles, rejects = read(FRAME.with_columns(story_id=7, day=pl.lit("Mon"), author=pl.lit("A")))
    assert rejects.schema == {"file": pl.String, "row": pl.Int64, "reason": pl.String, "record": pl.String}
    assert articles.schema["date"] == pl.Datetime("us", "UTC")
    assert list(articles.row(1, named=True).items()) == [
        ("date", dt.datetime(2021, 4, 13, tzinfo=dt.UTC)),
        ("day", dt.date(2021, 4, 13)),
        ("has_time", False),
        ("outlet", "le monde"),
        ("title", "1984"),
        ("text", ""),
        ("url", None),
        ("outlet_as_given", "Le Monde"),
        ("input_story_id", 7),
        ("input_day", "Mon"),
        ("author", "A"),
    ]


@pytest.mark.parametrize("name", SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(name, saved):
    articles, rejects = read(saved(name, SAME_TABLE[name]))
    assert_frame_equal(articles, read(FRAME)[0])
    assert rejects.is_empty()


@pytest.mark.parametrize("name", SAME_TABLE)
def test_a_table_reads_the_same_from_an_archive_in_an_archive(name, saved):
    inner = as_zip({f"./news/{name}": SAME_TABLE[name], f"__MACOSX/._{name}": "?"})
    assert_frame_equal(read(saved("all.ZIP", as_zip({"part.zip": inner})))[0], read(FRAME)[0])


def test_paperwork_is_passed_over_aloud_in_folders_and_archives(saved, caplog):
    saved("README.txt", "About")
    folder = saved("a.zip", as_zip({"a.csv": CSV, "LICENSE": "Free", "license-plates.csv": CSV})).parent
    assert read(folder)[0].height == 6
    assert "README.txt" in caplog.text and "a.zip/LICENSE" in caplog.text


@pytest.mark.parametrize("index_name", ["date", None])
@pytest.mark.parametrize("zone", ["UTC", None])
def test_a_pandas_index_of_dates_is_the_date_column(index_name, zone):
    frame = pd.DataFrame(RECORDS).replace("", None)
    frame.index = pd.DatetimeIndex(frame.pop("date"), tz=zone).rename(index_name)
    assert_frame_equal(read(frame)[0], read(FRAME)[0])


def test_dictionaries_and_paragraphs_in_a_pandas_frame_are_read_as_in_json():
    frame = pd.DataFrame([{"date": "2021-04-03", "source": {"id": 1, "name": "CNN"}, "text": ["One", "Two"]}])
    assert read(frame)[0].select("outlet", "text").row(0) == ("cnn.com", "One\nTwo")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_time_of_day_in_its_own_column_joins_the_date(name, saved):
    times = [dt.time(17, 30), "11:30 PM EDT", "soon", ""]
    rows = [["Date", "Publish time", "outlet", "title"], *([dt.date(2021, 4, 13), time, "a", "t"] for time in times)]
    articles, _ = read(saved(name, as_csv(rows) if name == "a.csv" else as_workbook(a=rows)))
    assert articles["date"].dt.strftime("%d %H:%M").to_list() == ["13 17:30", "14 03:30", "13 00:00", "13 00:00"]
    assert articles["has_time"].to_list() == [True, True, False, False]


def test_infinite_dates_and_odd_columns_end_in_rejects():
    frame = FRAME.with_columns(pl.lit(b"\xff").alias("*"), date=pl.lit(2**31 - 1).cast(pl.Date))
    assert read(frame, max_bad_share=1)[1]["reason"].to_list() == ["implausible date"] * 3


def test_other_columns_read_alike_before_and_after_an_irregular_row(saved, tiny_batches):
    rows = '2021-04-03,a,t, code\n2021-04-03,a,t,""\n' * 10
    articles, _ = read(saved("a.csv", f"date,outlet,title,story\n{rows}\n{rows}"))
    assert articles["story"].to_list() == ["code", None] * 20


def test_the_users_frame_is_left_as_it_was():
    frame = FRAME.with_columns(title=pl.lit(" padded\r\n"))
    assert read(frame)[0]["title"][0] == "padded"
    assert frame["title"][0] == " padded\r\n"


def test_flags_override_the_usual_names_and_a_wrong_one_lists_the_columns():
    assert read(FRAME.with_columns(Kicker=pl.lit("K")), title_column="kicker")[0]["title"][0] == "K"
    with pytest.raises(InputError, match="--title-column with one of: 'date', 'outlet'"):
        read(FRAME, title_column="kicker")
    with pytest.raises(InputError, match=r"no outlet or url column.*--outlet-column"):
        read(FRAME.drop("outlet"))


def test_nested_fields_late_keys_ledes_and_half_emoji_are_read(saved, tiny_batches):
    record = {"publishedAt": "2021-04-03", "source": {"name": "CNN"}, "title": "A\ud83d", "content": None}
    lines = [record] * 9 + [{**record, "description": "Lede", "tags": [1, 2]}]
    articles, _ = read(saved("a.jsonl", "\n".join(map(json.dumps, lines))))
    assert articles.select("outlet", "title", "text", "tags").row(9) == ("cnn.com", "A?", "Lede", "[1, 2]")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_rejects_give_the_spreadsheet_row_the_reason_and_the_record(name, saved):
    bad = [["", "a", "t", ""], ["soon", "a", "t", ""], ["0", "a", "t", ""], ["2021-04-03", "a", " ", ""]]
    rows = [[], ["Title"], HEADER, ROWS[0], [], *bad, ["2021-04-03", "", "t", ""]]
    _, rejects = read(saved(name, as_csv(rows) if name == "a.csv" else as_workbook(a=rows)), max_bad_share=1)
    assert rejects.select("row", "reason").rows() == [
        (6, "no date"),
        (7, "unreadable date"),
        (8, "implausible date"),
        (9, "neither title nor text"),
        (10, "no outlet, and no link that names one"),
    ]
    assert json.loads(rejects["record"][1]) == {"date": "soon", "outlet": "a", "title": "t", "text": None}


def test_ragged_rows_are_rejected_whole(saved):
    articles, rejects = read(saved("a.csv", CSV + "2021-04-03,a,b,c,d\n2021-04-03,a,b\n"), max_bad_share=1)
    assert articles.height == 3
    assert [json.loads(record)["line"] for record in rejects["record"]] == ["2021-04-03,a,b,c,d", "2021-04-03,a,b"]


@pytest.mark.parametrize("separator", ",\t")
def test_stray_quotes_swallow_no_rows(separator, saved):
    titles = ['"Never" says mayor', 'A 5" nail', '"Unclosed', "Plain", '"Also" this', '"Unclosed again', "Last"]
    lines = [HEADER, *(["2021-04-03", "a", title, "body"] for title in titles)]
    articles, _ = read(saved("a.csv", "".join(separator.join(line) + "\n" for line in lines)))
    assert articles["title"].to_list() == titles


def test_two_stray_quotes_in_a_tsv_do_not_join_rows(saved):
    articles, _ = read(saved("a.tsv", 'date\toutlet\ttitle\n2021-04-03\ta\t"One\n2021-04-03\ta\tTwo"\n'))
    assert articles["title"].to_list() == ['"One', 'Two"']


def test_filtered_rows_are_rejects_but_not_bad():
    articles, rejects = read(FRAME, first_day=dt.date(2021, 4, 4), only_outlet=("www.CNN.com",), max_bad_share=0)
    assert articles["text"].to_list() == ["Only a body"]
    assert rejects.filter(IS_FILTERED)["row"].to_list() == [1, 2]
    assert read(FRAME, last_day=dt.date(2021, 4, 13), drop_outlet=("le monde",))[0].height == 1


def test_many_bad_rows_stop_the_run_with_cause_example_and_flag(saved):
    with pytest.raises(InputError, match=r"(?s)a\.csv: 1 of 4 .*unreadable date.*row 5 \('soon'\).*share 0\.25"):
        read(saved("a.csv", CSV + "soon,a,b,c\n"))


def test_the_last_batch_can_settle_the_date_order_of_the_first(saved, tiny_batches):
    path = saved("a.csv", "date,outlet,title\n" + "03/04/2021,a,b\n" * 40 + "04/13/2021,a,b\n")
    assert read(path)[0]["day"][0] == dt.date(2021, 3, 4)
    assert read(path, date_order="dmy")[0]["day"][0] == dt.date(2021, 4, 3)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize(("name", "text"), [("a.csv", CSV), ("a.json", json.dumps(RECORDS, ensure_ascii=False))])
def test_another_encoding_needs_the_flag(encoding, name, text, saved):
    path = saved(name, text.encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert_frame_equal(read(path, encoding=encoding)[0], read(FRAME)[0])


BROKEN = {
    "empty.parquet": (b"", "empty"),
    "header.csv": ("date,outlet,title\n", "no rows"),
    "nothing.json": ("[]", "no rows"),
    "in-quotes.csv": (CSV[: CSV.index("Then")], "cut off"),
    "in-row.csv": (CSV[: CSV.index("Monde")], "cut off"),
    "cut.csv.gz": (SAME_TABLE["packed.csv.gz"][:-12], "cut off"),
    "cut.json": (json.dumps(RECORDS)[:-9], "cut off"),
    "cut.jsonl": (JSON_LINES[:-9], "cut off"),
    "cut.xlsx": (SAME_TABLE["book.xlsx"][:-200], "cut off"),
    "cut.parquet": (as_parquet(FRAME)[:-20], "cut off"),
    "book.csv": (SAME_TABLE["book.xlsx"], "looks like Excel"),
    "packed.csv": (SAME_TABLE["packed.csv.gz"], "is gzipped"),
    "plain.csv.gz": (CSV, "not gzipped"),
    "text.xlsx": (CSV, "not Excel"),
    "text.jsonl": (CSV, "true extension"),
    "page.csv": ("<!DOCTYPE html><p>Sign in", "web page"),
    "cut.zip": (as_zip({"a.csv": CSV})[:-30], "cut off"),
    "hollow.zip": (as_zip({}), "no file to read"),
    "archive.csv": (as_zip({"a.csv": CSV}), r"\.zip"),
    "deep.zip": (as_zip({"a.zip": as_zip({"b.zip": as_zip({"c.csv": CSV})})}), "nested deeper"),
    "deep.json": ("[" * 100_000, "nested deeper"),
    "deep.jsonl": ('{"a":' * 40 + "1" + "}" * 40, "nested deeper"),
    "far-cell.xlsx": (as_workbook(a={0: HEADER, 1_000_000: [None] * 16_000 + ["x"]}), "cells"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_named_with_its_fault(name, saved):
    content, fault = BROKEN[name]
    with pytest.raises(InputError, match=f"{name}: .*{fault}"):
        read(saved(name, content))


def test_files_past_the_size_limits_are_refused(saved, monkeypatch):
    with pytest.raises(InputError, match="over the limit of 16 MB"):
        read(saved("long.csv", CSV + "x" * (table.MAX_RECORD_BYTES + 1)))
    monkeypatch.setattr(files, "MAX_RECORD_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over 200 times"):
        read(saved("bomb.csv.gz", gzip.compress((CSV + "\n" * 10**6).encode())))
    with pytest.raises(InputError, match="unpacks to over 200 times"):
        read(saved("bomb.zip", as_zip({"a.zip": as_zip({"a.csv": CSV + "\n" * 10**6})})))
    with pytest.raises(InputError, match="read whole"):
        files.read_whole(files.File(saved("large.json", json.dumps(RECORDS))), limit=100)


@pytest.mark.parametrize("seed", range(20))
def test_every_row_of_a_random_csv_is_an_article_or_a_reject(seed, saved, tiny_batches):
    rng = random.Random(seed)
    rows = [
        ["2021-04-03", "a", "t" + "".join(rng.choices('ab ,;"\né', k=rng.randrange(12))) + ".", "x", "extra"][:width]
        for width in rng.choices([4, 3, 5], [30, 1, 1], k=30)
    ]
    text = as_csv([HEADER, *rows], delimiter=rng.choice(",;\t"), lineterminator=rng.choice(["\n", "\r\n"]))
    articles, rejects = read(saved("a.csv", text), max_bad_share=1)
    assert articles["title"].to_list() == [row[2] for row in rows if len(row) == 4]
    assert rejects["row"].to_list() == [number for number, row in enumerate(rows, 2) if len(row) != 4]


@pytest.mark.parametrize("name", ["clean.csv", "packed.csv.gz", "list.json", "book.xlsx", "table[1].parquet"])
def test_a_file_cut_anywhere_gives_rows_or_an_input_error(name, saved):
    content = saved(name, SAME_TABLE[name]).read_bytes()
    for size in random.Random(0).sample(range(len(content)), 25):
        with contextlib.suppress(InputError):
            read(saved(name, content[:size]))


@pytest.mark.skipif("MEDIASTORM_DATA" not in os.environ, reason="needs MEDIASTORM_DATA")
def test_real_headlines_lose_no_row_and_have_no_redirector_for_an_outlet():
    articles, rejects = read(Path(os.environ["MEDIASTORM_DATA"], "corpora", "headlines-2020.parquet"))
    assert articles.height + rejects.height == 296_357
    assert rejects.height < 10
    assert not {"feedproxy.google.com", "bbc.com"} & set(articles["outlet"])
