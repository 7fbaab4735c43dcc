"""Transitions that vary by position: each step adds a few sparse matrices to the constant one.

The sum is never made whole. Viterbi needs only the rows of the labels that are still contenders.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from operator import sub
from typing import Optional

from ..core import transition_scores
from ..decoding import Banned, Choices, Pairs, Path, Scores
from ..decoding.lattice import Lattice
from ..decoding.posterior import Posterior
from ..model import Model
from ..sparse import Entries, entries_of
from ..tables import CHARACTER_BYTES, ENTRY_BYTES, Budget
from .lanes import TERM, Lanes, UnpackableError
from .lattice import PackedChain, PackedLattice
from .viterbi import Contenders, walk_back

_USES_BEFORE_EXACT_REACH = 4  # it costs as much as a plain Viterbi step, so a rare matrix skips it


class PackedMatrix:
    """One attribute's matrix: its packed rows, and what it adds to each label's reach."""

    def __init__(self, name: str, entries: Entries, count: int, lanes: Lanes) -> None:
        self.name = name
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
        found = self[name] = (
            PackedMatrix(name, entries, self._count, self._lanes) if entries else None
        )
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
        entries = {matrix.name: matrix.entries for step in self._steps for matrix in step}
        names = [[matrix.name for matrix in step] for step in self._steps]
        return transition_scores(self._chain.transitions, entries, names)

    def _viterbi(self, states: Sequence[int]) -> tuple[Path, float]:
        constant, lanes = self._chain.forward, self._chain.lanes
        low, high = constant.exact_range
        history: list[Contenders] = []
        arriving = lanes.bias
        for state, step in zip(states, [*self._steps, None]):
            packed = arriving + state
            scores = lanes.read(packed.to_bytes(lanes.size, "little"))
            top = max(scores)
            if not low < top < high:
                raise UnpackableError
            if step is not None:
                arriving, contenders = constant.advance(packed, scores, top, step)
                history.append(contenders)

        def ways_in(t: int, label: int) -> tuple[Contenders, Scores]:
            if isinstance(history[t], int):
                return history[t], ()
            column = list(self._chain.columns[label])
            for matrix in self._steps[t]:
                for previous, weight in matrix.into.get(label, ()):
                    column[previous] += weight
            return history[t], column

        return walk_back(history, scores, (), ways_in)

    def best_path_avoiding(self, banned: Banned, choices: Choices) -> Path:
        return self._plainly_avoiding(banned, choices)

    def for_ranking(self, banned: Banned) -> Lattice:
        return Lattice.for_ranking(self, banned)

    def remaining(self) -> list[Scores]:
        return Lattice.remaining(self)

    def _new_posterior(self) -> Posterior:
        return Lattice._new_posterior(self)
