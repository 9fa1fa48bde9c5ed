"""Results as plain text."""

import re
import shutil
import sys
import textwrap
from collections.abc import Sequence
from typing import TextIO

import polars as pl

from mediastorm.analyses.catalogue import CATALOGUE
from mediastorm.corpus.audit import Audit
from mediastorm.study.results import Study
from mediastorm.wording import count

LISTED_OUTLETS = 15
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")  # a headline must not steer the terminal


def warnings(audit: Audit) -> None:
    _sentences(audit.findings(), sys.stderr)
    print(file=sys.stderr)


def audit(audit: Audit) -> None:
    _sentences(audit.findings(), sys.stdout)
    print()
    _columns(audit)
    span = (pl.col("last_day") - pl.col("first_day")).dt.total_days() + 1
    outlets = audit.outlets.head(LISTED_OUTLETS).select(
        "outlet",
        "articles",
        (pl.col("articles") / span).round(1).alias("a day"),
        pl.col("first_day").alias("first day"),
        pl.col("last_day").alias("last day"),
        pl.when("can_reach_storm_mode").then(pl.lit("yes")).otherwise(pl.lit("no")).alias("can reach storm mode"),
    )
    print(*aligned(outlets), sep="\n")
    if audit.outlets.height > LISTED_OUTLETS:
        print(f"and {audit.outlets.height - LISTED_OUTLETS:,} smaller outlets")
    if obstacles := audit.why_no_storm():
        print("\nThis corpus cannot hold a storm.")
        _sentences(obstacles, sys.stdout)


def _columns(audit: Audit) -> None:
    layouts: dict[str, list[str]] = {}
    for source, roles in audit.columns:
        layouts.setdefault(", ".join(f'{role} from "{name}"' for role, name in roles.items()), []).append(source)
    for layout, (first, *others) in layouts.items():
        _sentences([f"{first}{', among others' * bool(others)}: {layout}."], sys.stdout)
    print()


def outcome(study: Study) -> None:
    storms = study.storms
    _sentences(study.manifest.edits_not_applied, sys.stderr)
    if storms.is_empty():
        print("No storm was found.")
        _sentences(study.why_no_storm(), sys.stdout)
        if (surges := study.candidates.filter(failed="totals")).height:
            print("\nSurges that last and stand out:", *aligned(_listed(surges.sort("start"))), sep="\n")
    else:
        header, *lines = aligned(_listed(storms))
        print(header)
        for line, (storm_id, headlines) in zip(lines, storms.select("storm_id", "headlines").rows(), strict=True):
            print(line)
            print(_plain(f'{"  " + storm_id:{header.index("label") - 1}} "{textwrap.shorten(headlines[0], 100)}"'))
        print(f"\n{storms.height:,} storm{'s' * (storms.height != 1)}.", end=" ")
        if storms["cut_off"].any():
            print("* is cut off by the corpus's first or last day.", end=" ")
        if "marginal" in storms.columns and storms["marginal"].any():
            print("~ is marginal: a few articles fewer would undo it.", end=" ")
    if not study.why_not("outlets") and "outlet_listing" in study.manifest.tables:
        print(_matching(study.table("outlets")))
    print("`mediastorm candidates STUDY WORD` says why a case is missing.")
    _whereabouts(study)


def _matching(outlets: pl.DataFrame) -> str:
    missed = outlets.filter(~pl.col("matched"))
    if missed.is_empty():
        return "The outlet tables list every outlet."
    return _plain(
        f"The outlet tables lack {missed.height:,} of {outlets.height:,} outlets, with "
        f"{int(missed['articles'].sum()) / int(outlets['articles'].sum()):.0%} of the articles, such as "
        f"{', '.join(missed['outlet'].head(3))}. The table unmatched_outlets lists them."
    )


def tables(study: Study) -> None:
    for name, table in CATALOGUE.items():
        reason = study.why_not(name)
        print(f"{name}: a row is {table.row}" + f" ({table.paper})" * bool(table.paper))
        if note := (reason and f"Not made. {reason}") or study.note(name):
            print(f"  {note}")
    from mediastorm.report.figures import FIGURES, STORM_FIGURES

    print(f"\nFigures: {', '.join(FIGURES)}. Of one storm, with --storm: {', '.join(STORM_FIGURES)}.")


