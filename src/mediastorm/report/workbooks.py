"""Writing Excel workbooks, so that a full disk is an OSError as with any other file."""

import io
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError


@contextmanager
def new_workbook(file: Path, **options: bool) -> Iterator[Workbook]:
    """Yield a workbook with some of xlsxwriter's options, and then save it."""
    packed = io.BytesIO()  # after a failure xlsxwriter leaves its archive open, and closing that must not fail again
    with tempfile.TemporaryDirectory(prefix=".", dir=file.parent, ignore_cleanup_errors=True) as scratch:
        book = Workbook(packed, {"tmpdir": scratch, **options})
        yield book
        try:
            book.close()
        except FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)  # closes the archive now, while `packed` is open
            raise error.args[0] from None
    file.write_bytes(packed.getbuffer())
