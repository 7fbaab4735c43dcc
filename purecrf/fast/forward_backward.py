"""Forward-backward that multiplies probabilities, rescaling them at each position."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Iterable, MutableSequence, Sequence
from functools import cached_property
from itertools import accumulate, repeat
from math import dist, exp, fsum, hypot, inf, log
from operator import itemgetter, mul, truediv
from typing import Any, Union

from ..decoding import Choices, Pairs, Path, Scores
from ..decoding.lattice import Posterior
from .lanes import Lanes, UnpackableError

# Transitions further apart than this, in real units, could underflow a whole position.
_WIDEST_SPREAD = 100
_WIDEST_STATES = 200  # likewise, for the state scores at one position under rules
_SMALLEST = 1e-100  # beside masks, a smaller share of a vector might underflow at the next step
DIST_ERROR = 4e-16  # the absolute error of a dot product that is taken by way of `dist`
_TOLERANCE = 1e-8  # what such errors may add up to, in log Z or a probability
SUMPROD = getattr(math, "sumprod", None)  # from Python 3.12, a dot product is one call into C

Vector = tuple[float, ...]
ScoreRows = Union[list[Scores], "FloatRows"]


class _Sweep:
    """One direction of forward-backward."""

    def __init__(self, columns: Sequence[Vector]) -> None:
        self._columns = columns
        self._doubled = [tuple([2 * x for x in column]) for column in columns]
        self._squares = [1 + hypot(*column) ** 2 for column in columns]
        # A dot product is at least the smallest entry, and each step's relative error adds up.
        smallest = min(map(min, columns))
        self._longest_for_dist = 0 if SUMPROD else 2 * smallest / DIST_ERROR * _TOLERANCE
        self._has_masks = not smallest
        if self._has_masks:  # each column's other entries. Two spare places make a pick a tuple.
            places = [[p for p, x in enumerate(column) if x] for column in columns]
            self._picks = [itemgetter(*found, 0, 0) for found in places]
            self._entries = [[x for x in column if x] for column in self._doubled]

    def run(
        self, factors: Iterable[Scores], length: int
    ) -> tuple[ScoreRows, MutableSequence[float]]:
        """Each position's vector at length 1, and the length that it had."""
        columns, squares = self._columns, self._squares
        by_distance = length <= self._longest_for_dist
        vectors: ScoreRows = [] if length < LONG else FloatRows(len(columns))
        norms: MutableSequence[float] = [] if length < LONG else array("d")
        vector: Vector = ()
        # raw[t][y] = factors[t][y] * 2 * dot(vector[t - 1], columns[y]);  vector[t] = raw / |raw|
        # By the law of cosines, 2 * dot(v, c) = |v|^2 + |c|^2 - dist(v, c)^2: one call into C.
        for factor in factors:
            if not vector:
                raw = factor
            elif by_distance:
                cells = zip(columns, squares, factor)
                raw = [(s - (d := dist(vector, c)) * d) * f for c, s, f in cells]
            elif self._has_masks:
                raw = self._masked_step(vector, factor, length)
            else:
                raw = list(map(mul, dots(vector, self._doubled), factor))
            norm = hypot(*raw)
            if self._has_masks and min(filter(None, raw), default=0) <= _SMALLEST * norm:
                raise UnpackableError  # rather than let a share underflow to zero
            vector = tuple([x / norm for x in raw])
            vectors.append(vector)
            norms.append(norm)
        return vectors, norms

    def _masked_step(self, vector: Vector, factor: Scores, length: int) -> Scores:
        """With zeros in a column, its dot product can be arbitrarily small."""
        trusted = length * DIST_ERROR / _TOLERANCE  # a smaller one is taken term by term
        cells = zip(self._columns, self._squares, self._picks, self._entries, factor)
        raw = []
        for column, square, pick, own, f in cells:
            dot = square - (d := dist(vector, column)) * d if len(own) > 2 else 0
            raw.append(f * (dot if dot > trusted else sum(map(mul, pick(vector), own))))
        return raw


