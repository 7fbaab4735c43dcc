"""Packed scoring of attribute lists and feature dicts.

Tables lead from a dict's key and value straight to a packed row, so an entry that has been seen
before needs no attribute name built. Items are the caller's, and may hold anything.
"""

from __future__ import annotations

from collections.abc import Container
from typing import Any

from .. import limits
from ..core.scores import MAX_PREFIX, NESTED, as_text
from ..decoding.plain import CHARACTER_BYTES, ENTRY_BYTES, Budget, Remembered
from ..errors import ModelError
from ..features.items import item_attributes
from ..model import Model
from ..weights import LazyWeights, SparseRows
from .lanes import MAX_TERMS, Lanes, UnpackableError
from .lattice import ConstantLattice, PackedChain
from .vectors import LARGEST, MANY, WeightColumns

_COLUMN_BYTES = 40  # for each weight in a WeightColumns


class ItemScorer:
    def __init__(self, model: Model, chain: PackedChain, budget: Budget) -> None:
        self._chain = chain
        self._top = _Level(_Packer(model, chain.lanes, budget), "", 1)
        budget.tables += [self._top, self._top.entries, self._top.below, self._top.columns]

    def __del__(self) -> None:
        # The budget leads to the levels, and they to it. That would keep the model in memory.
        self._top.packer.budget.tables.clear()

    def lattice(self, items: list[Any]) -> ConstantLattice:
        try:
            states, counts = zip(*map(self._top.total, items))
        except ModelError:
            raise
        except (TypeError, ValueError):
            raise UnpackableError from None  # plain scoring says what is wrong, and where
        if (terms := max(counts)) >= MAX_TERMS:
            raise UnpackableError
        return ConstantLattice(self._chain, states, terms)


class _Level(dict[str, int]):
    """The tables for one prefix: the top of an item, or a nested value.

    The level itself maps a name, or a key whose value is True, to its term.
    """

    __slots__ = ("_depth", "_known", "_missed", "_prefix", "below", "columns", "entries", "packer")

    def __init__(self, packer: _Packer, prefix: str, depth: int) -> None:
        if depth > limits.NESTING or len(prefix) > MAX_PREFIX or "\0" in prefix:
            raise UnpackableError
        self.packer = packer
        self._known = packer.known
        self._prefix = prefix
        self._depth = depth
        # key -> value -> term. The interpreter reads a plain dict faster than a subclass.
        self.entries: dict[str, dict[object, int]] = {}
        self.below: dict[str, _Level] = {}
        self.columns: dict[tuple[Any, ...], WeightColumns] = {}  # by the keys that have fractions
        self._missed = 0  # the hash of the keys that `columns` last lacked

    def __missing__(self, key: str) -> int:
        name = self._prefix + (key if type(key) is str else as_text(key))
        term = self[key] = self.packer.term(name)
        return term

    def total(self, item: Any) -> tuple[int, int]:
        """An item's packed scores, and the most terms that went into them."""
        count = len(item)
        if not isinstance(item, dict):
            if isinstance(item, (str, bytes)):
                raise UnpackableError
            return sum(filter(None, map(self.__getitem__, item))), count
        entries = self.entries
        total = 0
        keys: list[Any] = []  # of the real-valued features
        fractions: list[float] = []
        # The commonest kinds of value come first. Adding 0 would copy the whole row, so it is not.
        for key, value in item.items():
            if value is False:
                continue
            kind = type(value)
            if kind is not str:
                if value is True:
                    # Such keys may come from the text, as n-grams do, so unknown ones are not kept.
                    if term := self.get(key):
                        total += term
                    elif type(key) is not str or self._prefix + key in self._known or "\0" in key:
                        total += self[key]
                    continue
                if kind is float:
                    if value % 1.0:
                        keys.append(key)
                        fractions.append(value)
                        continue
                elif kind is not int and isinstance(value, NESTED):
                    if (level := self.below.get(key)) is None:
                        level = self._new_level(key)
                    inner, terms = level.total(value)
                    total += inner
                    count += terms
                    continue
            try:
                term = entries[key][value]
            except (KeyError, TypeError):
                term = self._new_entry(key, value, keys, fractions)
            if term:
                total += term
        if keys:  # real-valued features are summed as floats, and packed as one term
            if len(keys) < MANY:
                total += self.packer.products(self._prefix, keys, fractions)
            else:
                total += self._vector(tuple(keys), tuple(fractions))
        return total, count

    def _vector(self, keys: tuple[Any, ...], values: tuple[float, ...]) -> int:
        if (columns := self.columns.get(keys)) is None:
            prefix = self._prefix
            names = [prefix + (key if type(key) is str else as_text(key)) for key in keys]
            columns = self.packer.columns(names)
            # Only keys that come twice running are kept. Sparse features, such as tf-idf, differ
            # from item to item, and would crowd everything else out of the budget.
            missed_before, self._missed = self._missed, hash(keys)
            if self._missed == missed_before:
                self.columns[keys] = columns
                self.packer.spend_on_columns(names)
        return columns.packed(values)

    def _new_entry(self, key: str, value: object, keys: list[Any], fractions: list[float]) -> int:
        """Work out an entry's term, and keep it. A fraction, such as NumPy's, joins the lists."""
        packer = self.packer
        if type(value) is str is type(key):  # by far the most common
            term = packer.term(f"{self._prefix}{key}:{value}")
        else:
            ((name, factor),) = item_attributes({key: value}, self._prefix)
            if factor % 1 or not (isinstance(value, (str, bytes)) or value == factor):
                keys.append(key)  # too varied to keep, or no real number
                fractions.append(factor)
                return 0
            term = packer.term(name, factor)
            if not isinstance(value, (str, bytes)):
                value = factor  # equal to what was given, and sure to be hashable
        if (terms := self.entries.get(key)) is None:
            packer.budget.spend(2 * ENTRY_BYTES + CHARACTER_BYTES * len(key))
            terms = self.entries[key] = {}
        terms[value] = term
        return term

    def _new_level(self, key: str) -> _Level:
        prefix = f"{self._prefix}{as_text(key)}:"
        level = self.below[key] = _Level(self.packer, prefix, self._depth + 1)
        self.packer.budget.spend(5 * ENTRY_BYTES + 2 * CHARACTER_BYTES * (len(prefix) + len(key)))
        return level


