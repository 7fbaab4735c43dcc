"""Cutting a cleaned line into tokens, by one table of kinds and patterns."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cache
from itertools import islice
from typing import NamedTuple
from unicodedata import category

from .. import limits
from ..features.splitting import Span
from .lexicon import FOODS, UNITS


class Pattern(NamedTuple):
    kind: str
    token: str
    before: str = ""  # what must stand, or may not stand, on each side of it
    after: str = ""


_VULGAR = "¼-¾⅐-⅞"
_SLASH = "[/⁄∕]"
_CURRENCY = "[$£€¥₹]"
_AMOUNT = r"\d{1,9}(?:[.,]\d{1,9})?"
_PER = r"(?:\s?/\s?|\s(?:per|an?)\s)\d{0,4}\s?(?:k?g|lb|pound|oz|ounce|m?l|ea|each|dozen)\b"
_NUMBER_STARTS = r"(?<![\d.,])"
# 1 000 and 1'250, but not "2 400 g"
_THOUSANDS = r"[1-9]\d{0,2}(?:(?:\s\d{3}){2,5}|\s0\d\d|(?:[\u2009\u202f'’]\d{3}){1,5})"
_COMMAS_END = r"(?![\d/⁄∕]|,\d)"
_AFTER_FOOD = r"(?=[\dx×])(?:(?<=[a-z]{3}[ ,(])|(?<=[a-z]{3}[ ,][ (]))(?<!inch )"
_NO_DIMENSION = r"(?![\w/]|[.,]\d|[ -]?(?:\"|(?:in|inch|inches|[cm]m)\b))"
_BLEND = "(?=[5-9]\\d/)(?:" + "|".join(f"{lean}/{100 - lean}" for lean in range(50, 100)) + ")"
_LETTER = rf"[^\W\d_{_VULGAR}]"
_JOINER = rf"[\u0300-\u036f\u00ad]|[-\u2010\u2011'’.](?={_LETTER})"  # accent, hyphen, apostrophe
_SILENT = "\u00ad\u200b-\u200d\u2060\ufe0e\ufe0f\ufeff"  # soft hyphen, zero-width marks

# The first row that matches at a place wins. Case does not matter.
PATTERNS = (
    Pattern("price", rf"{_CURRENCY}\s?{_AMOUNT}{_PER}"),  # $2/lb
    Pattern("price", rf"{_AMOUNT}\s?{_CURRENCY}(?!\s?\.?\d)(?:{_PER})?"),  # 2 €
    Pattern("price", rf"{_CURRENCY}\s?(?:\d+(?:[.,]\d+)?|\.\d+)"),  # $0.12
    Pattern("price", r"\d+(?:[.,]\d+)?\s?[€¢]", _NUMBER_STARTS),  # 50¢
    Pattern("decimal", rf"{_THOUSANDS}[.,]\d{{1,3}}", after=r"(?![\d/])"),  # 1 000,5
    Pattern("decimal", r"[1-9]\d{0,2}\.\d{3},\d{1,3}", after=r"(?![\d/])"),  # 1.250,5
    Pattern("integer", _THOUSANDS, after=r"(?![\d/])"),
    # "onions x2 chopped" and "onions 2x", but not "9 inch x 13 inch" or "sugar 10x"
    Pattern("times", r"[x×]\s?\d\d?", _AFTER_FOOD, _NO_DIMENSION),
    Pattern("times", r"\d[x×]", _AFTER_FOOD, r"(?!\w|\s\d)"),
    Pattern("times", r"[x×]\s?\d{1,3}", r"(?<![^\s(,])(?<!\d )", r"(?=\s*(?:[,;()]|$))"),
    Pattern("percent", r"\d+(?:[.,]\d+)?\s?%", _NUMBER_STARTS),
    Pattern("percent", _BLEND, after=r"(?!\d)"),  # 80/20 beef
    Pattern("fraction", rf"[⁰¹²³⁴-⁹]{{1,3}}{_SLASH}[⁰¹²³⁴-⁹₀-₉\d]+|\d{{1,3}}{_SLASH}[₀-₉]+"),  # ¹/₂
    Pattern("fraction", rf"\d+{_SLASH}\d+(?:st|nd|rd|th)s?\b"),  # 1/4th
    Pattern("decimal", r"\d{1,3}(?:,\d{3})+\.\d+", r"(?<![\d,])", _COMMAS_END),  # 1,200.5
    Pattern("integer", r"\d{1,3}(?:,\d{3})+", r"(?<![\d,])(?!0)", _COMMAS_END),  # 1,200
    Pattern("decimal", r"0,\d{3}|\d+,\d\d?", r"(?<![\d,])", _COMMAS_END),  # 1,5
    Pattern("fraction", rf"\d+{_SLASH}\d+|\d*[{_VULGAR}]"),  # 1/2 and 1½
    Pattern("decimal", r"\d+\.\d+"),
    Pattern("decimal", r"\.\d+", r"(?<![\w.,)])"),
    Pattern("integer", r"\d+"),
    Pattern("word", r"a(?:\.1\.?|-?1)", after=r"(?![\w/])"),  # A.1. sauce, whose A is no article
    Pattern("word", r"a\s1", after=r"(?=\s(?:steak\s)?sauce)"),
    Pattern("word", r"(?:tea|table|dessert)\sspoon(?:ful)?s?\b"),
    # Each repeat costs `re` memory, so there is a limit.
    Pattern("word", rf"{_LETTER}+(?:(?:{_JOINER}){_LETTER}*){{0,999}}"),
    Pattern("mark", rf"[^\s{_SILENT}]"),
)
_TOKEN = re.compile("|".join(f"{p.before}(?:{p.token}){p.after}" for p in PATTERNS), re.IGNORECASE)

_BULLETS = frozenset("-–—*+>•◦‣⁃∙·→⇒◻◼◽◾▶▷\uf0b7")
_LIST_NUMBER = re.compile(r"\s*(?:\d{1,2}(?:\.?\)|\.(?!\d))|\[[ xX]?\])\s*(?=(\w+|\S))")

# A unit that runs into its food. Few words begin as the first kind do, but many as the second.
_RUN_ON = re.compile(
    rf"[\d{_VULGAR}²³⁴⁸₀-₉] ?(?:"
    r"(?P<sure>cup|teaspoon|tablespoon|tb?sp|ounce|oz|pound|lb)(?!s?full?s?\b|cakes?\b|ers\b|ing\b)"
    r"|(?P<doubtful>gram(?:me)?|kg|ml|lit(?:re|er)|pint|quart|can|clove|slice|sprig|stalk|bunch"
    r"|pinch|dash|(?<=\d\d)g|(?<=\d\d )g)"
    r")(?P<rest>[a-z]{3,30})",
    re.IGNORECASE,
)
_AT_MOST_ONE = r"(?<![\d.,])(?<!\d[ -])(?:1|\d/\d|0?[.,]\d+|[¼-¾⅐-⅞]) ?$"


def cut(text: str) -> list[Span]:
    """The start and end of each token. A list's bullet, number or tick box is no token."""
    matches = islice(_TOKEN.finditer(text, _start(text)), limits.SEQUENCE_ITEMS + 1)
    spans = [match.span() for match in matches]
    for word in _RUN_ON.finditer(text):
        food = _start_of_food(word)
        at = bisect_left(spans, (food,)) - 1
        if at >= 0 and food < spans[at][1]:
            start, end = spans[at]
            spans[at : at + 1] = (start, food), (food, end)
    return spans


