"""Upper bounds on the scores of legal paths. They affect only the search's speed.

The simplest bound is the best score under no rules. For input that breaks its rules many times
over, that is far too high. A lower one comes from a lattice in which illegal paths lose score
and legal ones do not.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby
from operator import add
from typing import Any

from ..decoding import Pairs, Scores
from ..decoding.lattice import Lattice, each_once
from .automata import TO_COME, Automaton

_PENALTY = 1000  # in real units. Any size is sound, but infinity cannot be added to a huge int.
_ROUNDS = 60


class UpperBound:
    """`best` is a score that no legal path exceeds."""

    def __init__(self, lattice: Lattice) -> None:
        self._lattice = lattice
        self.has_penalties = False
        self.multipliers: dict[int, float] = {}  # label -> what a run of it costs
        self._update()

    def add_penalties(self, bans: Iterable[tuple[int, Collection[int]]]) -> None:
        """Put a penalty on each forbidden pair of labels. No legal path pays it."""
        penalty = _PENALTY * self._lattice.scale
        pairs = {(previous, label) for previous, banned in bans for label in banned}
        self._lattice = _changed(self._lattice, lambda p, y, w: w - penalty * ((p, y) in pairs))
        self.has_penalties = True
        self._update()

    def add_multipliers(self, labels: Collection[int]) -> None:
        """A Lagrangian relaxation of `contiguous`, for these labels.

        Each run of a label costs that label's multiplier, and every path is refunded each
        multiplier once. A legal path has at most one run of the label, so it loses nothing.
        """
        found = find_multipliers(self._lattice, labels)
        self.multipliers = {label: cost for label, cost in found.items() if cost}
        self._update()

    def _update(self) -> None:
        costs = self.multipliers
        bounding = _with_run_costs(self._lattice, costs) if costs else self._lattice
        # _onward[t][y] bounds what a path gains from label y at position t to the end.
        pairs = zip(self._lattice.states, bounding.remaining())
        self._onward = [tuple(map(add, own, rest)) for own, rest in pairs]
        self.best = max(score - costs.get(y, 0) for y, score in enumerate(self._onward[0]))
        self.best += sum(costs.values())

    def thresholds(self, floor: float) -> Iterator[Scores]:
        """The score with which a path must arrive at each cell, to finish above `floor`."""
        if isinstance(floor, float):
            floor -= self._lattice.scale / 64  # room for rounding
        return ([floor - score for score in row] for row in self._onward)

    def refunds(self, rules: Sequence[Automaton]) -> Callable[[Any], float]:
        """A function from a joint state to the multipliers of the labels whose run is to come."""
        owed = [
            (i, self.multipliers[rule.one_run_of])
            for i, rule in enumerate(rules)
            if rule.one_run_of in self.multipliers
        ]
        return lambda parts: sum([cost for i, cost in owed if parts[i] is TO_COME])


def find_multipliers(lattice: Lattice, labels: Collection[int]) -> dict[int, float]:
    """Subgradient descent: raise a label's cost while the best path has several runs of it, and
    lower it while the path has none."""
    costs = dict.fromkeys(labels, 0.0)
    steps = dict.fromkeys(labels, float(lattice.scale))
    last_excess = dict.fromkeys(labels, 0)
    lowest_bound, best_costs = float("inf"), costs
    for _ in range(_ROUNDS):
        charged = _with_run_costs(lattice, costs)
        first = [score - costs.get(y, 0.0) for y, score in enumerate(lattice.states[0])]
        charged.states = [first, *lattice.states[1:]]
        path = charged.best_path()
        bound = charged.score(path) + sum(costs.values())
        if bound < lowest_bound:
            lowest_bound, best_costs = bound, costs.copy()
        runs = Counter(label for label, _ in groupby(path))
        for label in labels:
            excess = min(runs[label] - 1, 1)
            if excess > 0 or (excess < 0 and costs[label]):
                steps[label] *= 1.2 if excess == last_excess[label] else 0.75
                costs[label] = max(costs[label] + excess * steps[label], 0.0)
                last_excess[label] = excess
    return best_costs


def _with_run_costs(lattice: Lattice, costs: dict[int, float]) -> Lattice:
    """The lattice with a label's cost taken wherever a run of it starts, after position 0."""
    return _changed(lattice, lambda p, y, w: w if y == p else w - costs.get(y, 0.0))


def _changed(lattice: Lattice, change: Callable[[int, int, float], float]) -> Lattice:
    def changed_matrix(matrix: Pairs) -> Pairs:
        return [[change(p, y, w) for y, w in enumerate(row)] for p, row in enumerate(matrix)]

    return lattice.with_scores(lattice.states, each_once(changed_matrix, lattice.transitions))
