"""The rules that `install` was given, for the stand-in taggers that are made afterwards."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ..errors import InputError, brief
from ..rules import Constraints

constraints: Constraints = None
# Each name, with the file that it meant when it was given: the working folder may change.
_tied: dict[str, tuple[str, Constraints]] = {}


def tie(rules_for: Mapping[Any, Constraints]) -> None:
    """Add rules for single model files. A name that is given again gets the new rules."""
    if not isinstance(rules_for, Mapping) or not all(map(_is_file_name, rules_for)):
        raise InputError(f"rules_for must map model files to rules, not {brief(rules_for)}")
    for file, rules in rules_for.items():
        name = os.path.normcase(os.fsdecode(file))
        _tied.pop(name, None)  # of two paths to one file, the later one wins
        _tied[name] = _real(name), rules


def chosen(own: Constraints, path: str | None, default: Constraints) -> Constraints:
    """A tagger's own rules, or else those tied to the file that it opens, or else the default."""
    if own is None and path is not None and _tied:
        real, whole = _real(path), os.path.normcase(os.path.abspath(path))
        same = [name for name, (file, _) in _tied.items() if file == real]
        ends = sorted((name for name in _tied if whole.endswith(os.sep + name)), key=len)
        # Weakest first. A mere name is no path just because the working folder has that file.
        if matches := [*same, *ends, *filter(_is_path, same)]:
            own = _tied[matches[-1]][1]
    return default if own is None else own


def _real(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))


def _is_path(name: str) -> bool:
    return os.path.isabs(name) or name.partition(os.sep)[0] in (os.curdir, os.pardir)


def _is_file_name(name: object) -> bool:
    text = os.fsdecode(name) if isinstance(name, (str, bytes, os.PathLike)) else ""
    return bool(text) and "\0" not in text