class ScaledChain:
    """One transition matrix, exponentiated."""

    def __init__(self, real: Pairs, scale: float) -> None:
        top = max(map(max, real))
        rows = [[exp(weight - top) for weight in row] for row in real]
        longest = max(hypot(*line) for line in (*rows, *zip(*rows)))
        self.rows = [tuple([x / longest for x in row]) for row in rows]
        self.has_masks = min(map(min, real)) == -inf
        self.forward, self.backward = _Sweep(list(zip(*self.rows))), _Sweep(self.rows)
        self.log_step = top + log(longest / 2)  # what each step of a sweep leaves out
        self.scale = scale

    @classmethod
    def prepare(cls, transitions: Pairs, scale: float) -> ScaledChain | None:
        """None if these transitions, in which -inf is a mask, need log space."""
        real = [[weight / scale for weight in row] for row in transitions]
        top = max(map(max, real))
        is_narrow = not any(-inf < w < top - _WIDEST_SPREAD for row in real for w in row)
        return cls(real, scale) if is_narrow and top > -inf else None

    def posterior(self, lanes: Lanes, states: Sequence[int]) -> Posterior:
        read, bias, size, zero = lanes.read, lanes.bias, lanes.size, lanes.zero
        to_real = 1 / self.scale
        length = len(states)
        tops = array("d", [0.0]) * length

        def factors(positions: Iterable[int]) -> list[Scores]:
            """exp(state score - the position's best), for each of these positions."""
            rows: list[Scores] = []
            # Viterbi has checked that each best score reads exactly. A score that is too low to
            # read exactly is so far below the best that its factor is 0 anyway.
            for t in positions:
                scores = read((states[t] + bias).to_bytes(size, "little"))
                top = max(scores)
                tops[t] = (top - zero) * to_real
                rows.append([exp((score - top) * to_real) for score in scores])
            return rows

        if length < LONG:
            return _ScaledPosterior(self, factors(range(length)), tops)
        return _ScaledPosterior(self, Computed(lambda t: factors([t])[0], length), tops)

    def legal_posterior(
        self, states: Sequence[Scores], choices: Choices, allows: Callable[[Path], bool]
    ) -> Posterior:
        """A label that is not chosen has the factor 0, as a masked transition has."""
        to_real = 1 / self.scale
        tops, factors = [], []
        for t, scores in enumerate(states):
            chosen = [scores[y] for y in choices[t]] if t in choices else scores
            top = max(chosen)
            # A poor label may be the only legal way on, so none may underflow to 0.
            if (top - min(chosen)) * to_real > _WIDEST_STATES:
                raise UnpackableError
            if t in choices:
                scores = [s if y in choices[t] else -inf for y, s in enumerate(scores)]
            tops.append(top * to_real)
            factors.append([exp((score - top) * to_real) for score in scores])
        return _ScaledPosterior(self, factors, tops, allows)


