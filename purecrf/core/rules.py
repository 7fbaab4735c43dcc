"""Rules, which say which paths are legal. Only a JSON model can store them.

A rule reads a path label by label, and keeps a small number as its state. That is all
that it remembers of the labels so far, which is what lets Viterbi obey it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .basics import Path, brief
from .json_model import check_keys, checked


class Rule(NamedTuple):
    """Its state starts at 0. For each kind, `step` says what the other states mean."""

    kind: str
    labels: frozenset[int]  # those that the rule is about
    others: frozenset[int] = frozenset()  # those that are banned, or needed
    reset: frozenset[int] = frozenset()

    def step(self, state: int, y: int) -> int | None:
        """The state after label y, or None if y is illegal here."""
        kind = self.kind
        is_subject = y in self.labels

        if kind == "forbid":
            # None of `others` may directly follow `labels`. 1: one of those just came.
            if state == 1 and y in self.others:
                return None
            return 1 if is_subject else 0

        if kind == "not_first":
            # `labels` may not start the path. 1: the first label is behind us.
            if state == 0 and is_subject:
                return None
            return 1

        if kind == "not_last":
            # `labels` may not end the path. 1: one of them just came.
            return 1 if is_subject else 0

        if kind == "history":
            # `labels` need one of `others` before them, with none of `reset` between.
            # 1: that is so now.
            if state == 0 and is_subject:
                return None
            if y in self.others:
                return 1
            return 0 if y in self.reset else state

        if kind == "obligation":
            # `labels` need one of `others` after them. 1: one is still waiting.
            if is_subject:
                return 1
            return 0 if y in self.others else state

        if kind == "at_least_one":
            # One of `labels` must come. 1: it has.
            return 1 if is_subject else state

        # "contiguous": the label may form only one run. 1: in that run. 2: it is over.
        if is_subject:
            return None if state == 2 else 1
        return 0 if state == 0 else 2

    def may_end(self, state: int) -> bool:
        if self.kind == "at_least_one":
            return state == 1
        if self.kind in ("not_last", "obligation"):
            return state == 0
        return True

    def allows(self, path: Path) -> bool:
        state = 0
        for y in path:
            after = self.step(state, y)
            if after is None:
                return False
            state = after
        return not path or self.may_end(state)


def read_rules(rules: object, labels: Sequence[str]) -> list[Rule]:
    """The rule language is a dict from each kind of rule to the rules of that kind."""
    ids = {label: y for y, label in enumerate(labels)}
    found: list[Rule] = []
    for kind, value in checked(rules, dict, "the rules").items():
        if kind != "comment" and (kind, value) != ("version", 1):
            found += rules_of_kind(kind, value, ids)
    return found


def rules_of_kind(kind: str, value: Any, ids: dict[str, int]) -> Iterator[Rule]:
    if kind == "forbid":  # {"A": ["B", "C"], ...}
        for label, banned in checked(value, dict, "the rule forbid").items():
            yield Rule(kind, group(label, ids, kind), group(banned, ids, kind))

    elif kind in ("not_first", "not_last"):  # ["A", "B"]
        yield Rule(kind, group(value, ids, kind))

    elif kind in ("history", "obligation"):  # [{"label": "A", "after": ["B"]}, ...]
        other = "after" if kind == "history" else "followed_by"
        keys = {"label", other, "reset"} if kind == "history" else {"label", other}
        for rule in listed(value, kind):
            checked(rule, dict, f"each rule in {kind}")
            check_keys(rule, keys, f"the rule {kind}")
            labels = some(rule.get("label", []), ids, f"{kind}.label")
            others = some(rule.get(other, []), ids, f"{kind}.{other}")
            reset = group(rule.get("reset", []), ids, f"{kind}.reset")
            yield Rule(kind, labels, others, reset)

    elif kind == "at_least_one":  # [["A", "B"], ...], or one such group alone
        groups = listed(value, kind)
        if groups and all(isinstance(one, str) for one in groups):
            groups = [groups]
        for one in groups:
            yield Rule(kind, some(one, ids, kind))

    elif kind == "contiguous":  # ["A", "B"], which is a rule for each
        for y in sorted(group(value, ids, kind)):
            yield Rule(kind, frozenset([y]))

    else:
        found = f"{brief(kind)}: {brief(value)}"
        raise ValueError(f"the rules have {found}, which is unknown here")


def group(value: object, ids: dict[str, int], where: str) -> frozenset[int]:
    """The ids of a label, or of a list of them."""
    names = listed(value, where)
    for name in names:
        if not isinstance(name, str) or name not in ids:
            raise ValueError(f"the rule {where} has the unknown label {brief(name)}")
    return frozenset(ids[name] for name in names)


def some(value: object, ids: dict[str, int], where: str) -> frozenset[int]:
    """A group that may not be empty."""
    labels = group(value, ids, where)
    if not labels:
        raise ValueError(f"the rule {where} needs at least one label")
    return labels


def listed(value: object, where: str) -> list[Any]:
    if isinstance(value, str):
        return [value]
    return list(checked(value, list, f"the rule {where}"))
