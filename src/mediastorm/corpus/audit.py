"""What a corpus holds, what is odd about it, and whether it can hold a storm at all."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from mediastorm.corpus.census import Census
from mediastorm.corpus.feed_changes import find_changes
from mediastorm.corpus.outlets import look_alikes
from mediastorm.corpus.rejects import IS_FILTERED
from mediastorm.corpus.voices import voices_of
from mediastorm.settings import StormRule

STRAY_DISTANCE_DAYS = 30
STRAY_SHARE = 0.01
EXAMPLES = 3


@dataclass(frozen=True, repr=False)
class Audit:
    """Tables about a corpus. Duplicates are counted only where a column says so."""

    rule: StormRule
    daily: pl.DataFrame  # outlet, day, articles, window_articles; only days on which the outlet has articles
    # outlet, articles, first_day, last_day, active_days, busiest_window, duplicates, can_reach_storm_mode
    outlets: pl.DataFrame
    gaps: pl.DataFrame  # outlet, start, end, days, expected
    jumps: pl.DataFrame  # outlet, day, daily_before, daily_after
    spikes: pl.DataFrame  # outlet, day, articles, usual
    empty_days: pl.DataFrame  # start, end, days: stretches with no article at all
    duplicates: pl.DataFrame  # outlet, duplicates, share
    stray_dates: pl.DataFrame  # day, articles
    joined: pl.DataFrame  # outlet, outlet_as_given, articles
    voices: pl.DataFrame  # outlet, voice: each outlet that mostly runs others' copy, and the one that it counts as
    rejects: pl.DataFrame  # reason, rows, filtered, and the file and row of the first
    search: str | None  # why the corpus is taken for the hits of a search
    without_totals: list[str] | None  # if totals were given, the outlets that they lack
    columns: Sequence[tuple[str, dict[str, str]]] = ()  # from `check`: each input, and its column for each role

    def __repr__(self) -> str:
        return "\n".join(dict.fromkeys([*self.findings(), *self.why_no_storm()]))

    @property
    def storm_capable(self) -> pl.DataFrame:
        """The outlets that have enough articles in some window to be in storm mode."""
        return self.outlets.filter("can_reach_storm_mode")

    def dated_days(self) -> pl.DataFrame:
        """Return the `articles` of each `day` that has any, less the stray dates."""
        return self._dated().group_by("day").agg(pl.sum("articles")).sort("day")

    def findings(self) -> list[str]:
        """Return what a user should know about the corpus, one sentence or two for each matter."""
        if self.daily.is_empty():
            return ["There are no articles.", *self._rejected()]
        first, last = _span(self.daily)
        summary = (
            f"{_count(self.daily['articles'].sum(), 'article')} from {_count(self.outlets.height, 'outlet')}, "
            f"{first} to {last} ({_count((last - first).days + 1, 'day')})."
        )
        capable = (
            f"{_count(self.storm_capable.height, 'outlet')} can reach storm mode, with "
            f"{self._floor(self.rule.min_window_articles)}. A storm needs {self.rule.min_outlets}."
        )
        return [
            summary,
            *([] if self._shares_unknown() else [capable]),
            *self._partial(),
            *self._rejected(),
            *self._oddities(),
        ]

    def why_no_storm(self) -> list[str]:
        """Return what rules out any storm whatever the news was, each with the flag that would lift it."""
        if self.daily.is_empty():
            return ["There are no articles. Check --first-day, --last-day, --only-outlet and --drop-outlet."]
        if self._shares_unknown():
            return self._partial()
        rule, obstacles = self.rule, []
        first, last = _span(self._dated())
        if (days := (last - first).days + 1) < rule.min_days:
            obstacles.append(
                f"The corpus spans {_count(days, 'day')}, and a storm must last {rule.min_days}. "
                f"Add more days, or pass --min-days {days}."
            )
        needed = min(rule.min_outlets, self.outlets.height)
        if needed < rule.min_outlets:
            obstacles.append(
                f"The corpus has {_count(needed, 'outlet')}, and a storm needs {rule.min_outlets} in storm mode. "
                f"Add more outlets, or pass --min-outlets {needed}."
            )
        if (capable := self.storm_capable.height) < needed:
            floor = self.outlets["busiest_window"].sort(descending=True)[needed - 1]
            caution = " With a lower floor, one article can put an outlet in storm mode." * (
                floor * rule.min_share <= 1
            )
            fewer = f"--min-outlets {capable} or " if capable > 1 else ""
            obstacles.append(
                f"The sample is too thin: {_count(capable, 'outlet')} ever reached "
                f"{self._floor(rule.min_window_articles)}, and a storm needs {needed}.{caution} "
                f"Add more of each outlet's articles, or pass {fewer}--min-window-articles {floor}."
            )
        return obstacles

    def _shares_unknown(self) -> bool:
        return self.search is not None and self.without_totals is None

    def _partial(self) -> list[str]:
        if self._shares_unknown():
            return [
                f"The corpus looks like the hits of a search: {self.search}. Any story in it would pass for a storm, "
                "so it yields surges only. Pass --totals FILE with each outlet's true daily counts, or, if this is "
                "the outlets' whole output, --corpus-kind whole."
            ]
        if self.without_totals is None:
            return []
        lacking = f" These have none, and so cannot be in storm mode: {_some(self.without_totals)}."
        return ["Shares and the floor are of the given totals." + lacking * bool(self.without_totals)]

    def _dated(self) -> pl.DataFrame:
        return self.daily.join(self.stray_dates, on="day", how="anti")

    def _floor(self, articles: int) -> str:
        return f"{_count(articles, 'article')} in {_count(self.rule.window_days, 'day')}"

    def _rejected(self) -> list[str]:
        return [
            f"Filtered out {_count(rows, 'row')}: {reason}."
            if filtered
            else f"Rejected {_count(rows, 'row')}: {reason} (first in {file}, row {row})."
            for reason, rows, filtered, file, row in self.rejects.iter_rows()
        ]

    def _oddities(self) -> list[str]:
        found = []
        if self.duplicates.height:
            most = _some(f"{outlet} {count:,}" for outlet, count, _ in self.duplicates.iter_rows())
            found.append(
                f"Not counted: {_count(self.duplicates['duplicates'].sum(), 'repeat')} of an outlet's own article "
                f"({most})."
            )
        if self.joined.height:
            names = self.joined.group_by("outlet", maintain_order=True).agg("outlet_as_given")
            joins = _some(f"{outlet} ({_some(given, ', ')})" for outlet, given in names.iter_rows())
            found.append(f"Joined the spellings or hosts of {_count(names.height, 'outlet')}: {joins}.")
        if self.voices.height:
            groups = self.voices.group_by("voice", maintain_order=True).agg("outlet")
            voices = _some(f"{voice} (with {_some(others, ', ')})" for voice, others in groups.iter_rows())
            found.append(f"These outlets share most of their copy, so each set is one voice in storm mode: {voices}.")
        if alike := look_alikes(self.outlets["outlet"]):
            pairs = _some((f'--same-outlet "{name}={other}"' for name, other in alike), " ")
            found.append(f"Counted apart, though named alike. If they are one outlet, pass {pairs}.")
        if self.stray_dates.height:
            first, last = _span(self._dated())
            found.append(
                f"Dated far from the rest: {_count(self.stray_dates['articles'].sum(), 'article')} "
                f"({_some(map(str, self.stray_dates['day']))}). "
                f"To leave them out, pass --first-day {first} --last-day {last}."
            )
        if self.empty_days.height:
            longest = self.empty_days.sort("days", descending=True, maintain_order=True)
            stretches = _some(_stretch(start, end) for start, end, _ in longest.iter_rows())
            found.append(f"No article at all on {_count(self.empty_days['days'].sum(), 'day')}: {stretches}.")
        if self.gaps.height:
            gaps = _some(
                f"{outlet}, {_stretch(start, end)} (about {expected:,} articles missing)"
                for outlet, start, end, _, expected in self.gaps.iter_rows()
            )
            feeds = _count(self.gaps["outlet"].n_unique(), "outlet")
            found.append(f"{_count(self.gaps.height, 'gap')} in the feed of {feeds}: {gaps}.")
        if self.jumps.height:
            jumps = _some(
                f"{outlet}, from {before:g} to {after:g} articles a day around {day}"
                for outlet, day, before, after in self.jumps.iter_rows()
            )
            found.append(f"{_count(self.jumps.height, 'lasting jump')} in an outlet's volume: {jumps}.")
        if self.spikes.height:
            spikes = _some(
                f"{outlet}, {articles:,} articles on {day} against a usual {usual:g}"
                for outlet, day, articles, usual in self.spikes.iter_rows()
            )
            found.append(f"{_count(self.spikes.height, 'one-day spike')} in an outlet's volume: {spikes}.")
        return found


def audit(
    census: Census,
    rejects: pl.DataFrame,
    rule: StormRule,
    true_output: pl.DataFrame | None = None,
    search: str | None = None,
) -> Audit:
    daily = census.daily.with_columns(window_articles=_trailing_sums(census.daily, rule.window_days))
    spellings = census.spellings
    outlets = _outlets(daily, spellings)
    without_totals = None
    if true_output is not None:
        windows = true_output.with_columns(window=_trailing_sums(true_output, rule.window_days))
        busiest = dict(windows.group_by("outlet").agg(pl.max("window")).rows())
        outlets = outlets.with_columns(busiest_window=pl.col("outlet").replace_strict(busiest, default=0))
        without_totals = [outlet for outlet in outlets["outlet"] if outlet not in busiest]
    outlets = outlets.with_columns(can_reach_storm_mode=pl.col("busiest_window") >= rule.min_window_articles)
    totals = daily.group_by("day").agg(pl.col("articles").sum()).sort("day")
    stray_dates = _stray_dates(totals)
    gaps, jumps, spikes = find_changes(daily.join(stray_dates, on="day", how="anti"))
    repeats = pl.col("duplicates")
    return Audit(
        rule=rule,
        search=search,
        without_totals=without_totals,
        daily=daily,
        outlets=outlets,
        gaps=gaps,
        jumps=jumps,
        spikes=spikes,
        empty_days=_empty_days(totals.join(stray_dates, on="day", how="anti").sort("day")),
        duplicates=outlets.filter(repeats > 0)
        .select("outlet", repeats, share=repeats / (repeats + pl.col("articles")))
        .sort("duplicates", "outlet", descending=[True, False]),
        stray_dates=stray_dates,
        voices=pl.DataFrame(
            {"outlet": census.names, "voice": census.names.gather(voices_of(census.outlets, census.originals))}
        )
        .filter(pl.col("outlet") != pl.col("voice"))
        .sort(-pl.len().over("voice").cast(pl.Int64), "voice", "outlet"),
        joined=spellings.filter(pl.len().over("outlet") > 1)
        .sort(-pl.col("articles").cast(pl.Int64).sum().over("outlet"), "outlet", "outlet_as_given")
        .select("outlet", "outlet_as_given", pl.col("articles").cast(pl.Int64)),
        rejects=rejects.sort("file", "row")
        .group_by("reason")
        .agg(pl.len().alias("rows"), pl.first("file", "row"))
        .select("reason", "rows", IS_FILTERED.alias("filtered"), "file", "row")
        .sort("rows", "reason", descending=[True, False]),
    )


def _trailing_sums(daily: pl.DataFrame, window_days: int) -> pl.Series:
    """Each outlet's articles in the window that ends on each of its days. No other window can hold more."""
    outlet_day = pl.col("outlet").rle_id().cast(pl.Int64) * 2**32 + pl.col("day").cast(pl.Int64)
    return daily.select(pl.col("articles").rolling_sum_by(outlet_day, f"{window_days}i")).to_series()


