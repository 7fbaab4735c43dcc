"""From tokens back to a line, spaced as people usually type it.

The bundled model reads no spacing. Models of 0.3 and before read whether tokens touch, so for them
this is a guess, which `jsonl` avoids.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..features.splitting import Span

_CLOSING, _OPENING, _LINKING = ",.;:)]%*!?'’\"”", "([“~#", "-–/"
_METRIC = ("g", "kg", "ml", "cm", "mm")


def usual_line(tokens: Sequence[str]) -> tuple[str, list[Span]]:
    line, spans = "", []
    for before, token in zip(["", *tokens], tokens):
        line += f" {token}" if before and not _usually_touch(before, token) else token
        spans.append((len(line) - len(token), len(line)))
    return line, spans


def _usually_touch(before: str, token: str) -> bool:
    is_metric = before[-1].isnumeric() and token in _METRIC
    return is_metric or before in _OPENING + _LINKING or token in _CLOSING + _LINKING
