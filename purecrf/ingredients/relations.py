"""How each amount of a line stands to the others: "plus", "minus", "or", "each" or None."""

from __future__ import annotations

from fractions import Fraction
from itertools import accumulate, takewhile

from .lexicon import AMOUNT_LINKS, EACH, FILLERS, MEASURES, UNITS, is_plural
from .words import NAME_LABELS, Line

_MOST_RESTATEMENTS = 8  # each repeats what is added, so a record could dwarf its line


class Draft:
    """An amount while it is being read."""

    def __init__(self, low: Fraction | None, high: Fraction | None, positions: list[int]) -> None:
        self.low, self.high = low, high
        self.positions = positions
        self.unit: str | None = None  # perhaps as the caller spells it
        self.usual_unit = ""  # our name for it
        self.relation: str | None = None
        self.is_inside = False  # of another amount, as the 400g of "2 x 400g tins" is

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
    depths = list(accumulate((word == "(") - (word == ")") for word in line.words))
    start = drafts[0]  # of the latest run of measures, as in "400g/14oz"
    reach = 0  # the furthest token that an earlier amount has
    for last, draft in zip(drafts, drafts[1:]):
        pair = _Pair(last, draft, line, depths)
        draft.relation = pair.relation()
        reach = max(reach, last.positions[-1])
        draft.is_inside = draft.positions[0] < reach
        if start.is_measure and pair.ends_in_sized_thing():
            start.relation, draft.relation = "each", start.relation
        if pair.starts_another_food or not (last.is_measure and draft.is_measure):
            start = draft
    return _with_sums_together(drafts, line, depths)


def link_before(line: Line, i: int, start: int) -> int | None:
    """Where the "plus" of "plus 2 tbsp" or "plus an extra 2 tbsp" is, from `start` on."""
    leading = [k for k in range(start, i) if line.words[k] not in FILLERS][-2:]
    return next((k for k in leading if line.words[k] in AMOUNT_LINKS), None)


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
        link = link_before(line, first, gap.start)
        self.link = None if link is None else AMOUNT_LINKS[line.words[link]]
        self.starts_another_food = self._is_parted(gap) and self._has_own_name(depths)

    def relation(self) -> str | None:
        if self.starts_another_food and self.link != "or":  # 2 eggs and 1 cup milk
            return None
        if self.link:
            return self.link
        if self._is_dimension() or self._sizes_each_thing():
            return "each"
        if self._is_remainder():
            return "plus"
        return None if self._is_unrelated() else "or"

    def _is_parted(self, gap: slice) -> bool:
        """A whole name lies between them, unlike in "1 boneless, 3 pound roast"."""
        if not self.follows_name or self.is_aside:
            return False
        if self.link or "with" in self.words_between:
            return True
        has_comma = not {",", ";"}.isdisjoint(self.words_between[-2:])
        is_whole = is_plural(self.words_between[-1]) or (
            has_comma and "noun" in self.line.kinds[gap]
        )
        return is_whole and self.line.word(self.end - 2) != "-"

    def _has_own_name(self, depths: list[int]) -> bool:
        """A new name starts in the amount's clause: "1 cup (240 ml) of warmed milk"."""
        line, depth = self.line, depths[self.draft.positions[0]]
        for i in range(self.end, len(line.labels)):
            if depths[i] > depth:
                continue
            if line.labels[i] in NAME_LABELS:
                return line.labels[i] != "I_NAME_TOK"
            if line.labels[i] == "NAME_SEP" or line.words[i] in (",", ";"):
                break
        return False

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

    So "1 cup (120 g) plus 2 tbsp" is 1 cup plus 2 tbsp, or 120 g plus 2 tbsp. If "(15 g)" follows,
    it takes the place of the second 2 tbsp.
    """
    sums = [[drafts[0]]]
    restatements: dict[str, list[Draft]] = {}  # of the sum that was last added to, by scale
    for last, draft in zip(drafts, drafts[1:]):
        if draft.relation in ("plus", "minus"):
            at = len(sums) - 1
            is_outside = depths[draft.positions[0]] == 0
            while at and (
                _is_aside(sums[at][0], draft, line, depths) or (is_outside and _is_exact(sums, at))
            ):
                at -= 1
            other_ways = list(takewhile(lambda terms: terms[0].relation == "or", sums[at + 1 :]))
            other_ways = other_ways[:_MOST_RESTATEMENTS]
            for terms in sums[at], *other_ways:
                terms.append(draft)
            restatements = {terms[0].scale: terms for terms in other_ways}
        elif draft.scale in restatements and _Pair(last, draft, line, depths).restates_one_term():
            terms = restatements.pop(draft.scale)
            draft.relation = terms[-1].relation
            terms[-1] = draft
        else:
            sums.append([draft])
            restatements = {}
    return [draft for terms in sums for draft in terms]


def _is_aside(earlier: Draft, added: Draft, line: Line, depths: list[int]) -> bool:
    """Whether it is inside brackets or an amount that has ended, or restates on another scale."""
    first = earlier.positions[0]
    if earlier.relation == "each" and not added.is_measure:  # each count keeps its size beside it
        return False
    if earlier.is_inside and not added.is_inside and added.is_measure:
        return True
    before = line.word(first - 1)
    is_restated = before == "/" or (before == "or" and line.label(first - 2) == "UNIT")
    if is_restated and earlier.scale != added.scale:
        return True
    return depths[first] > depths[added.positions[0]]


def _is_exact(sums: list[list[Draft]], at: int) -> bool:
    """The 8 fl oz of "1 cup/8 fl oz" is all of the cup, so nothing is added to it alone."""
    size = _size(sums[at])
    for k in range(at, max(at - _MOST_RESTATEMENTS, 0), -1):
        if not size or sums[k][0].relation != "or":
            break
        if _size(sums[k - 1]) == size:
            return True
    return False


def _size(terms: list[Draft]) -> tuple[str, Fraction] | None:
    """A lone measure's scale, and its size in that scale's smallest unit."""
    draft = terms[0]
    if len(terms) > 1 or not (draft.is_measure and draft.low):
        return None
    return draft.scale, draft.low * MEASURES[draft.usual_unit][1]
