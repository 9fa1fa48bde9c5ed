"""A simulated corpus as GDELT would list it: entities and events for each article, and no text."""

import datetime as dt
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.arrays import Array
from mediastorm.corpus.gdelt.layouts import GKG, MENTIONS, Layout

_SYLLABLES = np.array([start + vowel for start in "bdfgklmnprstvz" for vowel in "aeiou"])
# For each kind: how many names there are, a story's own, and how many an article draws from the news at large.
_CASTS = {
    "Persons": (300_000, 5, 2),
    "Organizations": (100_000, 3, 2),
    "Locations": (2_000, 2, 1),
    "Themes": (6_000, 10, 14),
}
TOPIC_THEMES = 12
OWN_SHARE = 0.6  # of its story's and topic's names, those that an article has


@dataclass(frozen=True)
class PlantedChange:
    """A person who appears with some people before a day, and with others from then on."""

    person: str
    before: tuple[str, ...]
    after: tuple[str, ...]
    day: dt.date
    share: float = 0.02  # of all articles, those that have the person; and as many have each group without


def write_gdelt(
    articles: pl.DataFrame,
    folder: str | Path,
    *,
    change: PlantedChange | None = None,
    titles: bool = True,
    seed: int = 0,
) -> None:
    """Write a simulation's articles as zipped GKG and mentions files, with one slot a day.

    Each day of a story is an event. A fifth of the articles also mention one of their own, and each has an unsure one.
    """
    rng, count = np.random.default_rng(seed), articles.height
    stories = articles["true_story"].rank("dense").to_numpy().astype(np.int64) - 1
    topics = articles["true_topic"].fill_null("").rank("dense").to_numpy().astype(np.int64)
    lists = {}
    for kind, (names, own, drawn) in _CASTS.items():
        casts = [_zipf(rng, names, (stories.max() + 1, own), 1.5)[stories]]
        if kind == "Themes":
            casts.append(_zipf(rng, names, (topics.max() + 1, TOPIC_THEMES), 1)[topics])
        cast = np.hstack(casts)
        numbers = np.hstack(
            [np.where(rng.random(cast.shape) < OWN_SHARE, cast, -1), _zipf(rng, names, (count, drawn), 1)]
        )
        lists[kind] = _written(kind, numbers)
    day = articles["date"].dt.date()
    if change:
        lists["Persons"] = pl.select(pl.concat_list(lists["Persons"], _company(change, day, rng))).to_series()
    rows = articles.select(
        "outlet", "url", "title", slot=day.dt.to_string("%Y%m%d120000"), story=stories
    ).with_row_index("row")
    gkg = rows.select(
        "slot",
        GKGRECORDID=pl.format("{}-{}", "slot", "row"),
        DATE="slot",
        SourceCollectionIdentifier=pl.lit(1),
        SourceCommonName="outlet",
        DocumentIdentifier="url",
        V2Tone=pl.format(
            "{},1,1,2,20,1,{}", pl.Series(rng.normal(-1, 3, count)), pl.Series(rng.integers(90, 900, count))
        ),
        Extras=pl.format("<PAGE_TITLE>{}</PAGE_TITLE>", "title") if titles else pl.lit(""),
        **{
            f"V2{kind}": items.list.eval(pl.element() + ("" if kind == "Locations" else ",100")).list.join(";")
            for kind, items in lists.items()
        },
    )
    event = pl.struct("slot", "story").rank("dense").cast(pl.Int64)
    alone = rows.with_columns(event=count + 1 + pl.col("row").cast(pl.Int64))
    mentions = pl.concat(
        [
            rows.with_columns(event=event, Confidence=100),
            alone.filter(rng.random(count) < 0.2).with_columns(Confidence=100),
            rows.with_columns(event=pl.Series(rng.integers(1, count, count)), Confidence=40),
        ]
    ).select(
        "slot",
        "Confidence",
        GLOBALEVENTID="event",
        EventTimeDate="slot",
        MentionTimeDate="slot",
        MentionType=pl.lit(1),
        MentionSourceName="outlet",
        MentionIdentifier="url",
    )
    Path(folder).mkdir(parents=True, exist_ok=True)
    _write(gkg, GKG, Path(folder), "gkg.csv")
    _write(mentions, MENTIONS, Path(folder), "mentions.CSV")


def _zipf(rng: np.random.Generator, names: int, shape: tuple[int, int], flatness: float) -> Array:
    """Draw ranks, with Zipf's law at a flatness of 1 and more rare ones above it."""
    return np.asarray(names ** (rng.random(shape) ** (1 / flatness))).astype(np.int64)


def _written(kind: str, numbers: Array) -> pl.Series:
    distinct, places = np.unique(numbers, return_inverse=True)
    scrambled = (distinct + 1_000_003 * len(kind)) * 2_654_435_761 % len(_SYLLABLES) ** 6
    letters = [pl.Series(_SYLLABLES[scrambled // len(_SYLLABLES) ** place % len(_SYLLABLES)]) for place in range(6)]
    first, second = (pl.concat_str(half).str.to_titlecase() for half in (letters[:3], letters[3:]))
    forms = {
        "Persons": pl.format("{} {}", first, second),
        "Organizations": pl.format("{} {} {}", first, second, first.str.reverse().str.to_titlecase()),
        "Locations": pl.format("4#{}, {}#{}###0#0#1#100", first, second, second.str.head(2).str.to_uppercase()),
        "Themes": pl.format("{}_{}", first, second).str.to_uppercase(),
    }
    names = pl.select(pl.when(pl.Series(distinct >= 0)).then(forms[kind])).to_series()
    return names.gather(places.ravel()).reshape(numbers.shape).arr.to_list().list.drop_nulls()


def _company(change: PlantedChange, day: pl.Series, rng: np.random.Generator) -> pl.Expr:
    """Both groups are in the news throughout, so only whom the person is with changes."""
    draw = pl.lit(pl.Series(rng.random(len(day)) // change.share))
    before, after = (pl.lit(list(group), pl.List(pl.String)) for group in (change.before, change.after))
    company = pl.concat_list(pl.when(day < change.day).then(before).otherwise(after), pl.lit(change.person))
    return pl.when(draw == 0).then(company).when(draw == 1).then(before).when(draw == 2).then(after).otherwise([])


def _write(records: pl.DataFrame, layout: Layout, folder: Path, ending: str) -> None:
    cells = (pl.col(name) if name in records.columns else pl.lit("") for name in layout.columns)
    slots = records.group_by("slot").agg(pl.concat_str(cells, separator="\t").str.join("\n").alias("lines"))
    for slot, lines in slots.rows():
        with zipfile.ZipFile(folder / f"{slot}.{ending}.zip", "w") as archive:
            archive.writestr(zipfile.ZipInfo(f"{slot}.{ending}"), lines + "\n", zipfile.ZIP_DEFLATED, 1)