def kind_of(token: str) -> str:
    """That of the first row that matches the token alone."""
    if token.isascii() and token.isalpha():
        return "word"
    if token.isdecimal():
        return "integer"
    match = _alone().fullmatch(token)
    return PATTERNS[match.lastindex - 1].kind if match and match.lastindex else "word"


@cache
def _alone() -> re.Pattern[str]:
    return re.compile("|".join(f"({pattern.token})" for pattern in PATTERNS), re.IGNORECASE)


def _start(text: str) -> int:
    start = 0
    if not text[:1].isalnum():
        opening = [match.start() for match in islice(_TOKEN.finditer(text), 2)]
        if len(opening) > 1 and _is_bullet(text[opening[0]]):
            start = opening[1]
    numbered = _LIST_NUMBER.match(text, start)
    return numbered.end() if numbered and not _is_counted(numbered[1].lower()) else start


def _is_bullet(mark: str) -> bool:
    return mark in _BULLETS or category(mark) == "So"  # any symbol, such as ▪ or ✓


def _is_counted(word: str) -> bool:
    """What looks like a list's number is a quantity in "2. cups flour" and "2. cans tomatoes"."""
    unit = UNITS.get(word)
    if unit is None:
        return False
    is_plural = word != unit.name and word.endswith("s")
    return unit.kind == "measure" or (unit.kind == "container" and is_plural)


def _start_of_food(word: re.Match[str]) -> int:
    """Where "cupsalsa", "cupswater" or "gflour" parts; or 0, if it is one word."""
    unit, rest = (word["sure"] or word["doubtful"]).lower(), word["rest"].lower()
    start = word.start("rest")
    if unit + rest in UNITS or unit + rest in FOODS:
        return 0
    for ending in "", "s", "es":
        if rest.startswith(ending) and rest.removeprefix(ending) in FOODS:
            return start + len(ending)
    if word["doubtful"]:
        return 0
    # The food is unknown, so the quantity says whether an s belongs to the unit.
    quantity = word.string[max(word.start("sure") - 9, 0) : word.start("sure")]
    is_plural = unit not in ("tsp", "tbsp", "oz") and not re.search(_AT_MOST_ONE, quantity)
    return start + (rest[0] == "s" and is_plural)
