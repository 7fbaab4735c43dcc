"""Feature templates, such as CRF++'s `U05:%x[-1,0]/%x[0,0]` or Wapiti's `*:cap=%t[0,0,"^\\u"]`.

The first letter tells the dialect: U or B is CRF++, and u, b or * is Wapiti. Both are parsed into
the same form, which is pieces of literal text with a cell of some column between each two.
"""

from __future__ import annotations

import re
from typing import Any

from .errors import ModelError, brief
from .parts import import_part

REACH = 8  # how many rows away a cell may be
EVERY_CELL = ("%c", "u%c")  # not a template: each cell of a row is an attribute, perhaps after a u
# CRF++ lets the end of the template close a macro. A Java port of it writes +1 for a row.
_MACRO = re.compile(r"%x\[([-+]?[0-9]{0,9})(?:,([0-9]{0,9})(?:\]|\Z)|\Z)")


class Template:
    """`pattern % values` is the attribute, where `values` are those of `cells`.

    cells    (row, column) of each. A Wapiti column is a view: one that is made from the input's.
    columns  how many columns the input needs
    """

    def __init__(self, text: str) -> None:
        self.is_wapiti = is_wapiti(text)
        self.is_bigram = text.startswith(("B", "b", "*"))  # it scores a pair of labels
        self.is_unigram = not text.startswith(("B", "b"))  # it scores one label
        self.cells: list[tuple[int, Any]]
        if self.is_wapiti:
            self.literals, self.cells, self.columns = import_part("features.wapiti").parse(text)
        else:
            self.literals, self.cells = _parse_crfpp(text)
            self.columns = max((column + 1 for _, column in self.cells), default=0)
        self.pattern = "%s".join(self.literals)


def is_wapiti(text: str) -> bool:
    return text.startswith(("u", "b", "*")) or text in EVERY_CELL


def _parse_crfpp(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    parts = _MACRO.split(text)
    cells = [
        (int(row) if row.strip("-+") else 0, int(column or 0))
        for row, column in zip(parts[1::3], parts[2::3])
    ]
    if not text.startswith(("U", "B")):
        raise ModelError(f"template {brief(text)} must start with U or B, or Wapiti's u, b or *")
    if "%" in "".join(parts[::3]):
        raise ModelError(f"template {brief(text)} has a % that is not %x[row,col]")
    if any(abs(row) > REACH for row, _ in cells):
        raise ModelError(f"template {brief(text)} looks more than {REACH} rows away")
    return parts[::3], cells
