"""Checks on what the caller gives: scores, and items that the model may not know at all."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from math import inf, isfinite
from sys import float_info
from typing import Any

from ..errors import ConstraintError, InputError, brief
from ..features.items import as_sequence
from ..model import Model
from . import Choices, Scores
from .lattice import Lattice
from .plain import features_of

_SEQUENCES_SCREENED = 100


class Recognition:
    """Whether a model knows any attribute of an input. If not, only transitions would count."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._features = features_of(model)
        self._sequences = 0
        self._stranger: str | None = None
        self._knows_one = False

    def add(self, items: list[Any]) -> None:
        """Look at one more sequence, unless enough have been seen."""
        if items and not self.is_settled:
            attributes, steps = self._features.attributes(items)
            names = [name for item in attributes for name, value in item if value]
            self._sequences += 1
            self._stranger = self._stranger or next(iter(names), None)
            self._knows_one = any(name in self._model.weights for name in names) or any(
                name in self._model.bigrams for step in steps for name in step
            )

    @property
    def is_settled(self) -> bool:
        return self._knows_one or self._sequences >= _SEQUENCES_SCREENED

    def complaint(self) -> str | None:
        if self._knows_one or self._stranger is None:
            return None
        from difflib import get_close_matches

        close = get_close_matches(self._stranger[:100], islice(self._model.weights, 5000), 1, 0)
        own = f"it has names such as {brief(close[0])}" if close else "it has no weights for any"
        return (
            f"the model knows none of the input's attributes, such as {brief(self._stranger)}; "
            f"{own}. Is this the right model, with the features that it was trained on?"
        )


def check_lattice(lattice: Any, labels: Sequence[str]) -> None:
    if not isinstance(lattice, Lattice):
        raise InputError(f"expected a Lattice, not {brief(lattice)}")
    if not isinstance(lattice.scale, (int, float)) or not 0 < lattice.scale < inf:
        raise InputError(f"the lattice's scale is {brief(lattice.scale)}, but must be positive")
    if len(lattice.transitions) != max(len(lattice.states) - 1, 0):
        raise InputError("the lattice needs one transition matrix between each two positions")
    for t, row in enumerate(lattice.states):
        _check_row(row, labels, f"states[{t}]")
    for t, matrix in {id(m): (t, m) for t, m in enumerate(lattice.transitions)}.values():
        if len(matrix) != len(labels):
            raise InputError(f"transitions[{t}] has {len(matrix)} rows for {len(labels)} labels")
        for p, row in enumerate(matrix):
            _check_row(row, labels, f"transitions[{t}][{p}]", may_forbid=False)


def score_terms(rows: Any, start: Any, end: Any, labels: Sequence[str]) -> list[list[Scores]]:
    """For each position, its row of floats, then `start` and `end` where they apply.

    They are not added up here, since a huge one would swallow the rest. -inf is allowed.
    """
    rows = rows.tolist() if hasattr(rows, "tolist") else rows  # an array, without importing NumPy
    if isinstance(rows, (str, bytes, dict)) or not isinstance(rows, Iterable):
        raise InputError(f"expected a row of scores for each token, not {brief(rows)}")
    terms = [[_floats(row, labels, f"row {t}")] for t, row in enumerate(as_sequence(rows))]
    for t, extra, name in (0, start, "start"), (-1, end, "end"):
        if extra is not None:
            scores = _floats(extra, labels, name)
            if terms:
                terms[t].append(scores)
    return terms


def without_forbidden(choices: Choices, states: Sequence[Scores]) -> Choices:
    """The choices, less the labels whose score is -inf."""
    narrowed = dict(choices)
    for t, row in enumerate(states):
        if -inf in row:
            possible = frozenset(y for y, score in enumerate(row) if score != -inf)
            if not possible:
                raise ConstraintError(f"row {t}: every label's score is -inf, so none is possible")
            narrowed[t] = possible & choices.get(t, possible)
    return narrowed


def _floats(row: Any, labels: Sequence[str], where: str) -> Scores:
    row = row.tolist() if hasattr(row, "tolist") else row
    if isinstance(row, list) and row and isinstance(row[0], list):
        raise InputError(f"{where} holds lists, not scores; decode a batch one sequence at a time")
    if isinstance(row, Sequence) and not isinstance(row, (str, bytes)):
        row = list(row if set(map(type, row)) == {float} else map(_as_float, row))
    _check_row(row, labels, where, largest=float_info.max)
    floats: Scores = row
    return floats


def _as_float(score: Any) -> Any:
    """Any kind of number as a float. Anything else is left to be refused."""
    try:
        return float(score) if hasattr(score, "__float__") else score
    except (TypeError, ValueError, OverflowError):
        return score


def _check_row(
    row: Any, labels: Sequence[str], where: str, may_forbid: bool = True, largest: float = inf
) -> None:
    is_row = isinstance(row, Sequence) and not isinstance(row, (str, bytes))
    if not is_row or len(row) != len(labels):
        found = f"it has {len(row)}" if is_row else f"it is {brief(row)}"
        raise InputError(f"{where} must have {len(labels)} scores, one per label, but {found}")
    if set(map(type, row)) == {float} and isfinite(sum(row)):
        return
    for label, score in zip(labels, row):
        is_number = isinstance(score, (int, float))
        if not is_number or not (inf != abs(score) <= largest or (may_forbid and score == -inf)):
            advice = "; a score is a number or -inf" if may_forbid else ", not a finite number"
            raise InputError(f"{where} has {brief(score)} for {label!r}{advice}")
