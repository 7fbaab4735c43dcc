"""From tokens back to lines. The columns say whether tokens touch, which a list of them hides."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from . import kinds

_CLOSING, _OPENING, _LINKING = ",.;:)]%*!?'’\"”", "([“~#", "-–/"


def spacings(tokens: Sequence[str]) -> list[str]:
    """The ways in which the line may have been typed: `2-3 g`, `2 - 3 g`, `2-3g` and `2 - 3g`."""
    lines = []
    for joins_links, joins_units in product((True, False), (False, True)):
        line = tokens[0]
        for before, token in zip(tokens, tokens[1:]):
            is_link = before in _LINKING or token in _LINKING
            is_measure = before[-1].isnumeric() and kinds.is_measure(token.lower())
            touches = before in _OPENING or token in _CLOSING
            touches |= (joins_links and is_link) or (joins_units and is_measure)
            line += token if touches else f" {token}"
        lines.append(line)
    return list(dict.fromkeys(lines))
