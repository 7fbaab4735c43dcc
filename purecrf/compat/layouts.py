"""The text that the C tools read and print."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..result import Labelling, Result
from ..rules import RuleSet


class Detail(NamedTuple):
    """What to show beside the labels. Both tools' flags come down to these."""

    probability: bool = False
    confidences: bool = False
    marginals: bool = False
    nbest: int = 0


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


def split_columns(line: str) -> list[str]:
    """Only spaces and tabs separate columns; other white space may be a token."""
    cells = line.replace("\t", " ").split(" ")
    return list(filter(None, cells)) if "" in cells else cells


def split_rows(lines: Sequence[str]) -> list[list[str]]:
    """`split_columns` of each line."""
    is_plain = "".join(lines).replace("\t", " ").isprintable()  # so it has no other white space
    return list(map(str.split if is_plain else split_columns, lines))


def crf_test_layout(
    rows: Sequence[Sequence[str]], result: Result, detail: Detail, rules: RuleSet
) -> str:
    if not rows:
        return ""
    paths: Sequence[Labelling] = [result]
    if detail.nbest:
        from .crfpp_ties import nbest_as_crfpp

        paths = nbest_as_crfpp(result, detail.nbest, rules)
    lines = []
    for rank, path in enumerate(paths):
        if detail.nbest:
            lines.append(f"# {rank} {path.probability:f}")
        elif detail.probability:
            lines.append(f"# {path.probability:f}")
        cells = label_cells(result, path, detail, "/")
        lines += (
            [f"{row}\t{cell}" for row, cell in zip(map("\t".join, rows), cells)]
            if rows[0]
            else cells
        )
        lines.append("")
    return "\n".join(lines) + "\n"
