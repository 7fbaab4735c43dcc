"""Probabilities, read off the forward and backward tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import exp, fsum
from typing import Any

from ..core import forward_backward, softmax
from . import Pairs, Path, Scores


class Posterior:
    """What every kind of lattice can say about probabilities."""

    log_z: float  # the log of the sum of exp(real score) over all paths

    def probability(self, stored_score: float) -> float:
        """The probability of a path with this score."""
        raise NotImplementedError

    def marginals(self, t: int) -> list[float]:
        """The probability of each label at position t."""
        raise NotImplementedError

    def next_label(self, t: int, label: int) -> list[float]:
        """The probability of each label at position t + 1, given this one at t."""
        raise NotImplementedError

    def confidences(self, path: Path) -> list[float]:
        """The marginal of each of a path's labels."""
        return [self.marginals(t)[label] for t, label in enumerate(path)]

    def allows(self, path: Path) -> bool:
        """Whether this is one of the paths that are summed over."""
        return True

    def shares(self, t: int, labels: Sequence[int]) -> dict[Any, float]:
        """The probability of these labels at t. A subclass may split each label's more finely."""
        row = self.marginals(t)
        return {y: row[y] for y in labels}

    def continued(
        self, t: int, shares: dict[Any, float], followers: Mapping[int, Sequence[int]]
    ) -> dict[Any, float]:
        """Of these shares at t, what goes on to one of each label's `followers` at t + 1."""
        onward: dict[int, float] = {}
        for p, share in shares.items():
            if share and followers[p]:
                chances = self.next_label(t, p)
                for y in followers[p]:
                    onward[y] = onward.get(y, 0.0) + share * chances[y]
        return onward


class LogPosterior(Posterior):
    """The plain decoder's. `states` and `transitions` are real scores: stored ones / scale."""

    def __init__(
        self, states: Sequence[Scores], transitions: Sequence[Pairs], scale: float
    ) -> None:
        self._states, self._transitions, self._scale = states, transitions, scale
        self._alpha, self._beta, shifts = forward_backward(states, transitions)
        self.log_z = fsum(shifts)

    def probability(self, stored_score: float) -> float:
        return exp(min(stored_score / self._scale - self.log_z, 0.0))

    def marginals(self, t: int) -> list[float]:
        return softmax([a + b for a, b in zip(self._alpha[t], self._beta[t])])

    def next_label(self, t: int, label: int) -> list[float]:
        terms = zip(self._transitions[t][label], self._states[t + 1], self._beta[t + 1])
        return softmax([step + state + rest for step, state, rest in terms])
