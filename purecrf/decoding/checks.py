"""Checks on what the caller gives: scores, and items that the model may not know at all."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from math import hypot, inf, nan
from operator import add
from typing import Any

from ..core import MAX_SCORE
from ..errors import ConstraintError, InputError, brief
from ..features.items import as_sequence
from ..model import Model
from . import Choices, Scores
from .plain import features_of

_SEQUENCES_SCREENED = 100
_ITEMS_AT_ONCE = 1000  # all of a long sequence's names would take more memory than decoding it


class Recognition:
    """Whether a model knows any attribute of an input. If not, only transitions would count."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._features = features_of(model)
        self._sequences = 0
        self._stranger: str | None = None
        self._knows_one = False

    def add(self, items: list[object]) -> None:
        """Look at one more sequence, unless enough have been seen."""
        if self.is_settled:
            return
        self._sequences += bool(items)
        for start in range(0, len(items), _ITEMS_AT_ONCE):
            attributes, steps = self._features.attributes(items[start : start + _ITEMS_AT_ONCE])
            names = [name for item in attributes for name, value in item if value]
            self._stranger = self._stranger or next(iter(names), None)
            self._knows_one = any(name in self._model.weights for name in names) or any(
                name in self._model.bigrams for step in steps for name in step
            )
            if self._knows_one:
                return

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


def checked_states(rows: object, start: object, end: object, labels: Sequence[str]) -> list[Scores]:
    """Each position's row of floats, with `start` and `end` added. -inf is allowed."""
    rows = rows.tolist() if hasattr(rows, "tolist") else rows  # an array, without importing NumPy
    if isinstance(rows, (str, bytes, dict)) or not isinstance(rows, Iterable):
        raise InputError(f"expected a row of scores for each token, not {brief(rows)}")
    states = [_floats(row, labels, f"row {t}") for t, row in enumerate(as_sequence(rows))]
    for t, extra, name in (0, start, "start"), (-1, end, "end"):
        if extra is not None:
            scores = _floats(extra, labels, name)
            if states:
                states[t] = list(map(add, states[t], scores))
    return states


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
    is_row = isinstance(row, Sequence) and not isinstance(row, (str, bytes))
    if not is_row or len(row) != len(labels):
        found = f"it has {len(row)}" if is_row else f"it is {brief(row)}"
        raise InputError(f"{where} must have {len(labels)} scores, one per label, but {found}")
    if set(map(type, row)) == {float} and hypot(*row) < MAX_SCORE:
        return list(row)
    return [_float(score, label, where) for score, label in zip(row, labels)]


def _float(score: object, label: str, where: str) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        number = float(score) if hasattr(score, "__float__") else nan
        if abs(number) < MAX_SCORE or number == -inf:
            return number
    advice = f"a score is -inf, or a number within ±{MAX_SCORE:g}"
    raise InputError(f"{where} has {brief(score)} for {label!r}; {advice}")
