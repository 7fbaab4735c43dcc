"""Types and limits.

Throughout, t is a position in the sequence, y a label there, and p the one before.
A label is known by its id, which is its place in the model's list of labels.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from reprlib import Repr

Scores = Sequence[float]  # one for each label
Pairs = Sequence[Scores]  # [previous label][label]
Row = list[tuple[int, float]]  # an attribute's (label, weight), where that is not 0
Path = list[int]  # a label for each position

MAX_LABELS = 2048
MAX_SCORE = 1e200  # so that no sum of scores overflows
MASK = -1e30  # stands for a weight that is lower still than -MAX_SCORE


def usable(weight: float) -> float:
    """A weight from a file. One such as -1e300 or -inf is there to forbid a label."""
    if weight <= -MAX_SCORE:
        return MASK
    if not weight < MAX_SCORE:
        raise ValueError(f"it has the unusable weight {brief(weight)}")
    return weight


def dense(rows: Iterable[Row], label_count: int) -> list[list[float]]:
    """Each row as a list with a weight for every label."""
    if not 0 < label_count <= MAX_LABELS:
        count = label_count or "no"
        raise ValueError(f"the model has {count} labels; the limit is {MAX_LABELS:,}")
    return [filled_in(row, label_count) for row in rows]


def filled_in(row: Iterable[tuple[int, float]], label_count: int) -> list[float]:
    weights: list[float] = [0] * label_count  # so that whole weights stay ints
    for y, weight in row:
        weights[y] += weight
    return weights


def brief(value: object) -> str:
    """Quote untrusted data for a one-line message, however large or deep it is."""
    quoter = Repr()
    quoter.maxstring = quoter.maxother = 80
    quoter.maxlevel = 2
    try:
        return quoter.repr(value)
    except ValueError:  # an int with more digits than Python will print
        return "a huge number"
