"""A rule as an automaton, which reads a path one label at a time."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, Optional

from ..errors import ConstraintError, brief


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
