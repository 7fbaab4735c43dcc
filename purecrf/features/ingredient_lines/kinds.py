"""`ingredient-2`: adds the kind of each token, and more ways to write numbers and units."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from unicodedata import category

from ... import limits
from ..splitting import Span
from . import phrases
from .phrases import LONGEST_WORD, MARKS, Spelling

COLUMNS = (
    *phrases.COLUMNS,  # `shape` can also be percent, price, times or number (one in words)
    "kind",  # a finer shape: measure, container, noun, adjective, participle, link and so on
    "unit_before",  # the kind of the latest unit in the line
    "named",  # whether a noun has come: before this phrase, and before this token
    "noun_ahead",  # whether one is still to come in the phrase
)

# Each unit: its name, the spellings that are common in the training data, then after the | rarer
# ones. The model sees a rare spelling as the last common one. Plurals in -s and -es are implied.
_MEASURES = """
    gram g | gr grm gm gramme; kilogram kg | kilo kilogramme; milligram mg;
    ounce oz | onz; pound lb; fluid-ounce floz | fl.oz fl-oz;
    milliliter ml | millilitre cc; centiliter cl | centilitre; deciliter dl | decilitre;
    liter l litre | ltr lt; cup c; pint pt; quart qt; gallon | gal;
    tablespoon tb tbsp | tbs tbl tbls tblsp tblspn tbspn tablespoonful;
    teaspoon tsp | t ts tspn teasp teaspoonful; dessertspoon | dsp dstspn dessertspoonful
"""
_LENGTHS = "inch; centimeter cm | centimetre; millimeter mm | millimetre"
_CONTAINERS = """
    bag; bottle | btl; box; can; carton | ctn; container; envelope | env; jar; pack | pk;
    package | pkg pkge pckg; packet | pkt; pot; pouch; punnet; sachet; tin; tub; tube
"""
_PORTIONS = """
    ball; bar; basket; block; branch; bulb; bunch | bn; bundle; chunk; clove; cube; dash; dollop;
    drizzle; drop; ear; glass; glug; handful; head; jigger; knob; leaf leaves; link; loaf loaves;
    piece | pc; pinch; rack; rasher; recipe; rib; scoop; sheet; shot; slice; spear; splash; sprig;
    square; stalk; stem; stick; strip; wedge
"""


class Unit(NamedTuple):
    name: str
    kind: str
    shown_as: str  # the spelling that the model sees


def _by_spelling(**tables: str) -> dict[str, Unit]:
    found = {}
    for kind, table in tables.items():
        for entry in table.split(";"):
            common, _, rare = (part.split() for part in entry.partition("|"))
            name = common[0].replace("-", " ")
            for spelling in (*common, *rare):
                plural = spelling + ("es" if spelling.endswith(("ch", "sh", "s", "x")) else "s")
                for form in (spelling, plural) if len(spelling) > 1 else (spelling,):
                    found[form] = Unit(name, kind, form if spelling in common else common[-1])
    return found


UNITS = _by_spelling(measure=_MEASURES, length=_LENGTHS, container=_CONTAINERS, portion=_PORTIONS)

_ONES = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {
    **{word: value for value, word in enumerate(_ONES.split(), 1)},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
MULTIPLES = {"dozen": 12, "dozens": 12, "hundred": 100}
_PARTS = {"third": 3, "quarter": 4, "fourth": 4, "eighth": 8}
DENOMINATORS = {"half": 2, "halves": 2, **_PARTS, **{f"{word}s": n for word, n in _PARTS.items()}}

# Words that describe a food without naming it, so that the name must be still to come.
_ADJECTIVES = frozenset(
    """baby best-quality black boiling bone-in boneless brown canned coarse cold creamy crisp
    crusty dark day-old dry extra extra-virgin fat-free fatty few fine firm flaky free-range
    fresh frozen full-fat golden good good-quality green ground heavy homemade hot lean light
    little long low-fat low-sodium lukewarm mature meaty mild more natural new nonfat optional
    organic plain pure raw ready-made red ripe seedless short skin-on skinless smooth soft
    some stale store-bought strong sweet tender thick thin tinned uncooked unripe unsweetened
    very virgin warm white whole wild yellow young""".split()
)

_DECIMAL = r"\d+(?:[.,]\d+)?"
_PRICE = rf"[$£€¥₹]\s?(?:{_DECIMAL}|\.\d+)|(?<![\d.,]){_DECIMAL}\s?[€¢]"
_PERCENT = rf"(?<![\d.,]){_DECIMAL}\s?%"
_TIMES = r"(?<![^\s(,])(?<!\d )[x×]\s?\d{1,3}(?=\s*(?:[,;()]|$))"  # onion x2, but not 9 x 13
_FRACTION = r"\d+[/⁄∕]\d+(?:st|nd|rd|th)s?\b"  # 1/4th
_WITH_COMMAS = r"(?<![\d,])(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+,\d\d?)(?![\d/⁄∕]|,\d)"
_SPECIAL = rf"(?=[\d$£€¥₹x×])(?:{_PRICE}|{_PERCENT}|{_TIMES}|{_FRACTION}|{_WITH_COMMAS})"
TOKEN = rf"{_SPECIAL}|{phrases.TOKEN}"  # compiled on first use: `ingredient-3` extends it
_TOKEN_IN_ANY_CASE = f"(?i){TOKEN}"
_LIST_NUMBER = re.compile(r"\s*(?:\d{1,2}(?:\.?\)|\.(?!\d))|\[[ xX]?\])\s*(?=(\w+|\S))")
_DEPTH = COLUMNS.index("depth")


class Described(NamedTuple):
    spelling: Spelling
    kind: str


def tokenize(text: str) -> list[Span]:
    """The start and end of each token. A list's bullet, number or tick box is no token."""
    return split(text, re.compile(_TOKEN_IN_ANY_CASE), is_measure)


