"""Why a row is not an article, and when too many are not."""

from collections import Counter

import polars as pl

from mediastorm.errors import InputError

NO_DATE = "no date"
UNREADABLE_DATE = "unreadable date"
IMPLAUSIBLE_DATE = "implausible date"
NO_WORDS = "neither title nor text"
NO_OUTLET = "no outlet, and no link that names one"
OUTSIDE_DAYS = "outside --first-day and --last-day"
OUTLET_LEFT_OUT = "left out by --only-outlet or --drop-outlet"
NO_GKG_RECORD = "a GDELT mention or event whose article has no GKG record here"

NO_ROWS = "it has no rows. Export it again, or leave it out."

SCHEMA = pl.Schema({"file": pl.String, "row": pl.Int64, "reason": pl.String, "record": pl.String})
FILE_NAME = pl.col("file").str.replace(r".*[/\\]", "")  # without its folders
IS_FILTERED = pl.col("reason").is_in([OUTSIDE_DAYS, OUTLET_LEFT_OUT, NO_GKG_RECORD])  # the user's choice, not a bad row

_REMEDIES = {
    NO_DATE: "Name the right column with --date-column",
    UNREADABLE_DATE: "Name the right column with --date-column, check --date-order, or write dates as 2021-04-03",
    IMPLAUSIBLE_DATE: "Name the right column with --date-column",
    NO_WORDS: "Name the right column with --title-column or --text-column",
    NO_OUTLET: "Name the right column with --outlet-column or --url-column",
}


def unseen(parts: list[pl.LazyFrame], held: pl.LazyFrame, restated: bool = False) -> list[pl.LazyFrame]:
    """Leave out the rejects that are held already. A `restated` one may have new fields, so its longest text tells."""
    texts = pl.col("record").str.extract_all(r'"(?:[^"\\]|\\.)*"[,}]').list.eval(pl.element().str.head(-1))
    longest = texts.list.get(texts.list.eval(pl.element().str.len_bytes()).list.arg_max(), null_on_oob=True)
    keys = [pl.col("row"), pl.col("reason"), *((longest.hash(),) if restated else (FILE_NAME, pl.col("record").hash()))]
    seen = held.select(pl.struct(keys).hash()).collect(engine="streaming").to_series() if parts else pl.Series()
    return [part.filter(~pl.struct(keys).hash().is_in(seen.implode())) for part in parts]


class NoRecordsError(InputError):
    """A file is blank, or is whole but lists nothing."""


class Tally:
    """Counts the bad rows of one table, or of all the `pooled` small files, across their batches."""

    def __init__(self, pooled: bool = False) -> None:
        self._pooled = pooled
        self.rows = 0
        self._bad: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def add(self, rows: int, bad: pl.DataFrame) -> None:
        """Count a batch. `bad` has the `reason`, the `file`, the `row` and the `culprit` value of its bad rows."""
        self.rows += rows
        firsts = bad.group_by("reason").agg(pl.len(), pl.first("file", "row", "culprit"))
        for reason, count, file, row, culprit in firsts.rows():
            self._bad[reason] += count
            place = f"row {row} of {file}" if file else f"row {row}"
            self._examples.setdefault(reason, place + (f" ({culprit[:80]!r})" if culprit else ""))

    def check(self, max_bad_share: float) -> None:
        if not self.rows:
            raise NoRecordsError(NO_ROWS)
        # Among a few files of one article each, one failed download is no reason to stop.
        excused = 1 if self._pooled and max_bad_share else 0
        if (bad := self._bad.total()) > excused and bad / self.rows > max_bad_share:
            reason = max(sorted(self._bad), key=self._bad.__getitem__)
            enough = -(-100 * bad // self.rows) / 100
            raise InputError(
                f"{bad:,} of {self.rows:,} rows are unusable. The main cause, in {self._bad[reason]:,}, is "
                f"{reason}, as in {self._examples[reason]}.\n{_REMEDIES.get(reason, 'Export the file again')}, "
                f"or pass --max-bad-share {enough:g} to go on without them."
            )
