"""The packed decoder: the plain one's answers, from state scores held in lanes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import exp

from .lanes import BIAS, Lanes, MaxPlus
from .lattice import Lattice, Pairs, Path, Posterior, Scores
from .scaled import ScaledChain

# A decision closer than this many units (about 1.5e-8) may be an effect of rounding.
MARGIN = 2**10


class PackedChain:
    """One transition matrix, prepared for every sequence that uses it."""

    def __init__(self, transitions: Pairs, scale: float) -> None:
        self.transitions = transitions
        self.scale = scale
        self.lanes = lanes = Lanes(len(transitions), scale)
        units = [[x - BIAS for x in lanes.biased(lanes.pack(row))] for row in transitions]
        self._columns = list(zip(*units))
        self.forward = MaxPlus(lanes, units, MARGIN)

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
        history, arriving = self.forward.sweep(states[:-1])
        margin = MARGIN if lanes.rounded else -1  # with nothing rounded, a tie is a true tie
        scores = lanes.read((arriving + states[-1]).to_bytes(lanes.size, "little"))
        *others, top = sorted(scores)
        if others and top - others[-1] <= margin:
            return None
        label = scores.index(top)
        path = [label]
        # Only the chosen path needs back pointers, so they are found here, among the contenders.
        for contenders in reversed(history):
            if isinstance(contenders, int):
                label = contenders
            else:
                column = columns[label]
                top = second = -BIAS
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

    def __init__(self, chain: PackedChain, packed: Sequence[int]) -> None:
        self._chain = chain
        self._packed = packed
        self.transitions = [chain.transitions] * (len(packed) - 1)
        self.scale = chain.scale

    @cached_property
    def states(self) -> Sequence[Scores]:  # type: ignore[override]
        return list(map(self._chain.lanes.unpack, self._packed))

    def remaining(self) -> list[Scores]:
        lanes = self._chain.lanes
        unit = lanes.unit
        trace = [(lanes.bias, BIAS)]
        self._chain.backward.sweep(self._packed[:0:-1], trace)
        table: list[Scores] = []
        base = -BIAS
        for arriving, top in trace:
            base += top - BIAS
            scores = lanes.read(arriving.to_bytes(lanes.size, "little"))
            table.append([(x + base) * unit for x in scores])
        return table[::-1]

    def posterior(self) -> Posterior:
        chain = self._chain
        if chain.scaled is None or not self._packed:
            return super().posterior()
        real_unit = chain.lanes.unit / chain.scale
        factors = []
        tops = 0
        for scores in map(chain.lanes.biased, self._packed):
            top = max(scores)
            tops += top - BIAS
            factors.append([exp((x - top) * real_unit) for x in scores])
        return chain.scaled.posterior(factors, tops * real_unit)
