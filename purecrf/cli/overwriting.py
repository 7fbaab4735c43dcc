"""No command writes to a file that it reads, by whatever name or link, nor over a model."""

from __future__ import annotations

import os
import stat
import sys
from argparse import Namespace as Args
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError, SameFileError
from ..formats import model_kind
from ..formats.bundled import INGREDIENTS

Identity = tuple[int, int]  # a device, and a file's number on it
_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1
# The kinds of model that each command writes, and so may replace.
_WRITES = {
    **dict.fromkeys(["convert", "teach"], ("JSON", "CRFsuite")),
    "vendor": ("JSON",),
    "bundle": ("bundle",),
}


@contextmanager
def guarded(args: Args) -> Iterator[None]:
    """Refuse the call if an output is one of its inputs, or becomes one within the block."""
    outputs = {_identity(path): path for path in _outputs(args)}
    outputs.pop(None, None)

    def check(source: str | int) -> None:
        if (output := outputs.get(_identity(source))) is not None:
            read = "standard input" if source == _STANDARD_INPUT else source
            written = "standard output" if output == _STANDARD_OUTPUT else f"the output {output}"
            raise SameFileError(
                f"{written} is the same file as {read}, which this command reads; "
                "write to another file"
            )

    def check_event(event: str, details: tuple[Any, ...]) -> None:
        if event == "exec":  # of a module, whose source need not be opened
            check(getattr(details[0], "co_filename", ""))
        elif event == "open" and not details[2] & (os.O_WRONLY | os.O_RDWR):
            check(details[0])

    for source in _inputs(args):
        check(source)
    for path in outputs.values():
        if isinstance(path, str) and model_kind(path) not in (None, *_WRITES.get(args.command, ())):
            raise InputError(
                f"{path} holds a model that this output would destroy; write to another file"
            )
    # No flag names the modules and data that a user's function reads, but Python reports them.
    if outputs and any(":" in name for name in _given(args, "tokenizer", "features")):
        sys.addaudithook(check_event)
    try:
        yield
    finally:
        outputs.clear()  # a hook cannot be removed


def _outputs(args: Args) -> list[str | int]:
    names = [name for name in _given(args, "output", "plot") if name != "-"]
    if args.command == "vendor" and args.model:
        names.append(os.path.splitext(args.output)[0] + ".json.gz")
    return [*names, _STANDARD_OUTPUT]


def _inputs(args: Args) -> list[str | int]:
    names = _given(args, "files", "subject", "model", "path", "against", "against_output")
    names += _given(args, "constraints", "include")
    names += [name.rpartition(":")[0] for name in _given(args, "tokenizer", "features")]
    names += [rules for _, rules in getattr(args, "rules_for", ())]
    if getattr(args, "files", None) == []:
        names.append("-")
    # This copy's own model lies in its folder, or else in the bundle that holds it.
    package = os.path.dirname(os.path.dirname(__file__))
    names += [os.path.join(package, "data", INGREDIENTS), os.path.dirname(package)]
    return [_STANDARD_INPUT if name == "-" else name for name in names]


def _given(args: Args, *flags: str) -> list[str]:
    values = (getattr(args, flag, None) or [] for flag in flags)
    return [name for value in values for name in ([value] if isinstance(value, str) else value)]


def _identity(file: str | int) -> Identity | None:
    """None for what is missing, and for a pipe, terminal or device, which loses nothing."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
