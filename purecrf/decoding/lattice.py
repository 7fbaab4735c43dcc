"""The scores of one sequence: what scoring makes, and all that the searches read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import exp, fsum
from operator import add, getitem
from typing import Any, Optional, TypeVar

from ..core.marginals import forward_backward, softmax
from ..core.viterbi import Matrix, viterbi
from ..errors import InputError
from . import Banned, Choices, Pairs, Path, Scores

_Changed = TypeVar("_Changed")
_PENALTY = 1000  # in real units. With infinity, no bound or loss could be worked out.
LARGEST_SCORE = 1e10  # beyond this, a float's last digit would show in a probability


class Lattice:
    """The scores of one sequence, in the model's stored units: real score = stored score / scale.

    states[t][y]          the score of label y at position t
    transitions[t][p][y]  the score of label p at position t followed by y at t + 1
    """

    _posterior: Optional[Posterior] = None

    def __init__(
        self, states: Sequence[Scores], transitions: Sequence[Pairs], scale: float
    ) -> None:
        self.states = states
        self.transitions = transitions
        self.scale = scale

    @property
    def length(self) -> int:
        return len(self.states)

    def best_path(self) -> Path:
        """The label ids with the highest score, under no rules."""
        return viterbi(self.states, self._matrices())

    def _matrices(self) -> list[Matrix]:
        """The transitions as core takes them. A tagger's own have learnt their reach."""
        return each_once(lambda m: m if isinstance(m, Matrix) else Matrix(m), self.transitions)

    def best_path_avoiding(self, banned: Banned, choices: Choices) -> Path:
        """The best path under `penalized`. If it pays no penalty, it is the best legal one."""
        return self.penalized(banned, choices).best_path()

    def penalized(self, banned: Banned, choices: Choices) -> Lattice:
        """The lattice with a large penalty on each banned pair and on each label not chosen."""
        penalty = _PENALTY * self.scale
        states = list(self.states)
        for t, labels in choices.items():
            states[t] = [s if y in labels else s - penalty for y, s in enumerate(states[t])]
        if not banned:
            return Lattice(states, self.transitions, self.scale)
        masked = each_once(lambda matrix: with_penalty(matrix, banned, penalty), self.transitions)
        return Lattice(states, masked, self.scale)

    def remaining(self) -> list[Scores]:
        """For each position and label, the most that the later positions can add."""
        return best_remaining(self.states, self.transitions)

    def arriving(self) -> list[Scores]:
        """For each position and label, the most that the earlier positions can add."""
        return self.backwards().remaining()[::-1]

    def score(self, path: Path) -> float:
        """The stored score of a path."""
        return fsum(self._terms(path))

    def _terms(self, path: Path) -> list[float]:
        rows = map(getitem, self.transitions, path)
        return [*self._states_along(path), *map(getitem, rows, path[1:])]

    def _states_along(self, path: Path) -> Iterable[float]:
        return map(getitem, self.states, path)

    def real(self, stored: float) -> float:
        return stored / self.scale

    def in_real_units(self) -> Lattice:
        def converted(rows: Pairs) -> Pairs:
            return [list(map(self.real, row)) for row in rows]

        if self.scale == 1:
            return self
        return Lattice(converted(self.states), each_once(converted, self.transitions), 1.0)

    def levelled(self, choices: Choices) -> tuple[Lattice, list[float]]:
        """The real scores less each position's best choice, and what was taken from each.

        The probabilities are the same, but a large score no longer swallows the small ones.
        """
        real = self.in_real_units()
        tops = [
            max([row[y] for y in choices[t]] if t in choices else row)
            for t, row in enumerate(real.states)
        ]
        states = [[score - top for score in row] for row, top in zip(real.states, tops)]
        return Lattice(states, real.transitions, 1.0), tops

    def for_ranking(self, banned: Banned) -> Lattice:
        """A lattice for n-best. Legal paths keep their scores, and banned pairs pay a penalty,
        which spares the search an automaton for each label."""
        return self.penalized(banned, {}) if banned else self

    def backwards(self) -> Lattice:
        """The same paths and scores, read from the end."""
        turned = each_once(lambda matrix: list(zip(*matrix)), self.transitions)
        return Lattice(self.states[::-1], turned[::-1], self.scale)

    def posterior(self) -> Posterior:
        """The probabilities. Forward-backward runs the first time that they are asked for."""
        if self._posterior is None:
            self._posterior = self._new_posterior()
        return self._posterior

    def _new_posterior(self) -> Posterior:
        return LogPosterior(self)

    def posterior_avoiding(
        self, banned: Banned, choices: Choices, allows: Callable[[Path], bool]
    ) -> Optional[Posterior]:
        """The probabilities over the paths with no banned pair and only chosen labels, which
        `allows` recognises. None if this lattice has no quicker way than rules/legal.py."""
        return None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_posterior": None}


