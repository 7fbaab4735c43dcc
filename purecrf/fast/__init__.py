"""The fast decoder: the plain one's answers, sooner. This folder can be deleted.

A row of scores is packed into one Python int, so that a single `+` adds every label's score
(lanes.py). items.py and columns.py score in that form, and lattice.py decodes it. Whatever does
not fit, or is too close to call after rounding, goes to the plain decoder.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..decoding import Path, Scores
from ..decoding.lattice import Lattice
from ..decoding.plain import LARGEST_SCORE, Budget, PlainScorer, exact_if_needed, merged, summed
from ..model import Model
from ..rules import Choices, RuleSet
from .clamped import ClampedLattice, clamped, overflowed
from .lanes import CloseCallError, UnpackableError
from .lattice import MASK, PackedChain, PackedLattice

# With more items than this, the best path is likely to break a rule somewhere.
_SELDOM_LEGAL = 200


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
        if model.templates:
            from .columns import ColumnScorer

            features: Any = plain.features
            if features.bigrams and self._chain.masks:
                raise UnpackableError
            self._lattice = ColumnScorer(model, self._chain, features, budget).lattice
        else:
            from .items import ItemScorer

            self._lattice = ItemScorer(model, self._chain, plain, budget).lattice

    def decode(self, items: list[Any], choices: Choices) -> tuple[Lattice, Path] | None:
        if not items:
            return None
        try:
            lattice = self._lattice(items)
            if self._chain.masks:
                plain = Lattice(lattice.states, lattice.transitions, lattice.scale)
                return self._clamped(
                    lattice, plain.states, partial(exact_if_needed, plain), choices
                )
            return lattice, self._best_path(lattice, choices)
        except UnpackableError:
            return None
        except CloseCallError:
            return self._settled(lattice, self._plain.lattice(items), choices)

    def decode_scores(
        self, terms: list[list[Scores]], choices: Choices
    ) -> tuple[Lattice, Path] | None:
        """Each position's real scores are the sum of its rows."""
        chain, scale = self._chain, self._chain.scale
        ends = [row for rows in (*terms[:1], *terms[-1:]) for row in rows]
        if not terms or max(map(max, ends)) > LARGEST_SCORE:  # huge terms could cancel
            return None
        states = merged(terms, sum)
        if scale != 1:
            states = [[score * scale for score in row] for row in states]
        in_full = partial(summed, terms, scale, [chain.transitions] * (len(terms) - 1), scale)
        try:
            lattice = PackedLattice(chain, [chain.lanes.pack(clamped(r, scale)) for r in states], 1)
            if chain.masks or min(map(min, states)) <= MASK * scale:
                if overflowed(terms, states, scale):
                    return None
                return self._clamped(lattice, states, in_full, choices)
            return lattice, self._best_path(lattice, choices)
        except UnpackableError:
            return None
        except CloseCallError:
            return self._settled(lattice, in_full(), choices)

    def _clamped(
        self,
        packed: PackedLattice,
        states: Sequence[Scores],
        in_full: Callable[[], Lattice],
        choices: Choices,
    ) -> tuple[Lattice, Path] | None:
        lattice = ClampedLattice(self._chain, packed, states, in_full)
        try:
            path = self._best_path(lattice, choices)
        except CloseCallError:
            return None
        lattice.check(path)
        return lattice, path

    def _best_path(self, lattice: PackedLattice, choices: Choices) -> Path:
        """What the tagger's own gives, unless rounding leaves that in doubt."""
        rules, path = self._rules, []
        has_pair_rules = rules.automata and rules.is_pairwise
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

    def _settled(
        self, lattice: PackedLattice, plain: Lattice, choices: Choices
    ) -> tuple[Lattice, Path] | None:
        if plain.scale != lattice.scale:  # it needs exact arithmetic
            return None
        lattice.settle(plain.states)
        return lattice, self._best_path(lattice, choices)
