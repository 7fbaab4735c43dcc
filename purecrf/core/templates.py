"""CRF++'s templates."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from .basics import (
    Entries,
    brief,
)
from .scores import (
    as_text,
)
from .viterbi import Matrix

MAX_OFFSET = 8  # how many rows away a template may look


class Template:
    """A CRF++ template, such as `U05:%x[-1,0]/%x[0,0]`, which makes attributes of nearby cells."""

    def __init__(self, text: str) -> None:
        if not text.startswith(("U", "B")):
            raise ValueError(
                f"{brief(text)} is no CRF++ template; Wapiti's need the whole package"
            )
        self.is_unigram = text[0] == "U"  # it scores one label
        self.is_bigram = text[0] == "B"  # it scores a pair of labels
        # CRF++ lets the end of the template close a macro. A Java port of it writes +1 for a row.
        parts = re.split(r"%x\[([-+]?[0-9]{0,9})(?:,([0-9]{0,9})(?:\]|\Z)|\Z)", text)
        self.literals: list[str] = parts[::3]
        self.pattern = "%s".join(self.literals)  # U05:%s/%s
        self.cells: list[tuple[int, Any]] = [  # the (row, column) of each %s
            (int(row) if row.strip("-+") else 0, int(column or 0))
            for row, column in zip(parts[1::3], parts[2::3])
        ]
        self.columns: int = max((column + 1 for _, column in self.cells), default=0)
        if "%" in "".join(self.literals):
            raise ValueError(f"template {brief(text)} has a % that is not %x[row,col]")
        if any(abs(row) > MAX_OFFSET for row, _ in self.cells):
            raise ValueError(
                f"template {brief(text)} looks more than {MAX_OFFSET} rows away"
            )


BEFORE = tuple(
    f"_B-{k}" for k in range(MAX_OFFSET, 0, -1)
)  # what rows beyond the ends read
AFTER = tuple(f"_B+{k}" for k in range(1, MAX_OFFSET + 1))


def expand(
    templates: Sequence[Template], columns: Any, length: int
) -> list[tuple[str, ...]]:
    """Per position, each template's attribute. A column is BEFORE, its cells, and AFTER."""
    by_template = []
    for template in templates:
        cells = [
            columns[c][MAX_OFFSET + r : MAX_OFFSET + r + length]
            for r, c in template.cells
        ]
        values = zip(*cells) if cells else [()] * length
        by_template.append([template.pattern % filling for filling in values])
    return list(zip(*by_template)) or [()] * length


def row_cells(t: int, row: Any, width: int) -> list[str]:
    """The first `width` strings of a row."""
    is_row = isinstance(row, Iterable) and not isinstance(row, (str, bytes, dict, set))
    cells = list(row)[:width] if is_row else []
    if (
        not is_row
        or len(cells) < width
        or not all(isinstance(cell, str) for cell in cells)
    ):
        expected = (
            f"this model has templates, so an item is a list of {width} column strings"
        )
        raise ValueError(f"item {t}: {expected}, not {brief(cells or row)}")
    return [as_text(cell) for cell in cells]


def transition_scores(base: Matrix, steps: Iterable[Entries]) -> list[Matrix]:
    """transitions[t][p][y] = base[p][y] + what the step from position t to t + 1 adds to it"""
    transitions = []
    for step in steps:
        matrix = Matrix(base) if step else base  # in most models, no step adds anything
        for p, y, weight in step:
            matrix[p][y] += weight
        transitions.append(matrix)
    return transitions
