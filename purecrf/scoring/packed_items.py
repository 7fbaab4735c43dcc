"""Packed scoring of attribute lists and feature dicts, building no string for a known entry."""

from __future__ import annotations

from typing import Any

from .. import limits
from ..decoding.lanes import MAX_TERMS, Lanes, UnpackableError
from ..errors import InputError
from ..features.items import NESTED, as_text, attribute_name, feature
from ..model import Model
from .plain import SMALLEST_VALUE, PlainScorer, Terms
from .tables import CHARACTER_BYTES, ENTRY_BYTES, Budget, Table

_NOTHING: dict[Any, int] = {}


class ItemScorer:
    """Scores the entries under one prefix: the top of an item, or a value nested in it."""

    def __init__(
        self,
        model: Model,
        lanes: Lanes,
        plain: PlainScorer,
        budget: Budget,
        prefix: str = "",
        depth: int = 1,
    ) -> None:
        if depth > limits.FEATURE_NESTING:
            raise UnpackableError
        self._shared = model, lanes, plain, budget
        self._row = model.weights.get
        self._lanes = lanes
        self._plain = plain
        self._budget = budget
        self._prefix = prefix
        self._depth = depth
        names = Table(budget, self._fill_name)
        self._name = names.__getitem__
        self._below = Table(budget, self._fill_below)
        # key -> value -> term. Exact dicts, as the interpreter has a fast path for those alone.
        self._entries: dict[Any, dict[Any, int]] = {}
        self._flat = True  # whether to expect only tabled values; either way gives the same sum
        if depth == 1:
            budget.tables += [names, self._below, self._entries]

    def states(self, items: list[Any]) -> list[int]:
        try:
            return list(map(self._total, items))
        except (InputError, TypeError):
            raise UnpackableError from None  # plain scoring says what is wrong, and where

    def _total(self, item: Any) -> int:
        if len(item) >= MAX_TERMS:
            raise UnpackableError
        if not isinstance(item, dict):
            return sum(filter(None, map(self._name, item)))
        if not self._flat:
            return self._mixed_total(item)
        entries = self._entries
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
        entries, prefix = self._entries, self._prefix
        total = 0
        fractions: Terms = []
        flat = True
        for key, value in item.items():
            if value is False:
                continue
            if value is True or type(value) is str:
                term = entries.get(key, _NOTHING).get(value)
                total += (self._new_entry(key, value) or 0) if term is None else term
            elif isinstance(value, NESTED):
                total += self._lanes.as_term(self._below[key]._total(value))
                flat = False
            else:
                name, number = feature(key, value, prefix)
                if number % 1:
                    flat = False
                    if row := self._plain.row(name):
                        if abs(number) < SMALLEST_VALUE:
                            raise UnpackableError
                        fractions.append((row, number))
                else:
                    value = value if isinstance(value, (str, bytes)) else number
                    term = entries.get(key, _NOTHING).get(value)
                    total += (self._new_entry(key, value) or 0) if term is None else term
        self._flat = flat
        return total + self._lanes.pack(self._plain.total(fractions)) if fractions else total

    def _new_entry(self, key: Any, value: Any) -> int | None:
        """Table an entry's term. None if it is nested, or a fraction, which may never recur."""
        size = ENTRY_BYTES
        if (
            type(value) is str
            and type(key) is str
            and "\0" not in (name := f"{self._prefix}{key}:{value}")
        ):
            row = self._row(name)
            size += CHARACTER_BYTES * len(value)
        elif isinstance(value, NESTED):
            return None
        else:
            name, number = feature(key, value, self._prefix)
            if number % 1:
                return None
            row = self._row(name) if number else None
            if row and number != 1:
                row = [weight * number for weight in row]
            if isinstance(value, (str, bytes)):
                size += CHARACTER_BYTES * len(value)
            else:
                value = number  # equal to what was given, and sure to be hashable
        term = self._lanes.pack(row) if row else 0
        values = self._entries.get(key)
        if values is None:
            values = self._entries[key] = {}
            size += 2 * ENTRY_BYTES + CHARACTER_BYTES * len(key)
        values[value] = term
        self._budget.spend(size + self._lanes.row_bytes if row else size)
        return term

    def _fill_name(self, name: Any) -> tuple[int, int]:
        row = self._row(attribute_name(name, self._prefix))
        size = CHARACTER_BYTES * len(name)
        return (self._lanes.pack(row), size + self._lanes.row_bytes) if row else (0, size)

    def _fill_below(self, key: Any) -> tuple[ItemScorer, int]:
        prefix = f"{self._prefix}{as_text(key)}:"
        below = ItemScorer(*self._shared, prefix, self._depth + 1)
        return below, 8 * ENTRY_BYTES + 2 * CHARACTER_BYTES * len(prefix)
