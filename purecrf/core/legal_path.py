"""From scores and rules to the best legal path."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from functools import cache
from math import inf
from typing import Any, NamedTuple

from .basics import Pairs, Path, Scores
from .rules import Rule
from .viterbi import Matrix, lowered, viterbi

Matrices = Sequence[Matrix]  # the transitions from each position to the next
RuleStates = tuple[Any, ...]  # one for each rule that is tracked
Moves = Callable[[RuleStates], list[tuple[int, RuleStates]]]

# Each position may have FREE_CELLS for each label, so a few rules never stop a long
# sequence. A search gives up after MAX_CELLS more, which take a fraction of a second.
FREE_CELLS = 8
MAX_CELLS = 28_000


class Cell(NamedTuple):
    """The end of a legal path."""

    label: int
    back: int  # the place of the cell before it, among those of the position before
    rule_states: RuleStates
    score: float


def legal_path(
    states: list[Scores], transitions: Matrices, rules: list[Rule], search: str
) -> Path:
    """The best path that obeys the rules. Forbidden pairs must already be -inf."""
    for rule in rules:
        if rule.kind == "not_first":
            states[0] = without(states[0], rule.labels)
        elif rule.kind == "not_last":
            states[-1] = without(states[-1], rule.labels)

    if search == "greedy":
        tracked = [rule for rule in rules if rule.kind != "forbid"]
        path = tracked_viterbi(states, transitions, tracked, greedy=True)
        if path:  # or else it ran into a dead end, which exact tracking avoids
            return path

    # Each tracked rule multiplies the work, so track only those that have been broken.
    tracked = []
    path = viterbi(states, transitions)
    while broken := [rule for rule in rules if not rule.allows(path)]:
        tracked += broken
        path = tracked_viterbi(states, transitions, tracked, greedy=False)
        if not path:
            raise ValueError(
                f"no labelling of these {len(states)} items obeys the rules"
            )
    return path


def without(scores: Scores, labels: Container[int]) -> Scores:
    return [-inf if y in labels else score for y, score in enumerate(scores)]


def tracked_viterbi(
    states: Pairs, transitions: Matrices, rules: list[Any], greedy: bool
) -> Path:
    """Viterbi over the legal paths; empty if it finds none. -inf rules a label out.

    Exact tracking keeps a cell for each label and state of the rules, and finds the
    best path. Greedy tracking keeps one for each label, so it can drop a path that
    would have ended better.
    """
    labels = range(len(states[0]))

    @cache
    def moves(before: RuleStates) -> list[tuple[int, RuleStates]]:
        """Each label that is legal in these states, and the states that it leads to."""
        legal = []
        for y in labels:
            after = tuple([rule.step(state, y) for rule, state in zip(rules, before)])
            if None not in after:
                legal.append((y, after))
        return legal

    # Before the first position is one cell, the empty path, with free transitions.
    table = [[Cell(label=0, back=0, rule_states=(0,) * len(rules), score=0.0)]]
    free_start = Matrix([[0.0] * len(labels)])
    cells_left = MAX_CELLS
    for matrix, scores in zip([free_start, *transitions], states):
        cells = next_cells(table[-1], matrix, scores, moves, greedy)
        if not cells:
            return []
        table.append(cells)
        cells_left -= max(len(cells) - FREE_CELLS * len(labels), 0)
        if cells_left < 0:
            cause = f"the rules need over {MAX_CELLS:,} cells"
            raise ValueError(f"{cause}; split the input, or use the purecrf package")

    # Walk back from the best cell that may end the sequence.
    endings = [
        cell
        for cell in table.pop()
        if all(rule.may_end(state) for rule, state in zip(rules, cell.rule_states))
    ]
    if not endings:
        return []
    cell = max(endings, key=lambda cell: cell.score)
    path = []
    for before in reversed(table):
        path.append(cell.label)
        cell = before[cell.back]
    return path[::-1]


def next_cells(
    cells: list[Cell], matrix: Matrix, scores: Scores, moves: Moves, greedy: bool
) -> list[Cell]:
    """The cells of the next position. As in Viterbi, but only where the rules allow y:

    score = max over such cells of (cell.score + matrix[cell.label][y]) + scores[y]
    """
    totals, _ = lowered([cell.score for cell in cells])
    # The same labels are legal after cells with the same states. Each has a leader.
    leaders: dict[RuleStates, tuple[float, int]] = {}
    for cell, total in zip(cells, totals):
        if cell.rule_states not in leaders or total > leaders[cell.rule_states][0]:
            leaders[cell.rule_states] = total, cell.label

    best: dict[object, Cell] = {}
    for back, (cell, total) in enumerate(zip(cells, totals)):
        top, leader = leaders[cell.rule_states]
        if total + matrix.reach(leader)[cell.label] < top:
            continue
        row = matrix[cell.label]
        for y, after in moves(cell.rule_states):
            score = total + row[y]
            key = y if greedy else (y, after)
            if key not in best or score > best[key].score:
                best[key] = Cell(y, back, after, score)

    # Sorted by label and then by `back`, so that ties go as they do in Viterbi.
    return [
        Cell(y, back, after, score + scores[y])
        for y, back, after, score in sorted(best.values())
        if score + scores[y] > -inf
    ]
