"""One name for each outlet, by rules that look at nothing but the row, so that new articles never rename old ones."""

import difflib
import fnmatch
import functools
import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from urllib.parse import unquote

import polars as pl

from mediastorm.corpus.outlet_hosts import HOST_OF_NAME
from mediastorm.errors import InputError
from mediastorm.settings import Reading

# Labels that lead to the same newsroom: devices, delivery, and a site's editions for English-speaking countries.
_PREFIX = re.compile(r"(www?\d*|m|mobile|amp|lite|edition|rss|feeds?|consent|us|uk|au|ca|in|ie|nz|sg|ph|za)\.")
# What is left of amp.com.au or m.co.uk without its first label is no site.
_PUBLIC_SUFFIX = re.compile(r"[^.]+|(com?|net|org?|gov?|gob|edu|ac|ne)\.[a-z]{2}")
_HOST = r"^(?:(?:[a-z]+:)?//(?:[^/@\s]*@)?)?((?:[\w-]+\.)+[^\W\d_][\w-]+)\.?(?::\d+)?(?:[/?#]|$)"
# Databases add the edition and the place: "Newsday, Combined editions; Long Island, N.Y.", "The Guardian(London)".
_PLACED = re.compile(r"^(.{1,80}?)(?:, [^,;]{0,30}editions?\b[^;]*)? ?(?:; |\((?=[^()]+\)$))([^()]+)\)?$")
_HOME_TOWN = re.compile(
    r"( \((online|new york|washington|los angeles|chicago|boston|london|toronto|canada)\b[^()]*\))+$"
)
_NO_NAME = {"", "n/a", "na", "nan", "null", "none", "-"}

# Publishers' former hosts, second hosts and own link shorteners.
SAME_HOST = {
    "bbc.com": "bbc.co.uk",
    "bbc.in": "bbc.co.uk",
    "news.bbc.co.uk": "bbc.co.uk",
    "guardian.co.uk": "theguardian.com",
    "guardiannews.com": "theguardian.com",
    "guardian.com": "theguardian.com",
    "gu.com": "theguardian.com",
    "dailymail.com": "dailymail.co.uk",
    "huffingtonpost.com": "huffpost.com",
    "espn.go.com": "espn.com",
    "abcnews.com": "abcnews.go.com",
    "online.wsj.com": "wsj.com",
    "on.wsj.com": "wsj.com",
    "on.ft.com": "ft.com",
    "nyti.ms": "nytimes.com",
    "wapo.st": "washingtonpost.com",
    "reut.rs": "reuters.com",
    "cnn.it": "cnn.com",
    "fxn.ws": "foxnews.com",
}
FEED_PROXIES = {"feedproxy.google.com", "feedburner.com", "feeds2.feedburner.com", "feedblitz.com"}
REDIRECTORS = FEED_PROXIES | {
    *("news.google.com", "google news", "google.com", "apple.news", "flip.it", "web.archive.org", "archive.org"),
    "l.facebook.com",
    *("t.co", "bit.ly", "ow.ly", "buff.ly", "dlvr.it", "goo.gl", "ift.tt", "tinyurl.com", "trib.al", "lnkd.in"),
}


