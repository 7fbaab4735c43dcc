"""Exact arithmetic, for scores so large or small that floats would lose the digits that matter.

Every score becomes a Python int, which has as many digits as it needs. Viterbi and the rule
search work on those unchanged. Only scoring and probabilities need versions of their own.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from math import exp, inf
from operator import add
from typing import Any

from ..core import log_sum_exp
from . import Pairs, Path, Scores
from .lattice import Lattice, Posterior

_BITS = 2 * 1074  # the product of any two floats is a whole multiple of 2 ** -_BITS
FORBIDDEN = -(2 ** (3 * _BITS))  # stands for -inf: no sum of other scores comes near it


def exact(weight: float, value: float = 1) -> int:
    """weight * value * 2 ** _BITS, which is a whole number."""
    (a, b), (c, d) = weight.as_integer_ratio(), value.as_integer_ratio()
    return a * c << _BITS + 1 - (b * d).bit_length()  # b * d is a power of two


def exact_matrix(matrix: Pairs) -> Pairs:
    return [list(map(exact, row)) for row in matrix]


def exact_lattice(
    terms: Sequence[Sequence[tuple[Scores, float]]],
    transitions: Sequence[Pairs],
    scale: float,
    label_count: int,
) -> ExactLattice:
    """Each position's scores are the sum of its (row, value) terms. `transitions` are exact."""

    def total(position: Sequence[tuple[Scores, float]], y: int) -> Any:
        if any(row[y] == -inf for row, _ in position):
            return FORBIDDEN
        return sum(exact(row[y], value) for row, value in position)

    states = [[total(position, y) for y in range(label_count)] for position in terms]
    return ExactLattice(states, transitions, exact(scale))


class ExactLattice(Lattice):
    """A lattice whose scores and scale all come from `exact`."""

    is_exact = True

    def score(self, path: Path) -> float:
        return sum(self._terms(path))

    def real(self, stored: float) -> float:
        """A score beyond the range of floats reads as the largest one."""
        try:
            return stored / self.scale
        except OverflowError:
            return sys.float_info.max if stored > 0 else -sys.float_info.max

    def with_scores(self, states: Sequence[Scores], transitions: Sequence[Pairs]) -> Lattice:
        return ExactLattice(states, transitions, self.scale)

    def _new_posterior(self) -> Posterior:
        return _ExactPosterior(self)


class _ExactPosterior(Posterior):
    """Forward-backward in which a huge score never swallows a small one.

    Each log-sum over paths is kept in two parts. `best` is the score of the best of those paths,
    an exact int. `excess` is what the other paths add to the log-sum, a small float.
    """

    def __init__(self, lattice: Lattice) -> None:
        self._lattice = lattice
        self._before = self._arriving(lattice)
        self._after = self._arriving(lattice.backwards())[::-1]
        self._best: float = 0
        self._excess = 0.0
        if lattice.states:
            self._best, self._excess = self._log_sum(*self._through(0))
        self.log_z = lattice.real(self._best) + self._excess

    def probability(self, stored_score: float) -> float:
        return exp(min(self._lattice.real(stored_score - self._best) - self._excess, 0.0))

    def marginals(self, t: int) -> list[float]:
        return self._shares(*self._through(t))

    def next_label(self, t: int, label: int) -> list[float]:
        lattice, (best, excess) = self._lattice, self._after[t + 1]
        terms = zip(lattice.transitions[t][label], lattice.states[t + 1], best)
        return self._shares(list(map(sum, terms)), excess)

    def _through(self, t: int) -> tuple[Scores, Scores]:
        """(best, excess) of the paths through each label at position t."""
        before, after = self._before[t], self._after[t]
        best = list(map(sum, zip(before[0], self._lattice.states[t], after[0])))
        return best, list(map(add, before[1], after[1]))

    def _shares(self, best: Scores, excess: Scores) -> list[float]:
        """Each log-sum's part of their total."""
        top, total = self._log_sum(best, excess)
        real = self._lattice.real
        return [exp(min(real(b - top) + e - total, 0.0)) for b, e in zip(best, excess)]

    def _arriving(self, lattice: Lattice) -> list[tuple[Scores, Scores]]:
        """Per position, (best, excess) of the paths that arrive at each label."""
        if not lattice.states:
            return []
        zeros = [0] * len(lattice.states[0])
        table: list[tuple[Scores, Scores]] = [(zeros, zeros)]
        # sum[t + 1][y] = log(sum over p of exp(sum[t][p] + states[t][p] + transitions[t][p][y]))
        for state, matrix in zip(lattice.states, lattice.transitions):
            best, excess = list(map(add, table[-1][0], state)), table[-1][1]
            sums = [self._log_sum(list(map(add, best, column)), excess) for column in zip(*matrix)]
            table.append(([top for top, _ in sums], [more for _, more in sums]))
        return table

    def _log_sum(self, best: Scores, excess: Scores) -> tuple[float, float]:
        top, real = max(best), self._lattice.real
        return top, log_sum_exp([real(score - top) + more for score, more in zip(best, excess)])
