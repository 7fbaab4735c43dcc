"""The packed decoder: the plain one's answers, from state scores held in lanes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from math import dist, exp, inf
from typing import Any

from .lanes import Lanes, MaxPlus, UnpackableError
from .lattice import Lattice, Pairs, Path, Posterior, Scores
from .scaled import ScaledChain

# A decision closer than this many units (about 1.5e-8) may be an effect of rounding.
MARGIN = 2**10


class PackedChain:
    """One transition matrix, prepared for every sequence that uses it."""

    def __init__(self, transitions: Pairs, scale: float) -> None:
        self.transitions = transitions
        self.scale = scale
        self.lanes = Lanes(len(transitions), scale)
        self.forward = MaxPlus(self.lanes, transitions, MARGIN)
        self._columns = [tuple(map(float, column)) for column in zip(*transitions)]

    @cached_property
    def backward(self) -> MaxPlus:
        return MaxPlus(self.lanes, self._columns, MARGIN)

    @cached_property
    def scaled(self) -> ScaledChain | None:
        return ScaledChain.prepare(self.transitions, self.scale)

    def best_path(self, states: Sequence[int]) -> Path | None:
        """Viterbi, or None if rounding could have decided a label."""
        if not states:
            return []
        lanes, columns = self.lanes, self._columns
        history, scores = self.forward.sweep(states)
        margin = MARGIN * lanes.unit if lanes.rounded else -1.0  # if not, a tie is a true tie
        ordered = sorted(scores)
        if len(ordered) > 1 and ordered[-1] - ordered[-2] <= margin:
            return None
        label = scores.index(ordered[-1])
        path = [label]
        # Only the chosen path needs back pointers, so they are found here, among the contenders.
        for contenders in reversed(history):
            if isinstance(contenders, int):
                label = contenders
            else:
                column = columns[label]
                top = second = -inf
                for previous, gap in contenders:
                    score = gap + column[previous]
                    if score > top or (score == top and previous < label):
                        second, top, label = top, score, previous
                    elif score > second:
                        second = score
                if top - second <= margin:
                    return None
            path.append(label)
        path.reverse()
        return path


class PackedLattice(Lattice):
    """A lattice whose state scores stay packed until something needs them as lists."""

    def __init__(
        self, chain: PackedChain, packed: Sequence[int], rescore: Callable[[], Lattice | None]
    ) -> None:
        self._rescore = rescore
        self.margin = MARGIN * chain.lanes.unit
        self._chain = chain
        self._packed = packed
        self.transitions = [chain.transitions] * (len(packed) - 1)
        self.scale = chain.scale

    @cached_property
    def states(self) -> Sequence[Scores]:  # type: ignore[override]
        return list(map(self._chain.lanes.unpack, self._packed))

    def unrounded(self) -> Lattice:
        plain = self._rescore() if self._chain.lanes.rounded else None
        # The caller may have changed the items since they were decoded.
        if plain is None or (plain.scale, len(plain.states)) != (self.scale, len(self.states)):
            return self
        drift = max(map(dist, plain.states, self.states))
        return plain if drift <= self.margin else self

    def __reduce__(self) -> tuple[Any, ...]:
        plain = self.unrounded() if self._packed else self
        return Lattice, (plain.states, self.transitions, self.scale)

    def remaining(self) -> list[Scores]:
        trace = [(0, 0.0)]
        try:
            self._chain.backward.sweep(self._packed[::-1], trace)
        except UnpackableError:
            return super().remaining()
        table: list[Scores] = []
        base = 0.0
        for arriving, top in trace:
            base += top
            table.append([score + base for score in self._chain.lanes.unpack(arriving)])
        return table[::-1]

    def posterior(self) -> Posterior:
        chain = self._chain
        if chain.scaled is None or not self._packed:
            return super().posterior()
        lanes, to_real = chain.lanes, 1 / chain.scale
        read, bias, size, zero = lanes.read, lanes.bias, lanes.size, lanes.zero
        factors = []
        removed = 0.0
        # The sweep has checked each best score. One too low to read exactly gives 0 either way.
        for state in self._packed:
            scores = read((state + bias).to_bytes(size, "little"))
            top = max(scores)
            removed += top - zero
            factors.append([exp((score - top) * to_real) for score in scores])
        return chain.scaled.posterior(factors, removed * to_real)
