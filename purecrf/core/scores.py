"""From items to scores."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import repeat
from math import hypot, isfinite
from typing import Any

from .basics import (
    MAX_SCORE,
    Row,
    Scores,
    brief,
)

RowOf = Callable[[str], "Row | None"]  # finds an attribute's row, if the model has one
TEXT, NESTED = (str, bytes), (dict, list, set)
MAX_PREFIX = (
    4096  # characters in the keys above a nested value, which each name repeats
)


# ---- Items to scores


def state_scores(
    row_of: RowOf, items: Iterable[object], label_count: int
) -> list[Scores]:
    """states[t][y] = sum over the attributes a of item t of value(a) * weight(a, y)"""
    states: list[Scores] = []
    for t, item in enumerate(items):
        if type(item) is not dict and (
            isinstance(item, TEXT) or not isinstance(item, Iterable)
        ):
            raise ValueError(
                f"item {t}: expected a feature dict or a list, not {brief(item)}"
            )
        scores = [0.0] * label_count
        try:
            add_weights(scores, row_of, item, "")
        except (TypeError, RecursionError) as error:
            raise ValueError(f"item {t}: {error}") from None
        if not hypot(*scores) < MAX_SCORE:
            raise ValueError(f"item {t}: its scores are too large for floats")
        states.append(scores)
    return states


def add_weights(scores: Any, row_of: RowOf, item: Any, prefix: str) -> None:
    """Add the weights of a feature dict or a list of names, read as python-crfsuite reads it."""
    for key, value in (
        item.items() if isinstance(item, dict) else zip(item, repeat(True))
    ):
        if value is False:
            continue
        if type(key) is not str:
            key = as_text(key)
        if value is True:  # {"first": True} is first
            name = prefix + key
        elif type(value) is str:  # {"word": "the"} is word:the
            name = f"{prefix}{key}:{value}"
        elif isinstance(value, NESTED):  # {"next": ["a"]} is next:a
            if len(prefix) + len(key) >= MAX_PREFIX:
                raise TypeError(
                    f"nested keys are past the limit of {MAX_PREFIX:,} characters"
                )
            add_weights(scores, row_of, value, f"{prefix}{key}:")
            continue
        elif isinstance(value, TEXT):
            name = f"{prefix}{key}:{as_text(value)}"
        else:  # {"length": 3} is length, with three times its weights
            factor = as_number(prefix + key, value)
            row = row_of((prefix + key).partition("\0")[0])
            for y, weight in row if row and factor else ():
                scores[y] = scores[y] + weight * factor
            continue
        row = row_of(name)
        if row is None and "\0" in name:  # in C, that ends a string
            row = row_of(name.partition("\0")[0])
        for y, weight in row or ():
            scores[y] = (
                scores[y] + weight
            )  # most of the time goes here, and += is slower


def as_number(name: str, value: Any) -> float:
    try:
        if isfinite(value) and not hasattr(
            value, "split"
        ):  # a number, and not its text
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise TypeError(
        f"feature {brief(name)} has the value {brief(value)}, not text or a number"
    )


def as_text(name: object) -> str:
    if not isinstance(name, TEXT):
        raise TypeError(f"an attribute name must be a string, not {brief(name)}")
    # Not str(name): a subclass, such as an enum, may print as other text.
    return (
        str.__str__(name)
        if isinstance(name, str)
        else name.decode("utf-8", "surrogateescape")
    )
