"""Tables for long sequences. As lists of lists they would take four times the memory, or more."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any

LONG = 2000  # positions. For fewer, lists are quicker.


class FloatRows(Sequence[Any]):
    """Rows of one width, in one array."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._floats = array("d")
        self._starts = range(0, 0, width)

    def append(self, row: Iterable[float]) -> None:
        self._floats.extend(row)
        self._starts = range(0, len(self._floats), self._width)

    def reverse(self) -> None:
        self._starts = self._starts[::-1]

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, t: Any) -> Any:
        start = self._starts[t]
        return self._floats[start : start + self._width]


class Computed(Sequence[Any]):
    """Rows that are worked out each time that they are read."""

    def __init__(self, row: Callable[[int], Any], length: int) -> None:
        self._row = row
        self._positions = range(length)

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, t: Any) -> Any:
        return self._row(self._positions[t])


def compact(rows: Iterable[list[float]], length: int) -> list[Any]:
    return list(rows) if length < LONG else [array("d", row) for row in rows]
