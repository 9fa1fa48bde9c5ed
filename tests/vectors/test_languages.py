import numpy as np
import polars as pl
import pytest
from babel import Locale

import mediastorm
from mediastorm.corpus.simulator import PlantedStorm, Scenario, simulate
from mediastorm.corpus.simulator.wordlists import WORDS
from mediastorm.storms.labels import describe
from mediastorm.vectors.language import NO_TERM, calendar_terms, detect_language, term_hashes
from mediastorm.vectors.pairs import without_straddlers
from mediastorm.vectors.words import Texts, split_words

HEADLINES = {
    "en": ["Minister says bridge will stay shut", "Storm heads for the coast"],
    "de": ["Minister sperrt die Brücke für Lastwagen", "Sturm zieht an der Küste auf"],
    "fr": ["Le ministre ferme le pont aux camions", "La tempête s'approche des côtes"],
    "es": ["El ministro cierra el puente a los camiones", "La tormenta llega a la costa y sigue"],
    "ru": ["Министр заявил, что мост закроют на год", "Шторм идет к побережью"],
    "ar": ["الوزير يعلن عن إغلاق الجسر في العاصمة", "العاصفة تقترب من الساحل"],
    "zh": ["部长宣布关闭大桥", "台风逼近沿海地区 WHO 发出警告"],
    "ja": ["首相、東京湾横断道路を閉鎖", "台風が九州沿岸に接近"],
    "ko": ["장관이 대교 폐쇄를 발표했다", "태풍 남해안 접근"],
    "th": ["รัฐมนตรีสั่งปิดสะพาน", "พายุเคลื่อนเข้าชายฝั่ง"],
    "none": ["მინისტრმა ხიდი დახურა", "ქარიშხალი სანაპიროს უახლოვდება"],  # Georgian has no list
}


def words_of(*titles):
    return split_words(Texts.of(pl.Series(titles), pl.Series([""] * len(titles))))


def terms_of(text, language):
    return set(term_hashes(words_of(text).spellings, language)) - {NO_TERM}


@pytest.mark.parametrize("language", HEADLINES)
def test_two_headlines_tell_the_language(language):
    assert detect_language(words_of(*HEADLINES[language])) == language


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("de", "die Brücken des Bundes\u00adlandes", "Brücke im Bundesland"),
        ("fr", "l'élection des députés", "les élections d’un député"),
        ("es", "las elecciones de los Estados", "elección en Estados"),
        ("ru", "война и Россия", "о войне в России"),
        ("ar", "في الانتخابات", "انتخابات"),
        ("zh", "台风的路径", "路径，台风"),
        ("ja", "台風が接近した", "接近する台風"),
    ],
)
def test_grammar_does_not_change_the_terms(language, one, other):
    assert terms_of(one, language) == terms_of(other, language) != set()


def test_a_korean_word_is_found_under_its_particles():
    assert terms_of("태풍", "ko") < terms_of("태풍이", "ko") & terms_of("태풍으로", "ko") | {NO_TERM}


def test_chinese_pairs_that_span_two_words_are_blanked_by_the_counts_up_to_their_day():
    words = words_of("台风登陆", *["台风", "登陆"] * 5, "台风登岸")
    kept = without_straddlers(words, np.array([0, *[1] * 11]), "zh")
    spelled = [kept.spellings[use] for use in kept.numbers]
    assert (spelled[:3], spelled[-4:-1]) == (["台风", "风登", "登陆"], ["台风", "", "登岸"])


def test_thai_letters_keep_their_vowels_and_tones():
    assert words_of("เมืองน้ำ ok").spellings == ["เมือ", "อง", "งน้ำ", "น้ำ", "ok"]
    assert words_of("น้ำ").spellings == ["น้ำ"]


@pytest.mark.parametrize(
    ("language", "calendar", "others"),
    [
        ("en", "Feb Sept Tuesday Oct", "mayo Mars Sun wedding Mar Domingo"),
        ("de", "März Dezember Montag Okt", "Mars Monday"),
        ("fr", "février août mardi", "mer May"),
        ("es", "miércoles marzo", "mar Marco"),
        ("ru", "январь января вторник", "маска"),
        ("zh", "星期一 周二 十月", "台风"),
    ],
)
def test_calendar_words_are_those_of_the_corpus_language(language, calendar, others):
    assert terms_of(calendar, language) <= set(calendar_terms(language))
    assert terms_of(others, language).isdisjoint(calendar_terms(language))


