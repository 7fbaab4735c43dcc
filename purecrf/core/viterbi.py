"""From scores to the best path.

states[t][y] is the score of label y at position t, and transitions[t][p][y] that of
label p at t followed by y at t + 1. A path scores the sum of those along it.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from operator import add, sub

from .basics import Pairs, Path, Scores

LARGE_TOTAL = 10_000  # past this, totals are lowered, to keep their precision
ROUNDING = 1e-9  # more than adding to such a total can lose


class Matrix(list[list[float]]):
    """The transitions, as matrix[p][y]."""

    def __init__(self, rows: Pairs) -> None:
        # All floats, since ints among them are slower.
        super().__init__(list(map(float, row)) for row in rows)
        self.reaches: dict[int, Scores] = {}

    def reach(self, leader: int) -> Scores:
        """For each label p, the most that it can gain on `leader` in one transition."""
        if leader not in self.reaches:
            # reach[p] = max over y of (matrix[p][y] - matrix[leader][y])
            # A pair that is forbidden may be -inf, and -inf - -inf would be NaN.
            own = [max(weight, -1e300) for weight in self[leader]]
            self.reaches[leader] = [max(map(sub, row, own)) + ROUNDING for row in self]
        return self.reaches[leader]


def viterbi(states: Sequence[Scores], transitions: Sequence[Matrix]) -> Path:
    """The best path. A tie goes to the lowest label, from the last position back."""
    if not states:
        return []

    # best[y] is the score of the best path that ends with label y at position t:
    #   best[y] = max over p of (best at t-1[p] + transitions[t-1][p][y]) + states[t][y]
    # back[t - 1][y] is the p that gave that maximum.
    best = states[0]
    back = []
    for matrix, scores in zip(transitions, states[1:]):
        highest, winners = best_arrivals(best, matrix)
        best = list(map(add, highest, scores))
        back.append(winners)

    # Walk back from the best last label.
    path = [best.index(max(best))]
    for winners in reversed(back):
        path.append(winners[path[-1]])
    return path[::-1]


def best_arrivals(totals: Scores, matrix: Matrix) -> tuple[Scores, list[int]]:
    """For each y, the highest totals[p] + matrix[p][y], and the p that gives it.

    Trying every pair would do. But most labels are so far behind the leader that no
    transition lets them catch up, and skipping those saves most of the work.
    """
    totals, top = lowered(totals)
    leader = totals.index(top)
    highest = [top + weight for weight in matrix[leader]]
    winners = [leader] * len(totals)
    reach = matrix.reach(leader)
    labels = range(len(totals))
    for p in labels:
        if totals[p] + reach[p] < top or p == leader:
            continue
        total, row = totals[p], matrix[p]
        for y in labels:
            if total + row[y] < highest[y]:
                continue
            if total + row[y] > highest[y] or p < winners[y]:  # a tie: the lower p wins
                highest[y] = total + row[y]
                winners[y] = p
    return highest, winners


def lowered(totals: Scores) -> tuple[Scores, float]:
    """The totals and their highest, all brought down to 0 if that has grown large."""
    top = max(totals)
    if LARGE_TOTAL < abs(top) < inf:
        return [total - top for total in totals], 0
    return totals, top
