"""Correcting the model's labels, where the spelling leaves no doubt.

Each repair is called only at the word, or the kind of token, that it concerns.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from ..features.ingredients_2_words import UNITS
from .lists import repair_each, repair_variants
from .numbers import ARTICLES
from .units import RARE_SPELLINGS, is_plural
from .words import ANDS, NAME_LABELS, Line

_AMOUNT_LABELS = ("QTY", "UNIT")
_FRACTIONS = "third thirds quarter quarters fourth fourths eighth eighths".split()


def repair_labels(line: Line) -> None:
    """Before anything is read."""
    if line.kind(0) == "container" and is_plural(line.words[0]):
        _restore_count(line)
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


def _restore_count(line: Line) -> None:
    """The tokenizer skips the 2 of "2. cans" as a list's number, but cans need a count."""
    skipped = re.search(r"(\d+)\.\s*$", line.text[: line.spans[0][0]])
    if skipped:
        line.labels[0] = "UNIT"
        line.prepend(skipped.span(1), "QTY")


def _price(line: Line, i: int) -> None:
    """With what it buys, as in "$3.99/lb" or "£1 per 100g"."""
    end = i + 1
    if line.word(end) in ("/", "per", *ARTICLES):
        unit = end + 1 + (line.kind(end + 1) == "digits")
        if line.word(unit) in UNITS or line.word(unit) in ("ea", "each", "dozen"):
            end = unit + 1
    line.labels[i:end] = ["COMMENT"] * (end - i)


def _times(line: Line, i: int) -> None:
    line.labels[i] = "QTY"
    if line.kind(i + 1) in ("container", "portion"):  # tomatoes x2 tins
        line.labels[i + 1] = "UNIT"


def _percentage(line: Line, i: int) -> None:
    if line.labels[i] in _AMOUNT_LABELS:
        line.labels[i] = "B_NAME_TOK" if line.label(i + 1) in NAME_LABELS else "COMMENT"
    if line.word(i + 1) == "or" and line.label(i + 1) == line.label(i + 2) == "I_NAME_TOK":
        line.labels[i + 1 : i + 3] = ["NAME_SEP", "B_NAME_TOK"]
    after = i + 1 + (line.word(i + 1) == ",")
    is_listed = line.word(after) == "or" or line.kind(after) == "percent"
    if is_listed and line.labels[i] == "B_NAME_TOK" and "B_NAME_TOK" in line.labels[after:]:
        line.labels[i] = "NAME_VAR"  # 2% or whole milk


def _point(line: Line, i: int) -> None:
    if line.word(i - 1) in UNITS or line.word(i - 1) == "ea":  # as in "tsp."
        line.labels[i] = "PUNC"


def _rare_unit(line: Line, i: int) -> None:
    """After a quantity or at the start, since "Equal Spoonful" is a name."""
    start = i - (line.word(i - 1) in ("heaped", "heaping", "level", "rounded", "scant"))
    before = start - 1
    while line.word(before) in ("of", *ARTICLES):
        before -= 1
    if before < 0 or line.labels[before] == "QTY":
        line.labels[start : i + 1] = ["UNIT"] * (i + 1 - start)


def _fraction(line: Line, i: int) -> None:
    """The model often takes "a third of a cup" or "half of a lemon" for a name."""
    start = i - (line.word(i - 1) in ARTICLES or line.kind(i - 1) == "number")
    if line.word(start - 1) in ANDS and line.is_numeric(start - 2):
        is_quantity = start < i and line.label(start - 2) == "QTY"  # 1 and a half onions
    elif start == 0 or (start == 1 and line.labels[0] == "COMMENT"):  # about a third of a cup
        has_article = line.words[start] in ARTICLES or line.words[start] == "one"
        is_quantity = has_article or line.word(i + 1) in ("of", *ARTICLES)
    else:
        return
    if not is_quantity:
        return
    line.labels[start : i + 1] = ["QTY"] * (i + 1 - start)
    after = i + 1
    while line.word(after) in ("of", *ARTICLES):
        after += 1
    if line.kind(after) == "container":
        line.labels[after] = "UNIT"


def _half(line: Line, i: int) -> None:
    if line.word(i + 1) not in ANDS or line.word(i + 2) != "half":
        _fraction(line, i)
    elif line.labels[i] == "QTY":  # half and half is a food
        line.labels[i : i + 3] = ["B_NAME_TOK", "I_NAME_TOK", "I_NAME_TOK"]


_BY_WORD: dict[str, Callable[[Line, int], None]] = {
    **dict.fromkeys(_FRACTIONS, _fraction),
    **dict.fromkeys(RARE_SPELLINGS, _rare_unit),
    ".": _point,
    "ea": repair_each,
    "each": repair_each,
    "half": _half,
    "or": repair_variants,
}
_BY_KIND: dict[str, Callable[[Line, int], None]] = {
    "percent": _percentage,
    "spoon": _rare_unit,
    "price": _price,
    "times": _times,
}
