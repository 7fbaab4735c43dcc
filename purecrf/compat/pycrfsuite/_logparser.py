"""The classes that a pickled `sklearn_crfsuite.CRF` names for its training log."""

from __future__ import annotations

from typing import Any, NamedTuple


class LabelScore(NamedTuple):
    match: int
    model: int
    ref: int
    precision: float | None
    recall: float | None
    f1: float | None


class TrainLogParser:
    """Holds an unpickled log. There is no training, so there is no new log to parse."""

    def __init__(self) -> None:
        self.iterations: list[dict[str, Any]] = []
        self.last_iteration: dict[str, Any] | None = None
        self.log: list[str] = []
