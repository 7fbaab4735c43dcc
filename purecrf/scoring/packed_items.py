"""Packed scoring of attribute lists and feature dicts, building no string for a known entry."""

from __future__ import annotations

from typing import Any

from .. import limits
from ..decoding.lanes import MAX_TERMS, Lanes, UnpackableError
from ..errors import InputError
from ..features.items import Attributes, as_text, attribute_name, attributes, feature
from ..model import Model
from .plain import SMALLEST_VALUE, PlainScorer
from .tables import CHARACTER_BYTES, Budget, Table


class _FractionError(Exception):
    """A value that is not a whole number. It may never recur, so no table keeps it."""


class ItemScorer:
    def __init__(self, model: Model, lanes: Lanes, plain: PlainScorer, budget: Budget) -> None:
        self.row = model.weights.get
        self.lanes = lanes
        self.plain = plain
        self.budget = budget
        self._top = _Level(self, "", 1)
        budget.tables += self._top.tables

    def states(self, items: list[Any]) -> list[int]:
        try:
            return list(map(self._top.total, items))
        except (InputError, TypeError):
            raise UnpackableError from None  # plain scoring says what is wrong, and where


class _Level:
    """The tables for the entries under one prefix: the top of an item, or a nested value."""

    def __init__(self, scorer: ItemScorer, prefix: str, depth: int) -> None:
        if depth > limits.FEATURE_NESTING:
            raise UnpackableError
        self._scorer = scorer
        self._prefix = prefix
        self._depth = depth
        names = Table(scorer.budget, self._fill_name)
        entries = Table(scorer.budget, self._fill_entry)
        self._below = Table(scorer.budget, self._fill_below)
        self.tables: list[dict[Any, Any]] = [names, entries, self._below]
        self._name = names.__getitem__
        self._entry = entries.__getitem__
        self._flat = True  # whether to try the quick way first; either way gives the same sum

    def total(self, item: Any) -> int:
        if len(item) >= MAX_TERMS:
            raise UnpackableError
        if not isinstance(item, dict):
            return sum(filter(None, map(self._name, item)))
        if self._flat:
            try:
                return sum(filter(None, map(self._entry, item.items())))
            except (TypeError, _FractionError):
                self._flat = False
        return self._mixed_total(item)

    def _mixed_total(self, item: dict[Any, Any]) -> int:
        """The sum for a dict that may hold nested values and fractions."""
        lookup, scorer = self._entry, self._scorer
        terms = []
        fractions: Attributes = []
        flat = True
        for entry in item.items():
            kind = type(entry[1])
            if kind is str or kind is bool:
                terms.append(lookup(entry))
                continue
            key, value = entry
            if isinstance(value, (dict, list, set)):
                terms.append(scorer.lanes.as_term(self._below[key].total(value)))
                flat = False
            elif kind is float and value % 1:
                fractions.append(feature(key, value, self._prefix))
            else:
                try:
                    terms.append(lookup(entry))
                except (TypeError, _FractionError):
                    fractions += attributes({key: value}, self._prefix)
        if fractions:
            known = scorer.plain.known(fractions)
            if any([abs(value) < SMALLEST_VALUE for _, value in known]):
                raise UnpackableError
            terms.append(scorer.lanes.pack(scorer.plain.total(known)))
        elif flat:
            self._flat = True
        return sum(filter(None, terms))

    def _fill_name(self, name: Any) -> tuple[int, int]:
        return self._packed(attribute_name(name, self._prefix), 1.0, len(name))

    def _fill_entry(self, entry: tuple[Any, Any]) -> tuple[int, int]:
        key, given = entry
        name, value = feature(key, given, self._prefix)
        if value % 1:
            raise _FractionError
        return self._packed(name, value, len(key) + (len(given) if hasattr(given, "upper") else 0))

    def _fill_below(self, key: Any) -> tuple[_Level, int]:
        prefix = f"{self._prefix}{as_text(key)}:"
        return _Level(self._scorer, prefix, self._depth + 1), 2000 + 8 * len(prefix)

    def _packed(self, name: str, value: float, characters: int) -> tuple[int, int]:
        scorer = self._scorer
        row = scorer.row(name) if value else None
        if row is None:
            return 0, CHARACTER_BYTES * characters
        packed = scorer.lanes.pack(row if value == 1 else [weight * value for weight in row])
        return packed, CHARACTER_BYTES * characters + packed.__sizeof__()
