"""A caller's own units: the table of their spellings, and where a line uses them."""

from __future__ import annotations

from collections.abc import Mapping

from ..errors import InputError, brief
from .lexicon import UNIT_LEADS
from .words import NAME_LABELS, Line, OwnUnits

_LONGEST_UNIT = 5  # in tokens


def spellings_of(units: Mapping[str, str]) -> dict[str, str]:
    """In lower case too, but for T and t, which differ. The case as given wins."""
    if not isinstance(units, Mapping):
        raise InputError(f'units is a dict such as {{"katoris": "katori"}}, not {brief(units)}')
    for pair in units.items():
        if not all(isinstance(text, str) and text.strip() for text in pair):
            raise InputError(f"a spelling and its unit are strings with text, not {brief(pair)}")
    given = {" ".join(spelling.split()): unit for spelling, unit in units.items()}
    return {**{_folded(spelling): unit for spelling, unit in given.items()}, **given}


def _folded(spelling: str) -> str:
    return spelling if spelling == "T" else spelling.casefold()


def is_set_apart(line: Line, i: int) -> bool:
    """The number of "rice (2 katoris)", which the model can take for a comment."""
    return line.is_numeric(i) and line.word(i - 1) in ("(", ",", "/", ":")


def find_units(line: Line, spellings: dict[str, str]) -> OwnUnits:
    """Spellings where a unit can stand: after a quantity, or first, as in "katori of rice"."""
    found, before = {}, -1  # the latest token that is no filler or adjective
    for i, (start, _) in enumerate(line.spans):
        is_counted = line.label(before) == "QTY" or is_set_apart(line, before)
        if line.word(before) == ")" and line.label(0) == "QTY":  # 2 (100 g) katoris
            is_counted = set(line.labels[:i]).isdisjoint(NAME_LABELS)
        for end in range(i + 1, min(i + _LONGEST_UNIT, len(line.spans)) + 1):  # the longest wins
            typed = " ".join(line.text[start : line.spans[end - 1][1]].split())
            unit = spellings.get(typed) or spellings.get(_folded(typed))
            if unit and (is_counted or (before < 0 and (i or line.word(end) == "of"))):
                is_food = set(line.labels[:i] + line.labels[end:]).isdisjoint(NAME_LABELS)
                if not (is_food and line.labels[i] in NAME_LABELS):  # as in "4 cloves"
                    found[i] = unit, end - i
        before = before if line.words[i] in UNIT_LEADS else i
    return found
