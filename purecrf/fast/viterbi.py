"""Viterbi on packed rows.

At each position, most labels trail the best one by so much that no transition could make up for
it. Only the others, the *contenders*, are carried forward. Back pointers are not stored: they are
found on the walk back, among the contenders, and only for the one path that needs them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from math import floor, inf
from operator import itemgetter, sub
from typing import Union

from ..decoding import Banned, Choices, Pairs, Path
from ..decoding.lattice import with_penalty
from .lanes import GUARD, TERM, Lanes, UnpackableError

_EXACT = 2**50  # a best score within this reads exactly, and so do those that contend with it

# At one position: the best label, if no other can matter; else each (label, score - best score).
Contenders = Union[int, list[tuple[int, float]]]
WeightsInto = Union[
    Sequence[float], Mapping[int, float]
]  # the weights into a label, by predecessor


class MaxPlus:
    """Viterbi's forward sweep over packed state scores, for one transition matrix."""

    def __init__(self, lanes: Lanes, matrix: Sequence[Sequence[float]], margin: int) -> None:
        """Labels that come within `margin` units of mattering are kept as contenders too."""
        self.lanes = lanes
        self._matrix = matrix
        self._highest = list(map(max, matrix))
        if max(*self._highest, -min(map(min, matrix))) >= TERM // 4 * lanes.unit:
            raise UnpackableError  # the difference of two transitions must be a term
        self.rows = [lanes.pack(row) + lanes.bias for row in matrix]
        self.guarded_rows = [row + lanes.guards for row in self.rows]
        self.guard_of = [GUARD << 64 * label for label in range(len(matrix))]
        self._reach_offset = lanes.guards + margin * lanes.ones - lanes.bias
        self._constants = lanes.zero, lanes.ones, lanes.guards, 1 / lanes.unit
        self.reach = [0] * len(matrix)
        self._times_best = [0] * len(matrix)
        self.exact_range = lanes.zero - _EXACT * lanes.unit, lanes.zero + _EXACT * lanes.unit

    def new_reach(self, best: int) -> int:
        """How far each label p can trail `best` and still be the best way into some next label.

        That is max over y of T[p][y] - T[best][y], and costs as much as a plain Viterbi step.
        With many labels, an upper bound serves until `best` has come up once for every 32 of
        them. Without that, a tagger's first sentences take 14 times as long at 200 labels.
        """
        leader = self._matrix[best]
        self._times_best[best] += 1
        exact = self._times_best[best] * 32 >= len(leader)
        if exact:
            reach = [max(map(sub, row, leader)) for row in self._matrix]
        else:
            lowest = min(leader)
            reach = [highest - lowest for highest in self._highest]
        # Taking TERM from its own lane keeps `best` from being its own rival.
        packed = self.lanes.pack(reach) + self._reach_offset - (TERM << 64 * best)
        if exact:
            self.reach[best] = packed
        return packed

    def sweep(
        self, states: Sequence[int], trace: list[tuple[int, float]] | None = None
    ) -> tuple[list[Contenders], tuple[float, ...]]:
        """The contenders at each position but the last, and the biased scores at the last.

        `trace`, if given, gets the packed scores arriving at each later position, and the best
        score just before. They are relative to that best, so they do not grow with length.
        """
        lanes = self.lanes
        read, size, zero, advance = lanes.read, lanes.size, lanes.zero, self.advance
        low, high = self.exact_range
        history: list[Contenders] = []
        arriving = lanes.bias
        left = len(states)
        for state in states:
            packed = arriving + state
            scores = read(packed.to_bytes(size, "little"))
            top = max(scores)
            if not low < top < high:
                raise UnpackableError
            left -= 1
            if not left:
                break
            arriving, contenders = advance(packed, scores, top)
            history.append(contenders)
            if trace is not None:
                trace.append((arriving - lanes.bias, top - zero))
        return history, scores

    def advance(self, packed: int, scores: Sequence[float], top: float) -> tuple[int, Contenders]:
        """One step: the packed scores arriving at the next position, and the contenders here."""
        zero, ones, guards, per_unit = self._constants
        # arriving'[y] = max over contenders p of (scores[p] - top) + T[p][y]
        # Comparing: where |d[j]| < GUARD, lane j of GUARD + d keeps its guard bit iff d[j] >= 0,
        # and borrows nothing. For guard bits g, g - (g >> 63) masks the low 63 bits of those lanes.
        best = scores.index(top)
        arriving = self.rows[best]
        reach = self.reach[best] or self.new_reach(best)
        rivals = (packed + floor((zero - top) * per_unit) * ones + reach) & guards
        if not rivals:
            return arriving, best
        contenders = [(best, 0.0)]
        while rivals:
            label = (rivals.bit_length() - 1) >> 6
            rivals ^= self.guard_of[label]
            gap = scores[label] - top
            contenders.append((label, gap))
            gain = self.guarded_rows[label] + floor(gap * per_unit) * ones - arriving
            if wins := gain & guards:
                arriving += gain & (wins - (wins >> 63))
        return arriving, contenders


