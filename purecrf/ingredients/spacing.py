"""From tokens back to lines. The columns say whether tokens touch, which a list of them hides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice

from ..features.splitting import Span
from .lexicon import UNITS

_CLOSING, _OPENING, _LINKING = ",.;:)]%*!?'’\"”", "([“~#", "-–/"
_METRIC = ("g", "kg", "ml", "cm", "mm")
_MOST_SPACINGS = 512


def spacings(tokens: Sequence[str]) -> Iterator[tuple[str, list[Span]]]:
    """How people type these tokens: the usual way, then ways that differ in ever more gaps."""
    pairs = list(zip(tokens, tokens[1:]))
    usual = [_usually_touch(*pair) for pair in pairs]
    open_to_doubt = [gap for gap, pair in enumerate(pairs) if _goes_either_way(*pair)]
    counts = range(len(open_to_doubt) + 1)
    changes = chain.from_iterable(combinations(open_to_doubt, count) for count in counts)
    for changed in islice(changes, _MOST_SPACINGS):
        yield _line(tokens, [touch != (gap in changed) for gap, touch in enumerate(usual)])


def _usually_touch(before: str, token: str) -> bool:
    is_metric = before[-1].isnumeric() and token in _METRIC
    return is_metric or before in _OPENING + _LINKING or token in _CLOSING + _LINKING


def _goes_either_way(before: str, token: str) -> bool:
    """Each such gap could hide a real correction, so a rare slip, as in `a,b`, is not one."""
    if before[-1].isnumeric() and token[0].isalpha():
        return len(token) <= 2 or token.lower() in UNITS
    has_mark = not (before[-1].isalnum() and token[0].isalnum())
    return has_mark and before != ","


def _line(tokens: Sequence[str], touching: list[bool]) -> tuple[str, list[Span]]:
    line, spans = "", []
    for token, touches in zip(tokens, [True, *touching]):
        line += token if touches else f" {token}"
        spans.append((len(line) - len(token), len(line)))
    return line, spans
