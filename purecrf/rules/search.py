"""Exact search for the best legal paths.

Viterbi over every rule's state at once would be exact, but its table can be enormous. Four
shortcuts keep it small, and none changes the answer. Each has one method of `Search`:

  active rules  Track only the rules that some answer has broken. If the best paths under those
                obey all the rules, they are the best under all.
  beam          Drop each cell that cannot be on a path near an upper bound on the best score.
                Trust only the paths found that near it, and widen the beam if they are too few.
  penalties     When the beam gets wide, lower the bound by penalizing forbidden pairs.
  multipliers   When `contiguous` makes too many states, lower it with Lagrange multipliers.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from math import inf

from .. import limits
from ..decoding import Choices, Path
from ..decoding.lattice import Lattice
from ..decoding.nbest import ranked_paths
from ..errors import ConstraintError
from .automata import Automaton
from .bounds import UpperBound
from .product import Checker, Product
from .product_viterbi import TooManyStatesError, legal_table

# How far below the upper bound to look, in real units. None looks everywhere.
_BEAM_WIDTHS = (2, 4, 6, 9, 13, 18, 25, 35, 50, 70, None)
_PENALTIES_FROM_WIDTH = 13  # from here, working out penalties costs less than a wider beam
_MULTIPLIERS_FROM_STATES = 200  # at one position; from here, they save more than they cost

Found = list[tuple[Path, float]]  # paths, best first, each with how far it trails the first


class Search:
    """One search of one lattice. `active` are the rules to track from the start."""

    def __init__(
        self,
        lattice: Lattice,
        checker: Checker,
        choices: Choices,
        active: Sequence[Automaton],
    ) -> None:
        self._lattice = lattice
        self._checker = checker
        self._choices = choices
        self._bound = UpperBound(lattice, choices)
        self._most_states = limits.RULE_STATES
        self._active: list[Automaton] = []
        self._activate(active)
        # How far the best path is ahead of the second best; infinite if the beam held no second.
        self.lead: float = inf

    def best_paths(self, count: int) -> Found:
        """The `count` best legal paths, or all of them if there are fewer."""
        try:
            found = self._with_multipliers_if_crowded(count)
        except TooManyStatesError as error:
            raise ConstraintError(f"{error}, under {self._names()}") from None
        if not found:
            raise ConstraintError(f"no labelling obeys {self._names()}")
        return found

    def _with_multipliers_if_crowded(self, count: int) -> Found:
        runs = {r.one_run_of: r for r in self._checker.rules if r.one_run_of is not None}
        if runs and not self._lattice.is_exact:  # multipliers are floats
            self._most_states = _MULTIPLIERS_FROM_STATES
            try:
                return self._widening_the_beam(count)
            except TooManyStatesError:
                self._most_states = limits.RULE_STATES
                self._bound.add_multipliers(runs)
                self._activate([runs[label] for label in self._bound.multipliers])
        return self._widening_the_beam(count)

    def _widening_the_beam(self, count: int) -> Found:
        for width in _BEAM_WIDTHS:
            found = self._activating_broken_rules(width, count)
            if len(found) == count or width is None:
                break
            if width >= _PENALTIES_FROM_WIDTH and self._add_penalties():
                return self._widening_the_beam(count)  # from the narrowest, below the new bound
        return found

    def _add_penalties(self) -> bool:
        """Returns False if that is done already, or if no active rule forbids a pair."""
        if self._bound.has_penalties or not any(rule.banned_after for rule in self._active):
            return False
        self._bound.add_penalties(
            dict(r.banned_after for r in self._checker.rules if r.banned_after)
        )
        return True

    def _activating_broken_rules(self, width: int | None, count: int) -> Found:
        while True:
            found = self._paths_in_beam(width, count)
            illegal = [path for path, _ in found if not self._checker.allows(path)]
            if not illegal:
                return found
            self._activate([rule for path in illegal for rule in self._checker.broken_by(path)])

    def _activate(self, rules: Sequence[Automaton]) -> None:
        self._active = list(dict.fromkeys([*self._active, *rules]))
        self._product = Product(self._active, self._bound.refunds(self._active))

    def _paths_in_beam(self, width: int | None, count: int) -> Found:
        """The best paths that obey the active rules and are within `width` of the bound."""
        lattice = self._lattice
        floor = None if width is None else self._bound.best - width * lattice.scale
        thresholds = None if floor is None else self._bound.thresholds(floor)
        start = self._product.start
        table = legal_table(lattice, start, self._choices, thresholds, self._most_states)
        ranked = list(islice(ranked_paths(lattice, table), max(count, 2)))
        self.lead = ranked[1][1] if len(ranked) > 1 else inf
        if floor is not None and ranked:
            first = lattice.score(ranked[0][0])
            ranked = [(path, loss) for path, loss in ranked if first - loss >= floor]
        return ranked[:count]

    def _names(self) -> str:
        names = [rule.name for rule in self._active]
        return ", ".join([*names, "`allowed`"] if self._choices else names)
