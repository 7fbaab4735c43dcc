"""Greedy constraint tracking: Viterbi in which each cell remembers the state of the rules.

A cell knows the state along its own best path only. That is quick, and is what ingredient-parser
does. But a path that lost the cell might have been allowed a better ending, so this can miss the
best legal path. search.py cannot.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from ..decoding import Path
from ..decoding.lattice import Lattice
from ..decoding.viterbi import LARGE_TOTAL
from .product import JointState


def greedy_path(
    lattice: Lattice, start: JointState, choices: Mapping[int, Collection[int]]
) -> Path | None:
    """A legal path, or None at a dead end."""
    states, transitions = lattice.states, lattice.transitions
    labels = range(len(states[0]))

    # As in Viterbi, but over only those p after which the rules allow y:
    #   best[t][y] = max over such p of (best[t - 1][p] + transitions[t - 1][p][y]) + states[t][y]
    #   rule_state[t][y] = rule_state[t - 1][p][y], for the p that won. It is None if y is illegal.
    # Only the latest row of each is kept. A label that no legal path reaches is left out of it.
    best: dict[int, float] = {0: 0}  # before the first position there is one cell, which is empty
    rule_state = {0: start}
    back: list[dict[int, int]] = []
    for t in range(len(states)):
        scores: dict[int, float] = {}
        next_state, pointers = {}, {}
        for y in sorted(choices.get(t, labels)):
            for p in best:
                after = rule_state[p][y]
                if after is None:
                    continue
                score = best[p] + transitions[t - 1][p][y] if t > 0 else 0
                if y not in scores or score > scores[y]:
                    scores[y], next_state[y], pointers[y] = score, after, p
        best = {y: score + states[t][y] for y, score in scores.items()}
        top = max(best.values(), default=0)
        if abs(top) > LARGE_TOTAL:
            best = {y: score - top for y, score in best.items()}
        rule_state = next_state
        back.append(pointers)

    # Walk back from the best label that may end the sequence.
    endings = [y for y in best if rule_state[y].accepting]
    if not endings:
        return None
    path = [max(endings, key=lambda y: best[y])]
    for t in range(len(states) - 1, 0, -1):
        path.append(back[t][path[-1]])
    path.reverse()
    return path