def split(text: str, token: re.Pattern[str], is_counted: Callable[[str], bool]) -> list[Span]:
    start = 0
    if not text[:1].isalnum():
        opening = [match.start() for match in islice(token.finditer(text), 2)]
        if len(opening) > 1 and phrases.is_bullet(text[opening[0]]):
            start = opening[1]
    numbered = _LIST_NUMBER.match(text, start)
    if numbered and not is_counted(numbered[1].lower()):
        start = numbered.end()
    matches = islice(token.finditer(text, start), limits.SEQUENCE_ITEMS + 1)
    return [match.span() for match in matches]


def is_measure(word: str) -> bool:
    """What looks like a list's number is a quantity in "2. cups flour"."""
    return word in UNITS and UNITS[word].kind == "measure"


def rows(text: str, spans: list[Span]) -> list[tuple[str, ...]]:
    """One row of COLUMNS for each token."""
    return in_context([describe(text[start:end][:LONGEST_WORD]) for start, end in spans], spans)


def in_context(described: list[Described], spans: list[Span]) -> list[tuple[str, ...]]:
    """Each token's own columns, followed by those that depend on its neighbours."""
    table = phrases.in_context([token.spelling for token in described], spans)
    kinds = [token.kind for token in described]
    nouns_ahead, ahead = [], "0"  # from the last token to the first
    for kind in reversed(kinds):
        ahead = "0" if kind in MARKS else ahead
        nouns_ahead.append(ahead)
        ahead = "1" if kind == "noun" else ahead
    unit_before = "-"
    noun_seen = noun_before_phrase = "0"
    for i, kind in enumerate(kinds):
        if kind in MARKS:
            noun_before_phrase = noun_seen
        table[i] += kind, unit_before, noun_before_phrase + noun_seen, nouns_ahead.pop()
        if kind == "noun" and table[i][_DEPTH] == "0":
            noun_seen = "1"
        elif kind in ("measure", "length", "container", "portion"):
            unit_before = kind
    return table


@lru_cache(maxsize=8192)
def describe(token: str) -> Described:
    """Like `phrases.spelling`, but it knows more numbers and units."""
    spelling = phrases.spelling(token)
    word = spelling.word
    if shape := _special_shape(token, word):
        word = word if shape == "number" and "-" not in word else f"<{shape}>"
        spelling = Spelling(word, shape, shape, shape, shape)
    elif word in UNITS:
        _, kind, word = UNITS["tbsp" if token == "T" else word]
        return Described(Spelling(word, "unit", word[:4], word[-3:], word[-2:]), kind)
    return Described(spelling, _kind(spelling.word, spelling.shape))


def _kind(word: str, shape: str) -> str:
    if shape not in ("word", "compound"):
        return "digits" if shape in ("integer", "fraction", "decimal") else shape
    if word in phrases.LINKS:
        return "link"
    if phrases.is_participle(word):
        return "participle"
    if word in _ADJECTIVES or word.endswith("ing"):
        return "adjective"
    return "adverb" if word.endswith("ly") else "noun"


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
