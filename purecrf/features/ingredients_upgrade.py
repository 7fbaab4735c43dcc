"""Rows made by `ingredient-1`, for a model that reads those of `ingredient-2`.

Programs make such rows for the bundled model, from tokens of their own. Everything that the newer
columns need can be read from the older ones.
"""

from __future__ import annotations

from typing import Any

from . import ingredients as first
from . import ingredients_2 as second
from .columns import checked_row

_WIDTH = len(first.COLUMNS)
_JOINED = first.COLUMNS.index("joined")


def upgraded(rows: list[Any]) -> list[tuple[str, ...]]:
    described, spans = [], []
    for position, row in enumerate(rows):
        cells = checked_row(position, row, _WIDTH)
        word, shape, prefix, suffix, ending = cells[:5]
        if shape in second.DIGITS:  # the number itself is gone
            described.append(((word, shape, prefix, suffix, ending), "digits"))
        else:
            described.append(second.describe(word or "-"))
        # Offsets are used only to tell whether a token touches the one before it.
        spans.append((2 * position - (cells[_JOINED] == "joined"), 2 * position + 1))
    return second.in_context(described, spans)
