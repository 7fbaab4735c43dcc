"""Lookup tables that fill as input arrives, kept within one budget of memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from . import limits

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
