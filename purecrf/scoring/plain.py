"""Plain scoring: loops over the dict of lists, good for any finite weights and values."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from operator import add
from typing import Any, TypeVar

from ..decoding.lattice import Lattice, Pairs, Scores
from ..features.columns import expand, padded_columns
from ..features.items import Attributes, sequence_attributes
from ..model import LazyWeights, Model
from ..template import Template
from .tables import CHARACTER_BYTES, Budget, Table

_Value = TypeVar("_Value")
Terms = list[tuple[Scores, float]]  # (an attribute's weights, its value)

# Outside these bounds a float sum would swallow its small terms, so sums are made in exact ints.
SMALLEST_VALUE = 1e-9
_LARGEST_SCORE = 1e6
_EXACT_BITS = 2 * 1074  # a product of two floats is a whole multiple of 2**-_EXACT_BITS


class PlainScorer:
    def __init__(self, model: Model, budget: Budget) -> None:
        self._model = model
        templates = list(map(Template, model.templates))
        self.unigrams = [template for template in templates if not template.is_bigram]
        # A B template without macros is already part of model.transitions.
        self.bigrams = [template for template in templates if template.is_bigram and template.cells]
        count = len(model.labels)
        self.row = _reader(model.weights, count, budget)
        self.matrix = _reader(model.bigrams, count * count, budget)
        self._largest = _LARGEST_SCORE * min(model.scale, 1e100)
        self._ordinary = self._moderate(model.transitions)

    def attributes(self, items: list[Any]) -> tuple[list[Attributes], list[tuple[str, ...]]]:
        """Each item's attributes, and the bigram attributes of each step between two items."""
        if not self._model.templates:
            return sequence_attributes(items), [()] * (len(items) - 1)
        columns = padded_columns(items, self._model.columns)
        names = expand(self.unigrams, columns, len(items))
        return [[(name, 1.0) for name in row] for row in names], expand(
            self.bigrams, columns, len(items)
        )[1:]

    def lattice(self, items: list[Any]) -> Lattice:
        model = self._model
        attributes, steps = self.attributes(items)
        terms = list(map(self._known, attributes))
        extras = [[matrix for matrix in map(self.matrix, keys) if matrix] for keys in steps]
        if self._ordinary and all(abs(v) >= SMALLEST_VALUE for _, v in chain.from_iterable(terms)):
            states = list(map(self._total, terms))
            transitions = [_summed(model.transitions, more) for more in extras]
            varying = (matrix for matrix in transitions if matrix is not model.transitions)
            if self._moderate(states) and all(map(self._moderate, varying)):
                return Lattice(states, transitions, model.scale)
        constant = _exact_matrix(model.transitions)
        return Lattice(
            [_exact_total(pairs, len(model.labels)) for pairs in terms],
            [_summed(constant, list(map(_exact_matrix, more))) for more in extras],
            _exact(model.scale),
        )

    def _known(self, attributes: Attributes) -> Terms:
        """(weight row, value) for each attribute that adds anything."""
        lookup = self.row
        return [(row, value) for name, value in attributes if value and (row := lookup(name))]

    def _total(self, terms: Terms) -> Scores:
        """The state scores of one item: weight times value, added in input order."""
        scores: Scores = [0.0] * len(self._model.labels)
        for row, value in terms:
            if value == 1:
                scores = list(map(add, scores, row))
            else:
                scores = [score + weight * value for score, weight in zip(scores, row)]
        return scores

    def _moderate(self, rows: Sequence[Scores]) -> bool:
        largest = self._largest
        return all([sum(map(abs, row)) <= largest * len(row) for row in rows])  # False for NaN


def _reader(
    weights: Mapping[str, _Value], cells: int, budget: Budget
) -> Callable[[str], _Value | None]:
    """`weights.get`, remembering what had to be read from a file's bytes."""
    if not isinstance(weights, LazyWeights):
        return weights.get

    def fill(name: str) -> tuple[_Value | None, int]:
        value = weights.get(name)
        return value, CHARACTER_BYTES * len(name) + (40 * cells if value else 0)

    return Table(budget, fill).__getitem__


def _summed(matrix: Pairs, more: Sequence[Pairs]) -> Pairs:
    for other in more:
        matrix = [list(map(add, *rows)) for rows in zip(matrix, other)]
    return matrix


def _exact(weight: float, value: float = 1) -> int:
    (a, b), (c, d) = weight.as_integer_ratio(), value.as_integer_ratio()
    return a * c << _EXACT_BITS + 1 - (b * d).bit_length()  # b * d is a power of two


def _exact_matrix(matrix: Pairs) -> Pairs:
    return [list(map(_exact, row)) for row in matrix]


def _exact_total(terms: Terms, count: int) -> Scores:
    return [sum([_exact(row[y], value) for row, value in terms]) for y in range(count)]
