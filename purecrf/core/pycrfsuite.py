"""python-crfsuite's Tagger in pure Python, with the same answers. It cannot train.

    from . import _crf as pycrfsuite

    tagger = pycrfsuite.Tagger()
    tagger.open("model.crfsuite")
    labels = tagger.tag([{"word": "the"}, {"word": "kettle"}])

The file follows the data: a model gives weights, the items give scores, and the scores
give the best path or probabilities. `Tagger`, at the end, puts those steps together.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import closing
from functools import cached_property
from math import exp, fsum
from operator import add

from .basics import Row, Scores, brief
from .crfsuite import read_crfsuite
from .files import read_file
from .marginals import forward_backward, softmax
from .scores import as_text, state_scores
from .viterbi import Matrix, viterbi


class ScoredSequence:
    """One sequence's scores. Its probabilities are worked out if they are asked for."""

    def __init__(self, states: list[Scores], matrix: Matrix) -> None:
        self.states = states
        self.transitions = [matrix] * (len(states) - 1)

    @cached_property
    def marginals_and_log_z(self) -> tuple[list[list[float]], float]:
        alpha, beta, shifts = forward_backward(self.states, self.transitions)
        marginals = [softmax(list(map(add, *rows))) for rows in zip(alpha, beta)]
        return marginals, fsum(shifts)


class Tagger:
    """Threads may share one for `tag(xseq)`, but it has only one current sequence."""

    def __init__(self) -> None:
        self._labels: list[str] = []  # none while the tagger is closed
        self._weights: dict[str, Row] = {}

    def open(self, name: str | bytes | os.PathLike[str]) -> closing[Tagger]:
        """Open a model file. In a `with` statement, it is closed afterwards."""
        return self.open_inmemory(read_file(os.fsdecode(name)))

    def open_inmemory(self, value: bytes) -> closing[Tagger]:
        if value[:4] != b"lCRF":
            advice = "for a pickle, run `purecrf convert MODEL model.crfsuite`"
            raise ValueError(f"this is not a CRFsuite model; {advice}")
        self._labels, self._weights, transitions = read_crfsuite(bytes(value))
        self._matrix = Matrix(transitions)
        self._current = ScoredSequence([], self._matrix)
        return closing(self)

    def close(self) -> None:
        self._labels, self._weights = [], {}

    def labels(self) -> list[str]:
        self._check_is_open()
        return list(self._labels)

    def set(self, xseq: Iterable[object]) -> None:
        """Make these items the current sequence."""
        self._set(xseq)

    def tag(self, xseq: Iterable[object] | None = None) -> list[str]:
        """The best labels for these items, or else for the current sequence."""
        self._check_is_open()
        sequence = self._current if xseq is None else self._set(xseq)
        return [self._labels[y] for y in viterbi(sequence.states, sequence.transitions)]

    def probability(self, yseq: Iterable[str]) -> float:
        """The probability that the current sequence has these labels."""
        self._check_is_open()
        sequence, labels = self._current, list(yseq)
        length = len(sequence.states)
        if not length:
            return 0.0
        if len(labels) != length:
            raise ValueError(f"{len(labels)} labels were given for {length} items")
        path = [self._id_of(label) for label in labels]
        terms = [scores[y] for scores, y in zip(sequence.states, path)]
        terms += [self._matrix[path[t - 1]][path[t]] for t in range(1, length)]
        _, log_z = sequence.marginals_and_log_z
        return exp(min(fsum(terms) - log_z, 0.0))

    def marginal(self, y: str, pos: int) -> float:
        """The probability that the current sequence has label y at this position."""
        self._check_is_open()
        marginals, _ = self._current.marginals_and_log_z
        if not marginals:
            return 0.0
        if not 0 <= pos < len(marginals):
            raise ValueError(f"no position {pos} among {len(marginals)} items")
        return marginals[pos][self._id_of(y)]

    def _set(self, xseq: Iterable[object]) -> ScoredSequence:
        """Returns the sequence, since another thread may soon make its own current."""
        self._check_is_open()
        # To python-crfsuite, a string is a list of one-letter attributes.
        items = [list(item) if isinstance(item, str) else item for item in xseq]
        states = state_scores(self._weights.get, items, len(self._labels))
        self._current = sequence = ScoredSequence(states, self._matrix)
        return sequence

    def _check_is_open(self) -> None:
        if not self._labels:
            raise ValueError("The tagger is not opened")

    def _id_of(self, label: str) -> int:
        label = as_text(label)
        if label not in self._labels:
            raise RuntimeError(f"the model has no label {brief(label)}")
        return self._labels.index(label)