class _Packer:
    """From attribute names to packed rows. As in C, a name ends at its first NUL."""

    def __init__(self, model: Model, lanes: Lanes, budget: Budget) -> None:
        self.budget = budget
        self._lanes = lanes
        self._weights = weights = model.weights
        self.known: Container[str] = (
            weights.names() if isinstance(weights, LazyWeights) else weights
        )
        self._sparse = weights.rows if isinstance(weights, SparseRows) else {}
        rows = Remembered(lambda name: list(map(float, weights.get(name, []))), budget)
        self._row_of = rows.__getitem__  # as floats, which `dist` reads faster than ints

    def term(self, name: str, factor: float = 1) -> int:
        """The name's weights times `factor`. The budget pays for the table entry that keeps it."""
        size = ENTRY_BYTES + CHARACTER_BYTES * len(name)
        if "\0" in name:
            name = name.partition("\0")[0]
        if name not in self.known or not factor:
            self.budget.spend(size)
            return 0
        self.budget.spend(size + self._lanes.row_bytes)
        if factor != 1:
            return self._lanes.pack([weight * factor for weight in self._weights[name]])
        if few := self._sparse.get(name):
            return self._lanes.pack_sparse(few)
        return self._lanes.pack(self._weights[name])

    def products(self, prefix: str, keys: list[Any], values: list[float]) -> int:
        rows, known = [], []
        for key, value in zip(keys, values):
            if not abs(value) <= LARGEST:
                raise UnpackableError
            name = prefix + (key if type(key) is str else as_text(key))
            if row := self._row_of(name.partition("\0")[0] if "\0" in name else name):
                rows.append(row)
                known.append(value)
        return self._lanes.pack_products(known, rows) if rows else 0

    def columns(self, names: list[str]) -> WeightColumns:
        rows = [self._row_of(name.partition("\0")[0] if "\0" in name else name) for name in names]
        return WeightColumns(rows, self._lanes)

    def spend_on_columns(self, names: list[str]) -> None:
        size = ENTRY_BYTES + _COLUMN_BYTES * self._lanes.count
        self.budget.spend(size * (len(names) + 3) + CHARACTER_BYTES * sum(map(len, names)))
