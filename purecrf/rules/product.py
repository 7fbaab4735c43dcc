"""Several automata run as one. Its state is a tuple of theirs (the product construction)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Optional

from .. import limits
from ..core import Path, Tracker
from .automata import Automaton

_MOVE_BYTES = 500  # a remembered move and its state, apart from one pointer for each rule


class Product:
    """There can be very many joint states, so each is made only when a path reaches it.

    `refund` gives each state a bonus for the search's upper bound; see bounds.py.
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
