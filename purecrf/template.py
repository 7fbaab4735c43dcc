"""The syntax of CRF++ feature templates, such as `U05:%x[-1,0]/%x[0,0]`."""

from __future__ import annotations

import re

from .errors import ModelError, brief

REACH = 8  # how many rows away a macro may look
_MACRO = re.compile(r"%x\[(-?[0-9]{0,9}),([0-9]{0,9})\]")


class Template:
    """Literal pieces of text, with one (row, column) cell between each two."""

    def __init__(self, text: str) -> None:
        parts = _MACRO.split(text)
        self.is_bigram = text.startswith("B")
        self.literals = parts[::3]
        self.cells = [
            (int(row) if row.strip("-") else 0, int(column or 0))
            for row, column in zip(parts[1::3], parts[2::3])
        ]
        if not text.startswith(("U", "B")):
            raise ModelError(f"template {brief(text)} must start with U or B")
        if "%" in "".join(self.literals):
            raise ModelError(f"template {brief(text)} has a % that is not %x[row,col]")
        if any(abs(row) > REACH for row, _ in self.cells):
            raise ModelError(f"template {brief(text)} looks more than {REACH} rows away")
        self.pattern = "%s".join(self.literals)  # pattern % cell values is the attribute
        self.columns = max((column + 1 for _, column in self.cells), default=0)
