"""The columns that the model's templates read: one row of them for each token."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..features.splitting import Span
from . import lexicon
from .lexer import kind_of

# Saved models name a column by its place here, so a new one goes at the end.
COLUMNS = (
    "word",  # lower case, without accents; most numbers become their shape
    "shape",  # unit, size, word, compound, number (in words), the lexer's kind, or the mark itself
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
    "kind",  # a finer shape: measure, container, noun, adjective, participle, link and so on
    "unit_before",  # the kind of the latest unit in the line
    "named",  # whether a noun has come: before this phrase, and before this token
    "noun_ahead",  # whether one is still to come in the phrase
)

LONGEST_WORD = 80  # more is not read, since a word is repeated in its neighbours' columns
_MARKS = frozenset(",;()")  # each is a phrase, and so is the run of tokens between two
_PLAIN_MARKS = str.maketrans("⁄∕\u2010–—−’‘“”[]{}×", "//----''\"\"()()x", "\u00ad")
_UNIT_KINDS = ("measure", "length", "container", "portion")
_SHORT_PLACES = {1: ["00"], 2: ["01", "10"], 3: ["02", "11", "20"]}


class Described(NamedTuple):
    """What depends on the token alone."""

    plain: str  # in lower case, without accents or spaces
    word: str  # as the model sees it
    shape: str
    kind: str
    letters: tuple[str, str, str]  # the prefix, suffix and ending


@lru_cache(maxsize=8192)
def describe(token: str) -> Described:
    letters = unicodedata.normalize("NFKD", token.casefold())
    if not letters.isascii():
        letters = "".join(c for c in letters if not unicodedata.combining(c))
    plain = letters.replace(" ", "").casefold().translate(_PLAIN_MARKS) or token
    shape = kind_of(token)
    if shape in ("word", "mark") and not plain.isdigit():
        word, shape, kind = lexicon.look_up("tbsp" if token == "T" else plain)
        if shape != "number":
            return Described(plain, word, shape, kind, (word[:4], word[-3:], word[-2:]))
    else:
        shape = "integer" if plain.isdigit() else shape  # a raised digit is a letter to `re`
        word = plain if plain in ("1", "2") else f"<{shape}>"
        kind = "digits" if shape in ("integer", "fraction", "decimal") else shape
    return Described(plain, word, shape, kind, (shape, shape, shape))


def rows_for(text: str, spans: Sequence[Span]) -> list[tuple[str, ...]]:
    """One row of COLUMNS for each token of a cleaned line."""
    tokens = [describe(text[start:end][:LONGEST_WORD]) for start, end in spans]
    _mark_portions(tokens)
    words = [token.word for token in tokens]
    measure = next((token.word for token in tokens if token.shape == "unit"), "-")
    rows: list[tuple[str, ...]] = []
    seen, previous_head, unit_before, noun_seen = 0, "^", "-", "0"
    noun_before_phrase = "0"
    for first, stop, depth, clause in _phrases(words):
        head, tail, link = words[first], words[stop - 1], "-"
        action = next(filter(lexicon.is_participle, words[first:stop]), "-")
        last_noun = stop - 1
        while last_noun >= first and tokens[last_noun].kind != "noun":
            last_noun -= 1
        if head in _MARKS:
            noun_before_phrase = noun_seen
        for i, place in enumerate(_places(stop - first), first):
            _, word, shape, kind, letters = tokens[i]
            joined = "joined" if i and spans[i - 1][1] == spans[i][0] else "apart"
            named, noun_ahead = noun_before_phrase + noun_seen, "01"[i < last_noun]
            in_phrase = joined, depth, clause, place, head, tail, link
            in_line = "0123"[seen], previous_head, action, measure
            by_kind = kind, unit_before, named, noun_ahead
            rows.append((word, shape, *letters, *in_phrase, *in_line, *by_kind))

            if kind == "link":
                link = word
            elif seen < 3 and depth == "0" and shape in ("word", "compound"):
                seen += 1
            if kind == "noun" and depth == "0":
                noun_seen = "1"
            elif kind in _UNIT_KINDS:
                unit_before = kind
        if head not in _MARKS:
            previous_head = head
    return rows


def _mark_portions(tokens: list[Described]) -> None:
    """Some words are units only where one can stand: "1 batch", but not "for serving"."""
    for i, token in enumerate(tokens):
        if token.word in lexicon.PORTIONS_IF_COUNTED and i:
            before = tokens[i - 1]
            if before.kind in ("digits", "number", "size") or before.word in lexicon.BEFORE_UNIT:
                tokens[i] = token._replace(shape="unit", kind="portion")


def _places(size: int) -> list[str]:
    """For each token of a phrase: how many come before it, and how many after, up to 2."""
    if size < 4:
        return _SHORT_PLACES[size]
    return ["02", "12", *["22"] * (size - 4), "21", "20"]


def _phrases(words: list[str]) -> Iterator[tuple[int, int, str, str]]:
    """The start, stop, depth and clause of each phrase. A bracket counts as inside itself."""
    start = depth = clause = 0
    for i, word in enumerate(words):
        if word in _MARKS or i + 1 == len(words) or words[i + 1] in _MARKS:  # it ends a phrase
            if word == "(":
                depth += 1
            yield start, i + 1, "012"[min(depth, 2)], "0123"[min(clause, 3)]
            start = i + 1
            if word == ")":
                depth = max(depth - 1, 0)
            elif word in (",", ";") and not depth:
                clause += 1
