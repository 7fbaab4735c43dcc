"""Pairing each quantity with its unit."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple, Optional

from ..features.ingredient_lines.kinds import UNITS
from .numbers import (
    ARTICLES,
    RANGE_WORDS,
    is_certain_unit,
    is_plural,
    read_added_fraction,
    read_quantity,
    read_unit,
)
from .words import ANDS, NAME_LABELS, Line

_MEASURED = ("measure", "length")
_LINKS = dict.fromkeys(("plus", "+", *ANDS), "plus")
_LINKS |= {"minus": "minus", "less": "minus", "or": "or"}
# How many of the second make the first. Fewer add up, as in "1 lb 2 oz".
_PARTS = {("pound", "ounce"): 16, ("kilogram", "gram"): 1000, ("liter", "milliliter"): 1000}
_PARTS |= {("cup", "tablespoon"): 16, ("cup", "teaspoon"): 48, ("tablespoon", "teaspoon"): 3}
_PARTS |= {("gallon", "quart"): 4, ("quart", "cup"): 4, ("pint", "fluid ounce"): 16}


class Amount(NamedTuple):
    quantity: Optional[Fraction]
    quantity_max: Optional[Fraction]  # equals `quantity`, unless the line gives a range
    unit: Optional[str]
    text: str
    relation: Optional[str] = None


class _Draft:
    def __init__(self, low: Fraction | None, high: Fraction | None, positions: list[int]) -> None:
        self.low, self.high = low, high
        self.unit: str | None = None
        self.positions = positions
        self.kind = ""  # of its unit
        self.relation: str | None = None


def read_amounts(line: Line) -> tuple[list[Amount], list[list[int]]]:
    """The amounts, in the order in which they begin, and the positions of each one's tokens."""
    drafts = _with_ranges_joined(_Reader(line).read(), line)
    _relate(drafts, line)
    amounts = [Amount(d.low, d.high, d.unit, _text(line, d.positions), d.relation) for d in drafts]
    return amounts, [draft.positions for draft in drafts]


class _Reader:
    """One pass over a line. Each `_take` method returns the position after what it took."""

    def __init__(self, line: Line) -> None:
        self.line = line
        self.drafts: list[_Draft] = []
        # Those with no unit yet. In "1 (14 oz) can", 14 takes oz, and then 1 takes can.
        self.waiting: list[_Draft] = []
        self.uncounted: _Draft | None = None  # the latest unit that came with no number
        self.adjectives: list[int] = []  # such as "heaped", for the text of the next amount

    def read(self) -> list[_Draft]:
        line, end = self.line, 0
        for i, label in enumerate(line.labels):
            if i < end:
                continue
            if label == "UNIT":
                end = self._take_unit(i)
            elif (label == "QTY" or not self.drafts) and _starts_quantity(line, i, not self.drafts):
                end = self._take_quantity(i)
        return self.drafts

    def _take_quantity(self, i: int) -> int:
        line = self.line
        low, high, end = read_quantity(line, i)
        article = end + (line.word(end) == "of")  # half a cup, a third of a cup
        if line.word(article) in ARTICLES and (
            line.label(article + 1) == "UNIT" or is_certain_unit(line, article + 1)
        ):
            end = article + 1
        if self.uncounted and line.kinds[i] == "times" and line.label(end) != "UNIT":
            draft, self.uncounted = self.uncounted, None  # "tin of tomatoes x2" is two tins
            draft.low, draft.high = low, high
            draft.positions += self._positions(i, end)
            return end
        draft = _Draft(low, high, self._positions(i, end))
        self.drafts.append(draft)
        self.waiting.append(draft)
        return self._take_unit(end) if is_certain_unit(line, end) else end

    def _take_unit(self, i: int) -> int:
        line = self.line
        unit, end = read_unit(line, i)
        if line.spans[i] in line.own_units:
            unit, length = line.own_units[line.spans[i]]
            end = min(i + length, len(line.spans))
        if unit is None:
            self.adjectives.append(i)
            return end
        if self.waiting:
            draft = self.waiting.pop()
        else:  # "pinch of salt" is one pinch, but "sprigs of mint" are uncounted
            one = None if is_plural(line.words[end - 1]) else Fraction(1)
            draft = self.uncounted = _Draft(one, one, [])
            self.drafts.append(draft)
        if line.word(end) == "and" and draft.low and draft.low == draft.high:
            part, end = read_added_fraction(line, end)
            draft.low = draft.high = draft.low + part
        draft.unit = unit
        known = UNITS.get(unit.removeprefix("fluid "))
        draft.kind = known.kind if known else ""
        draft.positions += self._positions(i, end)
        return end

    def _positions(self, start: int, end: int) -> list[int]:
        """These tokens, after the adjectives that led up to them."""
        positions, self.adjectives = [*self.adjectives, *range(start, end)], []
        return positions


