"""A rule as an automaton, which reads a path one label at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Optional, Union, cast

from .. import limits
from ..core.basics import Path
from ..core.rules import Rule
from ..decoding import Banned
from ..errors import ConstraintError, brief


class Automaton:
    """A rule of your own, read left to right over label names.

    `step(state, label)` returns the next state, or None if the label is illegal there.
    `accepts(state)` says whether the sequence may end; by default it always may.
    States must be hashable, and both functions must depend on their arguments alone.
    """

    def __init__(
        self,
        start: object,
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


class CustomRule:
    """A user's automaton in the form of core's rules: it reads label ids, and starts at 0."""

    kind = "custom"
    labels = others = frozenset[int]()

    def __init__(self, automaton: Automaton, names: Sequence[str]) -> None:
        self.automaton = automaton
        self._names = names
        self._wrapped(automaton.start)

    def step(self, state: object, y: int) -> tuple[object] | None:
        after = self.automaton.step(self._own(state), self._names[y])
        return None if after is None else self._wrapped(after)

    def may_end(self, state: object) -> bool:
        return self.automaton.accepts is None or self.automaton.accepts(self._own(state))

    def allows(self, path: Path) -> bool:
        return Rule.allows(cast(Rule, self), path)

    def _own(self, state: object) -> object:
        return state[0] if isinstance(state, tuple) else self.automaton.start

    def _wrapped(self, own: object) -> tuple[object]:
        """In a tuple, no state of the automaton's can be mistaken for 0."""
        try:
            hash(own)
        except TypeError:
            cause = f"the state {brief(own)} is unhashable"
            raise ConstraintError(f"{self.automaton.name}: {cause}") from None
        return (own,)


AnyRule = Union[Rule, CustomRule]


def banned_by(rules: Sequence[AnyRule]) -> Banned:
    return {min(rule.labels): rule.others for rule in rules if rule.kind == "forbid"}


# ---- Several automata run as one. Its state is a tuple of theirs (the product construction).

Parts = tuple[Any, ...]  # each rule's own state
_ENDINGS = ("not_last", "obligation", "at_least_one", "custom")  # the others let any path end
_MOVE_BYTES = 500  # a remembered move and its state, apart from one pointer for each rule


class Product:
    """There can be very many joint states, so each is made only when a path reaches it.

    `refund` gives each state a bonus for the search's upper bound; see search.py.
    """

    def __init__(
        self, rules: Sequence[AnyRule], refund: Callable[[Parts], float] = lambda parts: 0
    ) -> None:
        self.refund = refund
        self.steps = [rule.step for rule in rules]
        self.endings = [(i, rule.may_end) for i, rule in enumerate(rules) if rule.kind in _ENDINGS]
        self.states: dict[Parts, JointState] = {}
        self.moves = 0  # how many have been remembered
        self.start = self.state((0,) * len(rules))

    def state(self, parts: tuple[object, ...]) -> JointState:
        known = self.states.get(parts)
        return self.states.setdefault(parts, JointState(self, parts)) if known is None else known


class JointState(dict[int, Optional["JointState"]]):
    """`state[label]` is the next state, or None if some rule forbids the label."""

    __slots__ = ("_parts", "_product", "accepting", "refund")
    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def __init__(self, product: Product, parts: Parts) -> None:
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

    def __init__(self, rules: Sequence[AnyRule]) -> None:
        self.rules = rules
        self._product = Product(rules)
        self._most_moves = limits.TABLE_BYTES // 8 // (_MOVE_BYTES + 8 * len(rules))

    def _start(self) -> JointState:
        if self._product.moves > self._most_moves:  # forget them, to keep memory bounded
            self._product = Product(self.rules)
        return self._product.start

    def allows(self, path: Path) -> bool:
        state = self._start()
        for label in path:
            after = state[label]
            if after is None:
                return False
            state = after
        return state.accepting or not path

    def broken_by(self, path: Path) -> list[AnyRule]:
        return [rule for rule in self.rules if not rule.allows(path)]
