import numpy as np
import polars as pl
import pytest

import mediastorm
from mediastorm.vectors.boilerplate import find_passages
from mediastorm.vectors.notices import blank_notices
from mediastorm.vectors.words import Texts

NOTICE = "We and our partners use cookies to measure audiences and to show adverts that suit you."
UNRELATED = ["Ferry fares rise", "School wins prize", "Pier shut", "Mayor resigns", "Rovers lose derby", "Bakery burns"]


def blanked(titles, passage, days):
    texts = Texts.of(pl.Series(titles), pl.Series([passage] * len(titles)))
    passages = find_passages(texts, np.arange(len(titles), dtype=np.uint64))
    blank_notices(texts, passages, np.array(days, np.int32), 4, "en")
    return [not body.tobytes().strip() for body in np.split(texts.utf8, texts.bounds[1:-1])[1::2]]


def test_a_notice_is_blanked_from_the_day_of_its_fourth_unrelated_headline():
    assert blanked(UNRELATED, NOTICE, [0, 0, 1, 2, 2, 3]) == [False, False, False, True, True, True]


def test_later_days_do_not_change_what_is_a_notice():
    titles, days = [*UNRELATED[:4], *(f"Ferry {name} sails" for name in UNRELATED)], [0] * 4 + [1] * 6
    assert blanked(titles, NOTICE, days) == [*blanked(titles[:4], NOTICE, days[:4]), *[False] * 6]


@pytest.mark.parametrize(
    "titles",
    [
        ["Ferry fares rise"] * 6,
        [""] * 6,
        ["Ferry fares rise", "Fares up again", "Islanders to pay higher fare", "A dearer crossing"],
        ["Harbour reopens", "Blaze inquiry starts", "Crew mourned", "Insurers count cost", "Tanker towed"],
    ],
)
def test_wire_copy_and_a_running_storys_sentence_stay(titles):
    assert not any(blanked(titles, "Nine of the crew died in a blaze on a tanker in the harbour.", [0] * len(titles)))


def test_small_sites_that_share_a_notice_and_markup_share_no_story(tmp_path):
    body = f'<div class="entry-content wide-layout"><p>{NOTICE}</p></div>'
    outlets = [f"radio{number // 2}.example" for number in range(6)]
    articles = pl.DataFrame({"date": "2021-04-13", "outlet": outlets, "title": UNRELATED, "text": body})
    study = mediastorm.run(articles, tmp_path, until="stories", progress=False)
    assert study.articles["story_id"].n_unique() == 6
    assert study.articles["duplicate_of"].count() == 0
    assert set(study.articles["text"]) == {body}