def additions(before: Study, study: Study) -> None:
    """So that a log tells a collector that has stopped from a quiet day."""
    articles, files = (
        study.manifest.articles - before.manifest.articles,
        len(study.manifest.inputs) - len(before.manifest.inputs),
    )
    print(
        f"Added {count(articles, 'article')} from {count(files, 'new or changed file')}." if files else "No new file."
    )
    if files and not articles and study.manifest.tables["index"] != before.manifest.tables["index"]:
        print("Articles that the study had were brought up to date.")
    if (corrected := study.manifest.corrected - before.manifest.corrected) > 0:
        print(f"Of these, {corrected:,} took the place of an earlier version, which is kept but not counted.")


def changes(before: pl.DataFrame, study: Study) -> None:
    """Print what an update did to some storms, and what is about to be one."""
    _sentences(study.manifest.edits_not_applied, sys.stderr)
    heirs = before.with_columns(now=pl.col("storm_id").replace(dict(study.table("aliases").rows())))
    told = pl.format("{} ({}, {} articles)", "storm_id", "label", "articles")
    earlier = heirs.group_by(now="now", maintain_order=True).agg(was=told.str.join(" and "))
    storms = study.storms.join(earlier, left_on="storm_id", right_on="now", how="left", maintain_order="left")
    changed = storms.filter(pl.col("was") != told)
    sections = {
        "New storms": _with_ids(storms.filter(pl.col("was").is_null())),
        "Changed storms": _with_ids(changed).with_columns(changed["was"]),
        "No longer storms": _with_ids(heirs.filter(pl.col("now").is_null())),
        f"Rising, and storms if they last {study.settings.storms.min_days} days": _listed(study.rising),
    }
    for heading, table in sections.items():
        print(f"{heading}:", *aligned(table) if table.height else ["none"], sep="\n" if table.height else " ")
    print(f"{count(study.storms.height, 'storm')} in all.", end=" ")
    _whereabouts(study)


def _with_ids(storms: pl.DataFrame) -> pl.DataFrame:
    return _listed(storms).with_columns(storms["storm_id"])


def _whereabouts(study: Study) -> None:
    print(f"The study is in {study.path}")
    if study.report:
        print(f"Open its report in a browser: {study.report}")


def sweep(study: Study) -> None:
    print(*aligned(study.table("sweep").drop("setting")), "", sep="\n")
    storms = study.storms.sort("robustness", descending=True, maintain_order=True)
    survives = pl.format("{}%", (100 * pl.col("robustness")).round().cast(pl.Int64)).str.pad_start(8)
    print(*aligned(storms.select(survives.alias("survives"), "start", "articles", "label")), sep="\n")


def rounded(table: pl.DataFrame) -> None:
    print(*aligned(table.with_columns(pl.selectors.float().as_expr().round(3))), sep="\n")


def _listed(storms: pl.DataFrame) -> pl.DataFrame:
    marked = pl.col("label") + pl.when("cut_off").then(pl.lit(" *")).otherwise(pl.lit(""))
    if "marginal" in storms.columns:
        marked += pl.when("marginal").then(pl.lit(" ~")).otherwise(pl.lit(""))
    return storms.select("start", "peak", "days", "articles", "outlets", marked)


def planted(storms: pl.DataFrame) -> None:
    print("\nWhat was planted:")
    print(*aligned(storms.select("start", "peak", "end", "articles", "shape", "name")), sep="\n")


def candidates(table: pl.DataFrame, most: int) -> None:
    if table.is_empty():
        print("No such surge. A case with too few articles, or none, makes no candidate: look in the articles table.")
    for row in table.head(most).iter_rows(named=True):
        matching = f" ({row['matching']:,} with your words)" if "matching" in row else ""
        print(_plain(f"{row['label']}: {row['start']} to {row['end']}, {row['articles']:,} articles{matching}"))
        print(_plain(f'  "{textwrap.shorten(row["headlines"][0], 110)}"'))
        print(f"  {row['why'] or 'It is a storm: ' + row['storm_id']}")
    if table.height > most:
        print(f"and {table.height - most:,} more (--most)")


def aligned(table: pl.DataFrame) -> list[str]:
    """Return a header and a line for each row, with numbers to the right."""
    columns = []
    for column in table:
        numeric = column.dtype.is_numeric()
        cells = [
            column.name,
            *("" if cell is None else f"{cell:,}" if numeric else _plain(str(cell)) for cell in column),
        ]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def _sentences(sentences: Sequence[str], stream: TextIO) -> None:
    width = shutil.get_terminal_size((10_000, 0)).columns
    for sentence in sentences:
        print(textwrap.fill(_plain(sentence), width, subsequent_indent="  ", break_on_hyphens=False), file=stream)


def _plain(text: str) -> str:
    return _CONTROL.sub(" ", text)
