"""Packed Viterbi under a penalty on banned pairs of labels.

A label such as I-PER can follow only B-PER or I-PER. However far those two trail the best label,
they would stay contenders, and so would the labels of every other entity. So a *narrow* label, one
with at most two legal predecessors, takes its score straight from those, and only the other labels
decide who contends.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import floor
from operator import itemgetter

from ..decoding import Banned, Choices, Pairs, Path
from .lanes import GUARD, TERM, Lanes, UnpackableError
from .viterbi import Contenders, MaxPlus, walk_back

_PENALTY = TERM // 8  # in units: 128 to 256 in real ones


class MaskedViterbi:
    def __init__(self, lanes: Lanes, transitions: Pairs, banned: Banned, noticed: int) -> None:
        self._lanes = lanes
        self._penalty = penalty = _PENALTY * lanes.unit
        labels = range(len(transitions))
        matrix = [list(row) for row in transitions]
        legal_ways = [len(labels)] * len(labels)
        for p, followers in banned.items():
            for y in followers:
                matrix[p][y] -= penalty
                legal_ways[y] -= 1
        wide = [y for y in labels if legal_ways[y] > 2] or list(labels)
        # Each narrow label's two ways in. One that it lacks is made up, at a penalty.
        self._narrow: dict[int, dict[int, float]] = {}
        for y in set(labels).difference(wide):
            ways = [p for p in labels if y not in banned.get(p, ())]
            ways += [p for p in (*wide, *labels)[:4] if p not in ways]
            self._narrow[y] = {p: matrix[p][y] for p in list(dict.fromkeys(ways))[:2]}
        self._first, self._second = (self._layer(k) for k in (0, -1))
        self._narrow_lanes = sum((GUARD - 1) << 64 * y for y in self._narrow)
        self._wide_lanes = sum((GUARD - 1) << 64 * y for y in wide)
        for row in matrix:  # a copy of a wide column changes nothing about who contends
            for y in self._narrow:
                row[y] = row[wide[0]]
        self._columns = list(zip(*matrix))
        self._wide = MaxPlus(lanes, matrix, noticed)
        # The best label is sought among those that lead to a wide one, or all the others contend.
        leaders = [p for p in labels if any(y not in banned.get(p, ()) for y in wide)]
        self._leaders = itemgetter(*(leaders or labels), *(leaders or labels)[:1])

    def _layer(self, k: int) -> tuple[itemgetter[tuple[float, ...]], int]:
        """For one way into each narrow label: what picks its predecessor, and its weight."""
        count = self._lanes.size // 8
        ways = [list(self._narrow.get(y, {0: 0.0}).items())[k] for y in range(count)]
        return itemgetter(*[p for p, _ in ways]), self._lanes.pack([w for _, w in ways])

    def with_choices(self, states: Sequence[int], choices: Choices) -> list[int]:
        """The states, with a penalty on each label that its position may not take."""
        changed, labels = list(states), range(self._lanes.size // 8)
        for t, chosen in choices.items():
            changed[t] -= self._lanes.pack([0 if y in chosen else self._penalty for y in labels])
        return changed

    def viterbi(self, states: Sequence[int]) -> tuple[Path, float]:
        """What `walk_back` gives."""
        lanes, advance, leaders = self._lanes, self._wide.advance, self._leaders
        read, write, size, guards = lanes.read, lanes.write, lanes.size, lanes.guards
        (pick_first, first_weights), (pick_second, second_weights) = self._first, self._second
        second_weights += guards
        low, high = self._wide.exact_range
        history: list[Contenders] = []
        columns: list[int] = []  # of Viterbi's table, packed
        arriving = lanes.bias
        # For a narrow y:  arriving'[y] = max over its two p of (scores[p] - top) + T[p][y]
        # Scores written back as floats are biased lanes again. `MaxPlus.sweep` explains the max.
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
                gain = int.from_bytes(write(*pick_second(scores)), "little") + second_weights - best
                wins = gain & guards
                best += gain & (wins - (wins >> 63))
                best += floor((lanes.zero - top) / lanes.unit) * lanes.ones
                arriving = arriving & self._wide_lanes | best & self._narrow_lanes

        def ways_in(t: int, label: int) -> tuple[Contenders, object]:
            ways = self._narrow.get(label)
            if ways is None:
                return history[t], self._columns[label]
            unbiased = columns[t] - lanes.bias
            return [(p, lanes.lane(unbiased, p)) for p in ways], ways

        return walk_back(history[:-1], scores, (), ways_in)
