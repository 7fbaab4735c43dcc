"""Pairing each quantity with its unit."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple, Optional

from .lexicon import AMOUNT_LINKS, ARTICLES, FILLERS, RANGE_WORDS, is_plural, usual_name
from .numbers import (
    is_certain_unit,
    read_added_fraction,
    read_quantity,
    read_unit,
)
from .relations import Draft, link_before, related
from .words import NAME_LABELS, Line

_JOINERS = frozenset((*AMOUNT_LINKS, ",", ";", "with"))  # between one food and the next
_MOST_CUPS = 20
_LONGEST_AMOUNT = 8  # in tokens, as in "400 g / 14 oz tin of chopped"


class Amount(NamedTuple):
    quantity: Optional[Fraction]
    quantity_max: Optional[Fraction]  # equals `quantity`, unless the line gives a range
    unit: Optional[str]
    text: str
    relation: Optional[str] = None


def read_amounts(line: Line) -> tuple[list[Amount], list[list[int]]]:
    """The amounts, and the positions of each one's tokens."""
    drafts = [draft for draft in _Reader(line).read() if not _is_temperature(draft, line)]
    if len(drafts) > 1:
        drafts = related(_with_ranges_joined(drafts, line), line)
    amounts = [Amount(d.low, d.high, d.unit, _text(line, d.positions), d.relation) for d in drafts]
    return amounts, [draft.positions for draft in drafts]


class _Reader:
    """One pass over a line. Each `_take` method returns the position after what it took."""

    def __init__(self, line: Line) -> None:
        self.line = line
        self.drafts: list[Draft] = []
        # Those with no unit yet. In "1 (14 oz) can", 14 takes oz, and then 1 takes can.
        self.waiting: list[Draft] = []
        self.uncounted: Draft | None = None  # the latest unit that came with no number
        self.adjectives: list[int] = []  # such as "heaped", for the text of the next amount

    def read(self) -> list[Draft]:
        line, end = self.line, 0
        for i, label in enumerate(line.labels):
            if i < end:
                continue
            if self.waiting and _starts_another_food(line, i):
                self.waiting.clear()  # the pinch of "2 eggs, pinch of salt" is not the eggs'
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
        draft = Draft(low, high, self._positions(i, end))
        self.drafts.append(draft)
        self.waiting.append(draft)
        unit = end + (line.word(end) == "-")  # 1-inch
        return self._take_unit(unit) if is_certain_unit(line, unit) else end

    def _take_unit(self, i: int) -> int:
        line = self.line
        unit, end = read_unit(line, i)
        usual = unit
        if i in line.own_units:
            unit, length = line.own_units[i]
            usual = usual_name(unit) or usual
            end = min(i + length, len(line.spans))
        if unit is None:
            self.adjectives.append(i)
            return end
        if self.waiting:
            draft = self.waiting.pop()
        else:  # "pinch of salt" is one pinch, but "sprigs of mint" are uncounted
            one = None if is_plural(line.words[end - 1]) else Fraction(1)
            draft = self.uncounted = Draft(one, one, [])
            self.drafts.append(draft)
        if line.word(end) == "and" and draft.low and draft.low == draft.high:
            part, end = read_added_fraction(line, end)
            draft.low = draft.high = draft.low + part
        draft.unit = unit
        draft.usual_unit = usual or ""
        draft.positions += self._positions(i, end)
        return end

    def _positions(self, start: int, end: int) -> list[int]:
        """These tokens, after the adjectives that led up to them."""
        positions, self.adjectives = [*self.adjectives, *range(start, end)], []
        return positions


def _starts_another_food(line: Line, i: int) -> bool:
    """Whether an amount here comes after a whole name, and belongs to the next one."""
    if line.labels[i] not in ("QTY", "UNIT"):
        return False
    before = i - 1
    while line.word(before) in _JOINERS or line.word(before) in ARTICLES:
        before -= 1
    joiners = set(line.words[before + 1 : i]) & _JOINERS
    if not joiners or line.label(before) not in NAME_LABELS:
        return False
    if line.labels[i] == "QTY" and not joiners.isdisjoint(AMOUNT_LINKS):
        return True
    # The count keeps its unit in "2 boneless, 6 oz pieces salmon" and "2 tomatoes, 400g tins".
    following = line.labels[i : i + _LONGEST_AMOUNT + 1]
    return line.kinds[before] == "noun" and "B_NAME_TOK" in following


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


def _is_temperature(draft: Draft, line: Line) -> bool:
    """The C of "warm water (40C)" is no cup: it follows the food, and there are too many."""
    if line.words[draft.positions[-1]] != "c" or (draft.low or 0) <= _MOST_CUPS:
        return False
    return any(label in NAME_LABELS for label in line.labels[: draft.positions[0]])


def _with_ranges_joined(drafts: list[Draft], line: Line) -> list[Draft]:
    """A range may repeat its unit, as 200g-250g does."""
    joined = drafts[:1]
    for draft in drafts[1:]:
        last, between = joined[-1], draft.positions[0] - 1
        follows = last.positions[-1] == between - 1 and line.word(between) in RANGE_WORDS
        if (
            follows
            and last.usual_unit == draft.usual_unit
            and last.low
            and draft.high
            and last.low < draft.high
        ):
            last.high = draft.high
            last.positions += [between, *draft.positions]
        else:
            joined.append(draft)
    return joined


def _text(line: Line, positions: list[int]) -> str:
    """The amount as typed, less whatever stands between its quantity and its unit."""
    if positions[-1] - positions[0] == len(positions) - 1:  # nothing does
        return line.piece(positions[0], positions[-1])
    pieces, first = [], 0
    for k, (before, i) in enumerate(zip(positions, positions[1:]), 1):
        if i > before + 1 and set(line.words[before + 1 : i]) != {"-"}:
            pieces += line.pieces(positions[first:k])
            first = k
    return " ".join(pieces + line.pieces(positions[first:]))


def label_amounts(line: Line, taken: list[list[int]]) -> None:
    """Relabel the line, so that all the amounts took is QTY, and what they left is a comment."""
    labels = line.labels
    for i, label in enumerate(labels):
        if label in ("QTY", "UNIT"):
            labels[i] = "PUNC" if line.words[i] == "-" else "COMMENT"
    positions = sorted([i for amount in taken for i in amount])
    for i in positions:
        labels[i] = "QTY"
    for i, following in zip(positions, [*positions[1:], None]):
        if following != i + 1:
            _free_fillers(line, i + 1)
            if following:
                _free_link(line, link_before(line, following, i + 1))


def _free_link(line: Line, i: int | None) -> None:
    """The word that joins two amounts is no comment, unless it ends one: "more or less"."""
    if i is not None and line.labels[i] == "COMMENT" != line.labels[i - 1]:
        line.labels[i] = "LINK"  # no field of a record reads this label


def _free_fillers(line: Line, i: int) -> None:
    """Words that only lead from an amount to its food are no name: "3 x eggs", "1/2 of a lemon"."""
    while line.word(i) in FILLERS and line.word(i + 1) not in ("-", "."):
        if line.labels[i] in NAME_LABELS:
            line.labels[i] = "COMMENT"
        i += 1
