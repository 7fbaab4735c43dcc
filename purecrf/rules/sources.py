"""What a `constraints` argument means: presets, rules dicts, rules files, and lists of them."""

from __future__ import annotations

import os
from typing import Any

from .. import limits
from ..chunks import ReadAs
from ..errors import ConstraintError, brief, unknown
from ..model import Model
from . import presets
from .automata import Automaton
from .language import Rules, merged, normalized


def gather(constraints: Any, model: Model, read_as: ReadAs) -> tuple[Rules, list[Automaton], str]:
    """All the rules as one checked dict, the user's own automata, and the default search."""
    if constraints is None:
        constraints = "stored"
    parts = list(constraints) if isinstance(constraints, (list, tuple)) else [constraints]
    custom = [part for part in parts if isinstance(part, Automaton)]
    rules = merged(
        _rules(part, model, read_as) for part in parts if not isinstance(part, Automaton)
    )
    greedy = parts and all(isinstance(part, str) and part in presets.INGREDIENT for part in parts)
    return rules, custom, "greedy" if greedy else "exact"


def _rules(part: Any, model: Model, read_as: ReadAs) -> Rules:
    if isinstance(part, dict):
        return normalized(part, model.labels)
    if not isinstance(part, (str, os.PathLike)) or "\0" in os.fsdecode(part):
        raise ConstraintError(
            f"constraints are a preset, a rules dict, a path or an Automaton, not {brief(part)}"
        )
    source = os.fsdecode(part)
    try:
        if part == "stored":
            source = "the model's rules"
            return normalized(model.rules or {}, model.labels)
        if part in presets.NAMES:
            return normalized(presets.preset(source, model.labels, read_as), model.labels)
        return normalized(read_rules(source), model.labels)
    except ConstraintError as error:
        raise ConstraintError(f"{source}: {error}") from None


def read_rules(path: str) -> Any:
    import json

    if not os.path.exists(path):
        cause = unknown("preset", path, (*presets.NAMES, "stored"))
        raise ConstraintError(f"no such rules file, and {cause}")
    if os.path.getsize(path) > limits.MODEL_BYTES:
        raise ConstraintError(f"the file is past the limit of {limits.MODEL_BYTES >> 20} MiB")
    with open(path, "rb") as file:
        try:
            return json.loads(file.read(), object_pairs_hook=_without_repeats)
        except ConstraintError:
            raise
        except (ValueError, RecursionError) as error:
            raise ConstraintError(f"malformed JSON: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of a repeated key, and so drop a rule without a word."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ConstraintError(f"the key {brief(key)} appears twice")
        table[key] = value
    return table
