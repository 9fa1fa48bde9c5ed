"""Writing a table in the format that a file's extension names."""

from pathlib import Path

import polars as pl

from mediastorm.corpus.stacking import as_text
from mediastorm.errors import InputError
from mediastorm.report.stata import write_stata

_FORMULA = r"^[=+\-@\t\r]"
EXCEL_ROWS, EXCEL_CHARACTERS = 1_048_575, 32_767
_NUMBER = r"^[+-]?[0-9.]+([eE][+-]?[0-9]+)?$"


def write_table(table: pl.LazyFrame, file: Path, extension: str) -> None:
    writers = {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": _write_excel, ".dta": _write_stata}
    if extension.lower() not in writers:
        raise InputError(
            f"cannot write this table as {extension or 'a file with no extension'}. "
            f"End the name in {', '.join(writers)}, or for a network of influence in .gexf."
        )
    writers[extension.lower()](table, file)


def _write_parquet(table: pl.LazyFrame, file: Path) -> None:
    table.sink_parquet(file)


def _write_csv(table: pl.LazyFrame, file: Path) -> None:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe in front."""
    text = pl.selectors.string().as_expr()
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    safe = _flat(table).with_columns(pl.when(risky).then(text.str.replace("^", "'")).otherwise(text).name.keep())
    names = pl.Series(safe.collect_schema().names())
    safe = safe.rename({name: f"'{name}" for name in names.filter(names.str.contains(_FORMULA))})
    safe.sink_csv(file, include_bom=True)


def _write_excel(table: pl.LazyFrame, file: Path) -> None:
    """Text is stored as text, which Excel never runs."""
    from mediastorm.report.workbooks import new_workbook

    if (height := table.select(pl.len()).collect().item()) > EXCEL_ROWS:
        raise InputError(f"a sheet holds {EXCEL_ROWS:,} rows, and this table has {height:,}. Write .csv or .parquet.")
    rows = _local_times(_flat(table)).collect()
    # Excel counts an emoji as two characters.
    lengths = pl.selectors.string().as_expr().str.replace_all(r"[^\x00-\uffff]", "..").str.len_chars().max()
    if long := [column.name for column in rows.select(lengths) if (column.item() or 0) > EXCEL_CHARACTERS]:
        raise InputError(
            f"a cell holds {EXCEL_CHARACTERS:,} characters, and a {long[0]} has more. Write .csv or .parquet."
        )
    with new_workbook(file, constant_memory=True, nan_inf_to_errors=True, use_zip64=True) as book:
        sheet = book.add_worksheet()
        # No option stops `write` from taking {=1+1} for a formula.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        for number, kind in enumerate(rows.dtypes):
            shown = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}.get(
                kind.base_type()
            )
            sheet.set_column(number, number, 18, shown and book.add_format({"num_format": shown}))
        sheet.write_row(0, 0, rows.columns, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows.iter_rows(), 1):
            sheet.write_row(number, 0, row)


def _write_stata(table: pl.LazyFrame, file: Path) -> None:
    write_stata(_local_times(_flat(table)).collect(), file)


def _local_times(table: pl.LazyFrame) -> pl.LazyFrame:
    """Neither Excel nor Stata has time zones."""
    return table.with_columns(pl.selectors.datetime().as_expr().dt.replace_time_zone(None))


def _flat(table: pl.LazyFrame) -> pl.LazyFrame:
    """Turn what a cell cannot hold into text."""
    schema = table.collect_schema()
    lists = pl.selectors.by_dtype(pl.List(pl.String)).as_expr().list.join(" | ")
    odd = (pl.Binary, pl.Duration, pl.Categorical, pl.Enum)
    others = (name for name, kind in schema.items() if (kind.is_nested() or kind in odd) and kind != pl.List(pl.String))
    return table.with_columns(lists, *(as_text(name, schema[name]) for name in others))
