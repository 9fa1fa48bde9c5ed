"""The one exception that users are meant to see, and how a file's name is shown to them."""

import os
import re
from urllib.parse import quote


class InputError(ValueError):
    """Bad input or usage. The message says what was found and ends in a remedy."""

    def __str__(self) -> str:
        return printable(super().__str__())


def printable(name: object) -> str:
    """Write the bytes of a file's name that are not UTF-8 as in `caf%E9.csv`, since no table can hold them."""
    return re.sub(r"[\udc80-\udcff]", lambda byte: quote(os.fsencode(byte[0])), str(name))
