"""Real-valued features, such as word vectors: many values, times their rows of weights."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress, starmap
from math import dist, hypot

from .forward_backward import DIST_ERROR, SUMPROD, dots
from .lanes import FRACTION_BITS, Lanes, UnpackableError

LARGEST = 1e6  # larger terms could cancel, and lose other digits than plain's do
MANY = 12  # values. With fewer, neither columns nor `dist` save anything.


class WeightColumns:
    """The weights of some features that occur together, as a column for each label.

    It is cheap to make, since sparse features need a new one for nearly every item.
    """

    __slots__ = ("_columns", "_count", "_lanes", "_rows", "_squares")

    def __init__(self, rows: Sequence[Sequence[float] | None], lanes: Lanes) -> None:
        """A feature that the model lacks has None for its row."""
        known = list(filter(None, rows))
        self._rows = rows
        self._lanes = lanes
        self._count = len(known)
        self._columns = list(zip(*known))
        self._squares: list[float] = []  # of the columns' lengths, if `dist` is of use
        if len(known) >= MANY and not SUMPROD:
            self._squares = [length * length for length in starmap(hypot, self._columns)]

    def packed(self, values: tuple[float, ...]) -> int:
        """Each label's sum of value * weight, as one term."""
        lanes, columns = self._lanes, self._columns
        if not (size := hypot(*values)) <= LARGEST:
            raise UnpackableError
        if not columns:
            return 0
        if self._count < len(values):
            values = tuple(compress(values, self._rows))
            size = hypot(*values)
        k = lanes.unit * 2**FRACTION_BITS  # a power of two that brings values to the weights' scale
        square = (k * size) ** 2
        if not self._squares or 4 * DIST_ERROR * (square + max(self._squares)) > k * lanes.unit:
            return lanes.pack_rounded(dots(values, columns))
        # By the law of cosines, dot(v, c) = (|kv|^2 + |c|^2 - dist(kv, c)^2) / 2k.
        # That errs by less than a unit here, which is less than rounding each feature would.
        vector = values if k == 1 else tuple([k * value for value in values])
        half, pairs = 0.5 / k, zip(columns, self._squares)
        return lanes.pack_rounded([half * (square + s - dist(vector, c) ** 2) for c, s in pairs])