def with_penalty(matrix: Pairs, banned: Banned, penalty: float) -> list[list[float]]:
    rows = [list(row) for row in matrix]
    for previous, labels in banned.items():
        for label in labels:
            rows[previous][label] -= penalty
    return rows


def each_once(change: Callable[[Pairs], _Changed], matrices: Sequence[Pairs]) -> list[_Changed]:
    """Each matrix changed. Most sequences repeat one matrix, which is changed only once."""
    distinct = {id(matrix): matrix for matrix in matrices}
    changed = {key: change(matrix) for key, matrix in distinct.items()}
    return [changed[id(matrix)] for matrix in matrices]


def best_remaining(states: Sequence[Scores], transitions: Sequence[Pairs]) -> list[Scores]:
    """Viterbi's table from the other end. The search for legal paths uses it as an upper bound."""
    if not states:
        return []
    labels = range(len(states[0]))

    # remaining[t][p] is the most that the later positions can add, after label p at position t:
    #   remaining[t][p] = max over y of transitions[t][p][y] + states[t+1][y] + remaining[t+1][y]
    remaining: list[Scores] = [[0] * len(labels)] * len(states)
    for t in range(len(states) - 2, -1, -1):
        after = [states[t + 1][y] + remaining[t + 1][y] for y in labels]
        remaining[t] = [max(map(add, row, after)) for row in transitions[t]]
    return remaining


# ---- Probabilities, read off the forward and backward tables.


class Posterior:
    """What every kind of lattice can say about probabilities."""

    log_z: float  # the log of the sum of exp(real score) over all paths

    def probability(self, path: Path, stored_score: float) -> float:
        """The probability of this path, which has this score."""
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
    """The plain decoder's."""

    def __init__(self, lattice: Lattice) -> None:
        self._lattice, tops = lattice.levelled({})
        self._states, self._transitions = self._lattice.states, self._lattice.transitions
        self._alpha, self._beta, shifts = forward_backward(self._states, self._transitions)
        self._levelled_log_z = fsum(shifts)
        self.log_z = fsum([*tops, *shifts])
        self._is_too_large = max(map(abs, [self._levelled_log_z, *tops, *shifts])) > LARGEST_SCORE

    def probability(self, path: Path, stored_score: float) -> float:
        if self._is_too_large:
            raise too_large_for_probabilities()
        return exp(min(self._lattice.score(path) - self._levelled_log_z, 0.0))

    def marginals(self, t: int) -> list[float]:
        return softmax(list(map(add, self._alpha[t], self._beta[t])))

    def next_label(self, t: int, label: int) -> list[float]:
        terms = zip(self._transitions[t][label], self._states[t + 1], self._beta[t + 1])
        return softmax([step + state + rest for step, state, rest in terms])


def too_large_for_probabilities() -> InputError:
    return InputError(
        f"the best scores are past ±{LARGEST_SCORE:g}, where floats cannot give this probability; "
        "scale down large feature values, and leave out rows that are all masks"
    )