class OutletNames:
    """The fixed rules, followed by the user's `same_outlet`."""

    def __init__(self, reading: Reading) -> None:
        self._same: dict[str, str] = {}
        for pair in reading.same_outlet:
            old, _, new = (_by_rules(side) for side in pair.partition("="))
            if not old or not new:
                raise InputError(f"--same-outlet cannot be {pair!r}. Write it as OLD=NEW, such as CNN=cnn.com.")
            if old != new and self._same.setdefault(old, new) != new:
                raise InputError(f"--same-outlet makes {old} both {self._same[old]} and {new}. Keep one.")
        self._families = sorted((old for old in self._same if "*" in old), key=len, reverse=True)
        for old in self._same:
            self.of(old)
        self._only, self._dropped = ([*map(self.of, names)] for names in (reading.only_outlet, reading.drop_outlet))

    def of(self, given: str) -> str:
        """Return the name under which an outlet is counted."""
        name = _by_rules(given)
        if self._families and name not in self._same and name not in self._same.values():
            name = next((family for family in self._families if fnmatch.fnmatchcase(name, family)), name)
        for _ in range(len(self._same) + 1):
            if name not in self._same:
                return name
            name = self._same[name]
        raise InputError(f"--same-outlet leads from {name} back to itself. Remove one of the pairs.")

    def left_out(self, *names: pl.Expr) -> pl.Expr:
        """Whether `only_outlet` or `drop_outlet` leaves out an outlet that goes by some names."""
        dropped, kept = (
            pl.any_horizontal(name.fill_null(names[0]).is_in(listed) for name in names)
            for listed in (self._dropped, self._only)
        )
        return dropped | ~kept if self._only else dropped

    def of_rows(
        self, outlet: pl.Series, url: pl.Series, site: pl.Series | None = None, title: pl.Series | None = None
    ) -> pl.DataFrame:
        """Return each row's `outlet`, null if it has none, its `outlet_as_given`, and that `by_name` alone.

        The address of the outlet's own `site` counts before its name, unless `same_outlet` maps that name.
        """
        rows = pl.DataFrame({"outlet_as_given": outlet, "url": url}).with_columns(
            site=pl.lit(site).cast(pl.String).str.extract("(?i)" + _HOST), title=pl.lit(title).cast(pl.String)
        )
        by_name = self._outlets_in(outlet)
        mapped = outlet.is_in([given for given in outlet.drop_nulls().unique() if _by_rules(given) in self._same])
        by_site = pl.when(~pl.lit(mapped).fill_null(False)).then(self._outlets_in(rows["site"]))
        rows = rows.with_columns(by_name=by_name, outlet=pl.coalesce(by_site, by_name))
        if not rows["outlet"].null_count():
            return rows.select(pl.coalesce("outlet_as_given", "site"), "outlet", "by_name")
        link = pl.when(pl.col("outlet").is_null()).then(pl.coalesce("url", "outlet_as_given"))
        rows = rows.with_columns(link=link).with_columns(host=pl.col("link").str.extract("(?i)" + _HOST))
        rows = rows.with_columns(outlet=pl.coalesce("outlet", self._outlets_in(rows["host"])))
        # Google News hides the address, and ends each headline in its publisher's name.
        is_hidden = pl.col("host") == "news.google.com"
        signed = rows.select(pl.when(is_hidden).then("title").str.extract(r"^.* - (.{1,60})$")).to_series()
        redirects = rows.filter(pl.col("outlet").is_null(), pl.col("host").is_not_null())["link"].unique()
        targets = {link: name for link in redirects if (name := self._if_an_outlet(_behind(link)))}
        return rows.select(
            outlet_as_given=pl.coalesce("outlet_as_given", "host", "site"),
            outlet=pl.coalesce("outlet", _mapped(pl.col("link"), targets), self._outlets_in(signed)),
            by_name="by_name",
        )

    def _outlets_in(self, column: pl.Series) -> pl.Expr:
        names = {given: name for given in column.drop_nulls().unique() if (name := self._if_an_outlet(given))}
        return _mapped(pl.lit(column), names)

    def _if_an_outlet(self, given: str) -> str | None:
        name = self.of(given)
        return None if name in _NO_NAME or name in REDIRECTORS else name


def warn_of_idle_filters(reading: Reading, outlets: Collection[str]) -> None:
    """A misspelt name would else change nothing, without a word."""
    names = OutletNames(reading)
    for flag, listed in (("--only-outlet", reading.only_outlet), ("--drop-outlet", reading.drop_outlet)):
        for given in (given for given in listed if names.of(given) not in outlets):
            close = difflib.get_close_matches(names.of(given), sorted(outlets), n=1)
            remedy = f"Did you mean {close[0]!r}?" if close else "`mediastorm check` lists the largest."
            logging.getLogger("mediastorm").warning("warning: %s %r names no outlet here. %s", flag, given, remedy)


def _mapped(given: pl.Expr, names: dict[str, str]) -> pl.Expr:
    return given.replace_strict(names, default=None, return_dtype=pl.String) if names else pl.lit(None, pl.String)


@functools.lru_cache(maxsize=100_000)
def _by_rules(given: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", given).lower().replace("’", "'").split())
    if not (match := re.match(_HOST, name)):
        name = _PLACED.sub(r"\1 (\2)", name.removeprefix("the "))
        return HOST_OF_NAME.get(_letters(name)) or HOST_OF_NAME.get(_letters(_HOME_TOWN.sub("", name)), name)
    host = match[1]
    while (prefix := _PREFIX.match(host)) and not _PUBLIC_SUFFIX.fullmatch(host[prefix.end() :]):
        host = host[prefix.end() :]
    return SAME_HOST.get(host, host)


def _letters(name: str) -> str:
    return re.sub(r"^the|\W", "", name)


def look_alikes(outlets: Iterable[str]) -> list[tuple[str, str]]:
    """Return each name that spells another outlet's name or host, with that. No fixed rule can tell if they are one."""
    alike = defaultdict(list)
    for outlet in sorted(outlets):
        site = re.sub(r"(\.(com?|net|org))?\.\w+$", "", outlet) if re.match(_HOST, outlet) else None
        alike[_letters(site or outlet.partition(" (")[0])].append((site is None, "(" in outlet, outlet))
    # Two hosts, or two names with places, are as distinct as they look.
    return [
        (other, first)
        for (_, first_placed, first), *others in map(sorted, alike.values())
        for is_name, is_placed, other in others
        if is_name and not (first_placed and is_placed)
    ]


def _behind(link: str) -> str:
    """Return the feed or the address that a redirecting link names, or nothing."""
    if _by_rules(link) in FEED_PROXIES and (feed := re.search(r"/~r?/(?:\d+/\d+/)?([^/~?#]+)", link)):
        return f"{feed[1]} (feed)"
    target = re.search(r"[=/](https?://[^&]+)", unquote(link))
    return target[1] if target else ""
