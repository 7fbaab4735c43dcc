"""Viterbi's table over pairs of (rule state, label), so that no legal path is lost."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from itertools import compress, repeat
from operator import add, ge

from .. import limits
from ..core import LARGE_TOTAL
from ..decoding import Pairs, Scores
from ..decoding.lattice import Lattice
from ..decoding.nbest import Column
from .product import JointState


class TooManyStatesError(Exception):
    """More rule states are alive than a limit allows."""


def legal_table(
    lattice: Lattice,
    start: JointState,
    choices: Mapping[int, Collection[int]],
    thresholds: Iterable[Scores] | None,
    most_states: int,
) -> list[Column]:
    """The best score of each cell that a legal path reaches. Empty if no path gets through.

    Only the differences between the scores at one position mean anything.

    With `thresholds`, a cell is dropped if the score arriving at it, plus its state's refund, is
    below thresholds[t][y]. A state's refund must never be higher than that of the one before.
    """
    labels = range(len(lattice.states[0]))
    table: list[Column] = []
    column: Column = {start: {}}
    states_in_all = 0
    taken: float = 0  # from every cell so far, to keep the totals small
    # With q a rule state, and q[y] the state after label y:
    #   table[t][q[y]][y] = max over (q, p) of table[t - 1][q][p] + T[p][y] + states[t][y]
    for t, (scores, least) in enumerate(zip(lattice.states, thresholds or repeat(()))):
        following: Column = {}
        permitted = choices.get(t)
        if taken:
            least = [threshold - taken for threshold in least]
        for state, cells in column.items():
            arriving = _arriving(cells, lattice.transitions[t - 1]) if t else [0] * len(scores)
            refunded = map(add, arriving, repeat(state.refund)) if state.refund else arriving
            for label in compress(labels, map(ge, refunded, least)) if least else labels:
                after = state[label] if permitted is None or label in permitted else None
                if after is None or (least and arriving[label] + after.refund < least[label]):
                    continue
                score = arriving[label] + scores[label]
                known = following.setdefault(after, {})
                if label not in known or score > known[label]:
                    known[label] = score
            if len(following) > most_states:
                raise TooManyStatesError(
                    f"more than {most_states:,} rule states are alive at one position"
                )
        states_in_all += max(len(following) - limits.RULE_STATES_UNCOUNTED, 0)
        if states_in_all > limits.RULE_STATES_IN_ALL:
            raise TooManyStatesError(
                f"more than {limits.RULE_STATES_IN_ALL:,} rule states are needed in all"
            )
        if not following:
            return []
        taken += _lower_if_large(following)
        table.append(column := following)
    return table


def _arriving(cells: dict[int, float], matrix: Pairs) -> Scores:
    """For each label y, the highest of cells[p] + matrix[p][y]."""
    rows = [map(add, repeat(score), matrix[p]) for p, score in cells.items()]
    return list(map(max, *rows) if len(rows) > 1 else rows[0])


def _lower_if_large(column: Column) -> float:
    """As in Viterbi, take the top score from every cell if it is large. Returns what was taken."""
    top = max([max(cells.values()) for cells in column.values()])
    if abs(top) <= LARGE_TOTAL:
        return 0
    for cells in column.values():
        for label in cells:
            cells[label] -= top
    return top
