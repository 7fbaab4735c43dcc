"""Quantities, in digits or words and perhaps as ranges, and units, under one name each."""

from __future__ import annotations

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, Optional

from .columns import describe
from .lexicon import (
    ANDS,
    ARTICLES,
    DENOMINATORS,
    FLUID,
    MULTIPLES,
    MULTIPLES_IF_COUNTED,
    NUMBERS,
    RANGE_WORDS,
    TINY_UNITS,
    UNITS,
    UNITS_IF_LABELLED,
    VAGUE_AMOUNTS,
    is_no_unit,
    is_plural,
    unit_meant,
    unit_of,
    usual_name,
)
from .words import NAME_LABELS, Line

_LARGEST_COUNT = 12  # of containers: "50-100g bags" is a range
_LONGEST_NUMBER = 20  # characters; anything longer is not a quantity of food
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_PLAIN_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉⁄∕", "0123456789" * 2 + "//", "'’")
_THREE_PLACES = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_ROUND_THOUSANDS = re.compile(r"\d\.\d\d[05]|\d+\.[05]00")  # but 28.350 g is a converted ounce
# A mixed number that lost its space: nobody means eleven halves by 11/2.
_RUN_TOGETHER = re.compile(r"([1-9]\d?)(1/2|[12]/3|[13]/4|[1357]/8)")


class Quantity(NamedTuple):
    low: Optional[Fraction]  # None if it has no value, like "few" or "1/0"
    high: Optional[Fraction]
    end: int  # the position after its last token


def read_quantity(line: Line, start: int) -> Quantity:
    """The number or the range that begins at this token."""
    low, end = _number(line, start)
    high = low
    if line.kind(end) == "measure":  # by far the commonest case
        return Quantity(low, high, end)
    second = end + 1 + (line.word(end) == "-" and line.word(end + 1) in ("to", "or"))  # 2- to 3-lb
    is_range = line.word(end) in RANGE_WORDS or (
        line.word(end) == "and" and line.word(start - 1) == "between"
    )
    if low is not None and is_range and line.is_numeric(second):
        other, after = _number(line, second)
        may_count = line.word(end) == "-" and not line.is_numeric(start - 1)
        if other is not None and not (may_count and _are_count_and_size(line, low, other, after)):
            low, high, end = min(low, other), max(low, other), after
    multiple = end + (line.word(end) in ARTICLES)  # half a dozen
    if low is not None and high is not None and line.word(multiple) in MULTIPLES_IF_COUNTED:
        factor = MULTIPLES_IF_COUNTED[line.word(multiple)]
        low, high, end = low * factor, high * factor, multiple + 1
    return Quantity(low, high, end)


def _are_count_and_size(line: Line, count: Fraction, size: Fraction, i: int) -> bool:
    """As in "2-8 oz cans", whose unit is at `i`. A range's ends are closer: "14-16 oz can"."""
    if count > _LARGEST_COUNT or size <= 2:
        return False
    holder = i
    while line.kind(holder) in ("measure", "length") or line.word(holder) in ("-", ".", "fl"):
        holder += 1
    if holder > i and line.kind(holder) in ("container", "portion"):
        is_several = line.kinds[holder] == "container" and is_plural(line.words[holder])
        return size >= (2 if is_several else 3) * count
    return (line.word(i) == "-" or line.kind(i) == "length") and size > 4 * count  # 1-9 inch crust


def read_added_fraction(line: Line, i: int) -> tuple[Fraction, int]:
    """The "and a half" of "a cup and a half", or else 0, and the position after it."""
    if line.word(i) == "and" and line.word(i + 1) in ARTICLES:
        has_own_unit = line.label(i + 3) == "UNIT" or line.word(i + 3) in ("-", *ARTICLES)
        if line.word(i + 2) in DENOMINATORS and not has_own_unit:
            return Fraction(1, DENOMINATORS[line.word(i + 2)]), i + 3
    return Fraction(0), i


def _number(line: Line, i: int) -> tuple[Fraction | None, int]:
    """A number's value, and the position after it."""
    if line.kinds[i] in ("digits", "times"):
        value, end = from_digits(_settled(line, i)), i + 1
        if line.word(end) == "/" and line.typed[i].isdecimal() and line.is_numeric(end + 1):
            return from_digits(f"{line.typed[i]}/{line.typed[end + 1]}"), end + 2
    else:
        value, end = _from_words(line, i)
    if value is None or value.denominator > 1:
        return value, end

    # A whole number may go on with a fraction: 1 1/2, 1-1/2, one and a half.
    joiner = line.word(end) if line.word(end) in ("-", "+", *ANDS) else ""
    at = end + bool(joiner)
    unit = at + 1 + (line.word(at + 1) == "-")
    is_size = line.label(at) == line.label(unit) == "SIZE" and line.word(unit) not in RANGE_WORDS
    if is_size and line.label(i) != "SIZE":  # 4 3/4-inch steaks, but not 3 1/2- to 4-pound chicken
        return value, end
    if line.kind(at) == "digits":
        shape = describe(line.typed[at]).shape
        is_fraction = shape == "fraction" and (joiner or line.kinds[i] in ("digits", "times"))
        part, after = from_digits(line.typed[at]) if is_fraction else None, at + 1
    else:
        part, after = _from_words(line, at) if joiner in ANDS else (None, at)
    return (value + part, after) if part is not None and part < 1 else (value, end)


