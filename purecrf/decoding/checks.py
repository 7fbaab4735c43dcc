"""Checks on the scores that a caller gives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import hypot, inf, nan
from operator import add
from typing import Any

from ..core.basics import MAX_SCORE
from ..errors import ConstraintError, InputError, brief
from ..features.items import as_sequence
from . import Choices, Scores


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
