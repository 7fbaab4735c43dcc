"""The `ingredient-2` tokenizer: `ingredient-1`, with more ways to write numbers and units.

Saved models depend on every detail here. A change needs a new tokenizer name.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice
from unicodedata import category

from .. import limits
from . import ingredients as first
from .ingredients_2_words import DENOMINATORS, MULTIPLES, NUMBERS, UNITS

NAME = "ingredient-2"
COLUMNS = (
    *first.COLUMNS,  # `shape` can also be percent, price, times or number (one in words)
    "kind",  # a finer shape: measure, container, participle, adverb, link and so on
    "unit_before",  # the kind of the latest unit in the line
    "ahead",  # ordinary words still to come in the phrase
    "next_head",  # the first word of the next phrase
)

_DECIMAL = r"\d+(?:[.,]\d+)?"
_PRICE = rf"[$£€¥₹] ?(?:{_DECIMAL}|\.\d+)|(?<![\d.,]){_DECIMAL} ?[€¢]"
_PERCENT = rf"(?<![\d.,]){_DECIMAL} ?%"
_TIMES = r"(?<![^\s(,])(?<!\d )[x×] ?\d{1,3}(?=\s*(?:[,;()]|$))"  # onion x2, but not 9 x 13
_FRACTION = r"\d+[/⁄∕]\d+(?:st|nd|rd|th)s?\b"  # 1/4th
_WITH_COMMAS = r"(?<![\d,])(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+,\d\d?)(?![\d/⁄∕]|,\d)"
_SPECIAL = rf"(?=[\d$£€¥₹x×])(?:{_PRICE}|{_PERCENT}|{_TIMES}|{_FRACTION}|{_WITH_COMMAS})"
_TOKEN = re.compile(rf"{_SPECIAL}|{first.TOKEN.pattern}".replace(" ?", r"\s?"), re.IGNORECASE)
_LIST_NUMBER = re.compile(r"\s*(?:\d{1,2}(?:\.?\)|\.(?!\d))|\[[ xX]?\])\s*(?=(\w+|\S))")
_DIGITS = ("integer", "fraction", "decimal")


def tokenize(text: str) -> list[tuple[int, int]]:
    """The start and end of each token. A list's bullet, number or tick box is no token."""
    start = 0
    opening = [match.span() for match in islice(_TOKEN.finditer(text), 2)]
    if len(opening) > 1:
        mark = text[opening[0][0]]
        if mark in first.BULLETS or category(mark) == "So":
            start = opening[1][0]
    numbered = _LIST_NUMBER.match(text, start)
    if numbered and UNITS.get(numbered[1].lower(), "--")[1] != "measure":  # but "2. cups flour"
        start = numbered.end()
    matches = islice(_TOKEN.finditer(text, start), limits.SEQUENCE_ITEMS + 1)
    return [match.span() for match in matches]


def rows(text: str, spans: list[tuple[int, int]]) -> list[tuple[str, ...]]:
    """One row of COLUMNS for each token."""
    described = [
        describe(text[start : min(end, start + first.LONGEST_WORD)]) for start, end in spans
    ]
    table = first.in_context([spelling for spelling, _ in described], spans)
    behind = ["-"]
    for _, kind in described:
        behind.append(kind if kind in ("measure", "length", "container", "portion") else behind[-1])
    ahead, next_head, following = 0, "$", "$"
    for i in reversed(range(len(table))):
        word, kind = table[i][0], described[i][1]
        if word in (",", ";", "(", ")"):
            ahead, next_head = 0, following
        else:
            following = word
        table[i] += kind, behind[i], "012"[min(ahead, 2)], next_head
        ahead += kind in ("word", "compound")
    return table


@lru_cache(maxsize=8192)
def describe(token: str) -> tuple[tuple[str, str, str, str, str], str]:
    """The columns that depend on the token alone, and its kind."""
    word, shape, *_ = spelling = first.spelling(token)
    if special := _special_shape(token, word):
        word = word if special == "number" and "-" not in word else f"<{special}>"
        kind = "digits" if special in _DIGITS else special
        return (word, special, special, special, special), kind
    if word in UNITS:
        _, kind, word = UNITS["tbsp" if token == "T" else word]
        return (word, "unit", word[:4], word[-3:], word[-2:]), kind
    if shape not in ("word", "compound"):
        return spelling, "digits" if shape in _DIGITS else shape
    if word in first.LINKS:
        return spelling, "link"
    if first.is_participle(word):
        return spelling, "participle"
    return spelling, "adverb" if word.endswith("ly") else shape


def _special_shape(token: str, word: str) -> str | None:
    if not any(map(str.isdecimal, token)):
        known = (p in NUMBERS or p in DENOMINATORS or p in MULTIPLES for p in word.split("-"))
        return "number" if all(known) else None
    if token[-1] == "%":
        return "percent"
    if category(token[0]) == "Sc" or category(token[-1]) == "Sc":
        return "price"
    if token[0] in "xX×":
        return "times"
    if token[-1].isalpha():
        return "fraction"
    if "," in token:
        return "integer" if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", token) else "decimal"
    return None
