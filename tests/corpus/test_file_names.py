"""Old archives unpack to names in Latin-1, which Linux keeps as they are."""

import os
import sys

import polars as pl
import pytest

import mediastorm
from mediastorm import InputError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always Unicode")

CAFE = os.fsdecode(b"caf\xe9")
ROWS = pl.DataFrame(
    {"date": ["2021-04-13"] * 19 + ["never"], "outlet": "a.example", "title": [*"abcdefghijklmnopqrst"]}
)
WRITERS = {"csv": "write_csv", "parquet": "write_parquet", "jsonl": "write_ndjson", "xlsx": "write_excel"}


@pytest.mark.parametrize("extension", WRITERS)
def test_a_name_that_is_not_utf8_is_read_and_shown_in_rejects(extension, tmp_path):
    (tmp_path / CAFE).mkdir()
    file = tmp_path / CAFE / f"{CAFE}.{extension}"
    with file.open("wb") as stream:
        getattr(ROWS, WRITERS[extension])(stream)
    assert mediastorm.read(tmp_path).height == 19
    assert f"caf%E9/caf%E9.{extension}" in mediastorm.read(file, table="rejects")["file"].item()
    assert mediastorm.check(file).outlets["articles"].sum() == 19


def test_an_error_shows_such_a_name(tmp_path):
    with pytest.raises(InputError, match=r"caf%E9\.csv: there is no such file"):
        mediastorm.read(tmp_path / f"{CAFE}.csv")
