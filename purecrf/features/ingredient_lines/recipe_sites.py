"""`ingredient-3`: adds what recipe sites put in a line, such as HTML, emoji and prices."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache

from ...ingredients.markup import Shown
from ..splitting import Span
from . import kinds
from .kinds import UNITS, Described
from .phrases import LONGEST_WORD, spelling

Rows = list[tuple[str, ...]]
Known = Callable[[Rows], set[str]]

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
_THOUSANDS = (  # 1 000, 1'250 and 1.250,5, but not "2 400 g"
    r"[1-9]\d{0,2}(?:(?:\s\d{3}){2,5}|\s0\d\d|(?:[\u2009\u202f'’]\d{3}){1,5}|\.\d{3}(?=,\d))"
    r"(?:[.,]\d{1,3})?(?![\d/])"
)
_RAISED_FRACTION = r"[⁰¹²³⁴-⁹]{1,3}[/⁄∕][⁰¹²³⁴-⁹₀-₉\d]+|\d{1,3}[/⁄∕][₀-₉]+"  # ¹/₂
_AFTER_FOOD = r"(?:(?<=[a-z]{3}[ ,(])|(?<=[a-z]{3}[ ,][ (]))(?<!inch )"
_TIMES = (  # "onions x2 chopped" and "onions 2x", but not "9 inch x 13 inch" or "sugar 10x"
    rf"{_AFTER_FOOD}(?:[x×]\s?\d\d?(?![\w/]|[.,]\d|[ -]?(?:\"|(?:in|inch|inches|[cm]m)\b))"
    r"|\d[x×](?!\w|\s\d))"
)
_BRAND = r"a(?:\.1\.?|-?1|\s1(?=\s(?:steak\s)?sauce))(?![\w/])"  # the A is no article
_SPOON = r"(?:tea|table|dessert)\sspoon(?:ful)?s?\b"
_DIGIT = r"[\d¼-¾⅐-⅞²³⁴⁸₀-₉]"  # whatever a quantity can end in
_RUN_ON = (  # "2 cupswater" and "1 cupsugar", but not "2 cupcakes" or "2 pounders"
    rf"(?:(?<={_DIGIT} )|(?<={_DIGIT}))(?:cup|teaspoon|tablespoon|tb?sp|ounce|oz|pound|lb)"
    r"(?!s?full?s?\b|cakes?\b|ers\b|ing\b)(?=[a-z]{3})"
)
# Many words begin as these units do, so they are split only before a word that the model knows.
_MAY_RUN_ON = re.compile(
    rf"{_DIGIT} ?(?P<unit>gram(?:me)?|kg|ml|lit(?:re|er)|pint|quart|can|clove|slice|sprig|stalk"
    r"|bunch|pinch|dash|(?<=\d\d)g|(?<=\d\d )g)(?P<rest>[a-z]{4,30})\b",
    re.IGNORECASE,
)
_RUN_ON_TO_S = re.compile(f"(?=[clopt]){_RUN_ON}(?=(?P<rest>s[a-z]{{2,30}}))", re.IGNORECASE)
_AT_MOST_ONE = re.compile(r"(?<![\d.,])(?<!\d[ -])(?:1|\d/\d|0?[.,]\d+|[¼-¾⅐-⅞]) ?$")
_CLEAR_LEAD = 2  # in attributes: one alone may be chance
_TOKEN = re.compile(
    rf"(?=[\d$£€¥₹x×])(?:{_PRICE}|{_THOUSANDS}|{_TIMES})|{_RAISED_FRACTION}"
    rf"|(?=[acdlopt])(?:{_BRAND}|{_SPOON}|{_RUN_ON})|{kinds.TOKEN}",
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


def tokenize(text: str, known: Known | None = None) -> list[Span]:
    """The start and end of each token. Tags, emoji and invisible marks are no tokens.

    `known` gives the attributes of some rows that the model has weights for.
    """
    shown = Shown(text)
    text = cleaned(shown.text)
    spans = kinds.split(text, _TOKEN, _is_counted)
    plurals = {unit.end() for unit in _RUN_ON_TO_S.finditer(text) if _is_plural(unit, known)}
    if plurals:  # the s moves from the word to the unit
        spans = [(start + (start in plurals), end + (end in plurals)) for start, end in spans]
    for word in _MAY_RUN_ON.finditer(text):
        if known and (cut := _start_of_food(word, known)):
            at = bisect_left(spans, (cut,)) - 1
            spans[at : at + 1] = (spans[at][0], cut), (cut, spans[at][1])
    return shown.to_source(spans)


def _start_of_food(word: re.Match[str], known: Known) -> int | None:
    """Where "clovesgarlic" or "gflour" parts, if the model knows the food but not the whole."""
    unit, rest = word["unit"].lower(), word["rest"].lower()
    if unit + rest in UNITS or _is_known(unit + rest, known):
        return None
    for food in dict.fromkeys([rest, rest.removeprefix("s"), rest.removeprefix("es")]):
        if len(food) > 3 and _is_known(food, known):  # fewer letters could be just an ending
            return word.end() - len(food)
    return None


def _is_known(word: str, known: Known) -> bool:
    return any(word in name for name in _naming(word, known))


def _is_plural(unit: re.Match[str], known: Known | None) -> bool:
    """Whether the s after this unit is its own, as in "2 cupswater" but not "1 cupsalsa".

    The model's vocabulary decides. If it knows both words, or neither, the quantity does.
    """
    rest = unit["rest"].lower()
    if known:
        whole, shorter = _naming(rest, known), _naming(rest[1:], known)
        lead = len(shorter - whole) - len(whole - shorter)  # they share the names of their endings
        if abs(lead) >= _CLEAR_LEAD:
            return lead > 0
    quantity = unit.string[max(unit.start() - 9, 0) : unit.start()]
    return unit[0].lower() not in ("tsp", "tbsp", "oz") and not _AT_MOST_ONE.search(quantity)


def _naming(word: str, known: Known) -> set[str]:
    """The model's attributes that spell this word or an end of it, as itself or as a neighbour."""
    names = known(rows(word, [(0, len(word))] * 7))  # templates look up to three tokens each way
    return {name for name in names if word[-4:] in name or word[:4] in name}


def _is_counted(word: str) -> bool:
    """What looks like a list's number is also a quantity in "2. cans tomatoes"."""
    is_plural = word in UNITS and word != UNITS[word].name and word.endswith("s")
    return kinds.is_measure(word) or (is_plural and UNITS[word].kind == "container")


def rows(text: str, spans: list[Span]) -> Rows:
    """One row of `kinds.COLUMNS` for each token."""
    shown = Shown(text)
    text, spans = shown.text, list(shown.from_source(spans))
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
