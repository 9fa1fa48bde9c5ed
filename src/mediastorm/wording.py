"""Numbers, dates and lists as a sentence has them."""

import datetime as dt
from collections.abc import Callable, Iterable, Mapping
from typing import Any

LEVEL = 0.05  # a p-value up to this is called clear

STORMS_PAPER, EVENTS_PAPER = "Litterer et al. (2023)", "Ishlach et al. (2024)"


def count(number: float, noun: str, plural: str = "") -> str:
    return f"{amount(number)} {noun if number == 1 else plural or noun + 's'}"


def amount(number: float) -> str:
    return f"{number:,.1f}".removesuffix(".0")


def percent(share: float, decimals: int = 0) -> str:
    """Never round to nothing or to all what is neither."""
    least = 0.01 / 10**decimals
    if 0 < share < least / 2:
        return f"<{least:.{decimals}%}"
    return f">{1 - least:.{decimals}%}" if 1 - least / 2 <= share < 1 else f"{share:.{decimals}%}"


def signed(number: float) -> str:
    """A count stays whole, and a large number needs no decimal."""
    written = f"{number:+,.{0 if isinstance(number, int) or abs(number) >= 100 else 1}f}".replace("-", "−")
    return written if round(number, 1) else written[1:]


def points(difference: float) -> str:
    """A difference between two shares."""
    return signed(100 * difference)


def interval(row: Mapping[str, Any], written: Callable[[float], str]) -> str:
    """The row's interval in brackets, to follow its estimate, if it has one."""
    return "" if row["low"] is None else f" (95% interval {written(row['low'])} to {written(row['high'])})"


def chance(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def day(date: dt.date) -> str:
    return f"{date.day} {date:%b %Y}"


def span(first: dt.date, last: dt.date) -> str:
    if first == last:
        return day(last)
    opening = day(first) if first.year != last.year else f"{first.day} {first:%b}"
    return f"{first.day if first.replace(day=1) == last.replace(day=1) else opening} to {day(last)}"


def listed(parts: Iterable[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last