def _outlets(daily: pl.DataFrame, spellings: pl.DataFrame) -> pl.DataFrame:
    return (
        daily.group_by("outlet")
        .agg(
            pl.col("articles").sum(),
            first_day=pl.min("day"),
            last_day=pl.max("day"),
            active_days=pl.len().cast(pl.Int64),
            busiest_window=pl.max("window_articles"),
        )
        .join(spellings.group_by("outlet").agg(pl.sum("duplicates").cast(pl.Int64)), on="outlet")
        .sort("articles", "outlet", descending=[True, False])
    )


def _stray_dates(totals: pl.DataFrame) -> pl.DataFrame:
    """The few articles at either end that a long silence separates from the rest."""
    articles = pl.col("articles")
    few = pl.max_horizontal(STRAY_SHARE * articles.sum(), (articles.sum() >= 10).cast(pl.Int64))
    silence = pl.col("day").diff().dt.total_days() > STRAY_DISTANCE_DAYS
    early = (silence.shift(-1) & (articles.cum_sum() <= few)).fill_null(False).cum_max(reverse=True)
    late = (silence & (articles.cum_sum(reverse=True) <= few)).fill_null(False).cum_max()
    return totals.filter(early | late)


def _empty_days(totals: pl.DataFrame) -> pl.DataFrame:
    day, one = pl.col("day"), dt.timedelta(days=1)
    stretches = totals.select(start=day.shift(1) + one, end=day - one, days=day.diff().dt.total_days() - 1)
    return stretches.filter(pl.col("days") > 0)


def _span(daily: pl.DataFrame) -> tuple[dt.date, dt.date]:
    first, last = daily.select(first=pl.min("day"), last=pl.max("day")).row(0)
    return first, last


def _count(number: object, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _stretch(start: dt.date, end: dt.date) -> str:
    return str(start) if start == end else f"{start} to {end}"


def _some(examples: Iterable[str], separator: str = "; ") -> str:
    listed = list(examples)
    more = [f"and {len(listed) - EXAMPLES:,} more"] if len(listed) > EXAMPLES else []
    return separator.join(listed[:EXAMPLES] + more)
