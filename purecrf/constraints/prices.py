"""A tighter bound for `contiguous`, for input that breaks it many times over.

Charge a price for each run of a label, and hand that price back once. A legal path has at most
one run of it, so it loses nothing: the best priced score bounds every legal path from above.
Good prices (a Lagrangian relaxation) bring that bound close to the best legal score, where the
unconstrained best can be far off. Any prices are sound, so they affect only the search's speed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from itertools import groupby

from ..decoding.lattice import Lattice

_ROUNDS = 60


def priced(lattice: Lattice, prices: dict[int, float]) -> Lattice:
    """The lattice with each price charged where a run of its label starts, after position 0."""
    charges = [prices.get(label, 0.0) for label in range(len(lattice.states[0]))]
    matrices = {
        key: [
            [w if y == p else w - charge for y, (w, charge) in enumerate(zip(row, charges))]
            for p, row in enumerate(matrix)
        ]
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
