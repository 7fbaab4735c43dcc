"""From attribute names to packed rows."""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import Any

from ..core import as_text
from ..decoding.plain import CHARACTER_BYTES, ENTRY_BYTES, Budget
from ..model import Model
from ..weights import LazyWeights
from .lanes import TERM, Lanes, UnpackableError

_LARGEST = TERM - 1.0  # what is below this still rounds to a term


def text_of(name: Any) -> str:
    """Any other kind of name is left to the plain decoder."""
    if not isinstance(name, (str, bytes)):
        raise UnpackableError
    return as_text(name)


def attribute_name(name: Any) -> str:
    return text_of(name).partition("\0")[0]


class Names:
    def __init__(self, model: Model, lanes: Lanes, budget: Budget) -> None:
        weights: Any = model.weights
        self.weights = weights
        self.lanes = lanes
        self.budget = budget
        self._is_lazy = isinstance(weights, LazyWeights)
        self.known: Container[str] = weights.names() if self._is_lazy else weights
        self.terms: dict[str, int] = {}  # only of names that the model has
        budget.tables.append(self.terms)

    def total(self, names: Iterable[Any]) -> int:
        lookup, known = self.terms.get, self.known
        total = 0
        for name in names:
            term = lookup(name)
            if term is not None:
                total += term
            elif name in known or type(name) is not str or "\0" in name:
                total += self.term(attribute_name(name))
        return total

    def term(self, name: str) -> int:
        term = self.terms.get(name)
        if term is None and name in self.known:
            term = self.terms[name] = self.packed(name, 1.0)
            self.budget.spend(ENTRY_BYTES + CHARACTER_BYTES * len(name) + self.lanes.row_bytes)
        return term or 0

    def packed(self, name: str, value: float) -> int:
        """A known name's weights times `value`, as a term."""
        lanes = self.lanes
        if self._is_lazy and lanes.rounded:  # only `pack` notices the first rounding
            term: int | None = self.weights.packed_row(name, value / lanes.unit, _LARGEST)
            if term is not None:
                return term
        row = self.weights[name]
        return lanes.pack(row if value == 1 else [weight * value for weight in row])
