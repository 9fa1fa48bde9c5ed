"""A workbook in which coders check the storms and a sample of articles, and the scores of their filled-in copies."""

from collections.abc import Sequence
from pathlib import Path

import fastexcel
import numpy as np
import polars as pl

from mediastorm.errors import InputError
from mediastorm.metrics.agreement import krippendorff_alpha, weighted_share
from mediastorm.report.workbooks import new_workbook

STRETCHES = 3  # a storm's articles are sampled from its early, middle and late third
NEAR_DAYS = 7
ANSWERS = {
    **dict.fromkeys(("yes", "y", "1", "1.0", "true"), 1.0),
    **dict.fromkeys(("no", "n", "0", "0.0", "false"), 0.0),
}
GUIDE = (
    "Type yes or no in the answer column of both sheets. Leave it empty if you cannot tell. Work alone.",
    "storms: are these headlines about one matter, rather than a standing beat or a mix of unrelated ones?",
    "articles: is this article about the storm's matter? Some of them are not in the storm.",
    "You can sort the rows and add columns. Do not change the item column.",
)
QUESTIONS = {
    "storm": "storms that are one matter",
    "member": "storm articles that belong (precision)",
    "near miss": "near misses that belong",
}
WIDTHS = {"item": 6, "storm": 36, "headline": 80, "headlines": 100, "outlet": 22, "url": 40, "answer": 9}


