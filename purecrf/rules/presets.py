"""Named sets of rules: ingredient-parser's releases, and schemes read from label names."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..chunks import chunk_role
from ..errors import ConstraintError
from .language import Rules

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
INGREDIENT: dict[str, Rules] = {
    "ingredient-2.7": {"history": [_I_NEEDS_B]},
    "ingredient-2.8": {"history": [_I_NEEDS_B], "forbid": _BANNED_PAIRS},
    "ingredient-2.10": {"history": [_I_NEEDS_B, _SEP_NEEDS_NAME], "forbid": _BANNED_PAIRS},
}


def _bio(labels: Sequence[str]) -> Rules:
    """I-X comes only right after B-X or I-X."""
    roles = {label: chunk_role(label) for label in labels}
    inside = [label for label in labels if label[:1] == "I" and roles[label][0] == "I"]
    if not any(role == "B" for role, _ in roles.values()):
        raise ConstraintError("the model has no labels such as B-X and I-X")
    forbid = {
        label: [after for after in inside if role not in "BI" or roles[after][1] != kind]
        for label, (role, kind) in roles.items()
    }
    return {"forbid": forbid, "not_first": inside}


def _bioes(labels: Sequence[str]) -> Rules:
    """A chunk is S-X alone, or B-X, any number of I-X, and E-X."""
    roles = {label: chunk_role(label) for label in labels}
    if not any(role in "ES" for role, _ in roles.values()):
        raise ConstraintError("the model has no labels such as E-X, L-X, S-X or U-X; try bio")
    for label in labels:
        if label[:1] in "BIM" and label[1:2].isdigit():
            raise ConstraintError(f"{label} has no place in this scheme; write a rules file")
    continuing = [label for label in labels if roles[label][0] in "IE"]
    unfinished = [label for label in labels if roles[label][0] in "BI"]
    forbid = dict.fromkeys(labels, continuing)
    for label in unfinished:
        legal = [("I", roles[label][1]), ("E", roles[label][1])]
        forbid[label] = [after for after in labels if roles[after] not in legal]
    return {"forbid": forbid, "not_first": continuing, "not_last": unfinished}


SCHEMES: dict[str, Callable[[Sequence[str]], Rules]] = {
    "none": lambda labels: {},
    "bio": _bio,
    "bioes": _bioes,
    "bilou": _bioes,
    "bmes": _bioes,
    "contiguous": lambda labels: {"contiguous": list(labels)},
}
NAMES = (*SCHEMES, *INGREDIENT)


def preset(name: str, labels: Sequence[str]) -> Rules:
    return INGREDIENT[name] if name in INGREDIENT else SCHEMES[name](labels)
