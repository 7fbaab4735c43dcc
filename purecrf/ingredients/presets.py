"""The rules of ingredient-parser's releases.

Searched greedily, they give the labels of its `predict_sequence`, except that purecrf:

- reads {"k": 3} as the attribute k with the value 3, so pass "3" to get k:3;
- refuses a value of None, and rules that name a label which the model lacks;
- counts a repeated attribute twice, and adds float weights in float64;
- applies the I_NAME_TOK rule even when B_NAME_TOK has id 0;
- does not relabel names afterwards, as `tag_from_features` does.
"""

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
