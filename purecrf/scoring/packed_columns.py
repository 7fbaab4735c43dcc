"""Packed scoring of columns, with one lookup for all the templates of one shape.

`%x[-1,0]/%x[0,0]` and `%x[0,0]/%x[1,0]` have one shape: both read two neighbours in column 0.
Each pair of neighbours is looked up once, and gives a packed row for each of the templates,
to be added at that template's own distance.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

from ..decoding.lanes import MAX_TERMS, Lanes, UnpackableError
from ..features.columns import padded_columns
from ..model import LazyWeights, Model
from ..template import REACH, Template
from .tables import CHARACTER_BYTES, Budget, root_table

_Cells = tuple[tuple[int, int], ...]


class ColumnScorer:
    def __init__(
        self, model: Model, lanes: Lanes, templates: Sequence[Template], budget: Budget
    ) -> None:
        if len(templates) >= MAX_TERMS:
            raise UnpackableError
        self._width = model.columns
        self._constant = 0
        by_shape: dict[_Cells, list[Template]] = {}
        for template in templates:
            if template.cells:
                first = template.cells[0][0]
                cells = tuple((row - first, column) for row, column in template.cells)
                by_shape.setdefault(cells, []).append(template)
            elif row := model.weights.get(template.pattern):
                self._constant += lanes.pack(row)
        self._shapes = [_Shape(*shape, model, lanes, budget) for shape in by_shape.items()]

    def states(self, items: list[Any]) -> list[int]:
        columns = padded_columns(items, self._width)
        length = len(items)
        if not items:
            return []
        terms: list[Any] = [repeat(self._constant, length)]
        for shape in self._shapes:
            reach = length + shape.span
            cells = [columns[column][start : start + reach] for column, start in shape.cells]
            found = map(shape.lookup, cells[0] if len(cells) == 1 else zip(*cells))
            if shape.span:
                terms += [part[lag:] for part, lag in zip(zip(*found), shape.lags)]
            else:
                terms.append(found)
        return list(map(sum, map(filter, repeat(None), zip(*terms))))


class _Shape:
    def __init__(
        self, cells: _Cells, templates: list[Template], model: Model, lanes: Lanes, budget: Budget
    ) -> None:
        earliest = min(template.cells[0][0] for template in templates)
        self.lags = [template.cells[0][0] - earliest for template in templates]
        self.span = max(self.lags)
        self.cells = [(column, REACH + earliest + row) for row, column in cells]
        weights = model.weights
        # Each template as (lookup, pattern). A trie need not walk the same prefix every time.
        self._readers: list[tuple[Callable[[str], Sequence[float] | None], str]] = [
            (weights.under(t.literals[0]), t.pattern.removeprefix(t.literals[0]))
            if isinstance(weights, LazyWeights)
            else (weights.get, t.pattern)
            for t in templates
        ]
        self._pack = lanes.pack
        self._row_bytes = lanes.row_bytes
        self._key_bytes = 64 * len(cells) + 8 * len(templates)
        self.lookup = root_table(budget, self._fill).__getitem__

    def _fill(self, values: Any) -> tuple[Any, int]:
        size = self._key_bytes
        parts = []
        for lookup, pattern in self._readers:
            name = pattern % values
            row = lookup(name)
            if row:
                parts.append(self._pack(row))
                size += self._row_bytes
            else:
                parts.append(0)
        return (tuple(parts) if self.span else sum(parts)), size + CHARACTER_BYTES * len(name)