def _settled(line: Line, i: int) -> str:
    """The token, where its unit shows whether a mark before three digits parts thousands."""
    token = line.typed[i]
    if not _THREE_PLACES.fullmatch(token):
        return token
    at = i + 3 if line.word(i + 1) in RANGE_WORDS and line.is_numeric(i + 2) else i + 1
    at += line.word(at) == "-"
    own = line.own_units.get(at)
    unit = (own and usual_name(own[0])) or usual_name(line.word(at + (line.word(at) == "fl")))
    if not unit or UNITS[unit.removeprefix("fluid ")].kind != "measure":
        return token
    if unit not in TINY_UNITS:
        return token.replace(",", ".")
    return token.replace(".", "") if _ROUND_THOUSANDS.fullmatch(token) else token


def _from_words(line: Line, i: int) -> tuple[Fraction | None, int]:
    """Such as two, twenty-five, a half, three quarters, a couple, two hundred and fifty."""
    value, end = _extended(None, line.word(i)), i + 1
    if value is not None and line.word(end) == "hundred":
        at = end + 1 + (line.word(end + 1) == "and")
        if line.kind(at) == "number" and line.word(at + 1) != "hundred":
            rest, after = _from_words(line, at)
            if rest is not None:
                return 100 * value + rest, after
    is_food = line.label(end) in NAME_LABELS and line.kind(end + 1) != "measure"  # two half loaves
    if value is not None and line.is_numeric(end) and not is_food:
        longer = _extended(value, line.word(end))
        if longer is not None:
            return longer, end + 1
    if line.word(i) in ARTICLES and line.word(end) in VAGUE_AMOUNTS:
        return _extended(None, line.word(end)), end + 1
    return value, end


def _extended(value: Fraction | None, word: str) -> Fraction | None:
    """The value so far, followed by a word that may have hyphens. None if they make no number."""
    for part in word.split("-"):
        if part in DENOMINATORS:
            value = (value or Fraction(1)) / DENOMINATORS[part]
        elif part in NUMBERS and (value is None or (value % 10 == 0 and NUMBERS[part] < 10)):
            value = (value or Fraction(0)) + NUMBERS[part]
        elif part in MULTIPLES and (value is None or "-" in word):
            value = (value or Fraction(1)) * MULTIPLES[part]
        elif value is None and part in (*ARTICLES, "couple"):
            value = Fraction(2 if part == "couple" else 1)
        else:
            return None
    return value


@lru_cache(maxsize=1024)
def from_digits(token: str) -> Fraction | None:
    """One token's value: 12, 1.5, 1,5, 1,200, 1 000, 3/4, ¹/₂, 1½, 1/4th or x2."""
    if len(token) > _LONGEST_NUMBER:
        return None
    digits = "".join(token.lower().split()).strip("x×").rstrip("stndrh")
    digits = digits.translate(_PLAIN_DIGITS)
    if 0 < digits.find(".") < digits.find(","):  # 1.250,5
        digits = digits.replace(".", "")
    digits = digits.replace(",", "" if _THOUSANDS.fullmatch(digits) else ".")
    if mixed := _RUN_TOGETHER.fullmatch(digits):
        return int(mixed[1]) + Fraction(mixed[2])
    try:
        if digits[-1].isdecimal():
            return Fraction(digits)
        vulgar = Fraction(unicodedata.numeric(digits[-1])).limit_denominator(10)
        return int(digits[:-1] or 0) + vulgar
    except (ValueError, ZeroDivisionError, IndexError):
        return None


def read_unit(line: Line, i: int) -> tuple[str | None, int]:
    """The name of the unit at this token, if it is one, and the position after it."""
    word = line.words[i]
    if word in FLUID:
        at = i + 1 + (line.word(i + 1) == ".")
        if line.word(at) in UNITS and UNITS[line.word(at)].name == "ounce":
            return "fluid ounce", at + 1
    for spelling in ("tbsp" if line.typed[i] == "T" else word, word.split("-")[0]):  # inch-thick
        if unit := unit_of(spelling):
            return unit.name, i + 1
        if spelling in UNITS_IF_LABELLED:
            return UNITS_IF_LABELLED[spelling], i + 1
    if (
        is_no_unit(word)
        or line.label(i + 1) == "UNIT"
        or not word[0].isalpha()
        or line.kinds[i] == "number"
    ):
        return None, i + 1
    return unit_meant(word), i + 1


def is_certain_unit(line: Line, i: int) -> bool:
    """Whether this token, which follows a quantity, is a unit whatever its label."""
    if line.kind(i) in ("measure", "length"):
        return line.word(i + 1) != "-"  # but not "2 T - bones"
    return line.word(i) == '"' and line.words.count('"') == 1  # inches, not a quotation
