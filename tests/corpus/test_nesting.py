"""Dictionaries whose keys are data, such as word counts, must not get a column for each key."""

import json

import pandas as pd
import polars as pl
import pytest

import mediastorm
from mediastorm import InputError

ARTICLE = {"date": "2021-04-13", "source": {"name": "a.example"}, "title": "Bridge shuts"}
COUNTS = [{f"word{3 * row + place}": place for place in range(3)} for row in range(250)]
ROWS = [ARTICLE | {"text": str(row), "nlp": {"model": "x", "counts": counts}} for row, counts in enumerate(COUNTS)]


def written(kind, rows, folder):
    if kind == "pandas":
        return pd.DataFrame(rows)
    if kind == "polars":
        return pl.DataFrame(rows, infer_schema_length=None)
    if kind == "parquet":
        written("polars", rows, folder).write_parquet(folder / "news.parquet")
    elif kind == "jsonl":
        (folder / "news.jsonl").write_text("\n".join(map(json.dumps, rows)))
    else:
        for number, document in enumerate([rows] if kind == "json" else rows):
            (folder / f"{number:03}.json").write_text(json.dumps(document))
    return folder


@pytest.mark.parametrize("kind", ["jsonl", "json", "a file each", "parquet", "polars", "pandas"])
def test_word_counts_stay_one_column_of_json(kind, tmp_path):
    articles = mediastorm.read(written(kind, ROWS, tmp_path))
    assert [name for name in articles.columns if name.startswith("nlp")] == ["nlp.model", "nlp.counts"]
    assert [json.loads(counts) for counts in articles["nlp.counts"]] == COUNTS
    assert set(articles["outlet"]) == {"a.example"}


def test_counted_pairs_of_words_are_read_from_pandas():
    articles = mediastorm.read(pd.DataFrame([ARTICLE | {"pairs": {("word", row): 1}} for row in range(150)]))
    assert json.loads(articles["pairs"][0]) == {"('word', 0)": 1}


@pytest.mark.parametrize("kind", ["jsonl", "polars"])
def test_many_fixed_fields_keep_their_columns(kind, tmp_path):
    rows = [ARTICLE | {"scores": {f"s{number}": number for number in range(150)}}] * 2
    assert "scores.s149" in mediastorm.read(written(kind, rows, tmp_path)).columns


@pytest.mark.parametrize("kind", ["jsonl", "json", "a file each"])
def test_word_counts_at_the_top_level_are_refused_with_the_limit(kind, tmp_path):
    with pytest.raises(InputError, match=r"\.jsonl?: .*too many field names.*200.*under one field"):
        mediastorm.read(written(kind, [ARTICLE | counts for counts in COUNTS], tmp_path))
