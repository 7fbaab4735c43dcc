"""From a path to a model's bytes."""

from __future__ import annotations

import os
from contextlib import suppress
from zipimport import zipimporter


def read_file(path: str) -> bytes:
    """The path may lead into a zip, as it does when a library is imported from one."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        with suppress(ImportError, OSError):
            return zipimporter(os.path.dirname(path)).get_data(path)
        raise
