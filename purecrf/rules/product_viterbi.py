"""Viterbi's table over pairs of (rule state, label), so that no legal path is lost."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from itertools import compress, repeat
from operator import add, ge

from .. import limits
from ..decoding import Scores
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

    With `thresholds`, a cell is dropped if the score arriving at it, plus its state's refund, is
    below thresholds[t][y]. A state's refund must never be higher than that of the one before.
    """
    labels = range(len(lattice.states[0]))
    table: list[Column] = []
    column: Column = {start: {}}
    states_in_all = 0
    # With q a rule state, and q[y] the state after label y:
    #   table[t][q[y]][y] = max over (q, p) of table[t - 1][q][p] + T[p][y] + states[t][y]
    for t, (scores, least) in enumerate(zip(lattice.states, thresholds or repeat(()))):
        following: Column = {}
        permitted = choices.get(t)
        for state, cells in column.items():
            rows = [map(add, repeat(s), lattice.transitions[t - 1][p]) for p, s in cells.items()]
            arriving = list(map(max, *rows) if rows[1:] else rows[0]) if t else [0] * len(scores)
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
        table.append(column := following)
    return table
