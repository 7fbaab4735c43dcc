"""Choosing between the packed and the plain decoder, for a model and for each sequence."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ..decoding.lanes import UnpackableError
from ..decoding.lattice import Lattice, Path
from ..decoding.packed import PackedChain, PackedLattice
from ..errors import Error
from ..model import Model
from .plain import PlainScorer
from .tables import Budget


class Engine:
    def __init__(self, model: Model, decoder: str | None) -> None:
        budget = Budget()
        self.plain = PlainScorer(model, budget)
        self._packed: tuple[PackedChain, Callable[[list[Any]], list[int]]] | None = None
        if decoder is None:  # a JIT compiles the plain loops, but not arithmetic on long ints
            decoder = "packed" if sys.implementation.name == "cpython" else "plain"
        if decoder == "packed" and not self.plain.bigrams:
            with suppress(UnpackableError):
                chain = PackedChain(model.transitions, model.scale)
                if model.templates:
                    from .packed_columns import ColumnScorer

                    states = ColumnScorer(model, chain.lanes, self.plain.unigrams, budget).states
                else:
                    from .packed_items import ItemScorer

                    states = ItemScorer(model, chain.lanes, self.plain, budget).states
                self._packed = chain, states

    @property
    def decoder(self) -> str:
        return "packed" if self._packed else "plain"

    def decode(self, items: list[Any]) -> tuple[Lattice, Path]:
        """A sequence's lattice, and the best path through it under no rules."""
        packed = None
        if self._packed:
            chain, score = self._packed
            try:
                states = score(items)
                path = chain.best_path(states)
            except UnpackableError:
                pass
            else:
                packed = PackedLattice(chain, states, partial(self._rescored, items))
                if path is not None:
                    return packed, path
        plain = self.plain.lattice(items)
        if packed is None or packed.scale != plain.scale:
            return plain, plain.best_path()
        # A close call: unrounded scores decide the labels. Probabilities still come from the
        # lanes, so they are the same to the last bit whether or not the call seemed close.
        packed.states = plain.states
        return packed, plain.best_path()

    def _rescored(self, items: list[Any]) -> Lattice | None:
        try:
            return self.plain.lattice(items)
        except Error:
            return None
