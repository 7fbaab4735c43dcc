"""Where rules come from, and how they are spelt and named. core/ reads their language."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from typing import Any

from .. import limits
from ..core.rules import Rule, read_rules
from ..decoding.entities import ReadAs, Scheme, scheme_of
from ..errors import ConstraintError, brief, unknown
from ..ingredients.presets import INGREDIENT
from ..model import Model
from .automata import AnyRule, Automaton, CustomRule

Rules = dict[str, Any]

VERSION = 1
_RECORDS = {"history": ("label", "after", "reset"), "obligation": ("label", "followed_by")}
_KINDS = ("forbid", "not_first", "not_last", *_RECORDS, "at_least_one", "contiguous")


def checked_rules(rules: object, labels: Sequence[str]) -> list[Rule]:
    """What core reads in a rules dict. In Python, one may have tuples and sets for lists."""
    try:
        return read_rules(json.loads(json.dumps(rules, default=sorted)), labels)
    except (TypeError, ValueError, RecursionError) as error:
        raise ConstraintError(str(error)) from None


def as_dict(rules: Iterable[Rule], labels: Sequence[str]) -> Rules:
    """One rules dict that asks for all that these do, in one spelling, and nothing twice."""
    by_kind: dict[str, list[Rule]] = {kind: [] for kind in _KINDS}
    for rule in dict.fromkeys(rules):
        by_kind[rule.kind].append(rule)

    def names(*groups: frozenset[int]) -> list[str]:
        return [labels[y] for y in sorted(frozenset[int]().union(*groups))]

    banned: dict[str, list[frozenset[int]]] = {}
    for rule in by_kind["forbid"]:
        if rule.others:
            banned.setdefault(labels[min(rule.labels)], []).append(rule.others)
    spelt: Rules = {kind: names(*[rule.labels for rule in by_kind[kind]]) for kind in _KINDS}
    spelt["forbid"] = {label: names(*groups) for label, groups in banned.items()}
    spelt["at_least_one"] = [names(rule.labels) for rule in by_kind["at_least_one"]]
    for kind, keys in _RECORDS.items():
        spelt[kind] = [dict(zip(keys, map(names, rule[1:]))) for rule in by_kind[kind]]
    return {kind: value for kind, value in spelt.items() if value}


def name_of(rule: AnyRule, labels: Sequence[str]) -> str:
    """The rule as errors and explanations show it."""
    if isinstance(rule, CustomRule):
        return rule.automaton.name

    def any_of(group: frozenset[int]) -> str:
        shown = " or ".join(labels[y] for y in sorted(group)[:6])
        return f"{shown} or {len(group) - 6} more" if len(group) > 6 else shown

    subject, others, reset = map(any_of, rule[1:])
    since = f"since the last {reset}" if reset else "before it"
    phrases = {
        "forbid": f"{others} right after {subject}",
        "history": f"{subject} needs {others} {since}",
        "obligation": f"{subject} needs {others} after it",
    }
    return f"{rule.kind}({phrases.get(rule.kind, subject)})"


Roles = dict[str, tuple[str, str]]  # label -> (B, I, E, S or O, the chunk's type)


def _roles(labels: Sequence[str], read_as: ReadAs) -> Roles:
    parts = scheme_of(tuple(labels), read_as).parts
    if not any(part.is_chunk for part in parts):
        # To ask for a preset is to say that B and I are chunk labels, whatever stands beside them.
        parts = list(map(Scheme(("B", "B-X"), read_as).part, labels))
    return {y: part[:2] if part.is_chunk else ("O", "") for y, part in zip(labels, parts)}


def _check_reachable(roles: Roles, ways: Sequence[str], needed: str) -> None:
    """Each of `ways` is roles that are enough to spell a chunk. Every label must be in one."""
    known = set(roles.values())
    for label, (role, kind) in roles.items():
        own = [way for way in ways if role in way]
        if own and not any(all((r, kind) in known for r in way) for way in own):
            raise ConstraintError(
                f"no entity could have the label {brief(label)}, since its type lacks {needed}; "
                "the labels follow another scheme, so leave this preset out, or see --read-as"
            )


def _bio(roles: Roles) -> Rules:
    """I-X comes only right after B-X or I-X."""
    inside = [label for label in roles if roles[label][0] == "I"]
    if not any(role == "B" for role, _ in roles.values()):
        raise ConstraintError("the model has no labels such as B-X and I-X; see --read-as")
    _check_reachable(roles, ("B", "BI", "E", "S"), "a B label")
    forbid = {
        label: [after for after in inside if role not in "BI" or roles[after][1] != kind]
        for label, (role, kind) in roles.items()
    }
    return {"forbid": forbid, "not_first": inside}


def _bioes(roles: Roles) -> Rules:
    """A chunk is S-X alone, or B-X, any number of I-X, and E-X."""
    if not any(role in "ES" for role, _ in roles.values()):
        raise ConstraintError("the model has no labels such as E-X, L-X, S-X or U-X; try bio")
    _check_reachable(roles, ("S", "BE", "BIE"), "a B or an E label")
    continuing = [label for label in roles if roles[label][0] in "IE"]
    unfinished = [label for label in roles if roles[label][0] in "BI"]
    forbid = dict.fromkeys(roles, continuing)
    for label in unfinished:
        legal = [("I", roles[label][1]), ("E", roles[label][1])]
        forbid[label] = [after for after in roles if roles[after] not in legal]
    return {"forbid": forbid, "not_first": continuing, "not_last": unfinished}


_CHUNKS = {"bio": _bio, "bioes": _bioes, "bilou": _bioes, "bmes": _bioes}
PRESETS = ("none", *_CHUNKS, "contiguous", *INGREDIENT)


def preset(name: str, labels: Sequence[str], read_as: ReadAs) -> Rules:
    if name in _CHUNKS:
        return _CHUNKS[name](_roles(labels, read_as))
    return {"none": {}, "contiguous": {"contiguous": list(labels)}, **INGREDIENT}[name]


# ---- What a `constraints` argument means: presets, rules dicts, rules files, and lists of them.


def gather(
    constraints: object, model: Model, read_as: ReadAs
) -> tuple[Rules, list[Automaton], str]:
    """All the rules as one checked dict, the user's own automata, and the default search."""
    if constraints is None:
        constraints = "stored"
    parts = list(constraints) if isinstance(constraints, (list, tuple)) else [constraints]
    custom = [part for part in parts if isinstance(part, Automaton)]
    named = [part for part in parts if not isinstance(part, Automaton)]
    rules = as_dict((rule for part in named for rule in _rules(part, model, read_as)), model.labels)
    greedy = parts and all(isinstance(part, str) and part in INGREDIENT for part in parts)
    return rules, custom, "greedy" if greedy else "exact"


def _rules(part: object, model: Model, read_as: ReadAs) -> list[Rule]:
    if isinstance(part, dict):
        return checked_rules(part, model.labels)
    if not isinstance(part, (str, os.PathLike)) or "\0" in os.fsdecode(part):
        raise ConstraintError(
            f"constraints are a preset, a rules dict, a path or an Automaton, not {brief(part)}"
        )
    source = os.fsdecode(part)
    try:
        if part == "stored":
            source = "the model's rules"
            return checked_rules(model.rules or {}, model.labels)
        if part in PRESETS:
            return checked_rules(preset(source, model.labels, read_as), model.labels)
        return checked_rules(read_rules_file(source), model.labels)
    except ConstraintError as error:
        raise ConstraintError(f"{source}: {error}") from None


def read_rules_file(path: str) -> object:
    if not os.path.exists(path):
        cause = unknown("preset", path, (*PRESETS, "stored"))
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


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """JSON would keep the last of a repeated key, and so drop a rule without a word."""
    table: dict[str, object] = {}
    for key, value in pairs:
        if key in table:
            raise ConstraintError(f"the key {brief(key)} appears twice")
        table[key] = value
    return table
