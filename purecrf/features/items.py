"""Attribute lists and feature dicts, read as python-crfsuite reads them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from .. import limits
from ..core.basics import Row
from ..core.scores import NESTED, add_weights, state_scores
from ..errors import InputError, brief, raised_as

Attributes = list[tuple[str, float]]  # (name, value) for each attribute of one item
Steps = Sequence[Sequence[str]]  # the attributes of each step from one item to the next

_REREADABLE = frozenset((dict, list, tuple))
_FLAT = frozenset((str, bool, int, float))
_NAMES_A_WORD = r"(?:word|token|text|stem|w|w\[0\])(?:[._]?lower(?:\(\))?)?[:=]"


def as_sequence(items: Iterable[Any]) -> list[Any]:
    """The items as a list, each of which can be read more than once."""
    if type(items) is not list:
        if isinstance(items, (str, bytes)) or not isinstance(items, Iterable):
            hint = "; for text, call tag_text" if isinstance(items, str) else ""
            raise InputError(f"a sequence is a list of items, not {brief(items)}{hint}")
        listed = islice(items, limits.SEQUENCE_ITEMS + 1)
        # A generator may refill one dict and yield it again, so each is copied as it comes.
        items = list(listed if type(items) is tuple else map(_snapshot, listed))
    if len(items) > limits.SEQUENCE_ITEMS:
        raise too_long()
    if _REREADABLE.issuperset(map(type, items)):
        return items
    return [list(item) if hasattr(item, "__next__") else item for item in items]


def _snapshot(item: Any, depth: int = 1) -> Any:
    if not isinstance(item, dict):
        is_fixed = isinstance(item, (str, bytes, tuple)) or not isinstance(item, Iterable)
        return item if is_fixed else list(item)
    copy = dict(item)
    if depth < limits.NESTING and not _FLAT.issuperset(map(type, copy.values())):
        for key, value in item.items():
            if isinstance(value, NESTED):
                copy[key] = _snapshot(value, depth + 1)
    return copy


def too_long() -> InputError:
    return InputError(f"the sequence is past the limit of {limits.SEQUENCE_ITEMS:,} items")


def attributes(items: Sequence[object]) -> list[Attributes]:
    """The (name, value) pairs of each item, in order. Repeats are not merged; False has none."""
    with raised_as(InputError):
        state_scores(lambda name: None, items, 0)  # it says which item is wrong, if one is
    return list(map(item_attributes, items))


def item_attributes(item: object, prefix: str = "") -> Attributes:
    """core/ reads the item, for a model in which each attribute has a label of its own."""
    names: list[str] = []
    values: dict[int, float] = defaultdict(float)

    def own_row(name: str) -> Row:
        names.append(name.partition("\0")[0])
        return [(len(names), 1.0)]

    add_weights(values, own_row, item, prefix)
    return [(name, values[y]) for y, name in enumerate(names, 1)]


def item_name(item: object) -> str:
    """Something to call an item by: the attribute that seems to hold its word, or its first."""
    names = [name for name, value in attributes([item])[0] if value and name[:4] != "bias"]
    words = [name for name in names if re.match(_NAMES_A_WORD, name)]
    return (words or names or ["?"])[0]


class Features:
    """For a model without templates, whose items name their own attributes."""

    def named(self, items: list[object]) -> tuple[Sequence[object], Steps]:
        """Each item as a feature dict or as names, and the names of each step."""
        return items, [()] * (len(items) - 1)

    def attributes(self, items: list[object]) -> tuple[list[Attributes], Steps]:
        named, steps = self.named(items)
        return attributes(named), steps
