"""Real-valued features, such as word vectors: many values, times their rows of weights."""

from __future__ import annotations

from collections.abc import Sequence
from math import dist, hypot

from .forward_backward import DIST_ERROR, SUMPROD, dots
from .lanes import Lanes, UnpackableError

_LARGEST = 1e6  # larger terms could cancel, and lose other digits than plain's do
_MANY = 12  # values. With fewer, `dist` saves nothing.


class WeightColumns:
    """The weights of some features that occur together, as a column for each label."""

    def __init__(self, rows: Sequence[Sequence[float] | None], lanes: Lanes) -> None:
        """A feature that the model lacks has None for its row."""
        zeros = [0.0] * lanes.count
        self._rows = [row or zeros for row in rows]
        self._lanes = lanes
        self._is_empty = not any(rows)
        self._columns: list[tuple[float, ...]] = []

    def packed(self, values: list[float]) -> int:
        """Each label's sum of value * weight, as one term."""
        size = hypot(*values)
        if not size <= _LARGEST:
            raise UnpackableError
        if self._is_empty:
            return 0
        lanes, rows = self._lanes, self._rows
        if len(rows) == 1:  # one or two are the usual case
            (first,) = values
            return lanes.pack_rounded([first * a for a in rows[0]])
        if len(rows) == 2:
            first, second = values
            return lanes.pack_rounded([first * a + second * b for a, b in zip(*rows)])
        if not self._columns:
            self._prepare()
        square = size * size + 1
        if SUMPROD or len(rows) < _MANY or square * self._error > lanes.unit:
            return lanes.pack_rounded(dots(values, self._columns))
        # By the law of cosines, for a column c of length 1:
        #   dot(v, c) = (|v|^2 + 1 - dist(v, c)^2) / 2
        # That errs by less than a unit here, which is less than rounding each feature would.
        vector = tuple(values)
        pairs = zip(self._halves, self._directions)
        return lanes.pack_rounded([half * (square - dist(vector, c) ** 2) for half, c in pairs])

    def _prepare(self) -> None:
        columns = [tuple(map(float, column)) for column in zip(*self._rows)]
        lengths = [hypot(*column) for column in columns]
        self._halves = [length / 2 for length in lengths]
        self._directions = [
            tuple([weight / (length or 1) for weight in column])
            for column, length in zip(columns, lengths)
        ]
        self._error = 4 * DIST_ERROR * max(lengths)  # for each unit of |v|^2 + 1
        self._columns = columns  # last, since other threads go by it
