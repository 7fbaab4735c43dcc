"""The rules of ingredient-parser's releases."""

from __future__ import annotations

from typing import Any

_B, _I, _SEP, _VAR, _MOD = "B_NAME_TOK", "I_NAME_TOK", "NAME_SEP", "NAME_VAR", "NAME_MOD"
_I_NEEDS_B = {"label": _I, "after": [_B], "reset": [_SEP]}
_SEP_NEEDS_NAME = {"label": _SEP, "after": [_B, _VAR, _MOD]}
_BANNED_PAIRS = {
    _B: [_MOD, _VAR],
    _I: [_MOD],
    _MOD: [_I, "PURPOSE", "QTY", "UNIT"],
    _SEP: [_I, _SEP, "PURPOSE"],
    _VAR: [_I, _MOD, "COMMENT", "PURPOSE", "QTY", "UNIT"],
    "QTY": [_SEP, "PURPOSE"],
    "PURPOSE": [_B, _I, _SEP, _VAR, _MOD, "PREP", "QTY", "SIZE", "UNIT"],
}

# These reproduce the releases they are named after, so their default search is greedy.
INGREDIENT: dict[str, dict[str, Any]] = {
    "ingredient-2.7": {"history": [_I_NEEDS_B]},
    "ingredient-2.8": {"history": [_I_NEEDS_B], "forbid": _BANNED_PAIRS},
    "ingredient-2.10": {"history": [_I_NEEDS_B, _SEP_NEEDS_NAME], "forbid": _BANNED_PAIRS},
}
