"""Correcting the model's labels, where the spelling leaves no doubt.

Each repair is called only at the word, or the kind of token, that it concerns.
"""

from __future__ import annotations

from collections.abc import Callable

from ..features.ingredients_2_words import UNITS
from .numbers import ARTICLES
from .words import NAME_LABELS, Line

_AMOUNT_LABELS = ("QTY", "UNIT")


def repair_labels(line: Line) -> None:
    """Before anything is read."""
    if _BY_WORD.keys().isdisjoint(line.words) and _BY_KIND.keys().isdisjoint(line.kinds):
        return
    for i, word in enumerate(line.words):
        if repair := _BY_WORD.get(word) or _BY_KIND.get(line.kinds[i]):
            repair(line, i)


def label_amounts(line: Line, taken: list[int]) -> None:
    """After the amounts are read. What they took is in no other field; what they left is kept."""
    labels = line.labels
    for i, label in enumerate(labels):
        if label in _AMOUNT_LABELS:
            labels[i] = "PUNC" if line.words[i] == "-" else "COMMENT"
    for i in taken:
        labels[i] = "QTY"
    for i in taken:
        _free_fillers(line, i + 1)


def _free_fillers(line: Line, i: int) -> None:
    """Words that only lead from an amount to its food are no name: "3 x eggs", "1/2 of a lemon"."""
    while line.word(i) in ("x", "of", *ARTICLES) and line.word(i + 1) not in ("-", "."):
        if line.labels[i] in NAME_LABELS:
            line.labels[i] = "COMMENT"
        i += 1


def _price(line: Line, i: int) -> None:
    line.labels[i] = "COMMENT"


def _times(line: Line, i: int) -> None:
    line.labels[i] = "QTY"
    if line.kind(i + 1) in ("container", "portion"):  # tomatoes x2 tins
        line.labels[i + 1] = "UNIT"


def _percentage(line: Line, i: int) -> None:
    if line.labels[i] in _AMOUNT_LABELS:
        line.labels[i] = "B_NAME_TOK" if line.label(i + 1) in NAME_LABELS else "COMMENT"


def _point(line: Line, i: int) -> None:
    if line.word(i - 1) in UNITS:  # as in "tsp."
        line.labels[i] = "PUNC"


def _each(line: Line, i: int) -> None:
    if line.label(i - 1 - (line.word(i - 1) == ".")) in _AMOUNT_LABELS:
        line.has_each = line.has_each or line.label(i + 1) in (*NAME_LABELS, "PREP")
        line.labels[i] = "COMMENT"


_BY_WORD: dict[str, Callable[[Line, int], None]] = {
    ".": _point,
    "each": _each,
}
_BY_KIND: dict[str, Callable[[Line, int], None]] = {
    "percent": _percentage,
    "price": _price,
    "times": _times,
}
