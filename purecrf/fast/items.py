"""Packed scoring of attribute lists and feature dicts.

Tables lead from a dict's key and value straight to a packed row, so an entry that has been seen
before needs no attribute name built. The tables are of the type `dict` itself and are read in
plain loops: the interpreter has a fast path for that, which a subclass of dict would miss.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from operator import mul
from typing import Any

from .. import limits
from ..decoding.plain import SMALLEST_VALUE, PlainScorer
from ..errors import InputError
from ..features.items import NESTED, as_text, attribute_name, feature
from ..model import Model
from ..tables import CHARACTER_BYTES, ENTRY_BYTES, Budget
from .lanes import MAX_TERMS, UnpackableError
from .lattice import PackedChain, PackedLattice

_SHORT = 100


class ItemScorer:
    def __init__(
        self, model: Model, chain: PackedChain, plain: PlainScorer, budget: Budget
    ) -> None:
        self.weights = model.weights
        self._chain = chain
        self.lanes = chain.lanes
        self.remembered_row = plain.weights.get
        self.budget = budget
        self._terms: dict[str, int] = {}  # only of names that the model has
        self.has_nested = False
        self._top = _Level(self, "", 1)
        budget.tables += [self._terms, self._top.entries, self._top.below]

    def lattice(self, items: list[Any]) -> PackedLattice:
        try:
            states = list(map(self._top.total, items))
        except (InputError, TypeError):
            raise UnpackableError from None  # plain scoring says what is wrong, and where
        # A closer bound on an item's terms is worth counting only in a long sequence.
        is_counted = len(items) > _SHORT and not self.has_nested
        return PackedLattice(self._chain, states, max(map(len, items)) if is_counted else MAX_TERMS)

    @cached_property
    def _known(self) -> Any:
        return self.weights if type(self.weights) is dict else frozenset(self.weights)

    def names_total(self, names: Iterable[Any]) -> int:
        lookup, known = self._terms.get, self._known
        total = 0
        for name in names:
            term = lookup(name)
            if term is not None:
                total += term
            elif name in known or type(name) is not str or "\0" in name:
                total += self._new_name(attribute_name(name, ""))
        return total

    def _new_name(self, name: str) -> int:
        term = self._terms.get(name)
        if term is None and (row := self.weights.get(name)):
            term = self._terms[name] = self.lanes.pack(row)
            self.budget.spend(ENTRY_BYTES + CHARACTER_BYTES * len(name) + self.lanes.row_bytes)
        return term or 0


class _Level:
    """The tables for the entries under one prefix: the top of an item, or a nested value."""

    def __init__(self, scorer: ItemScorer, prefix: str, depth: int) -> None:
        if depth > limits.FEATURE_NESTING or len(prefix) > limits.FEATURE_PREFIX:
            raise UnpackableError
        self._scorer = scorer
        self._prefix = prefix
        self._depth = depth
        self.entries: dict[Any, dict[Any, int]] = {}  # key -> value -> term
        self.below: dict[Any, _Level] = {}
        self._flat = True  # a guess from the last item, at which loop will be quicker

    def total(self, item: Any) -> int:
        if len(item) >= MAX_TERMS:
            raise UnpackableError
        if not isinstance(item, dict):
            prefix = self._prefix
            return self._scorer.names_total([prefix + as_text(n) for n in item] if prefix else item)
        if not self._flat:
            return self._mixed_total(item)
        entries = self.entries
        total = 0
        for key, value in item.items():
            if value is not False:
                try:
                    total += entries[key][value]
                except (KeyError, TypeError):
                    term = self._new_entry(key, value)
                    if term is None:
                        return self._mixed_total(item)
                    total += term
        return total

    def _mixed_total(self, item: dict[Any, Any]) -> int:
        """The sum for a dict that may hold what no table keeps: nested values and fractions."""
        entries = self.entries
        total = nested = 0
        fractions = []
        for key, value in item.items():
            if value is False:
                continue
            kind = type(value)
            if kind is float and value % 1:
                fractions.append((key, value))
                continue
            if kind is not dict:
                try:
                    total += entries[key][value]
                    continue
                except (KeyError, TypeError):
                    term = self._new_entry(key, value)
                if term is not None:
                    total += term
                    continue
                if not isinstance(value, NESTED):
                    fractions.append((key, value))
                    continue
            level = self.below.get(key) or self._new_level(key)
            total += level.total(value)
            nested += 1 + (_entry_count(value) if level.below else len(value))
        self._flat = not (nested or fractions)
        if fractions:
            total += self._fractions_total(fractions)
        if len(item) + nested >= MAX_TERMS:
            raise UnpackableError
        return total

    def _fractions_total(self, fractions: list[tuple[Any, Any]]) -> int:
        """Real-valued features are summed as floats, and packed once."""
        prefix, lookup = self._prefix, self._scorer.remembered_row
        rows, values = [], []
        for key, given in fractions:
            name, value = feature(key, given, prefix)
            if row := lookup(name):
                rows.append(row)
                values.append(value)
        if not rows:
            return 0
        if min(map(abs, values)) < SMALLEST_VALUE:
            raise UnpackableError
        lanes = self._scorer.lanes
        lanes.rounded = True  # even if the sums come out whole
        return lanes.pack([sum(map(mul, values, column)) for column in zip(*rows)])

    def _new_entry(self, key: Any, value: Any) -> int | None:
        """Work out an entry's packed row, and keep it. None for a nested or fractional value."""
        scorer = self._scorer
        if type(value) is str is type(key):
            name, number = attribute_name(f"{key}:{value}", self._prefix), 1.0
        elif isinstance(value, NESTED):
            return None
        else:
            name, number = feature(key, value, self._prefix)
            if number % 1:
                return None
        size = ENTRY_BYTES
        if type(value) in (str, bytes):
            size += CHARACTER_BYTES * len(value)
        elif isinstance(value, (int, float)) or (hasattr(value, "__float__") and value == number):
            value = number  # equal to what was given, and sure to be hashable
        else:  # a stand-in for a string or a number, which the tables must not keep
            row = scorer.weights.get(name)
            return scorer.lanes.pack([weight * number for weight in row]) if row else 0
        term = 0
        if number and (row := scorer.weights.get(name)):
            term = scorer.lanes.pack(row if number == 1 else [weight * number for weight in row])
            size += scorer.lanes.row_bytes
        values = self.entries.get(key)
        if values is None:
            values = self.entries[key] = {}
            size += 2 * ENTRY_BYTES + CHARACTER_BYTES * len(key)
        values[value] = term
        scorer.budget.spend(size)
        return term

    def _new_level(self, key: Any) -> _Level:
        self._scorer.has_nested = True
        prefix = f"{self._prefix}{as_text(key)}:"
        level = self.below[key] = _Level(self._scorer, prefix, self._depth + 1)
        self._scorer.budget.spend(5 * ENTRY_BYTES + 2 * CHARACTER_BYTES * (len(prefix) + len(key)))
        return level


def _entry_count(value: Any) -> int:
    """At every depth."""
    inner = value.values() if isinstance(value, dict) else ()
    return len(value) + sum([_entry_count(v) for v in inner if isinstance(v, NESTED)])
