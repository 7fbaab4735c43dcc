"""How each amount of a line stands to the others: "plus", "minus", "or", "each" or None."""

from __future__ import annotations

from fractions import Fraction
from itertools import accumulate

from ..features.ingredient_lines.kinds import UNITS
from .words import ANDS, NAME_LABELS, Line

# The units that measure something, by scale. Each has its size in its scale's smallest unit.
_SCALES = {
    "metric weight": {"milligram": 1, "gram": 1000, "kilogram": 1_000_000},
    "weight": {"ounce": 1, "pound": 16},
    "metric volume": {"milliliter": 1, "centiliter": 10, "deciliter": 100, "liter": 1000},
    "volume": {"teaspoon": 1, "dessertspoon": 2, "tablespoon": 3, "fluid ounce": 6, "cup": 48}
    | {"pint": 96, "quart": 192, "gallon": 768},
    "metric length": {"millimeter": 1, "centimeter": 10},
    "length": {"inch": 1},
}
_MEASURES = {unit: (scale, size) for scale, of in _SCALES.items() for unit, size in of.items()}
_LINKS = dict.fromkeys(("plus", "+", *ANDS), "plus")
_LINKS |= {"minus": "minus", "less": "minus", "or": "or"}
_EACH = {"each", "ea", "apiece", "per", "x"}


class Draft:
    """An amount while it is being read."""

    def __init__(self, low: Fraction | None, high: Fraction | None, positions: list[int]) -> None:
        self.low, self.high = low, high
        self.positions = positions
        self.unit: str | None = None  # perhaps as the caller spells it
        self.usual_unit = ""  # our name for it
        self.relation: str | None = None

    @property
    def is_measure(self) -> bool:
        return self.usual_unit in _MEASURES

    @property
    def is_length(self) -> bool:
        return self.is_measure and _MEASURES[self.usual_unit][0].endswith("length")

    @property
    def is_container(self) -> bool:
        return self.usual_unit in UNITS and UNITS[self.usual_unit].kind == "container"


def related(drafts: list[Draft], line: Line) -> list[Draft]:
    """The drafts with their relations. They keep the line's order, but a sum stays together."""
    if len(drafts) < 2:
        return drafts
    depths = list(accumulate((word == "(") - (word == ")") for word in line.words))
    start = drafts[0]  # of the latest run of measures, as in "400g/14oz"
    for last, draft in zip(drafts, drafts[1:]):
        pair = _Pair(last, draft, line, depths)
        draft.relation = pair.relation()
        if start.is_measure and pair.ends_in_sized_thing():
            start.relation, draft.relation = "each", start.relation
        if not (last.is_measure and draft.is_measure):
            start = draft
    return _with_sums_together(drafts, depths)


class _Pair:
    """An amount and the one before it. Each rule is a method, and says what it means."""

    def __init__(self, last: Draft, draft: Draft, line: Line, depths: list[int]) -> None:
        self.last, self.draft, self.line = last, draft, line
        first, self.end = draft.positions[0], draft.positions[-1] + 1
        gap = slice(last.positions[-1] + 1, first)
        self.words_between, self.labels_between = line.words[gap], set(line.labels[gap])
        self.is_inside = gap.start > gap.stop  # the 14 oz of "1 (14 oz) can"
        self.is_aside = depths[first] > depths[last.positions[0]]
        self.follows_name = not self.labels_between.isdisjoint(NAME_LABELS)
        self.leads_name = line.label(self.end) in NAME_LABELS

    def relation(self) -> str | None:
        if link := self._link():
            return link
        if self._is_dimension() or self._sizes_each_thing():
            return "each"
        if self._is_remainder():
            return "plus"
        return None if self._is_unrelated() else "or"

    def _link(self) -> str | None:
        """A word such as "plus" decides, unless it joins two foods: "1 egg and 1 yolk"."""
        joins_foods = self.follows_name and self.line.label(self.end) == "B_NAME_TOK"
        links = (_LINKS[word] for word in self.words_between[-2:] if word in _LINKS)
        return next((link for link in links if link == "or" or not joins_foods), None)

    def _is_dimension(self) -> bool:
        """A length after anything else is a size: "1 pound 1-inch potatoes"."""
        return self.draft.is_length and not self.last.is_length

    def _sizes_each_thing(self) -> bool:
        """A measure after a count is the size of one thing, or else the total of them all."""
        near = {*self.words_between, *self.line.words[self.end : self.end + 2]}
        if self.last.is_measure or not self.draft.is_measure or "total" in near:
            return False
        if near & _EACH or self.is_inside or self.last.is_container:  # 2 cans (14 oz)
            return True
        return not self.last.unit and self._is_adjective()

    def _is_adjective(self) -> bool:
        """As in "2 (6 oz) steaks" and "2 large (6-oz) steaks", but not "2 large (300 g) onions"."""
        if self.follows_name and not self.leads_name and not self._is_hyphenated():
            return False
        is_described = self.follows_name or "SIZE" in self.labels_between
        return not (self.is_aside and is_described) or self._is_hyphenated()

    def _is_hyphenated(self) -> bool:
        return self.line.word(self.end - 2) == "-"

    def _is_remainder(self) -> bool:
        """Less than one of the unit before, on the same scale, adds to it: "1 lb. 4 oz."."""
        last, draft = self.last, self.draft
        if not (last.is_measure and draft.is_measure and set(self.words_between) <= {".", ","}):
            return False
        (scale, whole), (own_scale, part) = _MEASURES[last.usual_unit], _MEASURES[draft.usual_unit]
        is_smaller = scale == own_scale and part < whole
        return is_smaller and (last.low or 0) >= 1 and 0 < (draft.high or 0) * part < whole

    def _is_unrelated(self) -> bool:
        """An amount restates nothing if it repeats the unit, has no number, or has its own food."""
        has_own_food = self.follows_name and self.leads_name and not self.is_aside
        return self.draft.usual_unit == self.last.usual_unit or not self.draft.low or has_own_food

    def ends_in_sized_thing(self) -> bool:
        """A thing with no number of its own is sized by the measure before it: "400g tin"."""
        draft = self.draft
        is_bare = bool(draft.unit) and self.line.label(draft.positions[0]) == "UNIT"
        is_thing = draft.is_container or (bool(draft.low) and not draft.is_measure)
        return is_bare and is_thing and self.labels_between <= {"PUNC", "SIZE"}


def _with_sums_together(drafts: list[Draft], depths: list[int]) -> list[Draft]:
    """What is added after a bracket moves ahead of it, to the amount that it adds to.

    So "1 cup (120 g) plus 2 tbsp (15 g)" is 1 cup plus 2 tbsp, or 120 g plus 15 g.
    """
    ordered: list[Draft] = []
    passed: list[Draft] = []  # the asides that the latest term of a sum moved ahead of
    sign = None  # that term's relation
    for draft in drafts:
        at, depth = len(ordered), depths[draft.positions[0]]
        twins = [a for a in passed if a.usual_unit == draft.usual_unit and a.relation == "or"]
        if twins and depth == depths[twins[0].positions[0]]:
            draft.relation, at = sign, ordered.index(twins[0]) + 1
            while at < len(ordered) and ordered[at].relation in ("plus", "minus"):
                at += 1
        elif draft.relation in ("plus", "minus"):
            while at > 1 and depths[ordered[at - 1].positions[0]] > depth:
                at -= 1
            passed, sign = ordered[at:], draft.relation
        elif passed and depth < depths[passed[0].positions[0]]:
            passed = []
        ordered.insert(at, draft)
    return ordered
