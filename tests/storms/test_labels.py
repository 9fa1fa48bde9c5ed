import polars as pl

from mediastorm.storms.labels import describe

BACKGROUND = pl.Series(["Police open inquiry", "Council budget passes", "Police chief retires"] * 100)


def described(*titles):
    return describe(pl.DataFrame({"group": 0, "title": titles}), BACKGROUND, "en").row(0, named=True)


def test_a_label_is_made_of_the_phrases_that_set_the_headlines_apart():
    row = described(
        "Police close New Ashby Bridge on Monday",
        "New Ashby Bridge collapse: police blame rust",
        "Monday vigil after collapse of New Ashby Bridge",
        "Something else",
    )
    assert row["key_terms"][:2] == ["New Ashby Bridge", "collapse"]
    assert "Monday" not in row["key_terms"]
    assert "collapse" in row["headlines"][0]
    assert row["headlines"][-1] == "Something else"


def test_an_outlets_name_after_its_headlines_is_no_key_term():
    assert described(*(f"Quay {word} | Daily Bugle" for word in ("shut", "floods", "reopens")))["key_terms"] == [
        "Quay",
        "floods",
        "reopens",
        "shut",
    ]


def test_headlines_of_stop_words_label_themselves():
    assert described("What now?")["label"] == "What now?"


def test_a_group_is_described_the_same_alone_as_among_others(small):
    articles = small.articles.head(3000).with_columns(group=pl.col("true_story").rank("dense").cast(pl.Int32) % 40)
    members, background = articles.select("group", "title").sort("group", maintain_order=True), articles["title"][::30]
    together = describe(members, background, "en")
    alone = pl.concat(describe(group, background, "en") for group in members.partition_by("group"))
    assert alone.equals(together)
