"""Lane arithmetic: a row of scores held in one Python int, so one `+` adds every label.

A packed row is  sum(x[j] << 64 * j),  where x[j] is label j's score in whole `unit`s.
Lanes may be negative and borrow from their neighbours; sums stay right regardless.

To be read, a row is *biased*: each lane gets the 64 bits of the float `zero`, which is
1.5 * 2**52 units. Floats near it lie one unit apart, so a biased lane, read as a float, is
exactly zero + score while |x[j]| < 2**51. Further out, floats still sort as the lanes do.

Invariants, which together keep every lane inside its 64 bits:
  term    a row that may go into a sum has -TERM <= x[j] < TERM
  sum     a sum has at most MAX_TERMS terms, so |x[j]| <= 2**60
  biased  a biased sum is a positive, finite float in every lane; bit 63, the guard, is clear
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from math import frexp, ldexp
from operator import mul
from struct import Struct

from ..core.basics import filled_in

TERM = 2**47
MAX_TERMS = 2**13
GUARD = 2**63
_LITTLE_ENDIAN = "@" if sys.byteorder == "little" else "<"  # the native form is quicker
_from_bytes = int.from_bytes
_LANE = 2**64 - 1
_FEW_WEIGHTS = 8  # up to this many, shifting each into its lane beats packing a whole row
FRACTION_BITS = 36  # of a real weight, so a term holds real weights up to 2**11


class UnpackableError(Exception):
    """These scores do not fit the lanes. The plain decoder takes over."""


class CloseCallError(Exception):
    """Two paths are so close that rounding may have picked the wrong one. Plain scores decide."""


class Lanes:
    """Packs and unpacks rows of `count` stored weights."""

    def __init__(self, count: int, scale: float) -> None:
        if not 1e-100 < scale < 1e100:
            raise UnpackableError
        # A power of two, so that whole weights fit exactly whenever unit <= 1.
        self.unit = ldexp(1.0, frexp(scale)[1] - 1 - FRACTION_BITS)
        self.rounded = self.unit > 1  # whether any row so far may have lost digits
        self.zero = 1.5 * 2**52 * self.unit
        self.count = count
        self.size = 8 * count
        self.row_bytes = 32 + self.size * 16 // 15  # of memory, as an int
        floats = Struct(f"{_LITTLE_ENDIAN}{count}d")
        self.read, self.write = floats.unpack, floats.pack
        self._read_bits = Struct(f"<{count}Q").unpack
        self.ones = int.from_bytes((1).to_bytes(8, "little") * count, "little")
        self.bias = int.from_bytes(self.write(*[self.zero] * count), "little")
        self._zero_bits = self.bias & _LANE
        self.guards = GUARD * self.ones
        # Adding TERM to a term's lanes leaves them in [0, 2 * TERM): no high bit is touched.
        self._lift = TERM * self.ones
        self._high_bits = (2**64 - 2 * TERM) * self.ones
        self._lifted_zero = self.zero + TERM * self.unit
        self._lifted_bias = self.bias + self._lift

    def pack(self, row: Sequence[float]) -> int:
        """A row of stored weights as a term. Adding `zero` is what rounds them to whole units."""
        zero = self._lifted_zero
        if not self.rounded and type(sum(row)) is not int and any([w % 1 for w in row]):
            self.rounded = True
        return self._term([weight + zero for weight in row])

    def _term(self, floats: list[float]) -> int:
        """From scores that have `_lifted_zero` added."""
        lifted = _from_bytes(self.write(*floats), "little")
        if lifted & self._high_bits != self.bias:  # too large, infinite or NaN
            raise UnpackableError
        return lifted - self._lifted_bias

    def pack_sparse(self, row: Sequence[tuple[int, float]]) -> int:
        """What `pack` gives, from (label, weight) pairs."""
        if len(row) > _FEW_WEIGHTS or len(dict(row)) < len(row):  # a repeat would be rounded twice
            return self.pack(filled_in(row, self.count))
        term, unit = 0, self.unit
        for label, weight in row:
            if not abs(units := weight / unit) < TERM - 1:
                raise UnpackableError
            if weight % 1:
                self.rounded = True
            term += round(units) << 64 * label
        return term

    def pack_products(self, values: Sequence[float], rows: Sequence[Sequence[float]]) -> int:
        """The sum of each value times its row, as one term. One or two rows are the usual case."""
        self.rounded = True  # even if the sums come out whole
        zero, first = self._lifted_zero, values[0]
        if len(rows) == 1:
            return self._term([first * a + zero for a in rows[0]])
        if len(rows) == 2:
            second = values[1]
            return self._term([first * a + second * b + zero for a, b in zip(*rows)])
        return self._term([sum(map(mul, values, column)) + zero for column in zip(*rows)])

    def pack_rounded(self, row: Sequence[float]) -> int:
        """`pack`, for sums of products, which count as rounded even if they come out whole."""
        self.rounded = True
        zero = self._lifted_zero
        return self._term([score + zero for score in row])

    def lane(self, total: int, label: int) -> float:
        """One lane of any sum, as a stored weight."""
        return (((total + self.bias) >> 64 * label & _LANE) - self._zero_bits) * self.unit

    def unpack(self, total: int) -> list[float]:
        """The lanes of any sum, as stored weights."""
        unit, zero_bits = self.unit, self._zero_bits
        lanes = self._read_bits((total + self.bias).to_bytes(self.size, "little"))
        return [(bits - zero_bits) * unit for bits in lanes]


class Strips:
    """Rows laid end to end in one int: row k of a strip counts k positions after its start."""

    def __init__(self, lanes: Lanes, span: int) -> None:
        """No strip has more than span + 1 rows."""
        self.span = span
        self.bias = lanes.bias
        self._row_bits = self.shift(lanes, 1)
        self._first_row = (1 << self._row_bits) - 1
        self.base = lanes.bias << self.shift(lanes, span)
        self._start = sum(lanes.bias << self.shift(lanes, k) for k in range(span + 1))

    @staticmethod
    def shift(lanes: Lanes, row: int) -> int:
        return 8 * lanes.size * row

    def overlay(self, strips: Iterable[int]) -> list[int]:
        """The biased sum at each position from 0, given the strips from position -span.

        Each strip must include `base`, once.
        """
        row_bits, first_row = self._row_bits, self._first_row
        pending = self._start
        sums = []
        # `pending` holds span + 1 rows, each biased as it enters at the far end. So no lane
        # is negative, and a mask and a shift part the rows exactly.
        for strip in strips:
            pending = (pending >> row_bits) + strip
            sums.append(pending & first_row)
        return sums[self.span :]
