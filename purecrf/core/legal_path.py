"""The best path that obeys the rules."""

from __future__ import annotations

from collections.abc import Container
from functools import cache
from math import inf
from typing import Any

from .basics import (
    Pairs,
    Path,
    Scores,
)
from .rules import Rule
from .viterbi import Matrices, Matrix, lowered, viterbi

MAX_CELLS = 100_000  # pairs of rule state and label, at one position


def without(scores: Scores, labels: Container[int]) -> Scores:
    return [-inf if y in labels else score for y, score in enumerate(scores)]


def legal_path(
    states: list[Scores], transitions: Matrices, rules: list[Rule], search: str
) -> Path:
    """The best path that obeys the rules. Pairs that they forbid must already score -inf."""
    for rule in rules:
        if rule.kind in ("not_first", "not_last"):
            t = 0 if rule.kind == "not_first" else -1
            states[t] = without(states[t], rule.labels)
    if search == "greedy":
        tracked = [rule for rule in rules if rule.kind != "forbid"]
        if path := tracked_viterbi(states, transitions, tracked, greedy=True):
            return path  # or else it ran into a dead end, which exact tracking avoids

    # Each tracked rule multiplies the work, so track only those that some answer has broken.
    path, tracked = viterbi(states, transitions), []
    while broken := [rule for rule in rules if not rule.allows(path)]:
        tracked += broken
        if not (path := tracked_viterbi(states, transitions, tracked, greedy=False)):
            raise ValueError(
                f"no labelling of these {len(states)} items obeys the rules"
            )
    return path


def tracked_viterbi(
    states: Pairs, transitions: Matrices, rules: list[Any], greedy: bool
) -> Path:
    """Viterbi over the legal paths; empty if it finds none. To rule a label out, score it -inf.

    Exact tracking keeps a cell for each label and state of the rules, and finds the best path.
    Greedy tracking keeps one for each label, so it can drop a path that would have ended better.
    """
    labels = range(len(states[0]))

    @cache
    def moves(q: Any) -> list[tuple[int, Any]]:
        """Each label that is legal when the rules are in the states q, and their next states."""
        steps = [
            tuple([rule.step(own, y) for rule, own in zip(rules, q)]) for y in labels
        ]
        return [(y, after) for y, after in enumerate(steps) if None not in after]

    # A cell ends a legal path. It is (label, place of the cell before it, rule states, score).
    # As in Viterbi, but over only those cells c at t - 1 after which the rules allow y:
    #   score = max over such c of (c's score + matrix[c's label][y]) + states[t][y]
    table = [
        [(0, 0, (0,) * len(rules), 0.0)]
    ]  # before the first position: the empty path
    for matrix, scores in zip([Matrix([[0.0] * len(labels)]), *transitions], states):
        before, _ = lowered([score for *_, score in table[-1]] or [0])
        cells = [(total, p, q) for total, (p, _, q, _) in zip(before, table[-1])]
        leaders = {
            q: (total, p) for total, p, q in sorted(cells, key=lambda cell: cell[0])
        }
        best: dict[Any, Any] = {}
        for back, (total, p, q) in enumerate(cells):
            top, leader = leaders[
                q
            ]  # the best cell after which the same labels are legal
            for y, after in moves(q) if total + matrix.reach(leader)[p] >= top else ():
                score, key = total + matrix[p][y], y if greedy else (y, after)
                if key not in best or score > best[key][-1]:
                    best[key] = y, back, after, score
            if len(best) > MAX_CELLS:
                raise ValueError(
                    f"the rules need over {MAX_CELLS} cells; use the purecrf package"
                )
        # Sorted by label and then by `back`, so that ties go as they do in Viterbi.
        ended = [
            (y, back, q, score + scores[y])
            for y, back, q, score in sorted(best.values())
        ]
        table.append([cell for cell in ended if cell[-1] > -inf])

    # Walk back from the best cell that may end the sequence.
    endings = {
        place: score
        for place, (_, _, q, score) in enumerate(table[-1])
        if all(rule.may_end(own) for rule, own in zip(rules, q))
    }
    path, back = [], max(endings, key=endings.__getitem__, default=0)
    while endings and len(table) > 1:
        y, back, _, _ = table.pop()[back]
        path.append(y)
    return path[::-1]
