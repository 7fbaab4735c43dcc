"""The rule language: a JSON-shaped dict, checked and compiled. See docs/rules.md."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..core import Rule, read_rules
from ..errors import ConstraintError, brief, unknown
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
