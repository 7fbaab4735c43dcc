"""The plain decoder: the definition that every faster route must agree with."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from math import exp, log
from operator import add, getitem

Scores = Sequence[float]
Pairs = Sequence[Scores]  # [previous][current]
Path = list[int]


class Lattice:
    """The scores of one sequence, in stored units: real score = stored score / scale.

    `states[t][y]` scores label y at position t, and `transitions[t][p][y]` the step from
    p at t to y at t + 1. They are floats, or ints of any size where floats would lose digits.
    """

    margin: float = -1  # scores further apart than this cannot owe their order to rounding

    def __init__(self, states: Sequence[Scores], transitions: Sequence[Pairs], scale: float):
        self.states = states
        self.transitions = transitions
        self.scale = scale

    def real(self, stored: float) -> float:
        """A stored score in real units, held within the range of floats."""
        largest = sys.float_info.max
        try:
            return max(-largest, min(stored / self.scale, largest))
        except OverflowError:
            return largest if stored > 0 else -largest

    def score(self, path: Path) -> float:
        """The stored score of a path."""
        steps = map(getitem, map(getitem, self.transitions, path), path[1:])
        total: float = sum(map(getitem, self.states, path)) + sum(steps)
        return total

    def arriving(self) -> list[Scores]:
        """The best score of a path up to each cell, without the cell's own state score."""
        if not self.states:
            return []
        table: list[Scores] = [[0] * len(self.states[0])]
        # arriving[t + 1][y] = max over p of arriving[t][p] + states[t][p] + transitions[t][p][y]
        for state, columns in zip(self.states, transposed(self.transitions)):
            best = list(map(add, table[-1], state))
            table.append([max(map(add, best, column)) for column in columns])
        return table

    def remaining(self) -> list[Scores]:
        """The best score that the positions after each cell can add."""
        return self.backwards().arriving()[::-1]

    def backwards(self) -> Lattice:
        """The same paths and scores, read from the end."""
        return Lattice(self.states[::-1], transposed(self.transitions)[::-1], self.scale)

    def best_path(self) -> Path:
        """Viterbi. Ties go to the lowest label, at the last position and then backwards."""
        arriving = self.arriving()
        path: Path = []
        for t in reversed(range(len(arriving))):
            scores = list(map(add, arriving[t], self.states[t]))
            if path:
                scores = [score + row[path[-1]] for score, row in zip(scores, self.transitions[t])]
            path.append(scores.index(max(scores)))
        return path[::-1]

    def unrounded(self) -> Lattice:
        """The plain decoder's lattice for the same sequence."""
        return self

    def posterior(self) -> Posterior:
        return LogPosterior(self)


def transposed(matrices: Sequence[Pairs]) -> list[Pairs]:
    """Each matrix transposed. Most sequences repeat one matrix, which is turned only once."""
    distinct = {id(matrix): matrix for matrix in matrices}
    turned = {key: list(zip(*matrix)) for key, matrix in distinct.items()}
    return [turned[id(matrix)] for matrix in matrices]


class Posterior:
    """The probabilities that a lattice defines."""

    log_z: float

    def probability(self, stored_score: float) -> float:
        """The probability of a path with this score."""
        raise NotImplementedError

    def marginals(self, t: int) -> list[float]:
        """The probability of each label at position t."""
        raise NotImplementedError

    def confidences(self, path: Path) -> list[float]:
        return [self.marginals(t)[label] for t, label in enumerate(path)]


class LogPosterior(Posterior):
    """Forward-backward in log space, for any finite scores.

    Each log-sum is kept in two parts: the best path's score, in the lattice's own numbers,
    and the small excess of the sum over it. A huge score so never swallows a small one.
    """

    def __init__(self, lattice: Lattice) -> None:
        self._lattice = lattice
        self.before = _log_sums(lattice)
        self.after = _log_sums(lattice.backwards())[::-1]
        self._best: float = 0
        self._excess = 0.0
        if lattice.states:
            best, excess = self.before[-1]
            ends = list(map(add, best, lattice.states[-1]))
            self._best, self._excess = _log_sum(ends, excess, lattice)
        self.log_z = lattice.real(self._best) + self._excess

    def probability(self, stored_score: float) -> float:
        return exp(min(self._lattice.real(stored_score - self._best) - self._excess, 0.0))

    def marginals(self, t: int) -> list[float]:
        lattice = self._lattice
        best = list(map(add, map(add, self.before[t][0], lattice.states[t]), self.after[t][0]))
        excess = list(map(add, self.before[t][1], self.after[t][1]))
        top, total = _log_sum(best, excess, lattice)
        return [exp(min(lattice.real(b - top) + e - total, 0.0)) for b, e in zip(best, excess)]


def _log_sums(lattice: Lattice) -> list[tuple[Scores, Scores]]:
    """Per position, (best, excess) over the paths arriving at each label."""
    if not lattice.states:
        return []
    zeros = [0] * len(lattice.states[0])
    table: list[tuple[Scores, Scores]] = [(zeros, zeros)]
    # sum[t + 1][y] = log of the sum over p of exp(sum[t][p] + states[t][p] + transitions[t][p][y])
    for state, columns in zip(lattice.states, transposed(lattice.transitions)):
        best, excess = list(map(add, table[-1][0], state)), table[-1][1]
        sums = [_log_sum(list(map(add, best, column)), excess, lattice) for column in columns]
        table.append(([top for top, _ in sums], [more for _, more in sums]))
    return table


def _log_sum(best: Scores, excess: Scores, lattice: Lattice) -> tuple[float, float]:
    top, scale = max(best), lattice.scale
    try:
        terms = [(score - top) / scale + more for score, more in zip(best, excess)]
    except OverflowError:
        terms = [lattice.real(score - top) + more for score, more in zip(best, excess)]
    peak = max(terms)
    return top, peak + log(sum([exp(term - peak) for term in terms]))
