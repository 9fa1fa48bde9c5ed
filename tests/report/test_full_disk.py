import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")

FILL_DISK = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
from mediastorm.cli import main
main()
"""


@pytest.mark.parametrize(
    "words",
    [
        "review -o out.xlsx",
        "export storms -o out.xlsx",  # fails while the workbook is packed
        "export articles -o out.xlsx",  # fails while its rows are written
        "export articles -o out.csv",
        "export articles -o out.parquet",
        "export storms -o out.dta",
        "export bundle -o out.zip",
    ],
)
def test_a_full_disk_is_one_line_of_error_and_leaves_no_file(words, small_study, tmp_path):
    verb, *others = words.split()
    command = [sys.executable, "-B", "-c", FILL_DISK, verb, small_study.path, *others]
    failed = subprocess.run(command, capture_output=True, text=True, check=False, cwd=tmp_path)
    assert (failed.returncode, failed.stderr.count("\n"), "free space" in failed.stderr) == (2, 1, True), failed.stderr
    assert not list(tmp_path.iterdir())
