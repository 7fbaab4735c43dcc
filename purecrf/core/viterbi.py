"""From scores to the best path."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from operator import add, sub

from .basics import (
    Pairs,
    Path,
    Scores,
)

Matrices = Sequence["Matrix"]  # the transitions from each position to the next
LARGE_TOTAL = (
    10_000  # above this, the top total is subtracted from all, to keep their precision
)


class Matrix(list[list[float]]):
    """The transitions, as matrix[p][y]. A row of `reach` is worked out when it is first needed."""

    def __init__(self, rows: Pairs) -> None:
        super().__init__(
            list(map(float, row)) for row in rows
        )  # ints among floats are slower
        self.reaches: dict[int, Scores] = {}

    def reach(self, best: int) -> Scores:
        """For each label p, the most that it can gain on the label `best` in one transition."""
        # reach[p] = max over the y that may follow p of (matrix[p][y] - matrix[best][y])
        if best not in self.reaches:
            own = [
                max(weight, -1e300) for weight in self[best]
            ]  # since -inf - -inf is NaN
            self.reaches[best] = [
                max(map(sub, row, own)) + 1e-9 for row in self
            ]  # for rounding
        return self.reaches[best]


# ---- Scores to the best path


def viterbi(states: Sequence[Scores], transitions: Matrices) -> Path:
    """The best path. A tie goes to the lowest label, at the last position and then backwards."""
    if not states:
        return []
    labels = range(len(states[0]))

    # best[y] is the score of the best path that ends with label y at position t:
    #   best[y] = max over p of (before[p] + matrix[p][y]) + states[t][y]
    # where `before` is `best` at t - 1. back[t - 1][y] is the p that gave that maximum.
    best, back = states[0], []
    for matrix, scores in zip(transitions, states[1:]):
        before, top = lowered(best)
        leader = before.index(top)
        # Extend the leader's path first. Then skip each p that is too far behind to catch up.
        highest, winners = (
            [top + weight for weight in matrix[leader]],
            [leader] * len(labels),
        )
        reach = matrix.reach(leader)
        for p in labels:
            if before[p] + reach[p] >= top and p != leader:
                total, row = before[p], matrix[p]
                for y in labels:
                    if total + row[y] < highest[y]:
                        continue
                    if total + row[y] > highest[y] or p < winners[y]:
                        highest[y], winners[y] = total + row[y], p
        best = list(map(add, highest, scores))
        back.append(winners)

    # Walk back from the best last label.
    path = [best.index(max(best))]
    for winners in reversed(back):
        path.append(winners[path[-1]])
    return path[::-1]


def lowered(totals: Scores) -> tuple[Scores, float]:
    """The totals and their highest, all brought down to 0 if that has grown large."""
    top = max(totals)
    return (
        ([total - top for total in totals], 0)
        if LARGE_TOTAL < abs(top) < inf
        else (totals, top)
    )
