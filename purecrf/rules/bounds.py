"""Upper bounds on the scores of legal paths. They affect only the search's speed.

The simplest bound is the best score under no rules. For input that breaks its rules many times
over, that is far too high. A lower one comes from a lattice in which illegal paths lose score
and legal ones do not.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from operator import add
from typing import Any

from ..decoding import Banned, Choices, Pairs, Scores
from ..decoding.lattice import Lattice, each_once
from .automata import Automaton

_ROUNDS = 60


class UpperBound:
    """`best` is a score that no legal path exceeds."""

    def __init__(self, lattice: Lattice, choices: Choices) -> None:
        self._lattice = lattice.penalized({}, choices) if choices else lattice
        self.has_penalties = False
        self.multipliers: dict[int, float] = {}  # label -> what a run of it costs
        self._update()

    def add_penalties(self, banned: Banned) -> None:
        """Put a penalty on each forbidden pair of labels. No legal path pays it."""
        self._lattice = self._lattice.penalized(banned, {})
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
        self._remaining = bounding.remaining()
        first = map(add, self._lattice.states[0], self._remaining[0])
        self.best = max(score - costs.get(y, 0) for y, score in enumerate(first))
        self.best += sum(costs.values())

    def thresholds(self, floor: float) -> Iterator[Scores]:
        """The score with which a path must arrive at each cell, to finish above `floor`."""
        if isinstance(floor, float):
            floor -= self._lattice.scale / 64  # room for rounding
        for own, rest in zip(self._lattice.states, self._remaining):
            yield [floor - a - b for a, b in zip(own, rest)]

    def refunds(self, rules: Sequence[Automaton]) -> Callable[[Any], float]:
        """A function from a joint state to the multipliers of the labels whose run is to come."""
        owed = [
            (i, self.multipliers[rule.one_run_of])
            for i, rule in enumerate(rules)
            if rule.one_run_of in self.multipliers
        ]
        return lambda parts: sum([cost for i, cost in owed if parts[i] == rules[i].start])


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

    def charged(matrix: Pairs) -> Pairs:
        return [
            [w if y == p else w - costs.get(y, 0.0) for y, w in enumerate(row)]
            for p, row in enumerate(matrix)
        ]

    return lattice.with_scores(lattice.states, each_once(charged, lattice.transitions))
