"""Each kind of rule as a small automaton, which reads a path one label at a time."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, Optional

from ..errors import ConstraintError, brief

TO_COME = "to come"  # the state of `contiguous` before its label has been seen


class Automaton:
    """A rule of your own, read left to right over label names.

    `step(state, label)` returns the next state, or None if the label is illegal there.
    `accepts(state)` says whether the sequence may end; by default it always may.
    States must be hashable, and both functions must depend on their arguments alone.
    """

    # Hints for bounds.py. Only `contiguous` and `forbid` set them.
    one_run_of: Optional[int] = None
    banned_after: Optional[tuple[int, Collection[int]]] = None

    def __init__(
        self,
        start: Any,
        step: Callable[[Any, Any], Any],
        accepts: Optional[Callable[[Any], bool]] = None,
        name: str = "automaton",
    ) -> None:
        if start is None or not callable(step) or not (accepts is None or callable(accepts)):
            raise ConstraintError(
                f"{name}: needs a start state other than None, and functions for step and accepts"
            )
        self.start = start
        self.step = step
        self.accepts = accepts
        self.name = name

    def allows(self, path: Sequence[Any]) -> bool:
        state, step = self.start, self.step
        for label in path:
            state = step(state, label)
            if state is None:
                return False
        return self.accepts is None or self.accepts(state)


def over_ids(rule: Automaton, labels: Sequence[str]) -> Automaton:
    """A user's automaton, reading label ids as the built-in ones do."""

    def checked(state: Any) -> Any:
        try:
            hash(state)
        except TypeError:
            raise ConstraintError(f"{rule.name}: the state {brief(state)} is unhashable") from None
        return state

    def step(state: Any, label: int) -> Any:
        return checked(rule.step(state, labels[label]))

    return Automaton(checked(rule.start), step, rule.accepts, rule.name)


def forbid(name: str, previous: int, banned: Collection[int]) -> Automaton:
    def step(just_seen: bool, label: int) -> bool | None:
        return None if just_seen and label in banned else label == previous

    rule = Automaton(False, step, None, name)
    rule.banned_after = previous, banned
    return rule


def not_first(name: str, banned: Collection[int]) -> Automaton:
    def step(at_start: bool, label: int) -> bool | None:
        return None if at_start and label in banned else False

    return Automaton(True, step, None, name)


def not_last(name: str, banned: Collection[int]) -> Automaton:
    return Automaton(True, lambda _, label: label not in banned, bool, name)


def history(
    name: str, subjects: Collection[int], after: Collection[int], reset: Collection[int]
) -> Automaton:
    """The state says whether one of `after` has come since the last of `reset`."""

    def step(permitted: bool, label: int) -> bool | None:
        if label in subjects and not permitted:
            return None
        return label in after or (permitted and label not in reset)

    return Automaton(False, step, None, name)


def obligation(name: str, subjects: Collection[int], followers: Collection[int]) -> Automaton:
    """The state says whether every subject so far has had its follower."""

    def step(settled: bool, label: int) -> bool:
        return label not in subjects and (settled or label in followers)

    return Automaton(True, step, bool, name)


def at_least_one(name: str, wanted: Collection[int]) -> Automaton:
    return Automaton(False, lambda seen, label: seen or label in wanted, bool, name)


def contiguous(name: str, subject: int) -> Automaton:
    def step(run: str, label: int) -> str | None:
        if label == subject:
            return None if run == "over" else "open"
        return "over" if run == "open" else run

    rule = Automaton(TO_COME, step, None, name)
    rule.one_run_of = subject
    return rule
