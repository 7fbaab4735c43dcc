"""Wapiti's macros, as views: columns that are made from the input's own.

`%X[1,0]` is row 1 of "column 0 in lower case". Once the views are made, a Wapiti template is
expanded exactly as a CRF++ one is.
"""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from math import inf
from typing import NamedTuple

from ..core.templates import MAX_OFFSET
from ..errors import ModelError, brief
from . import Column

_MACRO = re.compile(
    r'%([xtmXTM])\[(@?)\s*([-+]?[0-9]{1,9}),\s*\+?([0-9]{1,7})(?:,"((?:[^"\\]|\\.)*)")?\]',
    re.DOTALL,
)
_BEFORE = ("_x-#",) * (MAX_OFFSET - 4) + ("_x-4", "_x-3", "_x-2", "_x-1")
_AFTER = ("_x+1", "_x+2", "_x+3", "_x+4") + ("_x+#",) * (MAX_OFFSET - 4)
_LONGEST_REMEMBERED = 64  # characters in a cell
_MOST_REMEMBERED = 2**16  # results of %t and %m, for one model


class View(NamedTuple):
    column: int
    macro: str  # x, t or m; a capital lowers the result
    expression: str
    far_row: int  # an absolute row, or one beyond MAX_OFFSET: read here, not by the template
    is_absolute: bool


class Joined(NamedTuple):
    """Macros with no text between them. Two matches can be the two halves of one character."""

    cells: tuple[tuple[int, View], ...]


def parse(text: str) -> tuple[list[str], list[tuple[int, View | Joined]], int]:
    """A pattern's literals, its cells, and how many columns it needs."""
    parts = _MACRO.split(text)
    if "%" in "".join(parts[::6]):
        raise ModelError(f"pattern {brief(text)} has a % that is not %x, %t or %m in full")
    literals, columns = [parts[0]], 0
    runs: list[list[tuple[int, View]]] = [[]]  # of macros with no text between them
    for i in range(1, len(parts), 6):
        macro, at, row, column, expression, after = parts[i : i + 6]
        if (expression is None) != (macro in "xX"):
            raise ModelError(f"in pattern {brief(text)}, %t and %m take an expression and %x none")
        compiled((expression or "").encode("utf-8", "replace"))  # a bad one is refused now
        is_far = bool(at) or abs(int(row)) > MAX_OFFSET
        view = View(int(column), macro, expression or "", int(row) if is_far else 0, bool(at))
        runs[-1].append((0 if is_far else int(row), view))
        columns = max(columns, view.column + 1)
        if after or i + 6 == len(parts):
            literals.append(after)
            runs.append([])
    cells: list[tuple[int, View | Joined]]
    cells = [run[0] if len(run) == 1 else (0, Joined(tuple(run))) for run in runs[:-1]]
    return literals, cells, columns


def _source(view: View) -> View:
    """The view that this one is made from: the same, but in its own case and on its own row."""
    return View(view.column, view.macro.lower(), view.expression, 0, False)


