"""Pairing each quantity with its unit."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple, Optional

from ..features.ingredients_2_words import UNITS
from .numbers import ARTICLES, RANGE_WORDS, read_added_fraction, read_quantity
from .words import NAME_LABELS, Line

_OTHER_SPELLINGS = {"in": "inch", '"': "inch", "ct": "count"}
# The model labels these as part of a unit, as in "1 heaped tbsp", but they are none themselves.
_ADJECTIVES = frozenset(
    """big fat fine full generous good healthy heaped heaping large level lg long md medium
    miniature or per plump rounded scant sm small thick thin to very whole""".split()
)


class Amount(NamedTuple):
    """`quantity_max` equals `quantity`, unless the line gives a range."""

    quantity: Optional[Fraction]
    quantity_max: Optional[Fraction]
    unit: Optional[str]
    text: str


class _Draft:
    def __init__(self, low: Fraction | None, high: Fraction | None, positions: list[int]) -> None:
        self.low, self.high = low, high
        self.unit: str | None = None
        self.positions = positions


def read_amounts(line: Line) -> list[Amount]:
    """The amounts, in the order in which they begin. Their tokens lose any other label."""
    drafts: list[_Draft] = []
    waiting: list[_Draft] = []  # for a unit. In "1 (14 oz) can", 14 takes oz, and then 1 takes can.
    adjectives: list[int] = []  # such as "heaped", which go into the text of the next amount
    i = 0
    while i < len(line.labels):
        end = i + 1
        if line.labels[i] == "UNIT":
            unit, end = _read_unit(line, i)
            if unit is None:
                adjectives.append(i)
            else:
                if not waiting:  # "pinch of salt" is one pinch, but "sprigs of mint" are uncounted
                    one = None if _is_plural(line.words[end - 1]) else Fraction(1)
                    drafts.append(_Draft(one, one, []))
                draft = waiting.pop() if waiting else drafts[-1]
                draft.unit = unit
                if line.word(end) == "and" and draft.low and draft.low == draft.high:
                    part, after = read_added_fraction(line, end)
                    draft.low = draft.high = draft.low + part
                    line.labels[end:after] = ["QTY"] * (after - end)
                    end = after
                    _drop_fillers(line, end)
                draft.positions += [*adjectives, *range(i, end)]
                adjectives = []
        elif (line.labels[i] == "QTY" or not drafts) and _starts_quantity(line, i, not drafts):
            low, high, end = read_quantity(line, i)
            if line.word(end) in ARTICLES and line.label(end + 1) == "UNIT":  # half a cup
                end += 1
            _relabel_after_quantity(line, end)
            drafts.append(_Draft(low, high, [*adjectives, *range(i, end)]))
            waiting.append(drafts[-1])
            line.labels[i:end] = ["QTY"] * (end - i)
            adjectives = []
        elif line.labels[i] == "QTY":  # a word that is no number
            line.labels[i] = "COMMENT"
        i = end
    for i in adjectives:
        line.labels[i] = "COMMENT"
    return [
        Amount(draft.low, draft.high, draft.unit, " ".join(_text(line, draft.positions)))
        for draft in _with_ranges_joined(drafts, line)
    ]


def _relabel_after_quantity(line: Line, i: int) -> None:
    is_measure = line.kind(i) == "measure" and line.word(i + 1) != "-"  # but not "2 T - bones"
    if is_measure or (line.word(i) == '"' and line.words.count('"') == 1):  # inches, not a quote
        line.labels[i] = "UNIT"
    elif line.label(i) != "UNIT":
        _drop_fillers(line, i)


def _drop_fillers(line: Line, i: int) -> None:
    """Words that only lead from a quantity to its food: "3 x eggs", "half of a lemon"."""
    while line.word(i) in ("x", "of", *ARTICLES) and line.word(i + 1) != "-":
        if line.labels[i] in NAME_LABELS:
            line.labels[i] = "COMMENT"
        i += 1


def _starts_quantity(line: Line, i: int, is_first: bool) -> bool:
    word, label, following = line.words[i], line.labels[i], line.label(i + 1)
    if word in ARTICLES:  # "a pinch" and "an onion", but not "a little oil" or "a selection of"
        if not is_first or line.word(i + 1) in ("little", "bit", ")"):
            return False
        if i == 0 and line.word(1) == "couple":
            return True
        return following in ("QTY", "UNIT") or (i == 0 and following != "COMMENT")
    if i == 0 and line.kinds[i] in ("digits", "number"):  # but not "half and half" or "00 flour"
        return label not in NAME_LABELS or line.kind(read_quantity(line, i).end) == "measure"
    return label == "QTY" and (
        line.kinds[i] in ("digits", "number", "times") or word in ("few", "couple")
    )


def _read_unit(line: Line, i: int) -> tuple[str | None, int]:
    """The name of the unit at this token, if it is one, and the position after it."""
    word = line.words[i]
    if word in ("fl", "fluid"):
        at = i + 1 + (line.word(i + 1) == ".")
        if line.word(at) in UNITS and UNITS[line.word(at)][0] == "ounce":
            return "fluid ounce", at + 1
    for spelling in ("tbsp" if line.typed[i] == "T" else word, word.split("-")[0]):  # inch-thick
        if spelling in UNITS:
            return UNITS[spelling][0], i + 1
        if spelling in _OTHER_SPELLINGS:
            return _OTHER_SPELLINGS[spelling], i + 1
    is_adjective = word in _ADJECTIVES or word.endswith(("-size", "-sized", "-thin", "-cut"))
    if (
        is_adjective
        or line.label(i + 1) == "UNIT"
        or not word[0].isalpha()
        or line.kinds[i] == "number"
    ):
        return None, i + 1
    return _singular(word), i + 1


def _is_plural(word: str) -> bool:
    return len(word) > 3 and word != _singular(word)


def _singular(word: str) -> str:
    if word.endswith(("ches", "shes", "sses", "xes")):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def _with_ranges_joined(drafts: list[_Draft], line: Line) -> list[_Draft]:
    """A range may repeat its unit, as 200g-250g does."""
    joined = drafts[:1]
    for draft in drafts[1:]:
        last, between = joined[-1], draft.positions[0] - 1
        follows = last.positions[-1] == between - 1 and line.word(between) in RANGE_WORDS
        if (
            follows
            and last.unit == draft.unit
            and last.low
            and draft.high
            and last.low < draft.high
        ):
            last.high = draft.high
            last.positions += [between, *draft.positions]
            line.labels[between] = "QTY"
        else:
            joined.append(draft)
    return joined


def _text(line: Line, positions: list[int]) -> list[str]:
    """The amount as typed, less whatever stands between its quantity and its unit."""
    texts, first = [], 0
    for k, i in enumerate(positions):
        following = positions[k + 1] if k + 1 < len(positions) else None
        if following is None or set(line.words[i + 1 : following]) - {"-"}:
            texts += line.pieces(positions[first : k + 1])
            first = k + 1
    return texts
