"""The rule language: a JSON-shaped dict, checked and compiled. See docs/rules.md."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .. import limits
from ..core import Rule, read_rules
from ..decoding.entities import ReadAs, Scheme, scheme_of
from ..errors import ConstraintError, brief, unknown
from ..model import Model
from .automata import Automaton

Rules = dict[str, Any]

VERSION = 1
_LABEL_LISTS = ("not_first", "not_last", "contiguous")
_RECORDS = {"history": ("label", "after", "reset"), "obligation": ("label", "followed_by")}
_KINDS = ("forbid", "not_first", "not_last", *_RECORDS, "at_least_one", "contiguous")


def normalized(rules: Any, labels: Sequence[str]) -> Rules:
    """A checked copy of the rules, in which each set of labels is a list and nothing is empty."""
    _check_keys(rules, (*_KINDS, "version", "comment"), "the rules")
    if rules.get("version", VERSION) != VERSION:
        raise ConstraintError(
            f"the rules have version {brief(rules['version'])}, "
            f"but this purecrf reads version {VERSION}"
        )
    known = set(labels)

    def names(value: Any, where: str, *, may_be_empty: bool = True) -> list[str]:
        listed = [value] if isinstance(value, str) else _list(value, where)
        for name in listed:
            if not isinstance(name, str) or name not in known:
                raise ConstraintError(f"{where}: {unknown('label', name, labels)}")
        if not listed and not may_be_empty:
            raise ConstraintError(f"{where} needs at least one label")
        return list(dict.fromkeys(listed))

    def record(value: Any, fields: tuple[str, ...], where: str) -> Rules:
        _check_keys(value, fields, where)
        return {
            field: names(value.get(field, []), f"{where}.{field}", may_be_empty=field == "reset")
            for field in fields
        }

    forbid = rules.get("forbid", {})
    if not isinstance(forbid, dict):
        raise ConstraintError("forbid must map a label to those that may not follow it")
    result: Rules = {
        "forbid": {
            label: banned
            for label in names(list(forbid), "forbid")
            if (banned := names(forbid[label], f"forbid.{label}"))
        }
    }
    for key in _LABEL_LISTS:
        result[key] = names(rules.get(key, []), key)
    for key, fields in _RECORDS.items():
        records = enumerate(_list(rules.get(key, []), key))
        result[key] = [record(value, fields, f"{key}[{i}]") for i, value in records]
    groups = _list(rules.get("at_least_one", []), "at_least_one")
    if groups and all(isinstance(group, str) for group in groups):
        groups = [groups]
    result["at_least_one"] = [
        names(group, f"at_least_one[{i}]", may_be_empty=False) for i, group in enumerate(groups)
    ]
    return {key: value for key, value in result.items() if value}


def merged(many: Iterable[Rules]) -> Rules:
    """One set of normalized rules that asks for all that several do."""
    total: Rules = {}
    for rules in many:
        for key, value in rules.items():
            if key == "forbid":
                table = total.setdefault(key, {})
                for label, banned in value.items():
                    table[label] = list(dict.fromkeys([*table.get(label, []), *banned]))
            else:
                known = total.get(key, [])
                total[key] = known + [entry for entry in value if entry not in known]
    return total


def compiled(rules: Rules, labels: Sequence[str]) -> Iterator[Automaton]:
    """An automaton for each normalized rule, named as errors and explanations show it."""
    for kind in _KINDS:
        if kind in rules:
            own = read_rules({kind: rules[kind]}, labels)
            yield from map(_automaton, own, _names(kind, rules[kind]))


def _automaton(rule: Rule, name: str) -> Automaton:
    always_ends = rule.may_end(0) and rule.may_end(1)
    automaton = Automaton(0, rule.step, None if always_ends else rule.may_end, name)
    if rule.kind == "forbid":
        automaton.banned_after = min(rule.labels), rule.others
    elif rule.kind == "contiguous":
        automaton.one_run_of = min(rule.labels)
    return automaton


def _names(kind: str, value: Any) -> Iterator[str]:
    """A name for each rule of one kind."""
    if kind == "forbid":
        yield from (f"forbid({_any_of(banned)} right after {y})" for y, banned in value.items())
    elif kind == "history":
        for rule in value:
            since = f" since the last {_any_of(rule['reset'])}" if rule["reset"] else " before it"
            yield f"history({_any_of(rule['label'])} needs {_any_of(rule['after'])}{since})"
    elif kind == "obligation":
        for rule in value:
            yield f"{kind}({_any_of(rule['label'])} needs {_any_of(rule['followed_by'])} after it)"
    elif kind == "at_least_one":
        yield from (f"at_least_one({_any_of(group)})" for group in value)
    elif kind == "contiguous":
        yield from (f"contiguous({label})" for label in value)
    else:
        yield f"{kind}({_any_of(value)})"


def _any_of(names: list[str]) -> str:
    shown = " or ".join(names[:6])
    return f"{shown} or {len(names) - 6} more" if len(names) > 6 else shown


def _list(value: Any, where: str) -> list[Any]:
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    if not isinstance(value, (list, tuple)):
        raise ConstraintError(f"{where} must be a list, not {brief(value)}")
    return list(value)


def _check_keys(value: Any, keys: tuple[str, ...], where: str) -> None:
    if not isinstance(value, dict):
        raise ConstraintError(f"{where} must be an object, not {brief(value)}")
    for key in value:
        if key not in keys:
            raise ConstraintError(f"in {where}: {unknown('key', key, keys)}")


# ---- Named sets of rules: ingredient-parser's releases, and schemes read from label names.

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


def _check_reachable(roles: Roles, ways: Sequence[str], needed: str) -> None:
    """Each of `ways` is roles that are enough to spell a chunk. Every type must have one."""
    known = set(roles.values())
    for label, (role, kind) in roles.items():
        if role != "O" and not any(all((r, kind) in known for r in way) for way in ways):
            raise ConstraintError(
                f"no entity could have the label {brief(label)}, since its type lacks {needed}; "
                "the labels follow another scheme, so leave this preset out, or see --read-as"
            )


def _bio(roles: Roles) -> Rules:
    """I-X comes only right after B-X or I-X."""
    inside = [label for label in roles if roles[label][0] == "I"]
    if not any(role == "B" for role, _ in roles.values()):
        raise ConstraintError("the model has no labels such as B-X and I-X; see --read-as")
    _check_reachable(roles, ("B", "E", "S"), "a B label")
    forbid = {
        label: [after for after in inside if role not in "BI" or roles[after][1] != kind]
        for label, (role, kind) in roles.items()
    }
    return {"forbid": forbid, "not_first": inside}


def _bioes(roles: Roles) -> Rules:
    """A chunk is S-X alone, or B-X, any number of I-X, and E-X."""
    if not any(role in "ES" for role, _ in roles.values()):
        raise ConstraintError("the model has no labels such as E-X, L-X, S-X or U-X; try bio")
    _check_reachable(roles, ("S", "BE"), "an S label, or both a B and an E")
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


def gather(constraints: Any, model: Model, read_as: ReadAs) -> tuple[Rules, list[Automaton], str]:
    """All the rules as one checked dict, the user's own automata, and the default search."""
    if constraints is None:
        constraints = "stored"
    parts = list(constraints) if isinstance(constraints, (list, tuple)) else [constraints]
    custom = [part for part in parts if isinstance(part, Automaton)]
    rules = merged(
        _rules(part, model, read_as) for part in parts if not isinstance(part, Automaton)
    )
    greedy = parts and all(isinstance(part, str) and part in INGREDIENT for part in parts)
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
        if part in PRESETS:
            return normalized(preset(source, model.labels, read_as), model.labels)
        return normalized(read_rules_file(source), model.labels)
    except ConstraintError as error:
        raise ConstraintError(f"{source}: {error}") from None


def read_rules_file(path: str) -> Any:
    import json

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


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of a repeated key, and so drop a rule without a word."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ConstraintError(f"the key {brief(key)} appears twice")
        table[key] = value
    return table
