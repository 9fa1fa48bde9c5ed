"""The replication bundle: a study's settings, tables and figures, without the articles' text or headlines."""

import contextlib
import json
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path, PurePath, PurePosixPath

import polars as pl

from mediastorm.analyses.catalogue import CATALOGUE
from mediastorm.corpus.rejects import FILE_NAME
from mediastorm.errors import InputError
from mediastorm.report.exports import write_table
from mediastorm.report.figures import FIGURES, draw
from mediastorm.report.methods import methods
from mediastorm.report.source import Source, without_text

ARTICLE_COLUMNS = (
    "article_id",
    "date",
    "day",
    "has_time",
    "outlet",
    "url",
    "duplicate_of",
    "story_id",
    "storm_id",
    "storm_score",
)
ROWS = {
    "articles": "a usable input row",
    "rejects": "any other input row, by its place in its file",
    "stories": "a story",
    "storms": "a storm",
    "candidates": "a surge that is no storm",
    "aliases": "an earlier id of a storm, and its id now",
    "totals": "an outlet's true output on a day, for `--totals`",
    "dropped_entities": "an entity that more articles have than `--entity-cap` allows",
    "sweep": "a set of thresholds that was tried",
    "survival": "a storm under such a set",
}
README = """\
Replication bundle of a mediastorm study

It holds no article's text or whole headline, and none of the input's other columns. Of the articles' words it has only
the key terms and labels of storms and topics, any dropped entities, and whatever the links spell out.

methods.txt    the methods in words
settings.toml  every setting
manifest.json  the package versions, and each input's name, size and XXH3-128 hash
figures/       each figure as SVG
tables/        each table as CSV, described below. Shares run from 0 to 1

To repeat the study, get the inputs, install those versions and run:

    mediastorm run INPUT... -o study --config settings.toml{flags}
"""


def write_bundle(source: Source, edits: Mapping[str, str], file: Path) -> None:
    """`edits` are the user's own files in the study, by name."""
    stored = source.manifest.tables
    flags = " --outlets tables/outlets.csv" * ("outlet_listing" in stored) + " --totals tables/totals.csv" * (
        "totals" in stored
    )
    readme = [
        README.format(flags=flags),
        *[f"First copy {' and '.join(edits)} into a new folder named study.\n"] * bool(edits),
        *["Some articles were corrected: run the first input, and `update` with the others in their order.\n"]
        * bool(source.manifest.corrected),
    ]
    inputs = [
        replace(origin, file=origin.file and PurePosixPath(origin.file).name) for origin in source.manifest.inputs
    ]
    manifest = {name: getattr(source.manifest, name) for name in ("versions", "language", "articles_xxh3_128")}
    manifest["inputs"] = [{name: value for name, value in asdict(origin).items() if value} for origin in inputs]
    given = {name: value for name, value in source.settings.flat().items() if value is not None and name != "cache"}
    given |= {
        name: PurePath(path).name
        for name in ("model", "entity_model")
        if PurePath(path := given.get(name, "")).is_absolute()
    }
    # JSON writes these values as TOML does.
    settings = "".join(
        f"{name} = {json.dumps(value, default=str, ensure_ascii=False)}\n" for name, value in given.items()
    )
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as bundle,
        tempfile.TemporaryDirectory(dir=file.parent) as scratch,
    ):
        for name, table in _tables(source):
            write_table(table, Path(scratch, "table"), ".csv")
            bundle.write(Path(scratch, "table"), f"tables/{name}.csv")
            readme.append(_described(source, name))
        for name in FIGURES:
            with contextlib.suppress(InputError):  # the report says why
                bundle.writestr(f"figures/{name}.svg", draw(source, name).render(".svg"))
        texts = {
            "README.txt": "\n".join(readme),
            "methods.txt": "\n\n".join(methods(source)) + "\n",
            "settings.toml": settings,
            "manifest.json": json.dumps(manifest, indent=1),
        }
        for name, contents in {**texts, **edits}.items():
            bundle.writestr(name, contents)


def _tables(source: Source) -> Iterator[tuple[str, pl.LazyFrame]]:
    storms = without_text(source.table("storms"))
    yield "articles", source.scan("articles").select(pl.selectors.by_name(ARTICLE_COLUMNS, require_all=False))
    yield "rejects", source.scan("rejects").select(FILE_NAME, "row", "reason")
    yield "stories", source.scan("stories")
    yield "storms", storms.lazy()
    yield "candidates", without_text(source.table("candidates")).lazy()
    for name in ("aliases", "totals", "sweep", "survival", "dropped_entities", *CATALOGUE):
        if name in source.manifest.tables:
            table = source.scan(name)
            yield (
                name,
                table.update(storms.lazy().select("storm_id", "label"), on="storm_id")
                if name == "storm_list"
                else table,
            )


def _described(source: Source, name: str) -> str:
    if name not in CATALOGUE:
        return f"{name}.csv: a row is {ROWS[name]}.\n"
    columns = "".join(f"  {column}: {meaning}\n" for column, (_, meaning) in CATALOGUE[name].columns.items())
    return f"{name}.csv: a row is {CATALOGUE[name].row}. {source.note(name) or ''}".strip() + f"\n{columns}"