def _starts_quantity(line: Line, i: int, is_first: bool) -> bool:
    word, label, following = line.words[i], line.labels[i], line.label(i + 1)
    if word in ARTICLES:  # "a pinch" and "an onion", but not "a little oil" or "a selection of"
        if not is_first or line.word(i + 1) in ("little", "bit", ")"):
            return False
        if i == 0 and line.word(1) == "couple":
            return True
        return following in ("QTY", "UNIT") or (i == 0 and following != "COMMENT")
    if i == 0 and line.is_numeric(i):  # but not "half and half" or "00 flour"
        return label not in NAME_LABELS or line.kind(read_quantity(line, i).end) == "measure"
    return label == "QTY" and (
        line.kinds[i] in ("digits", "number", "times") or word in ("few", "couple")
    )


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
        else:
            joined.append(draft)
    return joined


def _relate(drafts: list[_Draft], line: Line) -> None:
    start = drafts[0] if drafts else None  # of the latest run of measures, as in "400g/14oz"
    for last, draft in zip(drafts, drafts[1:]):
        draft.relation = _relation(last, draft, line)
        is_bare = draft.unit and line.label(draft.positions[0]) == "UNIT"  # it has no number
        is_next = set(line.labels[last.positions[-1] + 1 : draft.positions[0]]) <= {"PUNC", "SIZE"}
        is_thing = draft.kind == "container" or (draft.low and draft.kind not in _MEASURED)
        if start and start.kind in _MEASURED and is_bare and is_next and is_thing:  # 400g tin
            start.relation, draft.relation = "each", start.relation
        if last.kind not in _MEASURED or draft.kind not in _MEASURED:
            start = draft


def _relation(last: _Draft, draft: _Draft, line: Line) -> str | None:
    gap, end = slice(last.positions[-1] + 1, draft.positions[0]), draft.positions[-1] + 1
    between, follows_name = line.words[gap], not set(line.labels[gap]).isdisjoint(NAME_LABELS)
    for word in between[-2:]:
        if word in _LINKS and (word == "or" or not follows_name or line.label(end) != "B_NAME_TOK"):
            return _LINKS[word]  # but "1 egg and 1 tbsp water" is two foods
    near = {*between, *line.words[end : end + 2]}
    is_inside, leads_name = gap.start > gap.stop, line.label(end) in NAME_LABELS
    if draft.kind == "length" and last.kind != "length":
        return "each"
    if last.kind not in _MEASURED and draft.kind in _MEASURED and "total" not in near:
        is_size = not last.unit and (leads_name or not follows_name)  # 2 (6 oz) steaks
        if is_size or is_inside or last.kind == "container" or near & {"each", "ea", "per", "x"}:
            return "each"
    parts = _PARTS.get((last.unit or "", draft.unit or ""), 0)
    if not between and last.low and last.low >= 1 and draft.high and draft.high < parts:
        return "plus"
    is_other = draft.unit == last.unit or not draft.low or (follows_name and leads_name)
    return None if is_other else "or"


def _text(line: Line, positions: list[int]) -> str:
    """The amount as typed, less whatever stands between its quantity and its unit."""
    pieces, first = [], 0
    for k, (before, i) in enumerate(zip(positions, positions[1:]), 1):
        if i > before + 1 and set(line.words[before + 1 : i]) != {"-"}:
            pieces += line.pieces(positions[first:k])
            first = k
    return " ".join(pieces + line.pieces(positions[first:]))


def label_amounts(line: Line, taken: list[int]) -> None:
    """Relabel the line, so that all the amounts took is QTY, and what they left is a comment."""
    labels = line.labels
    for i, label in enumerate(labels):
        if label in ("QTY", "UNIT"):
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
