"""Wapiti's macros, as views: columns that are made from the input's own.

`%X[1,0]` is row 1 of "column 0 in lower case". Once the views are made, a Wapiti template is
expanded exactly as a CRF++ one is.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Union

from ..core import REACH
from ..errors import ModelError, brief
from ..template import EVERY_CELL
from .wapiti_regex import compiled, searcher

_MACRO = re.compile(
    r'%([xtmXTM])\[(@?)\s*([-+]?[0-9]{1,9}),\s*\+?([0-9]{1,7})(?:,"((?:[^"\\]|\\.)*)")?\]',
    re.DOTALL,
)
_BEFORE = ("_x-#",) * (REACH - 4) + ("_x-4", "_x-3", "_x-2", "_x-1")
_AFTER = ("_x+1", "_x+2", "_x+3", "_x+4") + ("_x+#",) * (REACH - 4)
_LONGEST_REMEMBERED = 64  # characters in a cell
_MOST_REMEMBERED = 2**16  # results of %t and %m, for one model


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


def _source(view: View) -> View:
    """The view that this one is made from: the same, but in its own case and on its own row."""
    return View(view.column, view.macro.lower(), view.expression, 0, False)


class Views:
    """Makes a model's views."""

    def __init__(self, views: Sequence[Any], encoding: str) -> None:
        self._encoding = encoding
        joined = [part for view in views if isinstance(view, Joined) for _, part in view.cells]
        sources = {_source(view) for view in (*views, *joined) if isinstance(view, View)}
        self._plain = {View(source.column, "x", "", 0, False) for source in sources}
        self._derived = [view for view in views if view not in sources]
        searches: dict[View, list[View]] = {}
        for source in sources - self._plain:
            searches.setdefault(View(source.column, "x", "", 0, False), []).append(source)
        self._matches = {
            plain: _Matches(own, encoding, _MOST_REMEMBERED // len(searches))
            for plain, own in searches.items()
        }

    def made(self, columns: Sequence[tuple[str, ...]]) -> dict[Any, tuple[str, ...]]:
        """Each view's values, from unpadded columns. They have REACH more values at each end."""
        made = {view: _BEFORE + columns[view.column] + _AFTER for view in self._plain}
        for plain, matches in self._matches.items():
            made.update(zip(matches.views, zip(*map(matches.__getitem__, made[plain]))))
        for view in self._derived:
            made[view] = _made(view, made, len(columns[0]), self._encoding)
        return made


class _Matches(dict[str, tuple[str, ...]]):
    """A cell of one column -> what each %t and %m on that column makes of it."""

    def __init__(self, views: Sequence[View], encoding: str, room: int) -> None:
        self.views, self._encoding, self._most = views, encoding, room // len(views)
        self._searches = [
            (view.macro == "t", searcher(_as_bytes(view.expression, encoding))) for view in views
        ]

    def __missing__(self, cell: str) -> tuple[str, ...]:
        text, results = _as_bytes(cell, self._encoding), []
        for is_test, search in self._searches:
            match = search(text)
            if is_test:
                results.append("false" if match is None else "true")
            else:
                results.append(_as_text(match or b"", self._encoding))
        if len(self) >= self._most:
            self.clear()
        found = tuple(results)
        if len(cell) <= _LONGEST_REMEMBERED:
            self[cell] = found
        return found


def _made(
    view: Any, sources: dict[View, tuple[str, ...]], length: int, encoding: str
) -> tuple[str, ...]:
    if isinstance(view, Joined):
        pieces = [
            _made(part, sources, length, encoding)[REACH + row :][:length]
            for row, part in view.cells
        ]
        texts = (_as_bytes("".join(texts), encoding) for texts in zip(*pieces))
        return _BEFORE + tuple(_as_text(text, encoding) for text in texts) + _AFTER
    _, macro, _, far_row, is_absolute = view
    values = sources[_source(view)]
    if far_row or is_absolute:
        if is_absolute:  # 1 is the first row, and -1 the last
            rows: Iterable[int] = [far_row + length if far_row < 0 else far_row - 1] * length
        else:
            rows = range(far_row, far_row + length)
        picked = [values[min(max(REACH + row, 0), len(values) - 1)] for row in rows]
        values = (*values[:REACH], *picked, *values[-REACH:])
    if macro in "XM":
        values = tuple([v.lower() if v.isascii() else _lowered(v, encoding) for v in values])
    return values


def _lowered(cell: str, encoding: str) -> str:
    """Wapiti lowers the bytes A to Z, even as the second half of a Shift JIS character."""
    return _as_text(_as_bytes(cell, encoding).lower(), encoding)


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
