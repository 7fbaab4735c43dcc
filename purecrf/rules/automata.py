"""A rule as an automaton, which reads a path one label at a time."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, Optional

from .. import limits
from ..core import Path, Tracker
from ..errors import ConstraintError, brief


class Automaton:
    """A rule of your own, read left to right over label names.

    `step(state, label)` returns the next state, or None if the label is illegal there.
    `accepts(state)` says whether the sequence may end; by default it always may.
    States must be hashable, and both functions must depend on their arguments alone.
    """

    # Hints for search.py. Only `contiguous` and `forbid` set them.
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


# ---- Several automata run as one. Its state is a tuple of theirs (the product construction).

_MOVE_BYTES = 500  # a remembered move and its state, apart from one pointer for each rule


class Product:
    """There can be very many joint states, so each is made only when a path reaches it.

    `refund` gives each state a bonus for the search's upper bound; see search.py.
    """

    def __init__(
        self, rules: Sequence[Automaton], refund: Callable[[Any], float] = lambda parts: 0
    ) -> None:
        self.refund = refund
        self.steps = [rule.step for rule in rules]
        self.endings = [(i, rule.accepts) for i, rule in enumerate(rules) if rule.accepts]
        self.states: dict[tuple[Any, ...], JointState] = {}
        self.moves = 0  # how many have been remembered
        self.start = self.state(tuple(rule.start for rule in rules))

    def state(self, parts: tuple[Any, ...]) -> JointState:
        known = self.states.get(parts)
        return self.states.setdefault(parts, JointState(self, parts)) if known is None else known


class JointState(dict[int, Optional["JointState"]]):
    """`state[label]` is the next state, or None if some rule forbids the label."""

    __slots__ = ("_parts", "_product", "accepting", "refund")
    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def __init__(self, product: Product, parts: tuple[Any, ...]) -> None:
        self._product = product
        self._parts = parts
        self.refund = product.refund(parts)
        endings = product.endings
        self.accepting = not endings or all([accepts(parts[i]) for i, accepts in endings])

    def __missing__(self, label: int) -> JointState | None:
        product = self._product
        parts = tuple([step(part, label) for step, part in zip(product.steps, self._parts)])
        product.moves += 1
        after = self[label] = None if None in parts else product.state(parts)
        return after


class Checker:
    """Checks paths against all of a tagger's rules, with one lookup for each label."""

    def __init__(self, rules: Sequence[Automaton]) -> None:
        self.rules = rules
        self._product = Product(rules)
        self._most_moves = limits.TABLE_BYTES // 8 // (_MOVE_BYTES + 8 * len(rules))

    def start(self) -> JointState:
        if self._product.moves > self._most_moves:  # forget them, to keep memory bounded
            self._product = Product(self.rules)
        return self._product.start

    def tracker(self) -> Tracker:
        return _Remembering(self.start())

    def allows(self, path: Path) -> bool:
        state = self.start()
        for label in path:
            after = state[label]
            if after is None:
                return False
            state = after
        return state.accepting or not path

    def broken_by(self, path: Path) -> list[Automaton]:
        return [rule for rule in self.rules if not rule.allows(path)] if path else []


class _Remembering(Tracker):
    """What core.py's search follows: here the user's automata too, with their moves remembered."""

    def __init__(self, start: JointState) -> None:
        self.start = start

    def step(self, state: JointState, y: int) -> JointState | None:
        return state[y]

    def may_end(self, state: JointState) -> bool:
        return state.accepting
