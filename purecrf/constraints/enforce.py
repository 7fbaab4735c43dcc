"""Finding the best paths that obey a set of rules."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from .. import limits
from ..decoding import search
from ..decoding.lattice import Lattice, Path, Scores
from ..decoding.search import Allowed
from ..errors import ConstraintError
from .automata import Automaton, Joint, Product

# How far below the unconstrained best to look, in real units, before looking everywhere.
_SLACKS = (4, 8, 13, 20, 30, 45, 70, None)
_MOVE_BYTES = 500  # a remembered move and its state, apart from one pointer per rule


class Enforcer:
    """A set of rules over label ids. With none, it still ranks paths."""

    def __init__(self, rules: Sequence[Automaton]) -> None:
        self.rules = rules
        self._product = Product(rules)
        self._most_moves = limits.TABLE_BYTES // 8 // (_MOVE_BYTES + 8 * len(rules))

    def _start(self) -> Joint:
        if self._product.moves > self._most_moves:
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

    def broken_by(self, path: Path) -> list[Automaton]:
        return [rule for rule in self.rules if not rule.allows(path)] if path else []

    def repair(self, lattice: Lattice, illegal: Path, allowed: Allowed, greedy: bool) -> Path:
        """A legal path, where the unconstrained best is `illegal`."""
        # Greedy tracking can run into a dead end that exact search avoids.
        path = search.greedy_path(lattice, self._start(), allowed) if greedy else None
        return path or self.best(lattice, 1, allowed, self.broken_by(illegal))[0][0]

    def best(
        self, lattice: Lattice, count: int, allowed: Allowed, active: Sequence[Automaton] = ()
    ) -> list[tuple[Path, float]]:
        """Up to `count` legal paths, best first, each with how far it trails the first.

        Two relaxations keep the search small, and neither changes its answer. It tracks only
        the `active` rules, adding those that its answers break: the best paths under some
        rules, if they obey all, are the best under all. And it drops each cell that cannot
        be on a path within some slack of the unconstrained best, trusting only the paths it
        finds within that slack, and widening the slack until it has enough.
        """
        through = [
            [own + rest for own, rest in zip(*pair)]
            for pair in zip(lattice.states, lattice.remaining())
        ]
        ceiling = max(through[0])
        product = Product(active)
        slacks = iter(_SLACKS)
        slack = next(slacks)
        while True:
            floor = None if slack is None else ceiling - slack * lattice.scale
            try:
                found = _paths_above(floor, count, lattice, through, product, allowed)
            except search.TooManyStatesError:
                raise ConstraintError(
                    f"more than {limits.RULE_STATES:,} rule states are alive at one position, "
                    f"under {_names(active, allowed)}"
                ) from None
            illegal = [path for path, _ in found if not self.allows(path)]
            if illegal:
                broken = (rule for path in illegal for rule in self.broken_by(path))
                active = list(dict.fromkeys([*active, *broken]))
                product = Product(active)
            elif len(found) == count or (found and slack is None):
                return found
            elif slack is None:
                raise ConstraintError(f"no labelling obeys {_names(active, allowed)}")
            else:
                slack = next(slacks)


def _paths_above(
    floor: float | None,
    count: int,
    lattice: Lattice,
    through: list[list[float]],
    product: Product,
    allowed: Allowed,
) -> list[tuple[Path, float]]:
    needed: list[Scores] | None = None
    if floor is not None:
        cutoff = floor - lattice.scale / 64 if isinstance(floor, float) else floor  # for rounding
        needed = [[cutoff - score for score in row] for row in through]
    layers = search.reachable(lattice, product.start, allowed, needed)
    found: list[tuple[Path, float]] = []
    for path, loss in islice(search.ranked(lattice, layers), count):
        if not found:
            first = lattice.score(path)
        if floor is not None and first - loss < floor:
            break
        found.append((path, loss))
    return found


def _names(rules: Sequence[Automaton], allowed: Allowed) -> str:
    return ", ".join([rule.name for rule in rules] + ["`allowed`"] * bool(allowed))
