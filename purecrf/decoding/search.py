"""Search among the paths that an automaton accepts: exact, ranked, or greedy."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from heapq import heappop, heapreplace
from itertools import compress, repeat
from operator import add, ge
from typing import Any, Optional, Protocol

from .. import limits
from .lattice import Lattice, Path, Scores


class State(Protocol):
    """A state of a deterministic automaton over label ids, hashed by identity."""

    accepting: bool
    credit: float  # how much more a path in this state may gain than `needed` assumes

    def __getitem__(self, label: int, /) -> Optional[State]:
        """The state after this label, or None if the label is illegal here."""


class TooManyStatesError(Exception):
    """More automaton states are alive than a limit allows."""


Allowed = Mapping[int, Collection[int]]  # position -> the labels it may take
Layer = dict[State, dict[int, float]]  # state after a position -> label there -> best score


def reachable(
    lattice: Lattice,
    start: State,
    allowed: Allowed,
    needed: Iterable[Scores] | None,
    most_states: int | None = None,
) -> list[Layer]:
    """Viterbi over (automaton state, label). Empty if no path gets through.

    With `needed`, a cell is dropped unless the score arriving at it, plus its state's credit,
    is at least needed[t][y]. Credit must never rise along a path.
    """
    labels = range(len(lattice.states[0]))
    most_states = most_states or limits.RULE_STATES
    layers: list[Layer] = []
    layer: Layer = {start: {}}
    crowd = 0
    # layer[t][q[y]][y] = max over (q, p) of layer[t - 1][q][p] + T[p][y] + states[t][y]
    for t, (scores, least) in enumerate(zip(lattice.states, needed or repeat(()))):
        following: Layer = {}
        choices = allowed.get(t)
        for state, cells in layer.items():
            rows = [map(add, repeat(s), lattice.transitions[t - 1][p]) for p, s in cells.items()]
            arriving = list(map(max, *rows) if rows[1:] else rows[0]) if t else [0] * len(scores)
            hopes = map(add, arriving, repeat(state.credit)) if state.credit else arriving
            for label in compress(labels, map(ge, hopes, least)) if least else labels:
                after = state[label] if choices is None or label in choices else None
                if after is None or (least and arriving[label] + after.credit < least[label]):
                    continue
                score = arriving[label] + scores[label]
                known = following.setdefault(after, {})
                if label not in known or score > known[label]:
                    known[label] = score
            if len(following) > most_states:
                raise TooManyStatesError(
                    f"more than {most_states:,} rule states are alive at one position"
                )
        crowd += max(len(following) - limits.RULE_STATES_UNCOUNTED, 0)
        if crowd > limits.RULE_STATES_IN_ALL:
            raise TooManyStatesError(
                f"more than {limits.RULE_STATES_IN_ALL:,} rule states are needed in all"
            )
        if not following:
            return []
        layers.append(layer := following)
    return layers


# A way to fill a position, given the labels after it:
# (loss of its best unused path, label, loss of this choice alone, state group, ways before it).
_Way = tuple[float, int, float, int, Any]


class _Groups(dict[frozenset[State], int]):
    """Numbers sets of states. The garbage collector skips tuples that hold only numbers."""

    def __init__(self) -> None:
        self.members: list[frozenset[State]] = []

    def __missing__(self, states: frozenset[State]) -> int:
        self[states] = len(self.members)
        self.members.append(states)
        return self[states]


def ranked(lattice: Lattice, layers: list[Layer]) -> Iterator[tuple[Path, float]]:
    """Every accepted path, best first, each with how far it trails the first.

    Paths are leaves of a tree that fixes labels from the last position backwards. Each node
    is a heap of its children by the loss of their best unused leaf, then by label. So the
    walk down the tops of the heaps finds the next path, and ties break as in Viterbi.
    """
    if not layers:
        return
    groups = _Groups()
    memo: dict[tuple[int, int, int], tuple[_Way, ...]] = {}

    def ways_before(t: int, label: int, group: int) -> list[_Way]:
        key = t, label, group
        if key not in memo:
            matrix, states = lattice.transitions[t - 1], groups.members[group]
            arrivals = (
                (state, previous, score + matrix[previous][label])
                for state, cells in layers[t - 1].items()
                if state[label] in states
                for previous, score in cells.items()
            )
            memo[key] = tuple(_ways(arrivals, groups))
        return list(memo[key])

    endings = (
        (state, label, score)
        for state, cells in layers[-1].items()
        if state.accepting
        for label, score in cells.items()
    )
    root = _ways(endings, groups)
    while root:
        trail = [root]
        for t in range(len(layers) - 1, 0, -1):
            loss, label, own_loss, group, before = trail[-1][0]
            if before is None:
                before = ways_before(t, label, group)
                trail[-1][0] = loss, label, own_loss, group, before
            trail.append(before)
        trail.reverse()
        yield [heap[0][1] for heap in trail], root[0][0]
        for heap in trail:
            _, label, own_loss, group, before = heap[0]
            if before:
                heapreplace(heap, (own_loss + before[0][0], label, own_loss, group, before))
            else:
                heappop(heap)


def _ways(cells: Iterator[tuple[State, int, float]], groups: _Groups) -> list[_Way]:
    best: dict[int, float] = {}
    states: dict[int, list[State]] = {}
    for state, label, score in cells:
        states.setdefault(label, []).append(state)
        if label not in best or score > best[label]:
            best[label] = score
    top = max(best.values(), default=0)
    ways = [(top - s, y, top - s, groups[frozenset(states[y])], None) for y, s in best.items()]
    return sorted(ways)


def greedy_path(lattice: Lattice, start: State, allowed: Allowed) -> Path | None:
    """Viterbi in which each cell knows only its surviving path's state. None at a dead end."""
    labels = range(len(lattice.states[0]))
    cells: dict[int, tuple[float, State]] = {0: (0, start)}
    pointers: list[dict[int, int]] = []
    # cell[t][y] = the best cell[t - 1][p] whose state admits y, plus T[p][y] + states[t][y]
    for t, scores in enumerate(lattice.states):
        matrix = lattice.transitions[t - 1] if t else [[0] * len(scores)]
        following, back = {}, {}
        for label in sorted(allowed.get(t, labels)):
            best = None
            for previous, (score, state) in cells.items():
                total = score + matrix[previous][label]
                if (best is None or total > best) and (after := state[label]) is not None:
                    best, back[label] = total, previous
                    following[label] = total + scores[label], after
        cells = following
        pointers.append(back)
    endings = [label for label, (_, state) in cells.items() if state.accepting]
    if not endings:
        return None
    path = [max(endings, key=lambda label: cells[label][0])]
    for back in pointers[:0:-1]:
        path.append(back[path[-1]])
    return path[::-1]