class _ScaledPosterior(Posterior):
    _backward: Sequence[Scores] = ()

    def __init__(
        self,
        chain: ScaledChain,
        factors: Sequence[Scores],
        tops: Scores,
        allows: Callable[[Path], bool] | None = None,
    ) -> None:
        """`tops` is what was taken out of each position's factors, once they have been read."""
        self._chain = chain
        self._factors = factors
        self._allows = allows
        self._forward, norms = chain.forward.run(factors, len(factors))
        norms.append(sum(self._forward[-1]))
        self._norms = norms
        self._tops = tops
        if chain.has_masks:  # it may raise, which must be known now
            self._run_backward()

    @cached_property
    def log_z(self) -> float:  # type: ignore[override]
        steps = (len(self._tops) - 1) * self._chain.log_step
        return fsum(self._tops) + steps + fsum(map(log, self._norms))

    def _run_backward(self) -> None:
        """A path's probability needs only the forward sweep, so this one waits until it is used."""
        backward, back_norms = self._chain.backward.run(reversed(self._factors), len(self._factors))
        # marginal[t][y] = forward[t][y] * backward[t][y] / factors[t][y] * weight[t], where
        # weight[t] = weight[t + 1] * back_norm[t] / norm[t + 1] restores both sweeps' lengths.
        ratios = map(truediv, back_norms, reversed(self._norms))
        self._weights = list(accumulate(ratios, mul))[::-1]
        backward.reverse()
        self._backward = backward

    def allows(self, path: Path) -> bool:
        return self._allows is None or self._allows(path)

    def probability(self, path: Path, stored_score: float) -> float:
        return exp(min(stored_score / self._chain.scale - self.log_z, 0.0))

    def marginals(self, t: int) -> list[float]:
        if not self._backward:
            self._run_backward()
        weight = self._weights[t]
        cells = zip(self._forward[t], self._backward[t], self._factors[t])
        return [f and min(a / f * b * weight, 1.0) for a, b, f in cells]

    def next_label(self, t: int, label: int) -> list[float]:
        if not self._backward:
            self._run_backward()
        weights = list(map(mul, self._chain.rows[label], self._backward[t + 1]))
        total = sum(weights)
        return [weight / total for weight in weights]

    def confidences(self, path: Path) -> list[float]:
        if not self._backward:
            self._run_backward()
        cells = zip(path, self._forward, self._backward, self._factors, self._weights)
        found = [f[y] and a[y] / f[y] * b[y] * weight for y, a, b, f, weight in cells]
        return [p if p < 1 else 1.0 for p in found]


class VaryingPosterior(Posterior):
    """For a matrix of its own at each step."""

    def __init__(
        self, states: Sequence[Scores], matrices: Sequence[Scores], tops: Scores, scale: float
    ) -> None:
        """Each matrix is exp(real weight - its entry in `tops`), row after row."""
        self._matrices, self._scale = matrices, scale
        self._count = count = len(states[0])
        logs = list(tops)
        self._factors: list[Scores] = []
        self._forward: list[Scores] = []
        # forward[t][y] = factors[t][y] * dot(forward[t - 1], column y), rescaled to add up to 1
        for t, row in enumerate(states):
            top = max(row)
            raw = factors = [exp((score - top) / scale) for score in row]
            if t:
                columns = [matrices[t - 1][y::count] for y in range(count)]
                raw = list(map(mul, dots(self._forward[-1], columns), factors))
            logs += top / scale, log(sum(raw))
            self._factors.append(factors)
            self._forward.append(_shares(raw))
        self.log_z = fsum(logs)

    @cached_property
    def _backward(self) -> list[Scores]:
        count = self._count
        backward: list[Scores] = [[1.0] * count]
        # backward[t][p] = dot(row p, factors[t + 1] * backward[t + 1]), rescaled to add up to 1
        for matrix, factors in zip(reversed(self._matrices), reversed(self._factors)):
            rows = [matrix[start : start + count] for start in range(0, len(matrix), count)]
            backward.append(_shares(dots(_shares(list(map(mul, factors, backward[-1]))), rows)))
        return backward[::-1]

    def probability(self, path: Path, stored_score: float) -> float:
        return exp(min(stored_score / self._scale - self.log_z, 0.0))

    def marginals(self, t: int) -> list[float]:
        return _shares(list(map(mul, self._forward[t], self._backward[t])))

    def next_label(self, t: int, label: int) -> list[float]:
        row = self._matrices[t][label * self._count : (label + 1) * self._count]
        return _shares(list(map(mul, row, map(mul, self._factors[t + 1], self._backward[t + 1]))))


def dots(vector: Scores, lines: Iterable[Scores]) -> list[float]:
    if SUMPROD:
        return list(map(SUMPROD, repeat(vector), lines))
    return [sum(map(mul, vector, line)) for line in lines]


def _shares(weights: Scores) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]


# ---- Tables for long sequences. As lists of lists they would take four times the memory, or more.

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


def compact(rows: Iterable[list[float]], length: int) -> list[Scores]:
    return list(rows) if length < LONG else [array("d", row) for row in rows]
