"""N-best: read Viterbi's table for the second best path, the third, and so on.

The table comes from rules/search.py, so each of its cells is a label together with the
state that the rules are in. With no rules there is one state, and it is Viterbi's usual table.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heapreplace
from typing import Any, Optional, Protocol

from . import Path
from .lattice import Lattice


class State(Protocol):
    """What the rules remember of the labels so far. States are compared by identity."""

    accepting: bool  # whether the sequence may end here

    def __getitem__(self, label: int, /) -> Optional[State]:
        """The state after this label, or None if the label is illegal here."""


TableColumn = dict[Any, dict[int, float]]  # one position of the table: State -> label -> best score

# A choice of label at one position, when all later labels are fixed. It is a tuple of
#   loss      how far the best unused path with this choice trails the best one with any choice
#   label
#   own loss  the same as loss, but counting paths that have been used
#   group     the number of the set of states from which the later labels are legal
#   earlier   the heap of choices at the position before, or None until it is needed
_Choice = tuple[float, int, float, int, Any]


def ranked_paths(lattice: Lattice, table: list[TableColumn]) -> Iterator[tuple[Path, float]]:
    """Every legal path in the table, best first, each with how far it trails the first.

    Picture a tree that fixes labels from the last position backwards, so each leaf is a path.
    Each node keeps its children in a heap, ordered by loss and then by label:
        loss(choice) = own loss(choice) + the lowest loss among its earlier choices
    Following the top of each heap finds the next path, and ties break as they do in Viterbi.
    """
    if not table:
        return
    tree = _Tree(lattice, table)
    root = tree.last_choices()
    while root:
        heaps = [root]
        for t in range(len(table) - 1, 0, -1):
            loss, label, own_loss, group, earlier = heaps[-1][0]
            if earlier is None:
                earlier = tree.choices_before(t, label, group)
                heaps[-1][0] = loss, label, own_loss, group, earlier
            heaps.append(earlier)
        heaps.reverse()
        yield [heap[0][1] for heap in heaps], root[0][0]

        # Remove that leaf, and bring the losses above it up to date.
        for heap in heaps:
            _, label, own_loss, group, earlier = heap[0]
            if earlier:
                heapreplace(heap, (own_loss + earlier[0][0], label, own_loss, group, earlier))
            else:
                heappop(heap)


class _Tree:
    """Makes the heaps of choices. Many branches need the same one, which is worked out once."""

    def __init__(self, lattice: Lattice, table: list[TableColumn]) -> None:
        self._transitions = lattice.transitions
        self._table = table
        self._known: dict[tuple[int, int, int], tuple[_Choice, ...]] = {}
        # Sets of states go by number: the garbage collector skips a tuple of plain numbers.
        self._groups: list[frozenset[State]] = []
        self._numbers: dict[frozenset[State], int] = {}

    def last_choices(self) -> list[_Choice]:
        return self._heap(
            (state, label, score)
            for state, cells in self._table[-1].items()
            if state.accepting
            for label, score in cells.items()
        )

    def choices_before(self, t: int, label: int, group: int) -> list[_Choice]:
        key = t, label, group
        if key not in self._known:
            matrix, states = self._transitions[t - 1], self._groups[group]
            arrivals = (
                (state, previous, score + matrix[previous][label])
                for state, cells in self._table[t - 1].items()
                if state[label] in states
                for previous, score in cells.items()
            )
            self._known[key] = tuple(self._heap(arrivals))
        return list(self._known[key])

    def _heap(self, cells: Iterator[tuple[State, int, float]]) -> list[_Choice]:
        """One choice for each label among the cells."""
        best: dict[int, float] = {}
        states: dict[int, list[State]] = {}
        for state, label, score in cells:
            states.setdefault(label, []).append(state)
            if label not in best or score > best[label]:
                best[label] = score
        top = max(best.values(), default=0)
        return sorted(
            [(top - s, y, top - s, self._number(states[y]), None) for y, s in best.items()]
        )

    def _number(self, states: list[State]) -> int:
        group = frozenset(states)
        if group not in self._numbers:
            self._numbers[group] = len(self._groups)
            self._groups.append(group)
        return self._numbers[group]
