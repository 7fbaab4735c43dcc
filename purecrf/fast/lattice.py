"""Lattices whose state scores are packed, and which run the packed algorithms on them.

Packing rounds the weights, so two paths whose scores are within a lattice's `margin` may have
changed places. A search that meets such a pair raises CloseCallError. The caller then asks the
plain decoder for the path, and holds both lattices in a `SettledLattice`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from math import inf

from ..decoding import Banned, Choices, Pairs, Path, Scores
from ..decoding.lattice import Lattice, Posterior, with_penalty
from .forward_backward import ScaledChain, compact
from .lanes import CloseCallError, Lanes, UnpackableError
from .viterbi import PENALTY, MaskedViterbi, MaxPlus, walk_back

# Viterbi notices every decision that is closer than this many units (about 0.002).
NOTICED = 2**27
MASK = -5000  # a real score this low is a ban in all but name; see clamped.py


class PackedChain:
    """One transition matrix, prepared for every sequence that uses it."""

    def __init__(self, transitions: Pairs, scale: float, banned: Banned) -> None:
        self.transitions = transitions
        self._banned = banned
        self.scale = scale
        self.lanes = Lanes(len(transitions), scale)
        self.lowest, self.highest = min(map(min, transitions)), max(map(max, transitions))
        self.masks: dict[int, set[int]] = {}  # label -> the labels that it is masked before
        self.highest_mask = -inf
        if self.lowest <= (mask := MASK * scale):
            for p, row in enumerate(transitions):
                self.masks[p] = {y for y, weight in enumerate(row) if weight <= mask}
            self.highest_mask = max(w for row in transitions for w in row if w <= mask)
            transitions = self._with_masks_as(-PENALTY * self.lanes.unit)
        self.columns = [tuple(map(float, column)) for column in zip(*transitions)]
        self.forward = MaxPlus(self.lanes, transitions, NOTICED)

    def _with_masks_as(self, weight: float) -> Pairs:
        mask = MASK * self.scale
        return [[weight if w <= mask else w for w in row] for row in self.transitions]

    @cached_property
    def backward(self) -> MaxPlus:
        return MaxPlus(self.lanes, self.columns, NOTICED)

    @cached_property
    def masked(self) -> MaskedViterbi | None:
        """It avoids the pairs that rules ban, and the masks."""
        if not self.masks:
            return self._avoiding(self._banned)
        return self._avoiding(
            {p: ys.union(self._banned.get(p, ())) for p, ys in self.masks.items()}
        )

    @cached_property
    def avoiding_masks(self) -> MaskedViterbi | None:
        return self._avoiding(self.masks)

    @cached_property
    def penalized(self) -> PackedChain | None:
        """The same, with a penalty on each pair that rules ban."""
        try:
            penalty = PENALTY * self.lanes.unit
            return PackedChain(
                with_penalty(self.transitions, self._banned, penalty), self.scale, {}
            )
        except UnpackableError:
            return None

    def _avoiding(self, pairs: Banned) -> MaskedViterbi | None:
        transitions = self._with_masks_as(0.0) if self.masks else self.transitions
        try:
            return MaskedViterbi(self.lanes, transitions, pairs, NOTICED)
        except UnpackableError:
            return None

    @cached_property
    def scaled(self) -> ScaledChain | None:
        return ScaledChain.prepare(self._with_masks_as(-inf), self.scale)

    @cached_property
    def scaled_legal(self) -> ScaledChain | None:
        """To forward-backward, a banned pair is just a mask."""
        return ScaledChain.prepare(with_penalty(self.transitions, self._banned, inf), self.scale)


class PackedLattice(Lattice):
    """The state scores stay packed until something needs them as lists.

    A subclass supplies the transitions, and the packed Viterbi that suits them.
    """

    _best: Path | None = None

    def __init__(self, chain: PackedChain, packed: Sequence[int], terms: int) -> None:
        """No position's scores are the sum of more than `terms` packed rows."""
        self._chain = chain
        self.packed = packed
        self.scale = chain.scale
        self.terms = terms
        # Packing moves a weight by up to half a unit. So at each position where two paths differ,
        # their difference moves by up to a unit for each term, and for a transition on each side.
        self._error = terms + 2
        self.margin = self._error * len(packed) * chain.lanes.unit if chain.lanes.rounded else 0.0

    @property
    def length(self) -> int:
        return len(self.packed)

    @cached_property
    def states(self) -> Sequence[Scores]:  # type: ignore[override]
        return list(map(self._chain.lanes.unpack, self.packed))  # users see these, so no arrays

    def best_path(self) -> Path:
        if self._best is None:
            self._best = self._certain(self._viterbi, self.packed)
        return self._best

    def best_path_avoiding(self, banned: Banned, choices: Choices) -> Path:
        if self.margin:  # plain Viterbi would not notice a close call
            raise CloseCallError
        return super().best_path_avoiding(banned, choices)

    def _viterbi(self, states: Sequence[int]) -> tuple[Path, float]:
        """The best path, and the least by which a label on it won."""
        raise NotImplementedError

    def _certain(
        self, viterbi: Callable[[Sequence[int]], tuple[Path, float]], states: Sequence[int]
    ) -> Path:
        """Viterbi's path, if it would be the same without rounding."""
        path, closest = viterbi(states)
        lead = min(closest, NOTICED * self._chain.lanes.unit)  # a wider one may go unmeasured
        if lead >= self.margin:
            return path
        # The margin supposes that a rival differs everywhere, which in a long sequence is far too
        # cautious. So take from each label of the path the most that rounding could have given it,
        # and see whether the path still wins.
        handicapped = [state - (self._error << 64 * y) for state, y in zip(states, path)]
        if viterbi(handicapped)[0] != path:
            raise CloseCallError
        return path

    def _states_along(self, path: Path) -> Iterable[float]:
        return map(self._chain.lanes.lane, self.packed, path)

    def __reduce__(self) -> tuple[object, ...]:
        return Lattice, (self.states, self.transitions, self.scale)


