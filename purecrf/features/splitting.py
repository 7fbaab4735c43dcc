"""The general tokenizers. Model files name them, so what they do must never change."""

from __future__ import annotations

import re
from collections.abc import Iterator
from unicodedata import category

Span = tuple[int, int]

_CHARACTER = re.compile(r"[^ \t\n\r\f\v]")  # other spaces, such as U+3000, are tokens to CRF++
_NOT_SPACE = re.compile(r"\S+")
_PIECE = re.compile(r"\w+|\S")
_JOINERS = "\xad\u200c\u200d"  # invisible, inside hyphenated text, Persian words and emoji


def characters(text: str) -> Iterator[Span]:
    return (match.span() for match in _CHARACTER.finditer(text))


def whitespace(text: str) -> Iterator[Span]:
    return (match.span() for match in _NOT_SPACE.finditer(text))


def words(text: str) -> Iterator[Span]:
    """Words and numbers such as don't, e-mail and 1,000.5. Any other mark is a token alone."""
    start = end = 0
    for match in _PIECE.finditer(text):
        if match.start() != end or not (end and _joins(text, start, end)):
            if end:
                yield start, end
            start = match.start()
        end = match.end()
    if end:
        yield start, end


def _joins(text: str, start: int, end: int) -> bool:
    """Whether the token text[start:end] goes on into the character after it."""
    before, here, after = text[end - 1], text[end], text[end + 1 : end + 2]
    if category(here).startswith("M"):  # an accent or a vowel sign, which \w does not match
        return True
    if here in _JOINERS or before == "\u200d":
        return True
    if not _is_word(text[start]):
        return False
    if here in "-'’":
        return _is_word(after)
    if here in ".,":
        return before.isdigit() and after.isdigit()
    return _is_word(here)


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"
