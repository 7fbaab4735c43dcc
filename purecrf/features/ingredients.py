"""The `ingredient-1` tokenizer: English ingredient lines to tokens and columns.

Saved models depend on every detail here. A change needs a new tokenizer name.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import groupby, islice

from .. import limits

NAME = "ingredient-1"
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
TOKEN = rf"{_NUMBER}|{_WORD}|[^\s{_SILENT}]"  # compiled on first use: `ingredient-2` has its own
BULLETS = frozenset("-–—*+>•◦‣⁃∙·→⇒◻◼◽◾▶▷\uf0b7")  # and any symbol, such as ▪ or ✓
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
LINKS = frozenset("about and as at for from if in into like of on or plus such to with".split())


def tokenize(text: str) -> list[tuple[int, int]]:
    """The start and end of each token. A list bullet that opens the line is no token."""
    matches = islice(re.finditer(TOKEN, text), limits.SEQUENCE_ITEMS + 2)  # enough to be refused
    spans = [match.span() for match in matches]
    if len(spans) > 1:
        first = text[spans[0][0]]
        if first in BULLETS or unicodedata.category(first) == "So":
            del spans[0]
    return spans


def rows(text: str, spans: list[tuple[int, int]]) -> list[tuple[str, ...]]:
    """One row of COLUMNS for each token."""
    spellings = [spelling(text[start : min(end, start + LONGEST_WORD)]) for start, end in spans]
    return in_context(spellings, spans)


def in_context(
    spellings: list[tuple[str, str, str, str, str]], spans: list[tuple[int, int]]
) -> list[tuple[str, ...]]:
    """Each token's own columns, followed by those that depend on its neighbours."""
    words = [columns[0] for columns in spellings]
    phrases = [(key, len(list(run))) for key, run in groupby(_phrase_keys(words))]
    table: list[tuple[str, ...]] = []
    first = seen = 0
    previous_head = "^"
    measure = next((word for word, shape, *_ in spellings if shape == "unit"), "-")
    for (_, depth, clause, is_mark), size in phrases:
        stop = first + size
        head, tail, link = words[first], words[stop - 1], "-"
        action = next(filter(is_participle, words[first:stop]), "-")
        for i in range(first, stop):
            joined = "joined" if i and spans[i - 1][1] == spans[i][0] else "apart"
            place = _PLACES[2 if i - first > 2 else i - first][2 if stop - i > 3 else stop - 1 - i]
            context = joined, depth, clause, place, head, tail, link, "0123"[seen]
            table.append(spellings[i] + context + (previous_head, action, measure))
            if words[i] in LINKS:
                link = words[i]
            elif spellings[i][1] in ("word", "compound") and depth == "0" and seen < 3:
                seen += 1
        if not is_mark:
            previous_head = head
        first = stop
    return table


_PLACES = [[before + after for after in "012"] for before in "012"]


def is_participle(word: str) -> bool:
    return word in ("beaten", "broken", "cut", "torn") or (len(word) > 4 and word.endswith("ed"))


def _phrase_keys(words: list[str]) -> list[tuple[int, str, str, bool]]:
    """Keys that are equal within a phrase: a comma, a bracket, or the run between two."""
    keys = []
    marks = depth = clause = 0
    key = 0, "0", "0", False
    for word in words:
        if word not in (",", ";", "(", ")"):
            keys.append(key)
            continue
        marks += 1
        depth += word == "("
        keys.append((marks, "012"[min(depth, 2)], "0123"[min(clause, 3)], True))
        if word == ")":
            depth = max(depth - 1, 0)
        elif not depth:
            clause += 1
        key = marks, "012"[min(depth, 2)], "0123"[min(clause, 3)], False
    return keys


@lru_cache(maxsize=8192)
def spelling(token: str) -> tuple[str, str, str, str, str]:
    """The columns that depend on the token alone."""
    letters = unicodedata.normalize("NFKD", token.casefold())
    word = "".join(c for c in letters if not unicodedata.combining(c) and c != " ")
    word = word.casefold().translate(_PLAIN_MARKS) or token
    if word[-1].isdigit():
        shape = "fraction" if "/" in word else "decimal" if "." in word else "integer"
        word = word if word in ("1", "2") else f"<{shape}>"
        return word, shape, shape, shape, shape
    if not word[0].isalpha():
        shape = word
    elif not _UNITS.isdisjoint((word, word.removesuffix("s"), word.removesuffix("es"))):
        shape = "unit"
    else:
        shape = "size" if word in _SIZES else "compound" if "-" in word else "word"
    return word, shape, word[:4], word[-3:], word[-2:]