@pytest.mark.parametrize(
    ("language", "name", "frames"),
    [
        ("zh", "汉坦病毒疫情", ["邮轮暴发{}", "{}的源头", "世卫：{}可控"]),
        ("ja", "ハンタウイルス", ["客船で{}が拡大", "{}の感染源", "専門家「{}は別物」"]),
        ("ko", "한타바이러스", ["크루즈 {}가 확산", "{}의 근원", "정부 {} 경보"]),
        ("th", "ไวรัสฮันตา", ["พบ{}บนเรือ", "{}คืออะไร", "เตือน{}ระบาด"]),
    ],
)
def test_a_label_puts_letter_pairs_together_again(language, name, frames):
    members = pl.DataFrame({"group": 0, "title": [frame.format(name) for frame in frames]})
    assert describe(members, pl.Series(HEADLINES[language]), language)["key_terms"][0][0] == name


def zipf_choice(rng, letters, size):
    weights = 1 / (20 + np.arange(len(letters)))
    return rng.choice(list(letters), size, p=weights / weights.sum())


def invented(rng, count, letters, lengths):
    drawn = zipf_choice(rng, letters, (count, max(lengths)))
    return ["".join(row[:length]) for row, length in zip(drawn, rng.choice(lengths, count), strict=True)]


GERMAN = [a + b + c for c in "lkgbft" for b in "aäioöuü" for a in ("b", "sch", "w", "kr", "pf", "z", "st", "gl")]
THAI = [
    vowel.replace("-", letter) + final
    for final in "นงมดกบ"
    for vowel in ("-า", "-ิ", "เ-", "-ั", "โ-", "-ู้", "-่อ", "-ึ", "แ-")
    for letter in "กขคจชดตทนบปพมยรลวสห"
]
THAI = np.random.default_rng(0).permutation(THAI)
# Letters, their number in a word, stop words, and endings.
LANGUAGES = {
    "de": (GERMAN, [2, 3], "der die und in den von zu das mit sich auf für ist nicht", ["", "e", "en", "es", "ern"]),
    "zh": (map(chr, range(0x4E00, 0x9000, 6)), [2, 2, 2, 3], "的 了 在 是 和 与 也 对 将 已经 因为 但是 这个", [""]),
    "th": (THAI, [2, 3], "และ ที่ ใน ของ จะ ได้ ให้ ว่า กับ จาก", [""]),
}


def translated(articles, language, rng):
    """Give each word a seeded counterpart, and each use of it an ending. Return the articles and the dictionary."""
    letters, lengths, stop_words, endings = LANGUAGES[language]
    fields = pl.concat([articles["title"], articles["text"]]).str.extract_all(r"\p{L}+|\P{L}+")
    uses = (
        fields.to_frame("use")
        .with_row_index("field")
        .explode("use")
        .with_columns(word=pl.col("use").str.to_lowercase())
    )
    words = uses.filter(pl.col("word").str.contains(r"\p{L}"))["word"].unique().sort()
    content = dict(zip(words, invented(rng, len(words), list(letters), lengths), strict=True))
    function = {word: rng.choice(stop_words.split()) for word in WORDS["function"]}
    for names in (lambda code: Locale(code).months, lambda code: Locale(code).days):
        english, own = (names(code)["format"]["wide"] for code in ("en", language))
        function |= {english[number].lower(): own[number] for number in english}
    word = pl.coalesce(
        pl.col("word").replace_strict(function, default=None),
        pl.col("word").replace_strict(content, default=None) + pl.Series(rng.choice(endings, len(uses))),
    )
    cased = pl.when(pl.col("use") != pl.col("word")).then(word.str.to_titlecase()).otherwise(word)
    between = pl.col("use") if language == "de" else pl.col("use").str.replace_many([" ", "."], ["", "。"])
    written = uses.with_columns(use=pl.coalesce(cased, between)).group_by("field", maintain_order=True)
    title, text = written.agg(pl.col("use").str.join(""))["use"].reshape((2, -1)).arr.to_list()
    return articles.with_columns(title=title, text=text), content


@pytest.mark.parametrize("language", LANGUAGES)
def test_planted_storms_are_found_and_named_in_other_languages(language, tmp_path):
    storms = [PlantedStorm("explosive", 20), PlantedStorm("two_peaks", 32)]
    simulation = simulate(Scenario(seed=22, days=60, articles_per_day=260, outlets=14, body_words=40, storms=storms))
    articles, dictionary = translated(simulation.articles, language, np.random.default_rng(0))
    study = mediastorm.run(articles, tmp_path, progress=False)
    assert study.manifest.language == language
    assert study.storms.height == 2
    for name in simulation.storms["name"]:
        ids = study.articles.filter(pl.col("duplicate_of").is_null(), true_storm=name)["storm_id"]
        found = study.storms.row(by_predicate=pl.col("storm_id") == ids.drop_nulls().mode()[0], named=True)
        assert (ids == found["storm_id"]).sum() >= 0.8 * max(len(ids), found["articles"])
        assert sum(dictionary[word] in found["label"].lower() for word in name.lower().split()) >= 2
