"""Transitions that vary by position: each step adds a few sparse matrices to the constant one.

The sum is never made whole. Viterbi needs only the rows of the labels that are still contenders.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import floor
from operator import sub
from typing import Optional

from ..decoding import Pairs, Path, Scores
from ..decoding.lattice import Lattice
from ..decoding.posterior import Posterior
from ..decoding.scoring import added
from ..model import Model
from ..sparse import Entries, entries_of
from ..tables import CHARACTER_BYTES, ENTRY_BYTES, Budget
from .lanes import TERM, Lanes, UnpackableError
from .lattice import PackedChain, PackedLattice
from .viterbi import Contenders, MaxPlus, walk_back

_USES_BEFORE_EXACT_REACH = 4  # it costs as much as a plain Viterbi step, so a rare matrix skips it


class PackedMatrix:
    """One attribute's matrix: its packed rows, and what it adds to each label's reach."""

    def __init__(self, entries: Entries, count: int, lanes: Lanes) -> None:
        self.entries = entries
        self._lanes = lanes
        self._zeros = zeros = [0.0] * count
        self._rows: dict[int, list[float]] = {}
        self.into: dict[int, list[tuple[int, float]]] = {}  # label -> (previous label, weight)
        for previous, label, weight in entries:
            self.into.setdefault(label, []).append((previous, weight))
            if abs(weight) >= TERM // 4 * lanes.unit:
                raise UnpackableError  # the difference of two weights must be a term
            if previous not in self._rows:
                self._rows[previous] = zeros.copy()
            self._rows[previous][label] = weight
        self.packed = [lanes.pack(self._rows[p]) if p in self._rows else 0 for p in range(count)]
        self._highest = [max(self._rows[p]) if p in self._rows else 0.0 for p in range(count)]
        self.reach: list[Optional[int]] = [None] * count
        self._uses = 0
        self.size = count * (24 + lanes.row_bytes) + len(self._rows) * (8 * count + lanes.row_bytes)

    def new_reach(self, best: int) -> int:
        """Lane p is max over y of (M[p][y] - M[best][y]), or an upper bound on that."""
        leader = self._rows.get(best, self._zeros)
        lowest = min(leader)
        reach = [highest - lowest for highest in self._highest]
        reach[best] = 0
        self._uses += 1
        if self._uses < _USES_BEFORE_EXACT_REACH:
            return self._lanes.pack(reach)
        for previous, row in self._rows.items():
            reach[previous] = max(map(sub, row, leader))
        self.reach[best] = packed = self._lanes.pack(reach)
        return packed


class Matrices(dict[str, Optional[PackedMatrix]]):
    """Each attribute's matrix, packed on first use. None if the model has none."""

    def __init__(self, model: Model, lanes: Lanes, budget: Budget) -> None:
        self._bigrams, self._count = model.bigrams, len(model.labels)
        self._lanes, self._spend = lanes, budget.spend
        budget.tables.append(self)

    def __missing__(self, name: str) -> Optional[PackedMatrix]:
        entries = entries_of(self._bigrams, name)
        found = self[name] = PackedMatrix(entries, self._count, self._lanes) if entries else None
        size = ENTRY_BYTES + CHARACTER_BYTES * len(name)
        self._spend(size + found.size + 200 * len(entries) if found else size)
        return found


Steps = Sequence[Sequence[PackedMatrix]]


class VaryingLattice(PackedLattice):
    """Only Viterbi is packed. All else runs on the plain matrices, made when they are needed."""

    def __init__(self, chain: PackedChain, packed: Sequence[int], terms: int, steps: Steps) -> None:
        super().__init__(chain, packed, terms)
        self._steps = steps

    @cached_property
    def transitions(self) -> Sequence[Pairs]:  # type: ignore[override]
        base = self._chain.transitions
        return [added(base, [matrix.entries for matrix in step]) for step in self._steps]

    def _viterbi(self, states: Sequence[int]) -> tuple[Path, float]:
        chain = self._chain
        history, last_scores = _sweep(chain.forward, states, self._steps)
        return walk_back(history, last_scores, chain.columns, self._column)

    def _column(self, t: int, label: int) -> Scores:
        column = list(self._chain.columns[label])
        for matrix in self._steps[t]:
            for previous, weight in matrix.into.get(label, ()):
                column[previous] += weight
        return column

    def remaining(self) -> list[Scores]:
        return Lattice.remaining(self)

    def _new_posterior(self) -> Posterior:
        return Lattice._new_posterior(self)


def _sweep(
    constant: MaxPlus, states: Sequence[int], steps: Steps
) -> tuple[list[Contenders], tuple[float, ...]]:
    """`MaxPlus.sweep`, where T is the constant matrix plus those of the step.

    The reach under a sum of matrices is at most the sum of their reaches, so no contender is lost.
    """
    lanes = constant.lanes
    read, size, ones, guards = lanes.read, lanes.size, lanes.ones, lanes.guards
    zero, per_unit = lanes.zero, 1 / lanes.unit
    low, high = constant.exact_range
    history: list[Contenders] = []
    arriving = lanes.bias
    for state, step in zip(states, [*steps, None]):
        packed = arriving + state
        scores = read(packed.to_bytes(size, "little"))
        top = max(scores)
        if not low < top < high:
            raise UnpackableError
        if step is None:
            break
        best = scores.index(top)
        arriving = constant.rows[best]
        reach = constant.reach[best] or constant.new_reach(best)
        for matrix in step:
            arriving += matrix.packed[best]
            more = matrix.reach[best]
            reach += matrix.new_reach(best) if more is None else more
        rivals = (packed + floor((zero - top) * per_unit) * ones + reach) & guards
        contenders = [(best, 0.0)]
        while rivals:
            label = (rivals.bit_length() - 1) >> 6
            rivals ^= constant.guard_of[label]
            gap = scores[label] - top
            contenders.append((label, gap))
            gain = constant.guarded_rows[label] + floor(gap * per_unit) * ones - arriving
            for matrix in step:
                if row := matrix.packed[label]:  # adding 0 would still copy a long int
                    gain += row
            if wins := gain & guards:
                arriving += gain & (wins - (wins >> 63))
        history.append(contenders if len(contenders) > 1 else best)
    return history, scores
