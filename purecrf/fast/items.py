"""Packed scoring of attribute lists and feature dicts.

Tables lead from a dict's key and value straight to a packed row, so an entry that has been seen
before needs no attribute name built. The tables are of the type `dict` itself and are read in
plain loops: the interpreter has a fast path for that, which a subclass of dict would miss.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from math import isfinite
from typing import Any

from .. import limits
from ..core import MAX_PREFIX, NESTED, as_text
from ..decoding.plain import (
    CHARACTER_BYTES,
    ENTRY_BYTES,
    Budget,
    PlainScorer,
    Remembered,
)
from ..errors import ModelError
from ..features.items import item_attributes
from ..model import Model
from ..weights import LazyWeights
from .lanes import MAX_TERMS, Lanes, UnpackableError
from .lattice import PackedChain, PackedLattice

_SHORT = 100
_MANY_KEYS = 500  # past this, keys come from the text, as n-grams do, and most are never seen again


class ItemScorer:
    def __init__(
        self, model: Model, chain: PackedChain, plain: PlainScorer, budget: Budget
    ) -> None:
        self._chain = chain
        self._top = _Level(
            Names(model, chain.lanes, budget),
            Remembered(lambda name: model.weights.get(name, []), budget).__getitem__,
            "",
            1,
        )
        budget.tables += [self._top.entries, self._top.below]

    def __del__(self) -> None:
        # The budget leads to the lower levels, and they to it. That would keep the model in memory.
        self._top.below.clear()

    def lattice(self, items: list[Any]) -> PackedLattice:
        try:
            states = list(map(self._top.total, items))
        except ModelError:
            raise
        except (TypeError, ValueError):
            raise UnpackableError from None  # plain scoring says what is wrong, and where
        # A closer bound on an item's terms is worth counting only in a long sequence.
        is_counted = len(items) > _SHORT and not self._top.has_nested
        return PackedLattice(self._chain, states, max(map(len, items)) if is_counted else MAX_TERMS)


class _Level:
    """The tables for the entries under one prefix: the top of an item, or a nested value."""

    def __init__(self, names: Names, row_of: Callable[[str], Any], prefix: str, depth: int) -> None:
        if depth > limits.NESTING or len(prefix) > MAX_PREFIX:
            raise UnpackableError
        self._names = names
        self._row_of = row_of
        self.has_nested = False
        self._prefix = prefix
        self._depth = depth
        self.entries: dict[Any, dict[Any, int]] = {}  # key -> value -> term
        self.below: dict[Any, _Level] = {}
        self._by_name = False  # a guess from the last miss, that the tables will not pay

    def total(self, item: Any) -> int:
        if len(item) >= MAX_TERMS:
            raise UnpackableError
        if not isinstance(item, dict):
            if isinstance(item, (str, bytes)):
                raise UnpackableError
            prefix = self._prefix
            return self._names.total([prefix + text_of(n) for n in item] if prefix else item)
        if self._by_name:
            return self._named_total(item)
        if self.below:
            return self._nested_total(item)
        entries = self.entries
        total = 0
        missed = []
        for key, value in item.items():
            if value is not False:
                try:
                    total += entries[key][value]
                except (KeyError, TypeError):
                    missed.append((key, value))
        return total + self._missed_total(missed, len(item)) if missed else total

    def _nested_total(self, item: dict[Any, Any]) -> int:
        """The same sum, without an exception for each nested dict."""
        entries, below = self.entries, self.below
        total, count = 0, len(item)
        missed = []
        for key, value in item.items():
            if value is False:
                continue
            if type(value) is dict and (level := below.get(key)):
                total += level.total(value)
                count += _entry_count(value) if level.below else len(value)
                continue
            try:
                total += entries[key][value]
            except (KeyError, TypeError):
                missed.append((key, value))
        return total + self._missed_total(missed, count) if missed or count >= MAX_TERMS else total

    def _named_total(self, item: dict[Any, Any]) -> int:
        """The same sum. Building each name is slower than a hit, but far quicker than a miss."""
        names, entries, prefix = self._names, self.entries, self._prefix
        known, lookup = names.known, names.terms.get
        total, count = 0, len(item)
        missed, fractions = [], []
        for key, value in item.items():
            if value is False:
                continue
            if value is True and type(key) is str:
                name = prefix + key
            elif type(value) is str is type(key):
                name = f"{prefix}{key}:{value}"
            elif type(value) is float and value % 1:
                fractions.append((key, value))
                continue
            elif type(value) is dict and (level := self.below.get(key)):
                total += level.total(value)
                count += _entry_count(value) if level.below else len(value)
                continue
            else:
                try:
                    total += entries[key][value]
                except (KeyError, TypeError):
                    missed.append((key, value))
                continue
            if (term := lookup(name)) is not None:
                total += term
            elif name in known or "\0" in name:
                total += names.term(attribute_name(name))
        if fractions:
            total += self._fractions_total(fractions)
        return total + self._missed_total(missed, count) if missed or count >= MAX_TERMS else total

    def _missed_total(self, missed: list[tuple[Any, Any]], count: int) -> int:
        """The sum for new entries, nested values and fractions, in a dict of `count` entries."""
        names, entries, prefix = self._names, self.entries, self._prefix
        known = names.known
        total = nested = size = 0
        fractions = []
        for key, value in missed:
            kind = type(value)
            if (kind is str or value is True) and type(key) is str:  # by far the most common
                name = f"{prefix}{key}:{value}" if kind is str else prefix + key
                size += ENTRY_BYTES + CHARACTER_BYTES * len(name)
                if "\0" in name:
                    name = attribute_name(name)
                term = 0
                if name in known:
                    term = names.packed(name, 1.0)
                    total += term
                    size += names.lanes.row_bytes
                if values := entries.get(key):
                    values[value] = term
                else:
                    entries[key] = {value: term}
                    size += 2 * ENTRY_BYTES
            elif kind is float and value % 1:
                fractions.append((key, value))
            elif isinstance(value, NESTED):
                level = self.below.get(key) or self._new_level(key)
                total += level.total(value)
                nested += _entry_count(value) if level.below else len(value)
            elif (other := self._new_entry(key, value)) is None:
                fractions.append((key, value))
            else:
                total += other
        if size:
            names.budget.spend(size)
        self._by_name = len(entries) > _MANY_KEYS or len(fractions) == count
        if fractions:
            total += self._fractions_total(fractions)
        if count + nested >= MAX_TERMS:
            raise UnpackableError
        return total

    def _fractions_total(self, fractions: list[tuple[Any, Any]]) -> int:
        """Real-valued features are summed as floats, and packed once."""
        prefix, lookup = self._prefix, self._row_of
        rows, values = [], []
        for key, given in fractions:
            name, value = _feature(key, given, prefix)
            if row := lookup(name):
                if abs(value) > 1e6:  # huge terms could cancel, and lose other digits than plain's
                    raise UnpackableError
                rows.append(row)
                values.append(value)
        if not rows:
            return 0
        return self._names.lanes.pack_products(values, rows)

    def _new_entry(self, key: Any, value: Any) -> int | None:
        """Work out any other entry's packed row, and keep it. None for a fractional value."""
        names = self._names
        name, number = _feature(key, value, self._prefix)
        if number % 1:
            return None
        size = ENTRY_BYTES
        if type(value) in (str, bytes):
            size += CHARACTER_BYTES * len(value)
        elif isinstance(value, (int, float)) or (hasattr(value, "__float__") and value == number):
            value = number  # equal to what was given, and sure to be hashable
        else:  # a stand-in for a string or a number, which the tables must not keep
            return names.packed(name, number) if name in names.known else 0
        term = 0
        if name in names.known and number:
            term = names.packed(name, number)
            size += names.lanes.row_bytes
        if (values := self.entries.get(key)) is None:
            self.entries[key] = {value: term}
            size += 2 * ENTRY_BYTES + CHARACTER_BYTES * len(key)
        else:
            values[value] = term
        names.budget.spend(size)
        return term

    def _new_level(self, key: Any) -> _Level:
        self.has_nested = True
        prefix = f"{self._prefix}{text_of(key)}:"
        level = self.below[key] = _Level(self._names, self._row_of, prefix, self._depth + 1)
        self._names.budget.spend(5 * ENTRY_BYTES + 2 * CHARACTER_BYTES * (len(prefix) + len(key)))
        return level


def _feature(key: Any, value: Any, prefix: str) -> tuple[str, float]:
    """The attribute of one entry that is not nested."""
    if type(value) is float and type(key) is str and isfinite(value):
        return (prefix + key).partition("\0")[0], value
    (pair,) = item_attributes({key: value}, prefix)
    return pair


def _entry_count(value: Any) -> int:
    """At every depth."""
    inner = value.values() if isinstance(value, dict) else ()
    return len(value) + sum([_entry_count(v) for v in inner if isinstance(v, NESTED)])


# ---- From attribute names to packed rows.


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
        row = self.weights[name]
        return lanes.pack(row if value == 1 else [weight * value for weight in row])
