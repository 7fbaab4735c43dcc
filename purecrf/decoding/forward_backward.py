"""Forward-backward: sums over all paths, from which every probability follows."""

from __future__ import annotations

from collections.abc import Sequence
from math import exp, log
from typing import NamedTuple

from . import Pairs, Scores


class LogSums(NamedTuple):
    """The two tables, as logarithms. The true alpha[t][y] is this one + sum(shifts[: t + 1])."""

    alpha: list[Scores]
    beta: list[Scores]
    shifts: list[float]


def forward_backward(states: Sequence[Scores], transitions: Sequence[Pairs]) -> LogSums:
    """Afterwards, label y at position t has the probability exp(alpha[t][y] + beta[t][y]).

    Each row of alpha is shifted so that its exponentials add up to 1, and beta takes the same
    shifts. That keeps the numbers small in a long sequence, and the shifts add up to log Z.
    """
    if not states:
        return LogSums([], [], [])
    labels = range(len(states[0]))

    # alpha[t][y] sums the paths from the start that end with label y at position t:
    #   alpha[t][y] = log(sum over p of exp(alpha[t-1][p] + transitions[t-1][p][y])) + states[t][y]
    alpha: list[Scores] = []
    shifts = []
    for t in range(len(states)):
        row = list(states[t])
        if t > 0:
            before, matrix = alpha[t - 1], transitions[t - 1]
            for y in labels:
                row[y] += log_sum_exp([before[p] + matrix[p][y] for p in labels])
        shifts.append(log_sum_exp(row))
        alpha.append([score - shifts[t] for score in row])

    # beta[t][p] sums the ways to go on to the end, after label p at position t:
    #   beta[t][p] = log(sum over y of exp(transitions[t][p][y] + states[t+1][y] + beta[t+1][y]))
    beta: list[Scores] = [[0.0] * len(labels)] * len(states)
    for t in range(len(states) - 2, -1, -1):
        after = [states[t + 1][y] + beta[t + 1][y] - shifts[t + 1] for y in labels]
        matrix = transitions[t]
        row = []
        for p in labels:
            row.append(log_sum_exp([matrix[p][y] + after[y] for y in labels]))
        beta[t] = row
    return LogSums(alpha, beta, shifts)


def log_sum_exp(scores: Scores) -> float:
    """log(sum(exp(score))). Taking the highest score out first keeps exp from overflowing."""
    highest = max(scores)
    total = 0.0
    for score in scores:
        total += exp(score - highest)
    return highest + log(total)
