"""A caller's own units: the table of their spellings, and where a line uses them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from ..errors import InputError, brief
from .lexicon import UNIT_LEADS
from .words import NAME_LABELS, Line, OwnUnits

_LONGEST_UNIT = 5  # in tokens


def spellings_of(units: Mapping[str, str]) -> dict[str, str]:
    """In lower case too, but for T and t, which differ. The case as given wins."""
    if not isinstance(units, Mapping):
        raise InputError(f'units is a dict such as {{"katoris": "katori"}}, not {brief(units)}')
    try:
        return _remembered(tuple(units), tuple(units.values()))
    except TypeError:  # a unit that cannot be hashed, which the check will name
        return _checked(tuple(units), tuple(units.values()))


def _checked(spellings: tuple[str, ...], units: tuple[str, ...]) -> dict[str, str]:
    given, folded = {}, {}
    for spelling, unit in zip(spellings, units):
        are_strings = isinstance(spelling, str) and isinstance(unit, str)
        if not (are_strings and spelling.strip() and unit.strip()):
            pair = brief((spelling, unit))
            raise InputError(f"a spelling and its unit are strings with text, not {pair}")
        spelling = " ".join(spelling.split())
        given[spelling] = folded[_folded(spelling)] = unit
    return folded | given


_remembered = lru_cache(maxsize=16)(_checked)  # by content, as apps rebuild a table for each line


def _folded(spelling: str) -> str:
    return spelling if spelling == "T" else spelling.casefold()


def find_units(line: Line, spellings: dict[str, str]) -> OwnUnits:
    """Spellings where a unit can stand: after a quantity, or first, as in "katori of rice"."""
    found = {}
    is_first, is_counted = True, False  # both pass over fillers and adjectives
    for i, (start, _) in enumerate(line.spans):
        if is_counted or is_first:
            for end in range(i + 1, min(i + _LONGEST_UNIT, len(line.spans)) + 1):  # longest wins
                typed = " ".join(line.text[start : line.spans[end - 1][1]].split())
                unit = spellings.get(typed) or spellings.get(_folded(typed))
                may_stand = is_counted or i > 0 or line.word(end) == "of"
                if unit and may_stand and not _is_the_food(line, i, end):
                    found[i] = unit, end - i
        if line.words[i] not in UNIT_LEADS:
            is_first, is_counted = False, _ends_quantity(line, i)
    return found


def _ends_quantity(line: Line, i: int) -> bool:
    if line.words[i] == ")" and line.labels[0] == "QTY":  # 2 (100 g) katoris
        return set(line.labels[: i + 1]).isdisjoint(NAME_LABELS)
    return line.labels[i] == "QTY" or _is_set_apart(line, i)


def pins_for(line: Line, found: OwnUnits) -> dict[int, str]:
    """The labels that these units settle."""
    pins = {i + k: "UNIT" for i, (_, length) in found.items() for k in range(length)}
    return pins | {i - 1: "QTY" for i in found if _is_set_apart(line, i - 1)}


def _is_set_apart(line: Line, i: int) -> bool:
    """The number of "rice (2 katoris)", which the model can take for a comment."""
    return line.is_numeric(i) and line.word(i - 1) in ("(", ",", "/", ":")


def _is_the_food(line: Line, start: int, end: int) -> bool:
    """The line has no other name, as in "4 cloves" and "4 whole cloves"."""
    if line.labels[start] not in NAME_LABELS:
        return False
    while line.word(start - 1) in UNIT_LEADS:
        start -= 1
    return set(line.labels[:start] + line.labels[end:]).isdisjoint(NAME_LABELS)
