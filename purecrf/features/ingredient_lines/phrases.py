"""`ingredient-1`: how each token is spelt, and where it stands in its phrase."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ... import limits
from ..splitting import Span

COLUMNS = (
    "word",  # lower case, without accents; most numbers become their shape
    "shape",  # unit, size, word, compound, integer, fraction, decimal, or the mark itself
    "prefix",
    "suffix",
    "ending",
    "joined",  # whether the token touches the one before it
    "depth",  # open brackets
    "clause",  # commas so far, outside brackets
    "place",  # distance from each end of the phrase
    "head",  # first word of the phrase
    "tail",  # last word of the phrase
    "link",  # latest connective in the phrase
    "seen",  # ordinary words so far in the line
    "previous_head",
    "action",  # first past participle in the phrase
    "measure",  # first unit in the line, which tells British habits from American
)

_VULGAR = "¼-¾⅐-⅞"
_SILENT = "\u00ad\u200b-\u200d\u2060\ufe0e\ufe0f\ufeff"  # soft hyphen, zero-width marks
_LETTER = rf"[^\W\d_{_VULGAR}]"
_JOINER = rf"[\u0300-\u036f\u00ad]|[-\u2010\u2011'’.](?={_LETTER})"  # accent, hyphen, apostrophe
_WORD = rf"{_LETTER}+(?:(?:{_JOINER}){_LETTER}*){{0,999}}"  # each repeat costs `re` memory
_NUMBER = rf"\d+[/⁄∕]\d+|\d*[{_VULGAR}]|\d+\.\d+|(?<![\w.,)])\.\d+|\d+"
TOKEN = rf"{_NUMBER}|{_WORD}|[^\s{_SILENT}]"  # compiled on first use: later tokenizers extend it
_BULLETS = frozenset("-–—*+>•◦‣⁃∙·→⇒◻◼◽◾▶▷\uf0b7")
MARKS = frozenset(",;()")  # each is a phrase, and so is the run of tokens between two
LONGEST_WORD = 80  # more is not read, since a word is repeated in its neighbours' columns
_PLAIN_MARKS = str.maketrans("⁄∕\u2010–—−’‘“”[]{}×", "//----''\"\"()()x", "\u00ad")

_UNITS = frozenset(
    """bag ball bar block bottle box bulb bunch c can carton chunk clove cl cm container cube
    cup dash dl drop ear envelope fl g gallon glass gram handful head inch jar kg kilo kilogram
    knob l lb leaf leave liter litre loaf ml mm ounce oz pack package packet piece pinch pint
    pot pound pt punnet qt quart rasher rib sachet scoop sheet slice splash sprig stalk stem
    stick strip tablespoon tb tbs tbsp teaspoon tin tsp tub wedge""".split()
)
_SIZES = frozenset("big extra-large jumbo large lg md med medium medium-sized sm small".split())
_SHORT_PLACES = {1: ["00"], 2: ["01", "10"], 3: ["02", "11", "20"]}
LINKS = frozenset("about and as at for from if in into like of on or plus such to with".split())


class Spelling(NamedTuple):
    """The columns that depend on the token alone."""

    word: str
    shape: str
    prefix: str
    suffix: str
    ending: str


def tokenize(text: str) -> list[Span]:
    """The start and end of each token. A list bullet that opens the line is no token."""
    matches = islice(re.finditer(TOKEN, text), limits.SEQUENCE_ITEMS + 2)  # enough to be refused
    spans = [match.span() for match in matches]
    return spans[1:] if len(spans) > 1 and is_bullet(text[spans[0][0]]) else spans


def is_bullet(mark: str) -> bool:
    return mark in _BULLETS or unicodedata.category(mark) == "So"  # any symbol, such as ▪ or ✓


def rows(text: str, spans: list[Span]) -> list[tuple[str, ...]]:
    """One row of COLUMNS for each token."""
    return in_context([spelling(text[start:end][:LONGEST_WORD]) for start, end in spans], spans)


def in_context(spellings: list[Spelling], spans: list[Span]) -> list[tuple[str, ...]]:
    """Each token's own columns, followed by those that depend on its neighbours."""
    words = [token.word for token in spellings]
    table: list[tuple[str, ...]] = []
    seen, previous_head = 0, "^"
    measure = next((token.word for token in spellings if token.shape == "unit"), "-")
    for first, stop, depth, clause in _phrases(words):
        head, tail, link = words[first], words[stop - 1], "-"
        action = next(filter(is_participle, words[first:stop]), "-")
        for i, place in enumerate(_places(stop - first), first):
            joined = "joined" if i and spans[i - 1][1] == spans[i][0] else "apart"
            context = joined, depth, clause, place, head, tail, link, "0123"[seen]
            table.append(spellings[i] + context + (previous_head, action, measure))
            if words[i] in LINKS:
                link = words[i]
            elif seen < 3 and depth == "0" and spellings[i].shape in ("word", "compound"):
                seen += 1
        if head not in MARKS:
            previous_head = head
    return table


def _places(size: int) -> list[str]:
    """For each token of a phrase: how many come before it, and how many after, up to 2."""
    if size < 4:
        return _SHORT_PLACES[size]
    return ["02", "12", *["22"] * (size - 4), "21", "20"]


def _phrases(words: list[str]) -> Iterator[tuple[int, int, str, str]]:
    """The start, stop, depth and clause of each phrase. A bracket counts as inside itself."""
    start = depth = clause = 0
    for i, word in enumerate(words):
        if word in MARKS or i + 1 == len(words) or words[i + 1] in MARKS:  # it ends a phrase
            if word == "(":
                depth += 1
            yield start, i + 1, "012"[min(depth, 2)], "0123"[min(clause, 3)]
            start = i + 1
            if word == ")":
                depth = max(depth - 1, 0)
            elif word in (",", ";") and not depth:
                clause += 1


def is_participle(word: str) -> bool:
    return word in ("beaten", "broken", "cut", "torn") or (len(word) > 4 and word.endswith("ed"))


@lru_cache(maxsize=8192)
def spelling(token: str) -> Spelling:
    letters = unicodedata.normalize("NFKD", token.casefold())
    word = "".join(c for c in letters if not unicodedata.combining(c) and c != " ")
    word = word.casefold().translate(_PLAIN_MARKS) or token
    if word[-1].isdigit():
        shape = "fraction" if "/" in word else "decimal" if "." in word else "integer"
        word = word if word in ("1", "2") else f"<{shape}>"
        return Spelling(word, shape, shape, shape, shape)
    if not word[0].isalpha():
        shape = word
    elif not _UNITS.isdisjoint((word, word.removesuffix("s"), word.removesuffix("es"))):
        shape = "unit"
    else:
        shape = "size" if word in _SIZES else "compound" if "-" in word else "word"
    return Spelling(word, shape, word[:4], word[-3:], word[-2:])
