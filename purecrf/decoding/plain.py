"""From items to a lattice: name their attributes, then add up the weights."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from math import inf
from typing import Any

from .. import limits
from ..core import Attributes, state_scores, transition_scores
from ..features.columns import TemplateFeatures
from ..features.items import Features
from ..model import Model
from ..weights import entries_of
from . import Entries, Pairs, Scores
from .exact import exact, exact_lattice, exact_matrix
from .lattice import Lattice, each_once

# Outside these bounds a float sum would swallow its small terms, so exact.py takes over.
SMALLEST_VALUE = 1e-9
LARGEST_SCORE = 1e6


class PlainScorer:
    def __init__(self, model: Model, budget: Budget) -> None:
        self._model = model
        self.features = features_of(model)
        self.weights: Mapping[str, Scores] = model.weights
        if not isinstance(model.weights, dict):  # they are read from a file's bytes
            self.weights = Remembered(model.weights, model.weights.get, budget)
        self.bigrams: Mapping[str, Entries] = {}
        if model.templates:
            self.bigrams = Remembered(model.bigrams, partial(entries_of, model.bigrams), budget)
        self._moderate_transitions = is_moderate(model.transitions, model.scale)

    def lattice(self, items: list[Any]) -> Lattice:
        model, count = self._model, len(self._model.labels)
        attributes, steps = self.features.attributes(items)
        states = state_scores(self.weights, attributes, count)
        transitions = transition_scores(model.transitions, self.bigrams, steps)
        if self._floats_suffice(attributes, states, transitions):
            return Lattice(states, transitions, model.scale)

        rows = [[(self.weights.get(name), value) for name, value in item] for item in attributes]
        terms = [[(row, value) for row, value in item if row] for item in rows]
        names = {name for step in steps for name in step}
        bigrams = {a: [(p, y, exact(w)) for p, y, w in self.bigrams.get(a, ())] for a in names}
        transitions = transition_scores(exact_matrix(model.transitions), bigrams, steps)
        return exact_lattice(terms, transitions, model.scale, count)

    def _floats_suffice(
        self, attributes: list[Attributes], states: list[Scores], transitions: list[Pairs]
    ) -> bool:
        scale = self._model.scale
        for item in attributes:
            for name, value in item:
                if value and not SMALLEST_VALUE <= abs(value) <= 1000:
                    row = self.weights.get(name)
                    # Huge terms can cancel, and leave a moderate sum that has lost its digits.
                    terms = [weight * value for weight in row or ()]
                    if row and (abs(value) < 1 or not is_moderate([terms], scale)):
                        return False
        for matrix in transitions:
            if matrix is not self._model.transitions and not is_moderate(matrix, scale):
                return False
        return self._moderate_transitions and is_moderate(states, scale)


def features_of(model: Model) -> Features:
    if not model.templates:
        return Features()
    return TemplateFeatures(model.templates, model.columns, model.tokenizer, model.encoding)


def merged(terms: list[list[Scores]], merge: Callable[[Sequence[float]], float]) -> list[Scores]:
    """One row for each position: where it has several, `merge` of each label's scores."""
    return [rows[0] if len(rows) == 1 else list(map(merge, zip(*rows))) for rows in terms]


def summed(
    terms: list[list[Scores]], factor: float, transitions: Sequence[Pairs], scale: float
) -> Lattice:
    """A lattice of the caller's scores, in exact ints if floats would lose digits.

    Each position's scores are the sum of its rows, which may hold -inf, times `factor`.
    """
    finite = [[s * factor for s in row if s != -inf] for rows in terms for row in rows]
    matrices = {id(matrix): matrix for matrix in transitions}.values()
    if all(is_moderate(rows, scale) for rows in [finite, *matrices]):
        return Lattice(
            [[s * factor for s in row] for row in merged(terms, sum)], transitions, scale
        )
    scaled = [[(row, factor) for row in rows] for rows in terms]
    return exact_lattice(scaled, each_once(exact_matrix, transitions), scale, len(terms[0][0]))


def exact_if_needed(lattice: Lattice) -> Lattice:
    if lattice.is_exact:
        return lattice.with_scores(lattice.states, lattice.transitions)
    return summed([[row] for row in lattice.states], 1, lattice.transitions, lattice.scale)


def is_moderate(rows: Sequence[Scores], scale: float) -> bool:
    """False for infinity and NaN too."""
    largest = LARGEST_SCORE * min(scale, 1e100)
    return all([sum(map(abs, row)) <= largest * len(row) for row in rows])


# ---- Lookup tables that fill as input arrives, kept within one budget of memory.

ENTRY_BYTES = 160  # a dict slot and the header of its key, with room for the dict to grow
CHARACTER_BYTES = 4
_WEIGHT_BYTES = 100  # a float or a sparse entry, and its place in a list


class Budget:
    """Empties its tables when what they hold passes limits.TABLE_BYTES."""

    def __init__(self) -> None:
        self.tables: list[dict[Any, Any]] = []
        self.left = limits.TABLE_BYTES

    def spend(self, size: int) -> None:
        # No lock is needed. If two threads race here, the tables are only emptied a little
        # sooner or later, and whatever they lose is worked out again.
        self.left -= size
        if self.left < 0:
            self.left = limits.TABLE_BYTES
            for table in self.tables:
                table.clear()


class Remembered(Mapping[str, Any]):
    """A mapping whose `get` keeps the lists that `read` gives, since reading them is slow."""

    def __init__(
        self, names: Mapping[str, Any], read: Callable[[str], Any], budget: Budget
    ) -> None:
        self._names = names
        self._read = read
        self._budget = budget
        self._seen: dict[str, Any] = {}  # with None for a name that the model lacks
        budget.tables.append(self._seen)

    def get(self, name: str, default: Any = None) -> Any:
        found = self._seen.get(name, self)
        if found is self:
            found = self._seen[name] = self._read(name)
            size = ENTRY_BYTES + CHARACTER_BYTES * len(name)
            self._budget.spend(size + _WEIGHT_BYTES * len(found) if found else size)
        return found or default

    def __getitem__(self, name: str) -> Any:
        return self._read(name) or self._names[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
