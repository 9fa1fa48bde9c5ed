"""From words to terms: stop words, stems, and telling which language a corpus is in."""

import functools
import math
from collections import Counter

import numpy as np
import polars as pl
import Stemmer
import stopwordsiso

from mediastorm.arrays import Array
from mediastorm.corpus.date_words import without_accents
from mediastorm.corpus.duplicates import content_hash
from mediastorm.corpus.visible import visible_start
from mediastorm.errors import InputError
from mediastorm.vectors.words import Texts, Words, split_words

NO_TERM = np.uint64(0)
NO_LANGUAGE = "none"  # no stop words and no stems
MIN_STOP_SHARE = 0.08  # text in a language that has no list gets up to this share from the nearest one

# Their words are letter pairs, which stop lists cannot tell apart.
_SCRIPTS = {
    "zh": r"\p{Han}",
    "ja": r"[\p{Hiragana}\p{Katakana}]",
    "ko": r"\p{Hangul}",
    "th": r"\p{Thai}",
    NO_LANGUAGE: r"[\p{Lao}\p{Khmer}\p{Myanmar}]",
}
_LIKELIER = ("en", "de", "fr", "es", "it", "pt")  # a few Spanish headlines could as well be Galician
# Pairs that straddle a particle or an ending. Japanese news writes little else in hiragana.
_GRAMMAR = {"zh": "[的了]", "ja": r"\p{Hiragana}"}
# These lists were made by frequency, and hold words that name the news.
_NOT_STOP_WORDS = {
    "ru": "белый вода война голос город деньги дом дорога жена женщина земля книга мать машина мир мира москва народ "
    "отец работа ребенок россия русский сила советский страна улица",
    "es": "estados trabajo",
}
# The Chinese list lacks "already", "said" and "reporter", and all traditional spellings.
_MORE_STOP_WORDS = {
    "zh": "已经 没有 表示 目前 记者 报道 进行 已經 沒有 記者 報導 進行 我們 他們 這個 這些 因為 對於 一個 什麼"
}


def check_language(language: str) -> None:
    if language != NO_LANGUAGE and not stopwordsiso.has_lang(language):
        raise InputError(
            f"no stop words are known for {language!r}. Give one of {', '.join(sorted(stopwordsiso.langs()))}, "
            f"or {NO_LANGUAGE} to do without stop words and stems."
        )


def language_in(articles: pl.DataFrame) -> str:
    return detect_language(split_words(Texts.of(articles["title"], visible_start(articles["text"], 300))))


def detect_language(words: Words) -> str:
    """Return the language of most of the text, by its script or else by its stop words."""
    uses = pl.DataFrame({"word": pl.Series(words.spellings, dtype=pl.String).str.to_lowercase()}).with_columns(
        uses=np.bincount(words.numbers, minlength=len(words.spellings))
    )

    def share(pattern: str) -> float:
        return float(uses.filter(pl.col("word").str.contains(pattern))["uses"].sum()) / max(len(words.numbers), 1)

    scripts = {code: share(f"^{pattern}") for code, pattern in _SCRIPTS.items()}
    if sum(scripts.values()) > 2 / 3:  # a word is about two pairs
        code = max(scripts, key=scripts.__getitem__)
        return "ja" if code == "zh" and scripts["ja"] > 0.1 else code
    # Single Latin letters and digits are on many lists, and say nothing.
    telling = uses.filter(pl.col("word").str.len_bytes() > 1, pl.col("word").str.contains(r"\p{L}"))
    common = dict(telling.sort("uses", "word").tail(2000).rows())
    listed = {code: sorted(common.keys() & stopwordsiso.stopwords(code)) for code in sorted(stopwordsiso.langs())}
    lists = Counter(word for found in listed.values() for word in found)

    def evidence(code: str) -> float:
        """A word says less the more lists it is on, and a long list matches more by chance."""
        votes = sum(common[word] / math.sqrt(lists[word]) for word in listed[code])
        return votes * math.log(30_000 / len(stopwordsiso.stopwords(code))) * (1.25 if code in _LIKELIER else 1)

    best = max(["en", *listed], key=evidence)  # the first wins a tie
    if sum(common[word] for word in listed[best]) >= MIN_STOP_SHARE * len(words.numbers):
        return best
    return "en" if share("[^[:ascii:]]") < 0.02 else NO_LANGUAGE  # keywords or names have no stop words either


def term_hashes(spellings: list[str], language: str) -> Array:
    """Return the hash of each word's stem, less its accents, or NO_TERM for a stop word or a lone character."""
    words = pl.Series(spellings, dtype=pl.String).str.to_lowercase().str.normalize("NFC")
    words = words.str.replace_all("\u00ad", "", literal=True)  # a soft hyphen
    stems = _stems(words, language)
    accented = (stems.str.len_bytes() != stems.str.len_chars()).arg_true()  # few, in English
    plain = stems.gather(accented).str.normalize("NFKD").str.replace_all("[\u0300-\u036f]", "")
    hashes = content_hash(stems.clone().scatter(accented, plain)).to_numpy()
    empty = words.is_in(_stop_words(language)) | (words.str.len_chars() < 2)
    if language in _GRAMMAR:
        empty |= words.str.contains(_GRAMMAR[language])
    return np.where(empty.to_numpy(), NO_TERM, hashes)


@functools.cache
def calendar_terms(language: str) -> Array:
    """Return the terms of a language's month and weekday names, and of its abbreviated months."""
    from babel import Locale, localedata

    if not localedata.exists(language):
        return np.array([], np.uint64)
    locale = Locale(language)
    names = [
        name
        for use in ("format", "stand-alone")
        for spelled in (locale.months[use]["wide"], locale.months[use]["abbreviated"], locale.days[use]["wide"])
        for name in spelled.values()
        if without_accents(name).lower().rstrip(".")
        != "mar"  # also the sea. Most short weekdays are words too: Sun, Wed, mer
    ]
    if language in ("en", "zh"):
        names += ["Sept"] if language == "en" else locale.days["format"]["abbreviated"].values()
    return np.setdiff1d(term_hashes(_as_split(names), language), [NO_TERM])


@functools.cache
def _stop_words(language: str) -> list[str]:
    more, fewer = (set(changes.get(language, "").split()) for changes in (_MORE_STOP_WORDS, _NOT_STOP_WORDS))
    listed = sorted((stopwordsiso.stopwords(language) | more) - fewer)
    return _as_split(listed) if language == "th" else listed  # few Thai words are a single pair


def _as_split(texts: list[str]) -> list[str]:
    return split_words(Texts.of(pl.Series(texts), pl.Series([""] * len(texts)))).spellings


def _stems(words: pl.Series, language: str) -> pl.Series:
    if language == "ar":  # Snowball stems a noun without its article as if it might be a verb
        words = words.str.replace(r"^(?:[وبكف]?ال|لل)?(\p{Arabic}{3})", "ال$1")
    try:
        stemmer = Stemmer.Stemmer(language, 0)
    except KeyError:  # Snowball has stemmers for about half of the languages
        return words
    return pl.Series(stemmer.stemWords(words.to_list()), dtype=pl.String)