class ConstantLattice(PackedLattice):
    """Every step has the chain's transitions. steps.py has the other kind."""

    @cached_property
    def transitions(self) -> Sequence[Pairs]:  # type: ignore[override]
        return [self._chain.transitions] * (len(self.packed) - 1)

    def _viterbi(self, states: Sequence[int]) -> tuple[Path, float]:
        history, last_scores = self._chain.forward.sweep(states)
        return walk_back(history, last_scores, self._chain.columns)

    def best_path_avoiding(self, banned: Banned, choices: Choices) -> Path:
        """`banned` is always the one that the chain was made with."""
        masked = self._chain.masked
        if masked is None:
            raise UnpackableError
        return self._certain(masked.viterbi, masked.with_choices(self.packed, choices))

    def for_ranking(self, banned: Banned) -> Lattice:
        if banned and (chain := self._chain.penalized):
            return ConstantLattice(chain, self.packed, self.terms)
        return super().for_ranking(banned)

    def remaining(self) -> list[Scores]:
        trace = [(0, 0.0)]
        try:
            self._chain.backward.sweep(self.packed[::-1], trace)
        except UnpackableError:
            return super().remaining()
        unpack, bases = self._chain.lanes.unpack, accumulate(top for _, top in trace)
        rows = ([s + base for s in unpack(arriving)] for (arriving, _), base in zip(trace, bases))
        return compact(rows, self.length)[::-1]

    def _new_posterior(self) -> Posterior:
        chain = self._chain
        if chain.scaled is None:
            return super()._new_posterior()
        return chain.scaled.posterior(chain.lanes, self.packed)

    def posterior_avoiding(
        self, banned: Banned, choices: Choices, allows: Callable[[Path], bool]
    ) -> Posterior | None:
        """`banned` is always the one that the chain was made with."""
        scaled = self._chain.scaled_legal
        try:
            return scaled.legal_posterior(self.states, choices, allows) if scaled else None
        except UnpackableError:
            return None


class SettledLattice(Lattice):
    """After a close call, the plain scores choose the labels.

    Scores and probabilities still come from the packed ones. That way they are the same to the
    last bit, whether or not a call seemed close.
    """

    def __init__(self, plain: Lattice, packed: PackedLattice) -> None:
        super().__init__(plain.states, plain.transitions, plain.scale)
        self._packed = packed

    def score(self, path: Path) -> float:
        return self._packed.score(path)

    def remaining(self) -> list[Scores]:
        return self._packed.remaining()

    def posterior(self) -> Posterior:
        return self._packed.posterior()

    def posterior_avoiding(
        self, banned: Banned, choices: Choices, allows: Callable[[Path], bool]
    ) -> Posterior | None:
        return self._packed.posterior_avoiding(banned, choices, allows)

    def __reduce__(self) -> tuple[object, ...]:
        return Lattice, (self.states, self.transitions, self.scale)
