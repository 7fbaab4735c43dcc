"""Wapiti's macros, as views: columns that are made from the input's own.

`%X[1,0]` is row 1 of "column 0 in lower case". Once the views are made, a Wapiti template is
expanded exactly as a CRF++ one is.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Union

from ..core import REACH
from ..errors import ModelError, brief
from ..template import EVERY_CELL
from .wapiti_regex import compiled, search

_MACRO = re.compile(
    r'%([xtmXTM])\[(@?)\s*([-+]?[0-9]{1,9}),\s*\+?([0-9]{1,7})(?:,"((?:[^"\\]|\\.)*)")?\]',
    re.DOTALL,
)
_BEFORE = ("_x-#",) * (REACH - 4) + ("_x-4", "_x-3", "_x-2", "_x-1")
_AFTER = ("_x+1", "_x+2", "_x+3", "_x+4") + ("_x+#",) * (REACH - 4)
_LONGEST_REMEMBERED = 64  # characters in a cell


class View(NamedTuple):
    column: int
    macro: str  # x, t or m; a capital lowers the result
    expression: str
    far_row: int  # a row beyond REACH, or an absolute one, is read here and not by the template
    is_absolute: bool


class Joined(NamedTuple):
    """Macros with no text between them. Two matches can be the two halves of one character."""

    cells: tuple[tuple[int, View], ...]


def parse(text: str) -> tuple[list[str], list[tuple[int, Union[View, Joined]]], int]:
    """A pattern's literals, its cells, and how many columns it needs."""
    if text in EVERY_CELL:
        return [text.removesuffix("%c")], [], 0
    parts = _MACRO.split(text)
    if "%" in "".join(parts[::6]):
        raise ModelError(f"pattern {brief(text)} has a % that is not %x, %t or %m in full")
    literals, columns = [parts[0]], 0
    runs: list[list[Any]] = [[]]  # of macros with no text between them
    for i in range(1, len(parts), 6):
        macro, at, row, column, expression, after = parts[i : i + 6]
        if (expression is None) != (macro in "xX"):
            raise ModelError(f"in pattern {brief(text)}, %t and %m take an expression and %x none")
        compiled((expression or "").encode("utf-8", "replace"))  # a bad one is refused now
        is_far = bool(at) or abs(int(row)) > REACH
        view = View(int(column), macro, expression or "", int(row) if is_far else 0, bool(at))
        runs[-1].append((0 if is_far else int(row), view))
        columns = max(columns, view.column + 1)
        if after or i + 6 == len(parts):
            literals.append(after)
            runs.append([])
    return (
        literals,
        [run[0] if len(run) == 1 else (0, Joined(tuple(run))) for run in runs[:-1]],
        columns,
    )


def made_views(
    views: Iterable[Any], columns: Sequence[tuple[str, ...]], encoding: str
) -> dict[Any, tuple[str, ...]]:
    """Each view's values, from unpadded columns. They have REACH more values at each end."""
    return {view: _made(view, columns, encoding) for view in views}


def _made(view: Any, columns: Sequence[tuple[str, ...]], encoding: str) -> tuple[str, ...]:
    length = len(columns[0])
    if isinstance(view, Joined):
        pieces = [
            _made(part, columns, encoding)[REACH + row :][:length] for row, part in view.cells
        ]
        texts = (_as_bytes("".join(texts), encoding) for texts in zip(*pieces))
        return _BEFORE + tuple(_as_text(text, encoding) for text in texts) + _AFTER
    column, macro, expression, far_row, is_absolute = view
    values: tuple[str, ...] = _BEFORE + columns[column] + _AFTER
    if far_row or is_absolute:
        if is_absolute:  # 1 is the first row, and -1 the last
            rows: Iterable[int] = [far_row + length if far_row < 0 else far_row - 1] * length
        else:
            rows = range(far_row, far_row + length)
        picked = [values[min(max(REACH + row, 0), len(values) - 1)] for row in rows]
        values = (*_BEFORE, *picked, *_AFTER)
    if macro in "tTmM":
        values = tuple(
            [
                (_remembered if len(cell) <= _LONGEST_REMEMBERED else _matched)(
                    macro in "tT", expression, cell, encoding
                )
                for cell in values
            ]
        )
    if macro in "XM":
        values = tuple([v.lower() if v.isascii() else _lowered(v, encoding) for v in values])
    return values


def _lowered(cell: str, encoding: str) -> str:
    """Wapiti lowers the bytes A to Z, even as the second half of a Shift JIS character."""
    return _as_text(_as_bytes(cell, encoding).lower(), encoding)


def _matched(is_test: bool, expression: str, cell: str, encoding: str) -> str:
    match = search(compiled(_as_bytes(expression, encoding)), _as_bytes(cell, encoding))
    if is_test:
        return "false" if match is None else "true"
    return _as_text(match or b"", encoding)


_remembered = lru_cache(maxsize=2**15)(_matched)


def _as_bytes(text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding, "surrogateescape")
    except UnicodeError:  # the model never saw this text; a "?" would pass for punctuation
        return text.encode("utf-8", "surrogatepass")


def _as_text(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding, "surrogateescape")
    except UnicodeError:  # such as half of an ISO-2022 escape sequence
        return data.decode(encoding, "replace")
