"""The fast decoder: the plain one's answers, sooner.

A row of scores is packed into one Python int, so that a single `+` adds every label's score
(lanes.py). items.py and columns.py score in that form, and lattice.py decodes it. Whatever does
not fit, or is too close to call after rounding, goes to the plain decoder.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..decoding import Path
from ..decoding.lattice import Lattice
from ..decoding.plain import Budget, PlainScorer
from ..features.columns import TemplateFeatures
from ..model import Model
from ..rules import Choices, RuleSet
from .clamped import ClampedLattice, clamped
from .columns import ColumnScorer
from .items import ItemScorer
from .lanes import CloseCallError, UnpackableError
from .lattice import MASK, ConstantLattice, PackedChain, PackedLattice, SettledLattice

# With more items than this, the best path is likely to break a rule somewhere.
_SELDOM_LEGAL = 200

_Decoded = tuple[Lattice, Path]


def prepare(model: Model, plain: PlainScorer, rules: RuleSet, budget: Budget) -> FastDecoder | None:
    """The one way into this folder. None if the model does not fit the fast decoder."""
    try:
        return FastDecoder(model, plain, rules, budget)
    except UnpackableError:
        return None


class FastDecoder:
    """Each method gives a lattice and its best legal path, or None to leave it to the plain one."""

    def __init__(self, model: Model, plain: PlainScorer, rules: RuleSet, budget: Budget) -> None:
        self._plain = plain
        self._rules = rules
        self._chain = PackedChain(model.transitions, model.scale, rules.banned)
        if rules.is_pairwise and rules.banned:
            _ = self._chain.masked  # with many labels that takes a while, so not in the first call
        self._lattice: Callable[[list[Any]], PackedLattice]
        if isinstance(plain.features, TemplateFeatures):
            self._lattice = ColumnScorer(model, self._chain, plain.features, budget).lattice
        else:
            self._lattice = ItemScorer(model, self._chain, budget).lattice

    def decode(self, items: list[Any], choices: Choices) -> _Decoded | None:
        if not items:
            return None
        try:
            lattice = self._lattice(items)
            if self._chain.masks:
                return self._clamped(ClampedLattice(self._chain, lattice, lattice.states), choices)
            return lattice, self._best_path(lattice, choices)
        except UnpackableError:
            return None
        except CloseCallError:
            return self._settled(lattice, self._plain.lattice(items), choices)

    def decode_lattice(self, plain: Lattice, choices: Choices) -> _Decoded | None:
        """For the caller's own state scores, with the model's transitions."""
        chain, states = self._chain, plain.states
        if not states:
            return None
        try:
            packed = [chain.lanes.pack(clamped(row, chain.scale)) for row in states]
            lattice = ConstantLattice(chain, packed, 1)
            if chain.masks or min(map(min, states)) <= MASK * chain.scale:
                return self._clamped(ClampedLattice(chain, lattice, states), choices)
            return lattice, self._best_path(lattice, choices)
        except UnpackableError:
            return None
        except CloseCallError:
            return self._settled(lattice, plain, choices)

    def _clamped(self, lattice: ClampedLattice, choices: Choices) -> _Decoded | None:
        try:
            path = self._best_path(lattice, choices)
        except CloseCallError:
            return None
        lattice.check(path)
        return lattice, path

    def _best_path(self, lattice: PackedLattice, choices: Choices) -> Path:
        """What the tagger's own gives, unless rounding leaves that in doubt."""
        rules, path = self._rules, []
        has_pair_rules = rules.each and rules.is_pairwise
        if not has_pair_rules or lattice.length <= _SELDOM_LEGAL:
            path = lattice.best_path()
            if rules.allows(path, choices):
                return path
        if lattice.margin and rules.search == "greedy" and not rules.is_pairwise:
            raise CloseCallError  # greedy keeps one path a cell, and rounding could change which
        path, lead = rules.legal_path(lattice, choices, path)
        if lead < lattice.margin:
            raise CloseCallError
        return path

    def _settled(self, packed: PackedLattice, plain: Lattice, choices: Choices) -> _Decoded:
        lattice = SettledLattice(plain, packed)
        return lattice, self._rules.best_path(lattice, choices)