def draw_sample(articles: pl.DataFrame, storms: pl.DataFrame, per_storm: int, seed: int) -> pl.DataFrame:
    """Return the `row`, `storm_id`, `kind` and `weight` of sampled articles, shuffled within each storm.

    `articles` are the counted ones in order of date, with row, day, story_id and storm_id. A near miss is in no storm,
    but in one of the storm's stories and within a week of it.
    """
    members, reach = articles.drop_nulls("storm_id"), pl.duration(days=NEAR_DAYS)
    near = (
        articles.filter(pl.col("storm_id").is_null())
        .drop("storm_id")
        .join(members.select("story_id", "storm_id").unique(), on="story_id")
        .join(storms.select("storm_id", "start", "end"), on="storm_id")
        .filter(pl.col("day").is_between(pl.col("start") - reach, pl.col("end") + reach))
    )
    stretch = (pl.int_range(pl.len()) * STRETCHES // pl.len()).over("storm_id")
    frame = pl.concat(
        [
            members.select("row", "storm_id", kind=pl.lit("member"), stratum=stretch),
            near.select("row", "storm_id", kind=pl.lit("near miss"), stratum=pl.lit(STRETCHES, pl.Int64)),
        ]
    ).sort("storm_id", "row")
    chance, size = np.random.default_rng(seed), pl.len().over("storm_id", "stratum")
    frame = frame.with_columns(luck=chance.random(frame.height), size=size)
    drawn = frame.filter(pl.col("luck").rank().over("storm_id", "stratum") <= -(-per_storm // STRETCHES))
    drawn = drawn.with_columns(weight=pl.col("size") / size, luck=chance.random(drawn.height))
    return drawn.sort("storm_id", "luck").select("row", "storm_id", "kind", "weight")


def write_workbook(file: Path, storms: pl.DataFrame, sample: pl.DataFrame) -> None:
    """`sample` also has day, outlet, headline and url. A hidden sheet says what each item is, so coding is blind."""
    storms = storms.with_row_index("item", 1).with_columns(storm="label", kind=pl.lit("storm"), weight=1.0)
    sample = sample.join(storms.select("storm_id", "storm"), on="storm_id", maintain_order="left")
    sample = sample.with_row_index("item", storms.height + 1)
    answer, key = pl.lit(None, pl.String).alias("answer"), ("item", "storm_id", "kind", "weight")
    sheets = {
        "guide": pl.DataFrame({"How to code": GUIDE}),
        "storms": storms.select("item", answer, "storm", "start", "end", pl.col("headlines").list.join("\n")),
        "articles": sample.select("item", answer, "storm", "headline", "day", "outlet", "url"),
        "key": pl.concat([storms.select(key), sample.select(*key, "article_id")], how="diagonal"),
    }
    with new_workbook(file) as workbook:
        bold, wrapped = workbook.add_format({"bold": True}), workbook.add_format({"text_wrap": True, "valign": "top"})
        for name, table in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for place, column in enumerate(table):
                sheet.set_column(place, place, WIDTHS.get(column.name, 110 if name == "guide" else 11), wrapped)
                sheet.write_string(0, place, column.name, bold)
                for row, cell in enumerate(column, 1):
                    if cell is not None:  # write_string never makes a formula or a link
                        sheet.write_number(row, place, cell) if column.dtype.is_numeric() else sheet.write_string(
                            row, place, str(cell)
                        )
            if "answer" in table.columns:
                sheet.data_validation(1, 1, table.height, 1, {"validate": "list", "source": ["yes", "no"]})
        sheet.hide()


def score_review(files: str | Path | Sequence[str | Path]) -> pl.DataFrame:
    """Score coders' copies of one workbook: each share with its 95% interval, and Krippendorff's alpha."""
    paths = [Path(files)] if isinstance(files, str | Path) else list(dict.fromkeys(map(Path, files)))
    if not paths:
        raise InputError("there is no sheet to score. Give each coder's copy.")
    coded = [_read(path) for path in paths]
    key = coded[0].drop("code")
    if other := next((path for path, own in zip(paths, coded, strict=True) if not own.drop("code").equals(key)), None):
        raise InputError(f"{other} and {paths[0]} hold different samples. Give each coder a copy of one workbook.")
    codes = np.column_stack([own["code"].to_numpy() for own in coded])
    rows = []
    for kind, question in QUESTIONS.items():
        wanted = (key["kind"] == kind).to_numpy() & ~np.isnan(codes).all(axis=1)
        if wanted.any():
            share = weighted_share(np.nanmean(codes[wanted], axis=1), key["weight"].to_numpy()[wanted])
            rows.append((question, int(wanted.sum()), *share, krippendorff_alpha(codes[wanted])))
    if not rows:
        raise InputError(f"{paths[0]} has no answers. Type yes or no in the answer columns.")
    return pl.DataFrame(rows, ["share", "coded", "estimate", "low", "high", "alpha"], orient="row").fill_nan(None)


def _read(path: Path) -> pl.DataFrame:
    """Return the key with each item's `code`."""
    try:
        book = fastexcel.read_excel(path.read_bytes())  # fastexcel takes no path that is not UTF-8
        key, *sheets = (pl.DataFrame(book.load_sheet(name, dtypes="string")) for name in ("key", "storms", "articles"))
        item = pl.col("item").cast(pl.Float64).cast(pl.Int64)
        key = key.with_columns(item, pl.col("weight").cast(pl.Float64))
        answers = pl.concat(
            sheet.select(item, pl.col("answer").str.strip_chars().str.to_lowercase()) for sheet in sheets
        )
    except (OSError, fastexcel.FastExcelError, pl.exceptions.PolarsError):
        raise InputError(
            f"{path} is missing, or is not a whole review workbook. Keep its sheets and columns."
        ) from None
    answers = answers.filter(pl.col("answer") != "")
    odd = answers.filter(
        ~pl.col("answer").is_in(list(ANSWERS))
        | ~item.is_in(key["item"].implode()).fill_null(False)
        | item.is_duplicated()
    )
    if odd.height:
        raise InputError(
            f"{path}: item {odd['item'][0]} has {odd['answer'][0]!r}. Answer each once: yes, no or nothing."
        )
    codes = answers.select("item", code=pl.col("answer").replace_strict(ANSWERS, return_dtype=pl.Float64))
    return key.join(codes, on="item", how="left").sort("item")