def walk_back(
    history: list[Contenders],
    scores: Sequence[float],
    columns: Pairs,
    ways_in: Callable[[int, int], tuple[Contenders, WeightsInto]] | None = None,
) -> tuple[Path, float]:
    """The best path, from what `sweep` returns, and the least by which a label on it won.

    `columns` is the transition matrix, transposed. If there is no one such matrix,
    `ways_in(t, label)` gives the contenders at t, and their transitions to that label.
    """
    ordered = sorted(scores)
    label = scores.index(ordered[-1])
    closest = ordered[-1] - ordered[-2] if len(ordered) > 1 else inf
    path = [label]
    for contenders in reversed(history):
        if ways_in:
            contenders, column = ways_in(len(history) - len(path), label)
        if isinstance(contenders, int):
            label = contenders
        else:
            if not ways_in:
                column = columns[label]
            top = second = -inf
            for previous, gap in contenders:
                score = gap + column[previous]
                if score > top or (score == top and previous < label):
                    second, top, label = top, score, previous
                elif score > second:
                    second = score
            if top - second < closest:
                closest = top - second
        path.append(label)
    path.reverse()
    return path, closest


# ---- Packed Viterbi under a penalty on banned pairs of labels.
#
# A label such as I-PER can follow only B-PER or I-PER. However far those two trail the best label,
# they would stay contenders, and so would the labels of every other entity. So there are two kinds:
#   narrow  one or two legal predecessors. Its score comes straight from those, contenders or not.
#   wide    any other label. Its score comes from `MaxPlus`, and only these decide who contends.
# Every legal path keeps its score, so if the best path turns out legal, it is the best legal one.

PENALTY = TERM // 8  # in units: 128 to 256 in real ones


class MaskedViterbi:
    def __init__(self, lanes: Lanes, transitions: Pairs, banned: Banned, noticed: int) -> None:
        self._lanes = lanes
        self._penalty = PENALTY * lanes.unit
        labels = range(len(transitions))
        matrix = with_penalty(transitions, banned, self._penalty)
        bans = Counter(chain.from_iterable(banned.values()))
        wide = [y for y in labels if len(labels) - bans[y] not in (1, 2)] or list(labels)
        self._narrow = {  # label -> each legal predecessor -> the weight from it
            y: {p: matrix[p][y] for p in labels if y not in banned.get(p, ())}
            for y in set(labels).difference(wide)
        }
        self._first, self._last = self._way_in(0), self._way_in(-1)  # alike if there is one way
        self._narrow_lanes = sum((GUARD - 1) << 64 * y for y in self._narrow)
        self._wide_lanes = sum((GUARD - 1) << 64 * y for y in wide)
        for row in matrix:  # a copy of a wide column changes nothing about who contends
            for y in self._narrow:
                row[y] = row[wide[0]]
        self._columns = list(zip(*matrix))
        self._wide = MaxPlus(lanes, matrix, noticed)
        # The best label is sought among those that lead to a wide one, or all the others contend.
        leaders = [p for p in labels if any(y not in banned.get(p, ()) for y in wide)] or labels
        self._leaders = itemgetter(*leaders, leaders[0])  # with a repeat, it always gives a tuple

    def _way_in(self, which: int) -> tuple[itemgetter[tuple[float, ...]], int]:
        """For one way into each narrow label: what picks its predecessor, and its packed weight."""
        predecessors, weights = [0] * self._lanes.count, [0.0] * self._lanes.count
        for y, ways in self._narrow.items():  # the wide labels' lanes are never used
            predecessors[y], weights[y] = list(ways.items())[which]
        return itemgetter(*predecessors), self._lanes.pack(weights)

    def with_choices(self, states: Sequence[int], choices: Choices) -> list[int]:
        """The states, with a penalty on each label that its position may not take."""
        changed, labels = list(states), range(self._lanes.count)
        for t, chosen in choices.items():
            changed[t] -= self._lanes.pack([0 if y in chosen else self._penalty for y in labels])
        return changed

    def viterbi(self, states: Sequence[int]) -> tuple[Path, float]:
        """What `walk_back` gives."""
        lanes, advance, leaders = self._lanes, self._wide.advance, self._leaders
        read, write, size, guards = lanes.read, lanes.write, lanes.size, lanes.guards
        (pick_first, first_weights), (pick_last, last_weights) = self._first, self._last
        last_weights += guards
        low, high = self._wide.exact_range
        history: list[Contenders] = []
        columns: list[int] = []  # of Viterbi's table, packed
        arriving = lanes.bias
        # For a narrow y:  arriving'[y] = max over its two p of (scores[p] - top) + T[p][y]
        # Scores written back as floats are biased lanes again. `MaxPlus.advance` explains the max.
        for state in states:
            packed = arriving + state
            scores = read(packed.to_bytes(size, "little"))
            if min(scores) <= low or max(scores) >= high:
                raise UnpackableError
            top = max(leaders(scores))
            arriving, contenders = advance(packed, scores, top)
            history.append(contenders)
            if self._narrow:
                columns.append(packed)
                best = int.from_bytes(write(*pick_first(scores)), "little") + first_weights
                gain = int.from_bytes(write(*pick_last(scores)), "little") + last_weights - best
                wins = gain & guards
                best += gain & (wins - (wins >> 63))
                best += floor((lanes.zero - top) / lanes.unit) * lanes.ones
                arriving = arriving & self._wide_lanes | best & self._narrow_lanes

        def ways_in(t: int, label: int) -> tuple[Contenders, WeightsInto]:
            ways = self._narrow.get(label)
            if ways is None:
                return history[t], self._columns[label]
            unbiased = columns[t] - lanes.bias
            return [(p, lanes.lane(unbiased, p)) for p in ways], ways

        return walk_back(history[:-1], scores, (), ways_in)
