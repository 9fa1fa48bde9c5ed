import re

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from mediastorm.vectors import boilerplate
from mediastorm.vectors.boilerplate import blank_boilerplate, find_passages
from mediastorm.vectors.language import NO_TERM, detect_language, term_hashes
from mediastorm.vectors.words import Texts, split_words


def texts_of(titles, bodies):
    return Texts.of(pl.Series(titles, dtype=pl.String), pl.Series(bodies, dtype=pl.String))


def words_of(texts):
    words = split_words(texts)
    spelled = [words.spellings[use].lower() for use in words.numbers]
    return [spelled[start:end] for start, end in zip(words.article_starts, words.article_starts[1:], strict=False)]


def by_pattern(text):
    for run in re.findall(r"[\u4e00-\u9fff]+|[^\W_\u4e00-\u9fff]+", text.lower()):
        yield from [run[at : at + 2] for at in range(len(run))] if run[0] >= "\u4e00" else [run]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.tuples(*[st.text("abAB1 .'’\n\u00a0éÉЖж中文字😀", max_size=12)] * 2), max_size=5))
def test_words_are_those_that_a_regular_expression_finds(articles):
    found = words_of(texts_of([title for title, _ in articles], [body for _, body in articles]))
    assert found == [[*by_pattern(title), *by_pattern(body)] for title, body in articles]


def test_a_text_of_nothing_but_new_words_outgrows_the_table_unharmed():
    words = [f"w{number}" for number in range(20_000)]
    assert words_of(texts_of([""], [" ".join(words)])) == [words]


def test_forms_of_a_word_share_a_term_and_stop_words_have_none():
    protest, protests, the, composed, decomposed, plain = term_hashes(
        ["protest", "Protests", "The", "Málaga", "Ma\u0301laga", "Malaga"], "en"
    )
    assert protest == protests != composed == decomposed == plain
    assert the == NO_TERM


def test_language_is_told_from_stop_words():
    samples = {
        "en": "The minister said that the bridge will be closed until it is safe for all of them",
        "de": "Der Minister sagte, dass die Brücke nicht mehr sicher ist und deshalb für alle gesperrt wird",
        "fr": "Le ministre a dit que le pont ne sera pas ouvert avant la fin des travaux dans cette ville",
    }
    assert {code: detect_language(split_words(texts_of([text], [""]))) for code, text in samples.items()} == {
        code: code for code in samples
    }


def test_a_passage_is_boilerplate_from_the_day_of_its_outlets_fourth_use():
    names = ["ash", "birch", "cedar", "damson", "elm", "fir"]
    texts = texts_of(names, [f"{name} fell. Call us on {number}!" for number, name in enumerate(names)])
    outlets, days = np.array([1, 1, 1, 1, 1, 2], np.uint64), np.array([0, 1, 2, 2, 3, 3], np.int32)
    blank_boilerplate(texts, find_passages(texts, outlets), [], days, 4)
    assert ["call" in words for words in words_of(texts)] == [True, True, False, False, False, True]
    assert [words[:3] for words in words_of(texts)] == [[name, name, "fell"] for name in names]


def test_a_footer_that_repeats_each_headline_is_boilerplate():
    titles = [f"Gale fells the old {name} tree" for name in ("ash", "birch", "cedar", "elm")]
    bodies = [f"The post {title} appeared first on Daily Bugle." for title in titles]
    texts = boilerplate.texts_of(pl.DataFrame({"title": titles, "text": bodies}), 2000)
    blank_boilerplate(texts, find_passages(texts, np.ones(4, np.uint64)), [], np.zeros(4, np.int32), 4)
    assert words_of(texts) == [title.lower().split() for title in titles]


def test_an_outlets_name_after_a_chinese_headline_is_boilerplate():
    texts = texts_of(["台风_晨报", "地震｜晨报", "选举-晨报", "球赛！晨报"], [""] * 4)
    blank_boilerplate(texts, find_passages(texts, np.ones(4, np.uint64)), [], np.zeros(4, np.int32), 4)
    assert [words[::2] for words in words_of(texts)] == [["台风"], ["地震"], ["选举"], ["球赛"]]


def test_uses_in_earlier_periods_count_towards_boilerplate():
    earlier = find_passages(texts_of(["Ash | Daily Bugle"] * 3, [""] * 3), np.ones(3, np.uint64))
    texts = texts_of(["Birch | Daily Bugle"], [""])
    blank_boilerplate(texts, find_passages(texts, np.ones(1, np.uint64)), [earlier.keys], np.zeros(1, np.int32), 4)
    assert words_of(texts) == [["birch"]]
