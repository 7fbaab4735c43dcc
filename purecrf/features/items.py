"""Attribute lists and feature dicts, read as python-crfsuite reads them."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from math import isfinite
from typing import Any

from .. import limits
from ..errors import InputError, brief

Attributes = list[tuple[str, float]]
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
    if depth > limits.FEATURE_NESTING:
        raise _too_deep()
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


def _too_deep() -> InputError:
    return InputError(f"features nest deeper than the limit of {limits.FEATURE_NESTING}")


def sequence_attributes(items: list[Any]) -> list[Attributes]:
    """The (name, value) pairs of each item."""
    converted = []
    for position, item in enumerate(items):
        try:
            converted.append(attributes(item))
        except InputError as error:
            raise InputError(f"item {position}: {error}") from None
    return converted


def attributes(item: Any, prefix: str = "", depth: int = 1) -> Attributes:
    """The (name, value) pairs of one item, in order, without merging repeats."""
    if depth > limits.FEATURE_NESTING:
        raise _too_deep()
    if len(prefix) > limits.FEATURE_PREFIX:
        raise InputError(
            f"a nested feature's keys are past the limit of {limits.FEATURE_PREFIX:,} characters"
        )
    if not isinstance(item, dict):
        if not isinstance(item, Iterable):
            raise InputError(f"expected attribute names or a feature dict, not {brief(item)}")
        return [(attribute_name(name, prefix), 1.0) for name in item]
    pairs: Attributes = []
    for key, value in item.items():
        if isinstance(value, NESTED):
            pairs += attributes(value, f"{prefix}{as_text(key)}:", depth + 1)
        elif value is not False or isinstance(key, (str, bytes)):  # False adds nothing anyway
            pairs.append(feature(key, value, prefix))
    return pairs


def feature(key: Any, value: Any, prefix: str) -> tuple[str, float]:
    """The attribute for a dict entry whose value is not nested.

    Whatever equals a string or a number is read as that, such as a UserString or 1+0j. The fast
    decoder's tables could not tell them apart, and both decoders must accept the same values.
    """
    if isinstance(value, (str, bytes)):
        return attribute_name(value, f"{prefix}{as_text(key)}:"), 1.0
    if type(value) not in _FLAT and (text := _equal_text(value)) is not None:
        return attribute_name(text, f"{prefix}{as_text(key)}:"), 1.0
    name = attribute_name(key, prefix)
    try:
        number = value.real if isinstance(value, complex) and not value.imag else value
        if isfinite(number):
            return name, float(number)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        f"feature {brief(name)} has the value {brief(value)}; "
        "use a string, a bool, a finite number, a dict, a list or a set"
    )


def attribute_name(name: Any, prefix: str) -> str:
    joined = prefix + (name if type(name) is str else as_text(name))
    return joined.partition("\0")[0] if "\0" in joined else joined  # as a C string ends


def as_text(name: Any) -> str:
    if isinstance(name, str):
        return str.__str__(name)
    if isinstance(name, (bytes, bytearray)):
        return name.decode("utf-8", "surrogateescape")
    if (text := _equal_text(name)) is not None:
        return text
    raise InputError(f"an attribute name must be a string, not {brief(name)}")


def _equal_text(value: Any) -> str | None:
    if isinstance(value, memoryview):
        return as_text(bytes(value))
    if isinstance(value, (int, float)) or type(value).__hash__ is None:
        return None
    text = str(value)
    return text if (value == text) is True else None


class Features:
    """Names the attributes of items. This one is for models without templates."""

    def attributes(self, items: list[Any]) -> tuple[list[Attributes], list[tuple[str, ...]]]:
        """The (attribute, value) pairs of each item, and the attributes of each step."""
        return sequence_attributes(items), [()] * (len(items) - 1)
