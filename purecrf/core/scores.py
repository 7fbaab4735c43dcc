"""From items to scores.

An item is a feature dict or a list of attribute names, as python-crfsuite takes them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import repeat
from math import hypot, isfinite
from typing import Any

from .basics import MAX_SCORE, Row, Scores, brief

RowOf = Callable[[str], "Row | None"]  # finds an attribute's row, if the model has one
TEXT = (str, bytes)
NESTED = (dict, list, set)
MAX_PREFIX = 4096  # characters in the keys above a nested value


def state_scores(
    row_of: RowOf, items: Iterable[object], label_count: int
) -> list[Scores]:
    """states[t][y] = sum over the attributes a of item t of value(a) * weight(a, y)"""
    states: list[Scores] = []
    for t, item in enumerate(items):
        scores = [0.0] * label_count
        try:
            if type(item) is not dict and not is_collection(item):
                raise TypeError(f"expected a feature dict or a list, not {brief(item)}")
            add_weights(scores, row_of, item, "")
        except (TypeError, RecursionError) as error:
            raise ValueError(f"item {t}: {error}") from None
        if not hypot(*scores) < MAX_SCORE:
            raise ValueError(f"item {t}: its scores are too large for floats")
        states.append(scores)
    return states


def add_weights(scores: Any, row_of: RowOf, item: Any, prefix: str) -> None:
    """Add the weights of each of an item's attributes to its scores."""
    features = item.items() if isinstance(item, dict) else zip(item, repeat(True))
    for key, value in features:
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
                limit = f"{MAX_PREFIX:,} characters"
                raise TypeError(f"nested keys are past the limit of {limit}")
            add_weights(scores, row_of, value, f"{prefix}{key}:")
            continue
        elif isinstance(value, TEXT):
            name = f"{prefix}{key}:{as_text(value)}"
        else:  # {"length": 3} is length, with three times its weights
            factor = as_number(prefix + key, value)
            row = row_of((prefix + key).partition("\0")[0])
            if row and factor:
                for y, weight in row:
                    scores[y] = scores[y] + weight * factor
            continue
        row = row_of(name)
        if row is None and "\0" in name:  # in C, that ends a string
            row = row_of(name.partition("\0")[0])
        if row:
            for y, weight in row:  # most of the time goes here, and += is slower
                scores[y] = scores[y] + weight


def as_number(name: str, value: Any) -> float:
    try:
        if isfinite(value) and not hasattr(value, "split"):  # not a number's text
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    found = f"feature {brief(name)} has the value {brief(value)}"
    raise TypeError(f"{found}, not text or a number")


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, TEXT)


def as_text(name: object) -> str:
    if isinstance(name, bytes):
        return name.decode("utf-8", "surrogateescape")
    if isinstance(name, str):
        return str.__str__(name)  # a subclass, such as an enum, may print as other text
    raise TypeError(f"an attribute name must be a string, not {brief(name)}")
