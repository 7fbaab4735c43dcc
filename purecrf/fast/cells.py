"""Packed scoring of a template that shares its shape with no other.

Its cells lead through nested tables to a packed row. The cell with the fewest different values
goes first. That makes a few large tables, which stay in the processor's cache, and not a tiny
one for every word.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

from ..decoding.plain import CHARACTER_BYTES, ENTRY_BYTES, Budget
from ..features.columns import Template
from ..weights import LazyWeights
from .lanes import Lanes

_SAMPLED_NAMES = 1000


def sample_names(weights: Mapping[str, Any]) -> dict[str, list[list[str]]]:
    """Some names of the usual form `prefix:cell/cell`, cut up. They affect only the speed."""
    sample: dict[str, list[list[str]]] = {}
    if isinstance(weights, LazyWeights):
        names: Iterable[str] = weights.some_names
    else:
        names = islice(weights, 0, None, len(weights) // _SAMPLED_NAMES + 1)
    for name in names:
        prefix, colon, values = name.partition(":")
        sample.setdefault(prefix + colon, []).append(values.split("/"))
    return sample


class CellLookup:
    """`root[a][b]` is the packed row where the template's `cells` have the values a and b."""

    def __init__(
        self,
        template: Template,
        seen: Sequence[Sequence[str]],
        weights: Mapping[str, Sequence[float]],
        lanes: Lanes,
        budget: Budget,
    ) -> None:
        places = range(len(template.cells))
        variety = [
            len({values[i] for values in seen if len(values) == len(places)}) for i in places
        ]
        order = sorted(places, key=variety.__getitem__)
        self.cells = [template.cells[i] for i in order]
        self.pattern = template.pattern
        self.in_template_order = itemgetter(*map(order.index, places))
        self.row = weights.get
        self.lanes = lanes
        self.spend = budget.spend
        self.root = _Table(self, ())
        budget.tables.append(self.root)


class _Table(dict[str, Any]):
    __slots__ = ("_lookup", "_values")

    def __init__(self, lookup: CellLookup, values: tuple[str, ...]) -> None:
        self._lookup = lookup
        self._values = values  # of the cells that led here

    def __missing__(self, value: str) -> Any:
        lookup, values = self._lookup, (*self._values, value)
        size = ENTRY_BYTES + CHARACTER_BYTES * len(value)
        found: Any = 0
        if len(values) < len(lookup.cells):
            found = _Table(lookup, values)
            size += 2 * ENTRY_BYTES
        elif row := lookup.row(lookup.pattern % lookup.in_template_order(values)):
            found = lookup.lanes.pack(row)
            size += lookup.lanes.row_bytes
        self[value] = found
        lookup.spend(size)
        return found
