"""Wapiti's small language of regular expressions, on bytes.

An expression comes from an untrusted file, and backtracking, as `re` does it, can take exponential
time. This takes time in proportion to the expression's length times the text's. Only where
there are few ways to backtrack is the work left to `re`, which is quicker.
"""

from __future__ import annotations

import re
import string
from collections.abc import Callable
from functools import lru_cache, partial
from math import inf
from typing import NamedTuple

from ..errors import ModelError, brief

_EVERY_BYTE = frozenset(range(256))
_CLASSES = {
    b"a": string.ascii_letters,
    b"d": string.digits,
    b"l": string.ascii_lowercase,
    b"p": string.punctuation,
    b"s": string.whitespace,
    b"u": string.ascii_uppercase,
    b"w": string.ascii_letters + string.digits,
}
_ATOM = re.compile(rb"(\\.|[^\\*?])([*?]?)", re.DOTALL)
_MOST_WAYS = 256  # that `re` may have to try, from each byte


class Expression(NamedTuple):
    at_start: bool
    atoms: list[tuple[frozenset[int], bytes]]  # (the bytes that it accepts, "", "?" or "*")
    at_end: bool


@lru_cache(maxsize=1024)
def compiled(text: bytes) -> Expression:
    body = text.removeprefix(b"^")
    atoms = _ATOM.findall(body)
    if b"".join(map(b"".join, atoms)) != body:
        raise ModelError(f"the expression {brief(text)} has a stray *, ? or backslash")
    at_end = atoms[-1:] == [(b"$", b"")]
    atoms = atoms[:-1] if at_end else atoms
    return Expression(body != text, [(_accepted(atom), repeat) for atom, repeat in atoms], at_end)


@lru_cache(maxsize=512)
def _accepted(atom: bytes) -> frozenset[int]:
    if atom == b".":
        return _EVERY_BYTE
    letter = atom[1:]
    if letter.lower() not in _CLASSES:
        return frozenset(atom[-1:])
    members = frozenset(_CLASSES[letter.lower()].encode())
    return members if letter.islower() else _EVERY_BYTE - members


def searcher(text: bytes) -> Callable[[bytes], bytes | None]:
    """A function that gives what `search` does for this expression."""
    expression = at_start, atoms, at_end = compiled(text)
    repeats = [repeat for _, repeat in atoms]
    ways, stars = 2 ** repeats.count(b"?"), repeats.count(b"*")
    if ways > _MOST_WAYS or stars > 1 or len(atoms) > 32:
        return partial(search, expression)
    body = b"".join(
        b"[%s]%s" % (re.escape(bytes(sorted(accepted))), repeat.replace(b"*", b"*?"))
        for accepted, repeat in atoms
    )
    pattern = re.compile(rb"\A" * at_start + body + rb"\Z" * at_end)
    return partial(_search_by_re, expression, pattern, _MOST_WAYS // ways if stars else inf)


def _search_by_re(
    expression: Expression, pattern: re.Pattern[bytes], longest: float, text: bytes
) -> bytes | None:
    if len(text) > longest:  # a star can stop at any byte
        return search(expression, text)
    match = pattern.search(text)
    return match[0] if match else None


def search(expression: Expression, text: bytes) -> bytes | None:
    """The leftmost match. In Wapiti, `?` takes a byte if it can, and `*` as few as it can."""
    at_start, atoms, at_end = expression
    size = len(text)
    # can[i][k] says whether the atoms from i on can match from byte k on:
    #   once  text[k] is accepted, and can[i + 1][k + 1]
    #   ?     the same, or can[i + 1][k]
    #   *     text[k] is accepted and can[i][k + 1], or can[i + 1][k]
    can = [bytearray([not at_end] * size + [True])]
    for accepted, repeat in reversed(atoms):
        later = can[-1]
        row = later.copy() if repeat else bytearray(size + 1)
        after_a_byte = row if repeat == b"*" else later
        for k in range(size - 1, -1, -1):
            if text[k] in accepted and after_a_byte[k + 1]:
                row[k] = True
        can.append(row)
    can.reverse()

    start = end = can[0].find(True)
    if start < 0 or (at_start and start > 0):
        return None
    for (accepted, repeat), later in zip(atoms, can[1:]):
        if repeat == b"*":
            end = later.find(True, end)
        elif end < size and text[end] in accepted and later[end + 1]:
            end += 1
    return text[start:end]
