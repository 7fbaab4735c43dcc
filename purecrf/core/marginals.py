"""From scores to probabilities.

A path has the probability exp(score) / Z, where Z adds up exp(score) over all paths.
A label's marginal adds up the probabilities of the paths that have it at a position.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import exp, log
from operator import add

from .basics import Pairs, Scores
from .viterbi import lowered


def forward_backward(
    states: Pairs, transitions: Sequence[Pairs]
) -> tuple[Pairs, Pairs, Scores]:
    """alpha, beta and shifts. The marginal of y at t is exp(alpha[t][y] + beta[t][y]).

    Each row of alpha is shifted so that its exponentials add up to 1, and beta takes
    the same shifts. That keeps the numbers small, and the shifts add up to log Z.
    """
    # alpha[t][y] sums the paths from the start that end with label y at position t:
    #   exp(alpha[t][y]) = sum over p of
    #       exp(alpha[t-1][p] + transitions[t-1][p][y] + states[t][y])
    alpha: list[Scores] = []
    shifts = []
    for t, scores in enumerate(states):
        if t > 0:
            columns = zip(*transitions[t - 1])
            ways = [list(map(add, alpha[t - 1], column)) for column in columns]
            scores = list(map(add, map(log_sum_exp, ways), scores))
        shifts.append(log_sum_exp(scores))
        alpha.append([score - shifts[t] for score in scores])

    # beta[t][p] sums the ways to go on to the end, after label p at position t:
    #   exp(beta[t][p]) = sum over y of
    #       exp(transitions[t][p][y] + states[t+1][y] + beta[t+1][y])
    beta: list[Scores] = [[0.0] * len(scores) for scores in states]
    for t in reversed(range(len(states) - 1)):
        shifted = [score - shifts[t + 1] for score in states[t + 1]]
        after = list(map(add, shifted, beta[t + 1]))
        beta[t] = [log_sum_exp(list(map(add, row, after))) for row in transitions[t]]
    return alpha, beta, shifts


def log_sum_exp(scores: Scores) -> float:
    """log(sum(exp(score))). Taking the highest out first keeps exp from overflowing."""
    top = max(scores)
    return top + log(sum([exp(score - top) for score in scores]))


def softmax(scores: Scores) -> list[float]:
    """exp(score) for each score, scaled so that they add up to 1."""
    scores, _ = lowered(scores)
    log_total = log_sum_exp(scores)
    return [exp(score - log_total) for score in scores]
