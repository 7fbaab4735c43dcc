"""Checks on scores that come from the caller rather than from a model."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import Any

from ..errors import InputError, brief
from .lattice import Lattice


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
            _check_row(row, labels, f"transitions[{t}][{p}]")


def _check_row(row: Any, labels: Sequence[str], where: str) -> None:
    if not isinstance(row, Sequence) or len(row) != len(labels):
        raise InputError(f"{where} must have {len(labels)} scores, one per label: {brief(row)}")
    for label, score in zip(labels, row):
        if not isinstance(score, (int, float)) or not -inf < score < inf:
            raise InputError(f"{where} has {brief(score)} for {label!r}, not a finite number")
