"""Forward-backward on exponentiated scores, rescaled at each position."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, repeat
from math import dist, exp, fsum, hypot, log
from operator import mul, truediv

from ..decoding import Pairs, Path, Scores
from ..decoding.posterior import Posterior

# Transitions further apart than this, in real units, could underflow a whole position.
_WIDEST_SPREAD = 100
# Dot products by way of `dist` have an absolute error near 4e-16, so they need entries this large.
_SMALLEST_FOR_DIST = 2e-7

Vector = tuple[float, ...]


class _Sweep:
    """One direction of forward-backward."""

    def __init__(self, columns: Sequence[Vector]) -> None:
        self._columns = columns
        self._squares = [1 + hypot(*column) ** 2 for column in columns]
        self._by_distance = min(map(min, columns)) >= _SMALLEST_FOR_DIST

    def run(self, factors: Sequence[Scores]) -> tuple[list[Vector], list[float]]:
        """Each position's vector at length 1, and the length it had."""
        columns, squares = self._columns, self._squares
        vectors: list[Vector] = []
        norms = []
        vector: Vector = ()
        # raw[t][y] = factors[t][y] * 2 * dot(vector[t - 1], columns[y]);  vector[t] = raw / |raw|
        # By the law of cosines, 2 * dot(v, c) = |v|^2 + |c|^2 - dist(v, c)^2: one call into C.
        for factor in factors:
            if not vector:
                raw = factor
            elif self._by_distance:
                distances = map(dist, repeat(vector), columns)
                raw = [(s - d * d) * f for d, s, f in zip(distances, squares, factor)]
            else:
                raw = [2 * sum(map(mul, vector, c)) * f for c, f in zip(columns, factor)]
            norm = hypot(*raw)
            vector = tuple([x / norm for x in raw])
            vectors.append(vector)
            norms.append(norm)
        return vectors, norms


class ScaledChain:
    """One transition matrix, exponentiated."""

    def __init__(self, real: Pairs, scale: float) -> None:
        top = max(map(max, real))
        rows = [[exp(weight - top) for weight in row] for row in real]
        longest = max(hypot(*line) for line in (*rows, *zip(*rows)))
        shrunk = [tuple([x / longest for x in row]) for row in rows]
        self.rows = shrunk
        self.forward = _Sweep(list(zip(*shrunk)))
        self.backward = _Sweep(shrunk)
        self.log_step = top + log(longest / 2)  # what each step of a sweep leaves out
        self.scale = scale

    @classmethod
    def prepare(cls, transitions: Pairs, scale: float) -> ScaledChain | None:
        """None if these transitions need log space."""
        real = [[weight / scale for weight in row] for row in transitions]
        spread = max(map(max, real)) - min(map(min, real))
        return cls(real, scale) if spread <= _WIDEST_SPREAD else None

    def posterior(self, factors: Sequence[Scores], log_removed: float) -> Posterior:
        """`factors` are exp(state score - its position's best); the bests sum to `log_removed`."""
        return _ScaledPosterior(self, factors, log_removed)


class _ScaledPosterior(Posterior):
    _backward: Sequence[Vector] = ()

    def __init__(self, chain: ScaledChain, factors: Sequence[Scores], log_removed: float) -> None:
        self._chain = chain
        self._factors = factors
        self._forward, norms = chain.forward.run(factors)
        self._norms = [*norms, sum(self._forward[-1])]
        steps = (len(factors) - 1) * chain.log_step
        self.log_z = log_removed + steps + fsum(map(log, self._norms))

    def _run_backward(self) -> None:
        """A path's probability needs only the forward sweep, so this one waits until it is used."""
        backward, back_norms = self._chain.backward.run(self._factors[::-1])
        # marginal[t][y] = forward[t][y] * backward[t][y] / factors[t][y] * weight[t], where
        # weight[t] = weight[t + 1] * back_norm[t] / norm[t + 1] restores both sweeps' lengths.
        self._weights = list(accumulate(map(truediv, back_norms, reversed(self._norms)), mul))[::-1]
        self._backward = backward[::-1]

    def probability(self, stored_score: float) -> float:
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
