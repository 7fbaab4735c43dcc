"""The fast decoder: the plain one's answers, sooner. This folder can be deleted.

A row of scores is packed into one Python int, so that a single `+` adds every label's score
(lanes.py). items.py and columns.py score in that form, and lattice.py decodes it. Whatever does
not fit, or is too close to call after rounding, goes to the plain decoder.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..decoding import Path
from ..decoding.lattice import CloseCallError, Lattice
from ..decoding.plain import PlainScorer
from ..model import Model
from ..rules import Choices, RuleSet
from ..tables import Budget
from .lanes import UnpackableError
from .lattice import PackedChain, PackedLattice


def prepare(model: Model, plain: PlainScorer, rules: RuleSet, budget: Budget) -> FastDecoder | None:
    """The one way into this folder. None if the model does not fit the fast decoder."""
    if plain.features.bigrams:
        return None
    try:
        return FastDecoder(model, plain, rules, budget)
    except UnpackableError:
        return None


class FastDecoder:
    def __init__(self, model: Model, plain: PlainScorer, rules: RuleSet, budget: Budget) -> None:
        self._plain = plain
        self._rules = rules
        self._chain = PackedChain(model.transitions, model.scale)
        lanes = self._chain.lanes
        self._states: Callable[[list[Any]], list[int]]
        if model.templates:
            from .columns import ColumnScorer

            self._states = ColumnScorer(model, lanes, plain.features.unigrams, budget).states
        else:
            from .items import ItemScorer

            self._states = ItemScorer(model, lanes, plain, budget).states

    def decode(self, items: list[Any], choices: Choices) -> tuple[Lattice, Path] | None:
        """The lattice and its best legal path, or None to leave them to the plain decoder."""
        if not items:
            return None
        try:
            lattice = PackedLattice(self._chain, self._states(items))
            return lattice, self._rules.best_path(lattice, choices)
        except UnpackableError:
            return None
        except CloseCallError:
            unrounded = self._plain.lattice(items)
        if unrounded.scale != lattice.scale:  # it needs exact arithmetic
            return None
        lattice.settle(unrounded.states)
        return lattice, self._rules.best_path(lattice, choices)
