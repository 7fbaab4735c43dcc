"""Scoring: add up the weights of the attributes that each item has."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from . import Entries, Pairs, Scores


def state_scores(
    weights: Mapping[str, Scores], items: Sequence[Sequence[tuple[str, float]]], label_count: int
) -> list[Scores]:
    """The score of each label at each position. An item is a list of (attribute, value)."""
    states: list[Scores] = []
    # states[t][y] = sum over the attributes a of item t of value(a) * weights[a][y]
    for item in items:
        scores = [0.0] * label_count
        for attribute, value in item:
            row = weights.get(attribute)
            if row is None:  # the model never saw this attribute
                continue
            for y in range(label_count):
                scores[y] += value * row[y]
        states.append(scores)
    return states


def transition_scores(
    base: Pairs, bigrams: Mapping[str, Entries], steps: Sequence[Sequence[str]]
) -> list[Pairs]:
    """The score of each pair of labels, for each step from one position to the next.

    In most models no step has attributes of its own, so they all share the matrix `base`.
    """
    # transitions[t][p][y] = base[p][y] + sum over the attributes a of step t of bigrams[a][p][y]
    return [added(base, list(filter(None, map(bigrams.get, step)))) for step in steps]


def added(base: Pairs, matrices: Sequence[Entries]) -> Pairs:
    """`base` plus some sparse matrices."""
    if not matrices:
        return base
    total = [list(row) for row in base]
    for entries in matrices:
        for p, y, weight in entries:
            total[p][y] += weight
    return total
