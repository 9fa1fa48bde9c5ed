"""The stage from the storms that were found to those that the user sees: edits, aliases, and a sweep's figure."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.arrays import Array
from mediastorm.errors import InputError
from mediastorm.pipeline.storms import STORM_TABLES, StormFinder
from mediastorm.settings import Settings
from mediastorm.storage.files import save_table, scan_table
from mediastorm.storage.folder import BROUGHT_ANCHORS, EDITS, Folder, key
from mediastorm.storage.manifest import Manifest
from mediastorm.storms.aliases import ANCHORS, Aliases
from mediastorm.storms.edits import CannotApply, Edit, Editor, parse_edits
from mediastorm.storms.measures import measure
from mediastorm.storms.rules import RULES
from mediastorm.storms.rules.rule import Verdicts
from mediastorm.storms.tables import named

SWEEP_TABLES = ("sweep", "survival")


def with_edited_storms(finder: StormFinder, manifest: Manifest) -> Manifest:
    """Add the final tables of storms to a manifest, and what became of the edits."""
    folder, corpus, settings = finder.run.folder, finder.run.corpus, finder.run.settings
    found = finder.tables(settings)
    storms = storm_rows(found["members"], corpus.counted)
    aliases = Aliases(_anchors(folder), pl.Series(corpus.contents), corpus.census.days).with_storms(storms)
    applied: Counter[str] = Counter()
    skipped, tables = [], found
    try:
        if edits := _read_edits(folder.path / EDITS):
            editor = Editor(dict(storms), finder.coverage, aliases.follow, corpus.contents)
            for number, edit in enumerate(edits, 1):
                try:
                    editor.apply(edit)
                    applied.update(edit.kinds)
                except CannotApply as reason:
                    skipped.append(f"Edit {number} in {EDITS} was not applied: {reason}.")
            aliases = aliases.with_storms({name: rows for name, rows in editor.storms.items() if name not in storms})
            storms, tables = editor.storms, _edited_tables(finder, found, editor, settings)
    except InputError as error:
        raise InputError(f"{folder.path / EDITS}: {error}") from None

    for name, table in (("anchors", aliases.anchors), ("aliases", aliases.table(storms))):
        tables[name] = folder.table(__name__, name, table.write_csv())
        save_table(tables[name], table)
    # A sweep holds for as long as the storms have the same articles, whatever they are called.
    storms_key = key(found["members"], *_state(storms))
    if folder.manifest.storms_key == storms_key and all(map(folder.current, SWEEP_TABLES)):
        tables |= {name: folder.manifest.file(name) for name in SWEEP_TABLES}
        tables["storms"] = _with_robustness(finder, tables["storms"], tables["survival"])
    return replace(
        manifest.with_tables(tables), edits=dict(applied), edits_not_applied=tuple(skipped), storms_key=storms_key
    )


def storm_rows(members: Path, counted: Array) -> dict[str, Array]:
    """Return each storm's articles, as places among the counted ones."""
    rows = scan_table(members).filter("is_storm").collect().partition_by("storm_id")
    return {part["storm_id"][0]: np.searchsorted(counted, part["row"].to_numpy()) for part in rows}


def _anchors(folder: Folder) -> pl.DataFrame:
    if file := folder.current("anchors"):
        return scan_table(file).collect()
    if not (brought := folder.path / BROUGHT_ANCHORS).exists():
        return ANCHORS.to_frame()
    try:
        return pl.read_ndjson(brought.read_bytes(), schema=ANCHORS)
    except pl.exceptions.PolarsError:
        raise InputError(f"{brought} is damaged. Copy it from the bundle again.") from None


def _state(storms: dict[str, Array]) -> list[object]:
    return [part for name in sorted(storms) for part in (name, storms[name].tobytes())]


def _read_edits(file: Path) -> list[Edit]:
    try:
        return parse_edits(file.read_text(encoding="utf-8-sig")) if file.exists() else []
    except UnicodeError:
        raise InputError("it is not UTF-8 text. Save it as UTF-8.") from None


def _edited_tables(finder: StormFinder, found: dict[str, Path], editor: Editor, settings: Settings) -> dict[str, Path]:
    state = _state(editor.storms)
    tables = {
        name: finder.run.folder.table(__name__, name, found[name], *state, editor.labels, editor.dropped)
        for name in STORM_TABLES
    }
    storms, candidates, members = (scan_table(found[name]).collect() for name in STORM_TABLES)
    storm_id = pl.col("storm_id")
    dropped = storms.filter(storm_id.is_in(editor.dropped)).with_columns(
        failed=pl.lit("dropped"), why=pl.lit(f"It is dropped in {EDITS}.")
    )
    reshaped = sorted(editor.reshaped & editor.storms.keys())
    storms = storms.filter(storm_id.is_in(list(editor.storms.keys() - reshaped)))
    if reshaped:
        rows = [editor.storms[name] for name in reshaped]
        groups = finder.coverage.members(np.repeat(np.arange(len(rows)), list(map(len, rows))), np.concatenate(rows))
        unknown = {
            "rise": pl.lit(None, pl.Float64),
            "novelty": pl.lit(None, pl.Float64),
            "failed": pl.lit(None, pl.String),
            "why": pl.lit(None, pl.String),
            "marginal": pl.lit(False),
        }
        table = named(
            Verdicts(
                measure(groups, finder.coverage, settings.storms, RULES[settings.storms.rule].by_texts).with_columns(
                    **unknown
                ),
                groups,
            ),
            finder.news,
        )
        storms = pl.concat([storms, table.with_columns(storm_id=pl.Series(reshaped)).drop("failed", "why")])
    storms = storms.with_columns(
        label=storm_id.replace_strict(editor.labels, default=pl.col("label")) if editor.labels else "label",
        edited=storm_id.is_in([*reshaped, *editor.labels]),
    )
    kept = [
        pl.select(storm_id=pl.lit(name), is_storm=True, row=pl.Series(finder.run.corpus.counted[rows]))
        for name, rows in editor.storms.items()
    ]
    scores = members.filter("is_storm").select("row", "score")  # an article that an edit brings in has none
    kept = [part.join(scores, on="row", how="left", maintain_order="left") for part in kept]
    others = members.filter(~pl.col("is_storm") | storm_id.is_in(editor.dropped)).with_columns(is_storm=False)
    save_table(tables["members"], pl.concat([*kept, others.filter(~storm_id.is_in(reshaped))]))
    save_table(tables["storms"], storms.sort("start", "peak", maintain_order=True))
    save_table(tables["candidates"], pl.concat([dropped, candidates.filter(~storm_id.is_in(reshaped))]))
    return tables


def _with_robustness(finder: StormFinder, storms: Path, survival: Path) -> Path:
    shares = scan_table(survival).group_by("storm_id").agg(robustness=pl.mean("survives"))
    file = finder.run.folder.table(__name__, "storms", storms, survival)
    save_table(file, scan_table(storms).join(shares, on="storm_id", how="left", maintain_order="left").collect())
    return file
