"""Named sets of rules: ingredient-parser's releases, and schemes read from label names."""

from __future__ import annotations

from collections.abc import Sequence

from ..chunks import ReadAs, Scheme, scheme_of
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


Roles = dict[str, tuple[str, str]]  # label -> (B, I, E, S or O, the chunk's type)


def _roles(labels: Sequence[str], read_as: ReadAs) -> Roles:
    parts = scheme_of(tuple(labels), read_as).parts
    if not any(part.is_chunk for part in parts):
        # To ask for a preset is to say that B and I are chunk labels, whatever stands beside them.
        parts = list(map(Scheme(("B", "B-X"), read_as).part, labels))
    return {y: part[:2] if part.is_chunk else ("O", "") for y, part in zip(labels, parts)}


def _bio(roles: Roles) -> Rules:
    """I-X comes only right after B-X or I-X."""
    inside = [label for label in roles if roles[label][0] == "I"]
    if not any(role == "B" for role, _ in roles.values()):
        raise ConstraintError("the model has no labels such as B-X and I-X; see --read-as")
    forbid = {
        label: [after for after in inside if role not in "BI" or roles[after][1] != kind]
        for label, (role, kind) in roles.items()
    }
    return {"forbid": forbid, "not_first": inside}


def _bioes(roles: Roles) -> Rules:
    """A chunk is S-X alone, or B-X, any number of I-X, and E-X."""
    if not any(role in "ES" for role, _ in roles.values()):
        raise ConstraintError("the model has no labels such as E-X, L-X, S-X or U-X; try bio")
    continuing = [label for label in roles if roles[label][0] in "IE"]
    unfinished = [label for label in roles if roles[label][0] in "BI"]
    forbid = dict.fromkeys(roles, continuing)
    for label in unfinished:
        legal = [("I", roles[label][1]), ("E", roles[label][1])]
        forbid[label] = [after for after in roles if roles[after] not in legal]
    return {"forbid": forbid, "not_first": continuing, "not_last": unfinished}


_CHUNKS = {"bio": _bio, "bioes": _bioes, "bilou": _bioes, "bmes": _bioes}
NAMES = ("none", *_CHUNKS, "contiguous", *INGREDIENT)


def preset(name: str, labels: Sequence[str], read_as: ReadAs) -> Rules:
    if name in _CHUNKS:
        return _CHUNKS[name](_roles(labels, read_as))
    return {"none": {}, "contiguous": {"contiguous": list(labels)}, **INGREDIENT}[name]