class Views:
    """Makes a model's views."""

    def __init__(self, views: Sequence[View | Joined], encoding: str) -> None:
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

    def made(self, columns: Sequence[Column]) -> dict[View | Joined, Column]:
        """Each view's values, from unpadded columns, with MAX_OFFSET more at each end."""
        made: dict[View | Joined, Column]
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
    view: View | Joined, sources: dict[View | Joined, Column], length: int, encoding: str
) -> Column:
    if isinstance(view, Joined):
        pieces = [
            _made(part, sources, length, encoding)[MAX_OFFSET + row :][:length]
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
        picked = [values[min(max(MAX_OFFSET + row, 0), len(values) - 1)] for row in rows]
        values = (*values[:MAX_OFFSET], *picked, *values[-MAX_OFFSET:])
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


# ---- Wapiti's small language of regular expressions, on bytes.
#
# An expression comes from an untrusted file, and backtracking, as `re` does it, can take
# exponential time. This takes time in proportion to the expression's length times the text's. Only
# where there are few ways to backtrack is the work left to `re`, which is quicker.

_EVERY_BYTE = frozenset(range(256))
_CLASSES = {
    b"a": string.ascii_letters,
    b"d": string.digits,
    b"l": string.ascii_lowercase,
    b"p": string.punctuation,
    b"s": string.whitespace,
    b"u": string.ascii_uppercase,
    b"w": string.ascii_letters + string.digits,
}
_ATOM = re.compile(rb"(\\.|[^\\*?])([*?]?)", re.DOTALL)
_MOST_WAYS = 256  # that `re` may have to try, from each byte


class Expression(NamedTuple):
    at_start: bool
    atoms: list[tuple[frozenset[int], bytes]]  # (the bytes that it accepts, "", "?" or "*")
    at_end: bool


@lru_cache(maxsize=1024)
def compiled(text: bytes) -> Expression:
    body = text.removeprefix(b"^")
    atoms = _ATOM.findall(body)
    if b"".join(map(b"".join, atoms)) != body:
        raise ModelError(f"the expression {brief(text)} has a stray *, ? or backslash")
    at_end = atoms[-1:] == [(b"$", b"")]
    atoms = atoms[:-1] if at_end else atoms
    return Expression(body != text, [(_accepted(atom), repeat) for atom, repeat in atoms], at_end)


@lru_cache(maxsize=512)
def _accepted(atom: bytes) -> frozenset[int]:
    if atom == b".":
        return _EVERY_BYTE
    letter = atom[1:]
    if letter.lower() not in _CLASSES:
        return frozenset(atom[-1:])
    members = frozenset(_CLASSES[letter.lower()].encode())
    return members if letter.islower() else _EVERY_BYTE - members


def searcher(text: bytes) -> Callable[[bytes], bytes | None]:
    """A function that gives what `search` does for this expression."""
    expression = at_start, atoms, at_end = compiled(text)
    repeats = [repeat for _, repeat in atoms]
    ways, stars = 2 ** repeats.count(b"?"), repeats.count(b"*")
    if ways > _MOST_WAYS or stars > 1 or len(atoms) > 32:
        return partial(search, expression)
    body = b"".join(
        b"[%s]%s" % (re.escape(bytes(sorted(accepted))), repeat.replace(b"*", b"*?"))
        for accepted, repeat in atoms
    )
    pattern = re.compile(rb"\A" * at_start + body + rb"\Z" * at_end)
    return partial(_search_by_re, expression, pattern, _MOST_WAYS // ways if stars else inf)


def _search_by_re(
    expression: Expression, pattern: re.Pattern[bytes], longest: float, text: bytes
) -> bytes | None:
    if len(text) > longest:  # a star can stop at any byte
        return search(expression, text)
    match = pattern.search(text)
    return match[0] if match else None


def search(expression: Expression, text: bytes) -> bytes | None:
    """The leftmost match. In Wapiti, `?` takes a byte if it can, and `*` as few as it can."""
    at_start, atoms, at_end = expression
    size = len(text)
    # can[i][k] says whether the atoms from i on can match from byte k on:
    #   once  text[k] is accepted, and can[i + 1][k + 1]
    #   ?     the same, or can[i + 1][k]
    #   *     text[k] is accepted and can[i][k + 1], or can[i + 1][k]
    can = [bytearray([not at_end] * size + [True])]
    for accepted, repeat in reversed(atoms):
        later = can[-1]
        row = later.copy() if repeat else bytearray(size + 1)
        after_a_byte = row if repeat == b"*" else later
        for k in range(size - 1, -1, -1):
            if text[k] in accepted and after_a_byte[k + 1]:
                row[k] = True
        can.append(row)
    can.reverse()

    start = end = can[0].find(True)
    if start < 0 or (at_start and start > 0):
        return None
    for (accepted, repeat), later in zip(atoms, can[1:]):
        if repeat == b"*":
            end = later.find(True, end)
        elif end < size and text[end] in accepted and later[end + 1]:
            end += 1
    return text[start:end]
