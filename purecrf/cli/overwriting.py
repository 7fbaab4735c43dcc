"""A command will not overwrite a file that its arguments name as input, by any name or link.

Only a model can replace a model.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence

from ..errors import InputError
from ..formats import model_kind
from .parser import Args

_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1


def check_standard_output(args: Args) -> None:
    _refuse_if_read(_STANDARD_OUTPUT, args)


def check_output(path: str, formats: Sequence[str], args: Args) -> None:
    """Refuse to write one of these formats there, if that would destroy an input or a model."""
    _refuse_if_read(path, args)
    if model_kind(path) not in (None, *formats):
        raise InputError(
            f"{path} holds a model that this output would destroy; write to another file"
        )


def _refuse_if_read(output: str | int, args: Args) -> None:
    if (identity := _identity(output)) is None:
        return
    for name in (name for flag in args.flags for name in flag.files_read(args)):
        if _identity(_STANDARD_INPUT if name == "-" else name) == identity:
            read = "standard input" if name == "-" else name
            written = "standard output" if output == _STANDARD_OUTPUT else f"the output {output}"
            raise InputError(
                f"{written} is the same file as {read}, which this command reads; "
                "write to another file"
            )


def _identity(file: str | int) -> object:
    """Equal for two names of one file. None for what has nothing to lose, such as a pipe."""
    try:
        status = os.stat(file)
    except NotADirectoryError:  # a model inside a zip is lost with the zip
        return _identity(os.path.dirname(str(file)))
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    if status.st_ino:
        return status.st_dev, status.st_ino
    # Some network drives give every file the number 0, so only the path is left to go by.
    return os.path.normcase(os.path.realpath(file)) if isinstance(file, str) else None
