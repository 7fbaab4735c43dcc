"""Masks: scores so low that they are bans in all but name, such as -10,000, -1e9 or -inf.

No lane can hold them, so they are packed as a penalty that it can hold. That changes the score of
every path through a mask, and of no other. The answer stands if all those paths together are too
poor to matter, to the labels or to any probability. `ClampedLattice.check` proves that they are.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import log
from operator import getitem

from ..decoding import Banned, Path, Scores
from ..decoding.lattice import Lattice, Posterior
from .lanes import UnpackableError
from .lattice import MASK, ConstantLattice, PackedChain, PackedLattice

# In real units. _CLAMP + _WIDEST_SPREAD is below -745, so a mask's exp() is exactly 0.
_CLAMP = -1000  # what a masked state is packed as
_NEGLIGIBLE = 50  # a share of exp(-50) changes no probability
_WIDEST_SPREAD = 200  # of the unmasked states at one position, or probabilities could underflow


class ClampedLattice(ConstantLattice):
    """`states` and `transitions` are the true ones; only what is packed is clamped."""

    def __init__(self, chain: PackedChain, lattice: PackedLattice, states: Sequence[Scores]):
        super().__init__(chain, lattice.packed, lattice.terms)
        self.states = states
        self.margin = self.margin or chain.lanes.unit  # a clamped score is a rounded one

    def check(self, path: Path) -> None:
        """Raise unless all the paths through a mask, together, are nothing beside this one."""
        chain, mask = self._chain, MASK * self.scale
        # 1. No path beats one that takes the best state and the best transition everywhere.
        tops = list(map(max, self.states))
        ceiling = sum(tops) + chain.highest * (self.length - 1)
        # 2. A path through a mask has that mask in place of one of those best scores. At most, it
        #    has the mildest mask in place of the lowest of them.
        masks = [s for row in self.states if min(row) <= mask for s in row if s <= mask]
        best_masked = ceiling + max([*masks, chain.highest_mask]) - min(*tops, chain.highest)
        # 3. There are at most labels ** length such paths. So if this one leads each by `needed`,
        #    their probabilities add up to less than exp(-_NEGLIGIBLE) of its own.
        needed = self.length * log(len(chain.transitions)) + _NEGLIGIBLE
        if not best_masked + needed * self.scale < self.score(path):  # NaN fails too
            raise UnpackableError

    def _viterbi(self, states: Sequence[int]) -> tuple[Path, float]:
        if self._chain.masks and self._chain.avoiding_masks:
            return self._chain.avoiding_masks.viterbi(states)
        return super()._viterbi(states)

    def _states_along(self, path: Path) -> Iterable[float]:
        return map(getitem, self.states, path)

    def for_ranking(self, banned: Banned) -> Lattice:
        return Lattice(self.states, self.transitions, self.scale).for_ranking(banned)

    def _new_posterior(self) -> Posterior:
        if self._chain.scaled and all(map(self._is_narrow, self.states)):
            try:
                return super()._new_posterior()
            except UnpackableError:
                pass
        return Lattice._new_posterior(self)

    def _is_narrow(self, row: Scores) -> bool:
        """Whether the unmasked states are close together, and far above a clamped one."""
        top = max(row)
        floor, mask = top - _WIDEST_SPREAD * self.scale, MASK * self.scale
        if min(row) > floor:
            return True
        return top > -_WIDEST_SPREAD * self.scale and not any([mask < s <= floor for s in row])


def clamped(row: Scores, scale: float) -> Scores:
    mask = MASK * scale
    return row if min(row) > mask else [_CLAMP * scale if s <= mask else s for s in row]
