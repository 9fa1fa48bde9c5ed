import polars as pl
import pytest

from mediastorm.storms.constants import LABEL_LETTERS
from mediastorm.storms.labels import describe

BACKGROUND = pl.Series(["Police open inquiry", "Council budget passes", "Police chief retires"] * 100)
DEATH = [
    "Sculptor Orla Venn dies at 91, her family says",
    "Orla Venn dies after a short illness",
    "Ireland mourns as Orla Venn dies",
    "Irish sculptor Orla Venn dies in Cork",
    "Orla Venn: a life in pictures",
    "What did Orla Venn mean to Ireland?",
]


def described(*titles):
    return describe(pl.DataFrame({"group": 0, "title": titles}), BACKGROUND, "en").row(0, named=True)


def storm_label(titles, days=0, unsampled=(), language="en"):
    members = pl.DataFrame({"group": 0, "day": days, "title": titles})
    others = pl.DataFrame([(0, 0, title) for title in unsampled], members.schema, orient="row")
    return describe(members, BACKGROUND, language, pl.concat([members, others]))["label"].item()


def test_key_terms_are_the_phrases_that_set_the_headlines_apart():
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


def test_a_candidate_is_labelled_by_its_first_key_terms():
    row = described(*DEATH)
    assert row["label"] == ", ".join(row["key_terms"][:3])


def test_a_storms_label_says_who_and_what_happened():
    assert "Orla Venn dies" in storm_label(DEATH)


def test_a_label_tells_the_event_and_not_its_long_aftermath():
    later = [f"{who} contests Orla Venn estate" for who in ("Nephew", "Cousin", "Gallery", "Butler", "Agent", "Bank")]
    assert "Orla Venn dies" in storm_label([*DEATH, *later], days=[0] * len(DEATH) + [1, 2, 3, 4, 5, 6])


@pytest.mark.parametrize("written", ["{}", "{}!", "{} | Daily Bugle"])
def test_a_label_is_no_whole_headline_even_of_an_article_outside_the_sample(written):
    first = storm_label(DEATH)
    second = storm_label(DEATH, unsampled=[written.format(first.upper())])
    assert second != first
    assert "Venn" in second
    assert not {first, second} & {*DEATH}


def test_a_label_is_short():
    event = "Upper Ashby Valley Water Authority chairman resigns over poisoned reservoir inquiry findings"
    assert len(storm_label([f"{event} {end}" for end in ("today", "at last", "in tears")])) <= LABEL_LETTERS


def test_a_script_without_spaces_is_cut_at_its_marks():
    titles = [
        "快讯：青川发生强烈地震，多人受伤",
        "青川发生强烈地震，救援队出发",
        "青川发生强烈地震 学校停课",
        "专家解读青川地震",
    ]
    assert storm_label(titles, language="zh") == "青川发生强烈地震"


def test_a_storm_of_listed_names_is_labelled_by_its_key_terms():
    titles = ["Orla Venn; Ashby; Tate Group", "Ashby; Tate Group; Orla Venn", "Tate Group; Orla Venn; Ashby"]
    assert storm_label(titles) == described(*titles)["label"]


@pytest.mark.parametrize(
    "title", ["", ";", "?!", "🔥 | 🔥", "½ ²", "What now?", "𝐁𝐨𝐥𝐝 news", "a\u0301 ; \u0301 - \u00ad"]
)
def test_odd_headlines_do_not_stop_a_storm_from_being_labelled(title):
    assert storm_label([title] * 3) is not None
    assert "Orla Venn" in storm_label([title, *DEATH, f"{title} Orla Venn dies {title}"])


def test_a_group_is_described_the_same_alone_as_among_others(small):
    articles = small.articles.head(3000).with_columns(group=pl.col("true_story").rank("dense").cast(pl.Int32) % 40)
    members, background = articles.select("group", "title", day=pl.col("date").dt.date()), articles["title"][::30]

    def with_even_storms(some):
        return describe(some, background, "en", some.filter(pl.col("group") % 2 == 0))

    alone = pl.concat(map(with_even_storms, members.partition_by("group"))).sort("group")
    assert alone.equals(with_even_storms(members))
    assert not alone.equals(describe(members, background, "en"))
