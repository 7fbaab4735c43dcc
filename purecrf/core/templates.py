"""From rows of columns to attributes, by CRF++'s templates."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from .basics import brief
from .json_model import Entries
from .scores import as_text, is_collection
from .viterbi import Matrix

MAX_OFFSET = 8  # how many rows away a template may look
# What a template reads in the rows beyond each end of the sequence.
BEFORE = tuple(f"_B-{k}" for k in range(MAX_OFFSET, 0, -1))
AFTER = tuple(f"_B+{k}" for k in range(1, MAX_OFFSET + 1))
# %x[row,col]. The template's end may close one, and a Java port writes +1 for a row.
MACRO = r"%x\[([-+]?[0-9]{0,9})(?:,([0-9]{0,9})(?:\]|\Z)|\Z)"


class Template:
    """Such as `U05:%x[-1,0]/%x[0,0]`, which makes an attribute of nearby cells."""

    def __init__(self, text: str) -> None:
        if not text.startswith(("U", "B")):
            cause = "is no CRF++ template; Wapiti's need the whole package"
            raise ValueError(f"{brief(text)} {cause}")
        self.is_unigram = text[0] == "U"  # it scores one label
        self.is_bigram = text[0] == "B"  # it scores a pair of labels
        parts = re.split(MACRO, text)  # a literal, a row, a column, a literal, ...
        self.literals: list[str] = parts[::3]
        self.pattern = "%s".join(self.literals)  # U05:%s/%s
        rows = [int(row) if row.strip("-+") else 0 for row in parts[1::3]]
        columns = [int(column or 0) for column in parts[2::3]]
        self.cells: list[tuple[int, Any]] = list(zip(rows, columns))  # one for each %s
        self.columns = max(columns, default=-1) + 1  # how many the input needs
        if "%" in "".join(self.literals):
            raise ValueError(f"template {brief(text)} has a % that is not %x[row,col]")
        if any(abs(row) > MAX_OFFSET for row in rows):
            cause = f"looks more than {MAX_OFFSET} rows away"
            raise ValueError(f"template {brief(text)} {cause}")


def row_cells(t: int, row: Any, width: int) -> list[str]:
    """The first `width` strings of the row at position t."""
    cells = []
    if is_collection(row) and not isinstance(row, (dict, set)):
        cells = list(row)[:width]
        if len(cells) == width and all(isinstance(cell, str) for cell in cells):
            return [as_text(cell) for cell in cells]
    expected = (
        f"this model has templates, so an item is a list of {width} column strings"
    )
    raise ValueError(f"item {t}: {expected}, not {brief(cells or row)}")


def expand(
    templates: Sequence[Template], columns: Any, length: int
) -> list[tuple[str, ...]]:
    """The attributes at each position. A column is BEFORE, its cells and AFTER."""
    by_template = []
    for template in templates:
        shifted = []  # for each macro, the cell that it reads at each position
        for row, column in template.cells:
            start = MAX_OFFSET + row
            end = start + length
            shifted.append(columns[column][start:end])
        fillings = zip(*shifted) if shifted else [()] * length
        by_template.append([template.pattern % filling for filling in fillings])
    return list(zip(*by_template)) or [()] * length


def transition_scores(base: Matrix, steps: Iterable[Entries]) -> list[Matrix]:
    """transitions[t][p][y] = base[p][y] + what B templates add between t and t + 1"""
    transitions = []
    for step in steps:
        matrix = Matrix(base) if step else base  # in most models, no step adds anything
        for p, y, weight in step:
            matrix[p][y] += weight
        transitions.append(matrix)
    return transitions
