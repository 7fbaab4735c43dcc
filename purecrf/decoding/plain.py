"""From items to a lattice: name their attributes, then add up the weights."""

from __future__ import annotations

from collections.abc import Callable, Sized
from typing import Any, Optional, TypeVar
from weakref import proxy

from .. import limits
from ..core.basics import Row
from ..core.scores import RowOf, state_scores
from ..core.templates import transition_scores
from ..core.viterbi import Matrix
from ..errors import InputError, raised_as
from ..features.columns import TemplateFeatures
from ..features.items import Features
from ..model import Model
from ..weights import SparseRows, entries_of
from .lattice import Lattice

_Found = TypeVar("_Found", bound=Sized)


class PlainScorer:
    def __init__(self, model: Model, budget: Budget) -> None:
        def sparse_row(name: str) -> Row:
            return [(y, weight) for y, weight in enumerate(model.weights.get(name, ())) if weight]

        self.features = features_of(model)
        self.transitions = Matrix(model.transitions)
        self._scale = model.scale
        self._budget = budget
        self._bigrams = Remembered(lambda name: entries_of(model.bigrams, name), budget)
        self.row_of: RowOf = Remembered(sparse_row, budget).__getitem__
        if isinstance(model.weights, SparseRows):
            self.row_of = model.weights.rows.get

    def lattice(self, items: list[object]) -> Lattice:
        named, names_by_step = self.features.named(items)
        with raised_as(InputError):
            states = state_scores(self.row_of, named, len(self.transitions))
        steps = (
            [e for name in names for e in self._bigrams[name] or ()] for names in names_by_step
        )
        return Lattice(states, transition_scores(self.transitions, steps), self._scale)


def features_of(model: Model) -> Features:
    if not model.templates:
        return Features()
    return TemplateFeatures(model.templates, model.columns, model.encoding)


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


class Remembered(dict[str, Optional[_Found]]):
    """Keeps the lists that `read` gives, since reading them is slow. An empty one gives None."""

    def __init__(self, read: Callable[[str], _Found], budget: Budget) -> None:
        self._read: Callable[[str], _Found] = read
        self._budget = proxy(budget)  # which holds this table: a cycle would keep the model alive
        budget.tables.append(self)

    def __missing__(self, name: str) -> _Found | None:
        found = self._read(name)
        self[name] = found or None
        self._budget.spend(ENTRY_BYTES + CHARACTER_BYTES * len(name) + _WEIGHT_BYTES * len(found))
        return found or None
