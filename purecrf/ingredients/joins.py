"""Joining tokens that mean one thing, such as the x and the 2 of "onions x2 chopped".

The tokenizer cannot learn them, because saved models depend on it as it is.
"""

from __future__ import annotations

from collections.abc import Callable

from .units import SPOONS
from .words import NAME_LABELS, Line


def join_tokens(line: Line) -> None:
    if _BY_WORD.keys().isdisjoint(line.words):
        return
    for i in reversed(range(len(line.words))):  # since a join moves the tokens after it
        if join := _BY_WORD.get(line.words[i]):
            join(line, i)


def _times(line: Line, i: int) -> None:
    """A count after its food: "onions x2 chopped" or "onions 2x", but not "9 x 13 inch"."""
    start = i - (line.kind(i - 1) == "digits")
    before, after = start - 1 - (line.word(start - 1) in ("(", ",", "-")), start + 2
    if line.label(before) not in (*NAME_LABELS, "UNIT", "PREP") or _is_size(line, before):
        return
    if start == i:
        is_times = line.kind(i + 1) == "digits"
    else:  # but "rinsed 3x" is no count, and 10X is a grade of sugar
        is_times = (
            line.labels[before] != "PREP"
            and line.typed[start] != "10"
            and not _is_size(line, after)
            and (line.label(after) not in NAME_LABELS or line.kind(after) == "container")
        )
    if is_times:
        line.join(start, after, "times", "QTY")


def _is_size(line: Line, i: int) -> bool:
    return line.kind(i) in ("digits", "length", '"') or line.word(i) == "in"


def _price(line: Line, i: int) -> None:
    """With the sign last: 0.50$."""
    if line.kind(i - 1) == "digits":
        line.join(i - 1, i + 1, "price", "COMMENT")


def _spoon(line: Line, i: int) -> None:
    """Table spoons are tablespoons."""
    if line.word(i - 1) in SPOONS:
        line.join(i - 1, i + 1, "spoon", line.labels[i])


def _brand(line: Line, i: int) -> None:
    """The A of "A1 sauce" or "A.1. sauce" is no article."""
    end = i + 2 + (line.word(i + 1) in (".", "-"))
    if line.word(end - 1) != "1":
        return
    is_unspaced = line.spans[end - 1][1] - line.spans[i][0] == end - i
    if is_unspaced or line.word(end) == "sauce" or line.words[end : end + 2] == ["steak", "sauce"]:
        end += line.word(i + 1) == line.word(end) == "."
        is_name = i == 0 or line.label(end) in NAME_LABELS
        line.join(i, end, "noun", "B_NAME_TOK" if is_name else line.labels[i])


_BY_WORD: dict[str, Callable[[Line, int], None]] = {
    **dict.fromkeys("$£¥₹", _price),
    **dict.fromkeys(("spoon", "spoons", "spoonful", "spoonfuls"), _spoon),
    "a": _brand,
    "x": _times,
}
