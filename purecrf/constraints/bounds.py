"""Tighter bounds on the best legal score, for input that breaks its rules many times over.

Each is a lattice that scores no legal path too low, so its best path bounds them all from above,
where the unconstrained best can be far off. They affect only the search's speed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import groupby

from ..decoding.lattice import Lattice

_FINE = 1000  # in real units. Any fine is sound, and an infinite one cannot be added to a huge int.
_ROUNDS = 60


def fined(lattice: Lattice, bans: Iterable[tuple[int, Collection[int]]]) -> Lattice:
    """The lattice with a fine on each forbidden pair, which no legal path pays."""
    fine = _FINE * lattice.scale
    pairs = {(previous, label) for previous, banned in bans for label in banned}
    return _with_transitions(lattice, lambda p, y, w: w - fine if (p, y) in pairs else w)


def priced(lattice: Lattice, prices: dict[int, float]) -> Lattice:
    """The lattice with each price charged where a run of its label starts, after position 0.

    The search hands each price back once. Under `contiguous` a legal path has at most one run of
    the label, so it loses nothing, whatever the prices (a Lagrangian relaxation).
    """
    return _with_transitions(lattice, lambda p, y, w: w if y == p else w - prices.get(y, 0.0))


def _with_transitions(lattice: Lattice, change: Callable[[int, int, float], float]) -> Lattice:
    matrices = {
        key: [[change(p, y, w) for y, w in enumerate(row)] for p, row in enumerate(matrix)]
        for key, matrix in {id(matrix): matrix for matrix in lattice.transitions}.items()
    }
    return Lattice(lattice.states, [matrices[id(m)] for m in lattice.transitions], lattice.scale)


def find_prices(lattice: Lattice, labels: Collection[int]) -> dict[int, float]:
    """Raise the price of a label while it has two runs, and lower it while it has none."""
    prices = dict.fromkeys(labels, 0.0)
    steps = dict.fromkeys(labels, float(lattice.scale))
    last_excess = dict.fromkeys(labels, 0)
    best = float("inf"), prices
    for _ in range(_ROUNDS):
        charged = priced(lattice, prices)
        first = [score - prices.get(y, 0.0) for y, score in enumerate(lattice.states[0])]
        charged.states = [first, *lattice.states[1:]]
        path = charged.best_path()
        bound = charged.score(path) + sum(prices.values())
        if bound < best[0]:
            best = bound, prices.copy()
        runs = Counter(label for label, _ in groupby(path))
        for label in labels:
            excess = min(runs[label] - 1, 1)
            if excess > 0 or (excess < 0 and prices[label]):
                steps[label] *= 1.2 if excess == last_excess[label] else 0.75
                prices[label] = max(prices[label] + excess * steps[label], 0.0)
                last_excess[label] = excess
    return best[1]
