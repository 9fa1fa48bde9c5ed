import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows delivers Ctrl-C in another way")

INTERRUPT_AT_IMPORT = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # also if the tests run in the background
sys.addaudithook(lambda event, about: event == "import" and about[0] == {module!r} and signal.raise_signal(2))
from mediastorm.cli import main
main()
"""


@pytest.mark.parametrize("module", ["mediastorm.cli.interrupts", "mediastorm.errors", "typer", "polars"])
def test_ctrl_c_during_start_up_ends_quietly(module, tmp_path):
    command = [sys.executable, "-c", INTERRUPT_AT_IMPORT.format(module=module), "check", tmp_path]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (130, "")
