"""`ingredient-3`: adds what recipe sites put in a line, such as emoji and prices by weight."""

from __future__ import annotations

import re
from functools import lru_cache

from ..splitting import Span
from . import kinds
from .kinds import UNITS, Described
from .phrases import LONGEST_WORD, spelling

_KEYCAP = r"[\d#*]\ufe0f?\u20e3"
_EMOJI = (
    r"(?:[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]|[^\w\s]\ufe0f)"
    r"[\ufe0f\u200d\U000e0020-\U000e007f]*"  # what styles or joins them, or names a flag
)
_INVISIBLE = r"[\u200e\u200f\u202a-\u202e\u2061-\u2069]"
_PLURAL = r"(?<=[a-z])\(e?s\)"  # cup(s)
_IGNORED = re.compile(rf"{_KEYCAP}|{_EMOJI}|{_INVISIBLE}|{_PLURAL}", re.IGNORECASE)

_NUMBER = r"\d{1,9}(?:[.,]\d{1,9})?"
_PER = r"(?:\s?/\s?|\s(?:per|an?)\s)\d{0,4}\s?(?:k?g|lb|pound|oz|ounce|m?l|ea|each|dozen)\b"
_PRICE = rf"[$£€¥₹]\s?{_NUMBER}{_PER}|{_NUMBER}\s?[$£€¥₹](?!\s?\.?\d)(?:{_PER})?"
_THOUSANDS = r"[1-9]\d{0,2}(?:(?:\s\d{3}){2,5}|\s0\d\d|[\u2009\u202f]\d{3})(?![\d/])"  # not 2 400 g
_AFTER_FOOD = r"(?:(?<=[a-z]{3}[ ,(])|(?<=[a-z]{3}[ ,][ (]))(?<!inch )"
_TIMES = (  # "onions x2 chopped" and "onions 2x", but not "9 inch x 13 inch" or "sugar 10x"
    rf"{_AFTER_FOOD}(?:[x×]\s?\d\d?(?![\w/]|[.,]\d|[ -]?(?:\"|(?:in|inch|inches|[cm]m)\b))"
    r"|\d[x×](?!\w|\s\d))"
)
_BRAND = r"a(?:\.1\.?|-?1|\s1(?=\s(?:steak\s)?sauce))(?![\w/])"  # the A is no article
_SPOON = r"(?:tea|table|dessert)\sspoon(?:ful)?s?\b"
# Foods that begin with s, less that s: it is theirs, and not the unit's plural.
_S_FOOD = "alt|ugar|our|oy|oft|hred|lice|mok|emi|esame|ea|weet|pinach|tock|traw"
_RUN_ON = (  # "2 cupswater" and "1 cupsugar", but not "2 cupcakes"
    rf"(?<=[\d¼-¾⅐-⅞] )(?:cup|teaspoon|tablespoon)(?!s?full?s?\b|cakes?\b)"
    rf"(?:s(?!{_S_FOOD})|(?!s)|(?=s(?:{_S_FOOD})))(?=[a-z]{{3}})"
)
_TOKEN = re.compile(
    rf"(?=[\d$£€¥₹x×])(?:{_PRICE}|{_THOUSANDS}|{_TIMES})|(?=[acdt])(?:{_BRAND}|{_SPOON}|{_RUN_ON})"
    rf"|{kinds.TOKEN}",
    re.IGNORECASE,
)
_BLENDS = frozenset(f"{lean}/{100 - lean}" for lean in range(50, 100))  # as in "80/20 beef"

# More spellings of measures, and the one that the model sees.
SPELLINGS = {
    unit.replace(" ", hyphen) + ending: unit.replace(" ", "")
    for unit in ("cup", "tea spoon", "table spoon", "dessert spoon")
    for hyphen in ("", "-")
    for ending in ("", "s", "ful", "fuls", "sful")
    if unit.replace(" ", hyphen) + ending not in UNITS
}
# These are shown as units only where one can stand: "1 batch", but not "for serving".
_PORTIONS = frozenset(
    """batch batches case cases item items ladle ladles ladleful ladlefuls pair pairs pat pats
    portion portions ptn ptns serving servings spoon spoons spoonful spoonfuls spoonsful
    unit units""".split()
)
_BEFORE_UNIT = frozenset("a an few couple heaped heaping level rounded scant generous".split())


def cleaned(text: str) -> str:
    """The text with spaces in place of what is ignored, so that offsets stay the same."""
    if text.isascii() and "s)" not in text.lower():
        return text
    return _IGNORED.sub(lambda match: " " * len(match[0]), text)


def tokenize(text: str) -> list[Span]:
    """The start and end of each token. Emoji and invisible marks are no tokens."""
    return kinds.split(cleaned(text), _TOKEN, _is_counted)


def _is_counted(word: str) -> bool:
    """What looks like a list's number is also a quantity in "2. cans tomatoes"."""
    is_plural = word in UNITS and word != UNITS[word].name and word.endswith("s")
    return kinds.is_measure(word) or (is_plural and UNITS[word].kind == "container")


def rows(text: str, spans: list[Span]) -> list[tuple[str, ...]]:
    """One row of `kinds.COLUMNS` for each token."""
    described = [describe(text[start:end][:LONGEST_WORD]) for start, end in spans]
    for i, token in enumerate(described):
        if token.spelling.word in _PORTIONS and i:
            before = described[i - 1]
            if before.kind in ("digits", "number", "size") or before.spelling.word in _BEFORE_UNIT:
                described[i] = Described(token.spelling._replace(shape="unit"), "portion")
    return kinds.in_context(described, spans)


@lru_cache(maxsize=8192)
def describe(token: str) -> Described:
    """A token that `ingredient-2` does not know is described as one that it does."""
    if token in _BLENDS:
        token = "2%"
    elif token.isalpha() or not any(map(str.isdecimal, token)):
        token = SPELLINGS.get(spelling(token).word, token)
    elif any(sign in token for sign in "$£€¥₹"):
        token = "$1"
    elif token[-1] in "xX×":
        token = "x2"
    elif token[0] in "aA":
        token = "worcestershire"  # for A.1., another sauce
    return kinds.describe(token)
