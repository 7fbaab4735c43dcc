"""The text layouts of the C tools. Only cli/ and compat/ need this folder."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..result import Labelling, Result


class Detail(NamedTuple):
    """What to show beside the labels. Both tools' flags come down to these."""

    probability: bool = False
    confidences: bool = False
    marginals: bool = False
    nbest: int = 0
    reference: bool = False
    source: bool = False  # the file's name
    raw_cells: bool = False  # in CSV, even those that a spreadsheet would run as formulas
    excel: bool = False
    trim: bool = False  # separators from the ends of entities
    given_rules: bool = False


def shown_paths(result: Result, detail: Detail) -> Sequence[Labelling]:
    return result.nbest(detail.nbest) if detail.nbest else [result]


def label_cells(result: Result, path: Labelling, detail: Detail, mark: str) -> list[str]:
    """Each label with the probabilities that `detail` asks for, each after a `mark`."""
    cells = path.labels
    if detail.confidences:
        cells = [f"{label}{mark}{p:f}" for label, p in zip(cells, path.confidences)]
    if detail.marginals:
        cells = [
            "\t".join([cell, *(f"{label}{mark}{p:f}" for label, p in marginals.items())])
            for cell, marginals in zip(cells, result.marginals)
        ]
    return cells
