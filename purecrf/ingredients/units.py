"""Units: one singular name for each, however it is spelt."""

from __future__ import annotations

from ..features.ingredients_2_words import UNITS
from ..features.ingredients_3 import SPELLINGS
from .words import Line

_OTHER_SPELLINGS = {"in": "inch", '"': "inch", "ct": "count", "ptn": "portion", "ptns": "portion"}
_OTHER_SPELLINGS |= {**SPELLINGS, "spoonsful": "spoonful"}
# The model labels these as part of a unit, as in "1 heaped tbsp", but they are none themselves.
_ADJECTIVES = frozenset(
    """big fat fine full generous good healthy heaped heaping large level lg long md medium
    miniature or per plump rounded scant sm small thick thin to very whole""".split()
)


def read_unit(line: Line, i: int) -> tuple[str | None, int]:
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


def is_plural(word: str) -> bool:
    return len(word) > 3 and word != _singular(word)


def _singular(word: str) -> str:
    if word.endswith(("ches", "shes", "sses", "xes")):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def is_certain_unit(line: Line, i: int) -> bool:
    """Whether this token, which follows a quantity, is a unit whatever its label."""
    if line.kind(i) == "measure":
        return line.word(i + 1) != "-"  # but not "2 T - bones"
    return line.word(i) == '"' and line.words.count('"') == 1  # inches, not a quotation
