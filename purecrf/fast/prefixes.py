"""Looking an attribute up piece by piece, as its cells arrive.

Many attributes begin alike, and a model that keeps its names in a trie need not walk that
beginning twice. Such weights have a `prefixes()` method that gives an object like the one here.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

Places = list[tuple[int, Any]]  # (which prefix a lookup began with, how far it has got)


class Prefixes:
    """The version for any mapping: how far a lookup has got is simply the text so far."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        self._get = weights.get

    def begin(self, prefixes: Sequence[str]) -> Places:
        return list(enumerate(prefixes))

    def extend(self, places: Places, text: str) -> Places:
        """The places after more text. Those that lead to no name may be left out."""
        return [(index, name + text) for index, name in places]

    def rows(self, places: Places, text: str) -> list[tuple[int, Sequence[float]]]:
        """(index, row) for each place where `text` completes a name. Rows may hold NaN."""
        found = []
        for index, name in places:
            if row := self._get(name + text):
                found.append((index, row))
        return found
