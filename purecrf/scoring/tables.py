"""Lookup tables that fill themselves from the model, within one budget of memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from .. import limits

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")

ENTRY_BYTES = 160  # a dict slot and the header of its key, with room for the dict to grow
CHARACTER_BYTES = 4


class Budget:
    """Empties its tables when what they hold passes limits.TABLE_BYTES."""

    def __init__(self) -> None:
        self.tables: list[dict[Any, Any]] = []
        self.left = limits.TABLE_BYTES

    def spend(self, size: int) -> None:
        # No lock: a lost update only moves the moment of emptying, and entries are pure.
        self.left -= size
        if self.left < 0:
            self.left = limits.TABLE_BYTES
            for table in self.tables:
                table.clear()


class Table(dict[_Key, _Value]):
    """A dict whose `fill(key)` gives a missing value, and its size in bytes with the key's."""

    def __init__(self, budget: Budget, fill: Callable[[_Key], tuple[_Value, int]]) -> None:
        self._budget = budget
        self._fill = fill
        budget.tables.append(self)

    def __missing__(self, key: _Key) -> _Value:
        value, size = self._fill(key)
        self._budget.spend(ENTRY_BYTES + size)
        self[key] = value
        return value
