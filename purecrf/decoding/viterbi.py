"""Viterbi: the path with the highest score."""

from __future__ import annotations

from collections.abc import Sequence

from . import Pairs, Path, Scores

LARGE_TOTAL = 10_000  # only differences between totals matter, and a larger one swallows them


def viterbi(states: Sequence[Scores], transitions: Sequence[Pairs]) -> Path:
    """The best path. A tie goes to the lowest label, at the last position and then backwards."""
    if not states:
        return []
    labels = range(len(states[0]))

    # best[t][y] is the score of the best path that ends with label y at position t:
    #   best[0][y] = states[0][y]
    #   best[t][y] = max over p of (best[t - 1][p] + transitions[t - 1][p][y]) + states[t][y]
    # back[t][y] is the p that gave that maximum.
    best = [list(states[0])]
    back: list[list[int]] = [[]]
    for t in range(1, len(states)):
        before, matrix = best[t - 1], transitions[t - 1]
        scores, pointers = [], []
        for y in labels:
            winner, highest = 0, before[0] + matrix[0][y]
            for p in labels:
                score = before[p] + matrix[p][y]
                if score > highest:
                    winner, highest = p, score
            scores.append(highest + states[t][y])
            pointers.append(winner)
        top = max(scores)
        if abs(top) > LARGE_TOTAL:
            scores = [score - top for score in scores]
        best.append(scores)
        back.append(pointers)

    # Walk back from the best last label.
    path = [best[-1].index(max(best[-1]))]
    for t in range(len(states) - 1, 0, -1):
        path.append(back[t][path[-1]])
    path.reverse()
    return path


def best_remaining(states: Sequence[Scores], transitions: Sequence[Pairs]) -> list[Scores]:
    """Viterbi's table from the other end. The search for legal paths uses it as an upper bound."""
    if not states:
        return []
    labels = range(len(states[0]))

    # remaining[t][p] is the most that the later positions can add, after label p at position t:
    #   remaining[t][p] = max over y of transitions[t][p][y] + states[t+1][y] + remaining[t+1][y]
    remaining: list[Scores] = [[0] * len(labels)] * len(states)
    for t in range(len(states) - 2, -1, -1):
        after = [states[t + 1][y] + remaining[t + 1][y] for y in labels]
        scores = []
        for row in transitions[t]:
            highest = row[0] + after[0]
            for y in labels:
                score = row[y] + after[y]
                if score > highest:
                    highest = score
            scores.append(highest)
        remaining[t] = scores
    return remaining
