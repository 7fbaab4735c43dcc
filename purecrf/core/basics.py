"""What the other modules share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from reprlib import Repr

Scores = Sequence[float]  # one for each label
Pairs = Sequence[Scores]  # [previous label][label]
Row = list[
    tuple[int, float]
]  # one attribute's (label, weight), for the weights that are not 0
Entries = Sequence[
    tuple[int, int, float]
]  # a sparse Pairs: (previous label, label, weight)
Path = list[int]  # a label for each position

MAX_LABELS = 2048
MAX_SCORE = 1e200  # so that no sum of scores overflows


def dense(rows: Iterable[Row], label_count: int) -> Iterator[list[float]]:
    """Each row as a list with a weight for every label."""
    if not 0 < label_count <= MAX_LABELS:
        raise ValueError(
            f"the model has {label_count or 'no'} labels; the limit is {MAX_LABELS:,}"
        )
    for row in rows:
        weights: list[float] = [0] * label_count
        for y, weight in row:
            weights[y] += weight
        yield weights


def brief(value: object) -> str:
    """Quote untrusted data for a one-line message, however large or deep it is."""
    quoter = Repr()
    quoter.maxstring, quoter.maxother, quoter.maxlevel = 80, 80, 2
    try:
        return quoter.repr(value)
    except ValueError:  # an int with more digits than Python will print
        return "a huge number"
