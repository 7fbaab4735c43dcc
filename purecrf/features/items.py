"""Attribute lists and feature dicts, read as python-crfsuite reads them."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

from .. import core, limits
from ..core import Attributes
from ..errors import InputError, brief, raised_as

NESTED = (dict, list, set)
_REREADABLE = frozenset((dict, list, tuple))
_FLAT = frozenset((str, bool, int, float))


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
    if depth > core.MAX_NESTING:
        raise InputError(f"features nest deeper than the limit of {core.MAX_NESTING}")
    if not isinstance(item, dict):
        is_fixed = isinstance(item, (str, bytes, tuple)) or not isinstance(item, Iterable)
        return item if is_fixed else list(item)
    copy = dict(item)
    if not _FLAT.issuperset(map(type, copy.values())):
        for key, value in item.items():
            if isinstance(value, NESTED):
                copy[key] = _snapshot(value, depth + 1)
    return copy


def too_long() -> InputError:
    return InputError(f"the sequence is past the limit of {limits.SEQUENCE_ITEMS:,} items")


def sequence_attributes(items: list[Any]) -> list[Attributes]:
    return [attributes(t, item) for t, item in enumerate(items)]


def attributes(t: int, item: Any, prefix: str = "") -> Attributes:
    """The (name, value) pairs of item t, in order, without merging repeats."""
    try:
        return core.attributes(t, item, prefix)
    except ValueError:
        is_names = isinstance(item, Iterable) and not isinstance(item, (dict, str, bytes))
        with raised_as(InputError):
            return core.attributes(t, _ordinary(list(item) if is_names else item), prefix)


def _ordinary(value: Any, depth: int = 0) -> Any:
    """Whatever equals a string or a number, such as a UserString or 1+0j, turned into that.

    A dict cannot tell them apart, so neither can the fast decoder's tables, and both decoders
    must accept the same values. For the same reason, False needs no name.
    """
    if depth > core.MAX_NESTING:  # it is about to be refused
        return value
    if isinstance(value, dict):
        entries = [(key, inner) for key, inner in value.items() if inner is not False]
        return {_ordinary(key): _ordinary(inner, depth + 1) for key, inner in entries}
    if isinstance(value, (list, set)):
        return [_ordinary(name, depth + 1) for name in value]
    if isinstance(value, memoryview):
        return bytes(value)
    if isinstance(value, complex) and not value.imag:
        return value.real
    if isinstance(value, (str, bytes, int, float, tuple)) or type(value).__hash__ is None:
        return value
    return str(value) if (value == str(value)) is True else value


class Features:
    """Names the attributes of items. This one is for models without templates."""

    def attributes(self, items: list[Any]) -> tuple[list[Attributes], list[tuple[str, ...]]]:
        """The (attribute, value) pairs of each item, and the attributes of each step."""
        return sequence_attributes(items), [()] * (len(items) - 1)
