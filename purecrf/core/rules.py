"""Rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .basics import (
    Path,
    brief,
)
from .json_model import checked

# ---- Rules, which only a JSON model can store


class Rule(NamedTuple):
    """One rule, which reads a path label by label. Its state starts at 0."""

    kind: str
    labels: frozenset[int]  # those that the rule is about
    others: frozenset[int] = (
        frozenset()
    )  # those that are banned, or needed before or after
    reset: frozenset[int] = frozenset()

    def step(self, state: int, y: int) -> int | None:
        """The state after label y, or None if y is illegal here."""
        kind, is_subject = self.kind, y in self.labels
        if kind == "contiguous":  # 1: in the label's one run; 2: that run is over
            if is_subject:
                return None if state == 2 else 1
            return 2 if state else 0
        if kind == "forbid":  # 1: the label before was one of `labels`
            return None if state and y in self.others else is_subject
        if kind == "not_first":  # 1: the first label is behind us
            return None if not state and is_subject else 1
        if kind == "not_last":  # 1: the latest label may not be the last
            return is_subject
        if kind == "history":  # 1: one of `others` has come since the last of `reset`
            if is_subject and not state:
                return None
            return y in self.others or (state and y not in self.reset)
        if kind == "obligation":  # 1: one of `labels` still waits for one of `others`
            return is_subject or (state and y not in self.others)
        return state or is_subject  # "at_least_one". 1: one of `labels` has come

    def may_end(self, state: int) -> bool:
        if self.kind == "at_least_one":
            return bool(state)
        return not state or self.kind not in ("not_last", "obligation")

    def allows(self, path: Path) -> bool:
        state: Any = 0
        for y in path:
            if (state := self.step(state, y)) is None:
                return False
        return not path or self.may_end(state)


def read_rules(rules: object, labels: Sequence[str]) -> list[Rule]:
    """The rule language: a dict from each kind of rule to the rules of that kind."""
    ids = {label: y for y, label in enumerate(labels)}
    fields = {
        "history": ("label", "after", "reset"),
        "obligation": ("label", "followed_by"),
    }
    found = []

    def listed(value: object, where: str) -> list[Any]:
        return (
            [value]
            if isinstance(value, str)
            else checked(value, list, f"the rule {where}")
        )

    def group(value: object, where: str, may_be_empty: bool = True) -> frozenset[int]:
        """The ids of a label, or of a list of them."""
        for name in listed(value, where):
            if not isinstance(name, str) or name not in ids:
                raise ValueError(
                    f"the rule {where} has the unknown label {brief(name)}"
                )
        if not (value or may_be_empty):
            raise ValueError(f"the rule {where} needs at least one label")
        return frozenset(ids[name] for name in listed(value, where))

    for kind, value in checked(rules, dict, "the rules").items():
        if kind == "forbid":
            for label, banned in checked(value, dict, "the rule forbid").items():
                found.append(Rule(kind, group(label, kind), group(banned, kind)))
        elif kind in ("not_first", "not_last"):
            found.append(Rule(kind, group(value, kind)))
        elif keys := fields.get(kind):
            for record in listed(value, kind):
                for key in checked(record, dict, f"each rule in {kind}").keys() - keys:
                    raise ValueError(
                        f"the rule {kind} has the unknown key {brief(key)}"
                    )
                groups = [
                    group(record.get(k, []), f"{kind}.{k}", k == "reset") for k in keys
                ]
                found.append(Rule(kind, *groups))
        elif kind == "at_least_one":  # a list of groups, or just one group
            is_one = value and all(isinstance(one, str) for one in listed(value, kind))
            for one in [value] if is_one else listed(value, kind):
                found.append(Rule(kind, group(one, kind, may_be_empty=False)))
        elif kind == "contiguous":
            found += [Rule(kind, frozenset([y])) for y in sorted(group(value, kind))]
        elif kind != "comment" and (kind, value) != ("version", 1):
            raise ValueError(
                f"the rules have {brief(kind)}: {brief(value)}, which is unknown here"
            )
    return found
