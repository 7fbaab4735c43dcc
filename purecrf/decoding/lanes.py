"""Lane arithmetic: a row of scores held in one Python int, so one `+` adds every label.

A packed row is  sum(x[j] << 64 * j),  where x[j] is label j's score in whole `unit`s.
Lanes may be negative and borrow from their neighbours; sums stay right regardless. Lanes
are read or compared only after a bias has made all of them positive.

Invariants, which together keep every lane inside its 64 bits:
  term    a row that may go into a sum has |x[j]| <= TERM
  sum     a sum has at most MAX_TERMS terms, so |x[j]| <= 2**60
  biased  a sum, plus BIAS and a few terms, has 0 < x[j] < 2**62; bit 63, the guard, is clear
"""

from __future__ import annotations

from collections.abc import Sequence
from math import frexp, hypot, ldexp
from struct import Struct

TERM = 2**47
MAX_TERMS = 2**13
BIAS = 2**61
GUARD = 2**63
FRACTION_BITS = 36  # of a real weight, so a term holds real weights up to 2**11


class UnpackableError(Exception):
    """These scores do not fit the lanes. The plain decoder takes over."""


class Lanes:
    """Packs and unpacks rows of `count` stored weights."""

    def __init__(self, count: int, scale: float) -> None:
        if not 1e-100 < scale < 1e100:
            raise UnpackableError
        # A power of two, so that whole weights fit exactly whenever unit <= 1.
        self.unit = ldexp(1.0, frexp(scale)[1] - 1 - FRACTION_BITS)
        self.rounded = self.unit > 1  # whether any row so far may have lost digits
        self.size = 8 * count
        self.read = Struct(f"<{count}Q").unpack
        self.ones = int.from_bytes((1).to_bytes(8, "little") * count, "little")
        self.bias = BIAS * self.ones
        self.guards = GUARD * self.ones
        self._largest = TERM * self.unit
        self._write_ints = Struct(f"<{count}Q").pack
        self._write_floats = Struct(f"<{count}d").pack
        self._magic = 1.5 * 2**52 * self.unit
        self._magics = int.from_bytes(self._write_floats(*[self._magic] * count), "little")
        self._lift = TERM * self.ones
        self._high_bits = (2**64 - 2 * TERM) * self.ones

    def pack(self, row: Sequence[float]) -> int:
        """A row of stored weights as a term."""
        if not hypot(*row) < self._largest:
            raise UnpackableError
        if not self.rounded and any([weight % 1 for weight in row]):
            self.rounded = True
        # Doubles near `magic` lie one unit apart, so adding it rounds a weight to whole units,
        # and the sum's 64 bits, read as an int, are those of `magic` plus that number.
        magic = self._magic
        floats = self._write_floats(*[weight + magic for weight in row])
        return int.from_bytes(floats, "little") - self._magics

    def pack_units(self, row: Sequence[int]) -> int:
        """A row that is already in whole units, each between -BIAS and BIAS."""
        return int.from_bytes(self._write_ints(*[x + BIAS for x in row]), "little") - self.bias

    def as_term(self, total: int) -> int:
        """A sum, checked to be small enough to go into another."""
        # With -TERM <= x[j] < TERM, x[j] + TERM has no high bit set. The lowest lane outside
        # that range has had no borrow from below, and sets one.
        if (total + self._lift) & self._high_bits:
            raise UnpackableError
        return total

    def biased(self, total: int) -> tuple[int, ...]:
        """The lanes of a sum, each raised by BIAS."""
        return self.read((total + self.bias).to_bytes(self.size, "little"))

    def unpack(self, total: int) -> list[float]:
        """The lanes of a sum, as stored weights."""
        unit = self.unit
        return [(x - BIAS) * unit for x in self.biased(total)]


class MaxPlus:
    """Viterbi's forward sweep over packed state scores, for one transition matrix."""

    def __init__(self, lanes: Lanes, units: Sequence[Sequence[int]], margin: int) -> None:
        """`units[p][y]` is a transition. Labels within `margin` of mattering are kept too."""
        self._lanes = lanes
        self._units = units
        self._margin = margin
        self._rows = [lanes.pack_units(row) + lanes.bias for row in units]
        self._guarded_rows = [row + lanes.guards for row in self._rows]
        self._guard_of = [GUARD << 64 * label for label in range(len(units))]
        self._reach = [0] * len(units)  # filled on first use: each costs as much as a plain step

    def _fill_reach(self, best: int) -> int:
        # reach[p] = max over y of T[p][y] - T[best][y]: how far p can trail and still win a column.
        lanes, leader = self._lanes, self._units[best]
        reach = [max(map(int.__sub__, row, leader)) + self._margin for row in self._units]
        reach[best] = -1
        self._reach[best] = packed = lanes.pack_units(reach) + lanes.guards
        return packed

    def sweep(
        self, states: Sequence[int], trace: list[tuple[int, int]] | None = None
    ) -> tuple[list[int | list[tuple[int, int]]], int]:
        """The contenders at each position, and the packed scores arriving at the next.

        Contenders are the best label alone, or a list of (label, score - best score).
        Arriving scores are relative to the previous best, so they do not grow with length.
        `trace`, if given, gets (arriving scores, the best score they are relative to).
        """
        lanes = self._lanes
        read, size, ones, guards = lanes.read, lanes.size, lanes.ones, lanes.guards
        rows, guarded_rows = self._rows, self._guarded_rows
        reach, guard_of = self._reach, self._guard_of
        history: list[int | list[tuple[int, int]]] = []
        arriving = lanes.bias
        # arriving'[y] = BIAS + max over contenders p of (scores[p] - top) + T[p][y]
        # Comparing: where |d[j]| < GUARD, lane j of GUARD + d keeps its guard bit iff d[j] >= 0,
        # and borrows nothing. For guard bits g, g - (g >> 63) masks the low 63 bits of those lanes.
        for state in states:
            packed = arriving + state
            scores = read(packed.to_bytes(size, "little"))
            top = max(scores)
            best = scores.index(top)
            rivals = (packed + (reach[best] or self._fill_reach(best)) - top * ones) & guards
            arriving = rows[best]
            if rivals:
                contenders = [(best, 0)]
                while rivals:
                    label = (rivals.bit_length() - 1) >> 6
                    rivals ^= guard_of[label]
                    gap = scores[label] - top
                    contenders.append((label, gap))
                    gain = guarded_rows[label] + gap * ones - arriving
                    wins = gain & guards
                    arriving += gain & (wins - (wins >> 63))
                history.append(contenders)
            else:
                history.append(best)
            if trace is not None:
                trace.append((arriving, top))
        return history, arriving
