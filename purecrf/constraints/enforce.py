"""Finding the best paths that obey a set of rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from operator import add

from .. import limits
from ..decoding import search
from ..decoding.lattice import Lattice, Path, Scores
from ..decoding.search import Allowed
from ..errors import ConstraintError
from . import bounds
from .automata import TO_COME, Automaton, Joint, Product

# How far below the bound on the best score to look, in real units, before looking everywhere.
_SLACKS = (2, 4, 6, 9, 13, 18, 25, 35, 50, 70, None)
_WIDE = 13  # a slack past which fining forbidden pairs costs less than looking further
_CROWDED = 200  # states at one position, past which finding prices costs less than it saves
_MOVE_BYTES = 500  # a remembered move and its state, apart from one pointer per rule

Found = list[tuple[Path, float]]  # paths, best first, each with how far it trails the first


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
        path = search.greedy_path(lattice.unrounded(), self._start(), allowed) if greedy else None
        return path or self.best(lattice, 1, allowed, self.broken_by(illegal))[0][0]

    def best(
        self, lattice: Lattice, count: int, allowed: Allowed, active: Sequence[Automaton] = ()
    ) -> Found:
        """Up to `count` legal paths.

        Two relaxations keep the search small, and neither changes its answer. It tracks only
        the `active` rules, adding those that its answers break: the best paths under some
        rules, if they obey all, are the best under all. And it drops each cell that cannot
        be on a path within some slack of a bound on the best, trusting only the paths it
        finds within that slack, and widening the slack until it has enough.
        """
        attempt = _Attempt(lattice, allowed, active)
        runs = {rule.one_run_of: rule for rule in self.rules if rule.one_run_of is not None}
        may_price = bool(runs) and lattice.scale < 1e300  # prices are floats
        may_fine = True
        level = 0
        while True:
            slack = _SLACKS[level]
            try:
                found, is_close = attempt.run(slack, count, _CROWDED if may_price else None)
            except search.TooManyStatesError as error:
                if not may_price:
                    raise ConstraintError(f"{error}, under {attempt.names()}") from None
                attempt.set_prices(runs)
                may_price, level = False, 0
                continue
            if illegal := [path for path, _ in found if not self.allows(path)]:
                attempt.track([rule for path in illegal for rule in self.broken_by(path)])
            elif len(found) < count and slack is not None:
                level += 1
                if may_fine and slack >= _WIDE and any(r.banned_after for r in attempt.active):
                    attempt.set_fines(self.rules)
                    may_fine, level = False, 0
            elif not found:
                raise ConstraintError(f"no labelling obeys {attempt.names()}")
            elif is_close and (unrounded := attempt.lattice.unrounded()) is not attempt.lattice:
                attempt.lattice = unrounded
            else:
                return found


class _Attempt:
    """What one search knows so far: the rules to track, and a bound on what each cell can reach."""

    def __init__(self, lattice: Lattice, allowed: Allowed, active: Sequence[Automaton]) -> None:
        self.lattice = self._fined = lattice
        self._allowed = allowed
        self.active: list[Automaton] = []
        self._prices: dict[int, float] = {}
        self._set_bound()
        self.track(active)

    def _set_bound(self) -> None:
        prices = self._prices
        bounding = bounds.priced(self._fined, prices) if prices else self._fined
        pairs = zip(self.lattice.states, bounding.remaining())
        self._through = [tuple(map(add, own, rest)) for own, rest in pairs]
        self._ceiling = max(s - prices.get(y, 0) for y, s in enumerate(self._through[0]))
        self._ceiling += sum(prices.values())

    def track(self, rules: Sequence[Automaton]) -> None:
        self.active = active = list(dict.fromkeys([*self.active, *rules]))
        # A run that is still to come will be charged in `_through`, so its price is credited.
        refunds = [
            (i, self._prices[rule.one_run_of])
            for i, rule in enumerate(active)
            if rule.one_run_of in self._prices
        ]
        self._product = Product(
            active, lambda parts: sum([price for i, price in refunds if parts[i] is TO_COME])
        )

    def set_fines(self, rules: Sequence[Automaton]) -> None:
        self._fined = bounds.fined(self.lattice, filter(None, [r.banned_after for r in rules]))
        self._set_bound()

    def set_prices(self, runs: dict[int, Automaton]) -> None:
        self._prices = {y: p for y, p in bounds.find_prices(self._fined, runs).items() if p}
        self._set_bound()
        self.track([runs[label] for label in self._prices])

    def run(self, slack: int | None, count: int, most_states: int | None) -> tuple[Found, bool]:
        """The best paths within the slack, and whether rounding could have ordered them."""
        lattice = self.lattice
        floor = None if slack is None else self._ceiling - slack * lattice.scale
        needed: Iterator[Scores] | None = None
        if floor is not None:
            cutoff = floor - lattice.scale / 64 if isinstance(floor, float) else floor  # rounding
            needed = ([cutoff - score for score in row] for row in self._through)
        layers = search.reachable(lattice, self._product.start, self._allowed, needed, most_states)
        found: Found = []
        is_close = False
        for path, loss in islice(search.ranked(lattice, layers), count + 1):
            if found:
                is_close = is_close or loss - found[-1][1] <= lattice.margin
            else:
                first = lattice.score(path)
            if floor is not None and first - loss < floor:
                break
            found.append((path, loss))
        return found[:count], is_close

    def names(self) -> str:
        return ", ".join([rule.name for rule in self.active] + ["`allowed`"] * bool(self._allowed))
