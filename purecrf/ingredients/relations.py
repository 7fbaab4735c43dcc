"""How each amount of a line stands to the others: "plus", "minus", "or", "each" or None."""

from __future__ import annotations

from fractions import Fraction
from itertools import accumulate

from .lexicon import AMOUNT_LINKS, EACH, MEASURES, UNITS
from .words import NAME_LABELS, Line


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
        return self.usual_unit in MEASURES

    @property
    def scale(self) -> str:
        return MEASURES[self.usual_unit][0] if self.is_measure else ""

    @property
    def is_length(self) -> bool:
        return self.scale.endswith("length")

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
    return _with_sums_together(drafts, line, depths)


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
        links = (AMOUNT_LINKS[word] for word in self.words_between[-2:] if word in AMOUNT_LINKS)
        return next((link for link in links if link == "or" or not joins_foods), None)

    def _is_dimension(self) -> bool:
        """A length after anything else is a size: "1 pound 1-inch potatoes"."""
        return self.draft.is_length and not self.last.is_length

    def _sizes_each_thing(self) -> bool:
        """A measure after a count is the size of one thing, or else the total of them all."""
        near = {*self.words_between, *self.line.words[self.end : self.end + 2]}
        if self.last.is_measure or not self.draft.is_measure or "total" in near:
            return False
        if near & EACH or self.is_inside or self.last.is_container:  # 2 cans (14 oz)
            return True
        return not self.last.unit and self._is_adjective()

    def _is_adjective(self) -> bool:
        """As in "2 (6 oz) steaks" and "2 large (6-oz) steaks", but not "2 large (300 g) onions"."""
        if self.line.word(self.end - 2) == "-":
            return True
        if self.follows_name:
            return self.leads_name and not self.is_aside
        return not (self.is_aside and "SIZE" in self.labels_between)

    def _is_remainder(self) -> bool:
        """Less than one of the unit before, on the same scale, adds to it: "1 lb. 4 oz."."""
        last, draft = self.last, self.draft
        if not (last.is_measure and draft.is_measure and set(self.words_between) <= {".", ","}):
            return False
        (scale, whole), (own_scale, part) = MEASURES[last.usual_unit], MEASURES[draft.usual_unit]
        is_smaller = scale == own_scale and part < whole
        return is_smaller and (last.low or 0) >= 1 and 0 < (draft.high or 0) * part < whole

    def _is_unrelated(self) -> bool:
        """An amount restates nothing if it repeats the unit, has no number, or has its own food."""
        has_own_food = self.follows_name and self.leads_name and not self.is_aside
        return self.draft.usual_unit == self.last.usual_unit or not self.draft.low or has_own_food

    def restates_one_term(self) -> bool:
        """It follows at once, as in "plus 2 tbsp (15 g)", and is not called the total."""
        is_total = "total" in self.line.words[self.end : self.end + 2]
        return self.draft.relation == "or" and self.labels_between <= {"PUNC"} and not is_total

    def ends_in_sized_thing(self) -> bool:
        """A thing with no number of its own is sized by the measure before it: "400g tin"."""
        draft = self.draft
        is_bare = bool(draft.unit) and self.line.label(draft.positions[0]) == "UNIT"
        is_thing = draft.is_container or (bool(draft.low) and not draft.is_measure)
        return is_bare and is_thing and self.labels_between <= {"PUNC", "SIZE"}


def _with_sums_together(drafts: list[Draft], line: Line, depths: list[int]) -> list[Draft]:
    """What is added after an aside moves ahead of it, to the amount that it adds to.

    So "1 cup (120 g) plus 2 tbsp (15 g)" is 1 cup plus 2 tbsp, or 120 g plus 15 g.
    """
    sums = [[drafts[0]]]
    restatements: dict[str, list[Draft]] = {}  # of the sum that was last added to, by scale
    sign = None
    for last, draft in zip(drafts, drafts[1:]):
        if draft.relation in ("plus", "minus"):
            at = len(sums) - 1
            while at and _is_aside(sums[at][0], draft, line, depths):
                at -= 1
            sums[at].append(draft)
            sign = draft.relation
            restatements = {s[0].scale: s for s in sums[at + 1 :] if s[0].relation == "or"}
        elif draft.scale in restatements and _Pair(last, draft, line, depths).restates_one_term():
            draft.relation = sign
            restatements.pop(draft.scale).append(draft)
        else:
            sums.append([draft])
            restatements = {}
    return [draft for terms in sums for draft in terms]


def _is_aside(earlier: Draft, added: Draft, line: Line, depths: list[int]) -> bool:
    """Whether it is in brackets that have closed, or after a slash and on another scale."""
    first = earlier.positions[0]
    if earlier.relation == "each" and not added.is_measure:  # each count keeps its size beside it
        return False
    is_restated = line.word(first - 1) == "/" and earlier.scale != added.scale
    return is_restated or depths[first] > depths[added.positions[0]]
