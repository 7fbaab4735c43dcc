"""Whether items can be what a model reads.

Unknown words are normal; unknown keys are the mistake. The key of `word:the` is `word:`, and that
of `w[0]=the` is `w[0]=`. A name with no key is a flag, such as `bias`, or else a bare word.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from typing import Any, TypeVar

from ..errors import InputError, brief
from ..features.columns import EVERY_CELL
from ..features.items import as_sequence
from ..model import Model
from .plain import features_of

_T = TypeVar("_T")

_SEQUENCES_SCREENED = 100
_ITEMS_AT_ONCE = 1000  # all of a long sequence's names would take more memory than decoding it
_MOST_FLAGS = 100  # a model with more names that lack a key has a vocabulary of them
# Up to the first : or = after a letter, if a value follows. `12:30`, `Note:` and URLs are words.
_KEY = r"[\W\d_]*[^\W\d_][^:=]*[:=](?!$|//\w)"


class Recognition:
    """Whether a model knows any attribute of an input, or at least any key."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._features = features_of(model)
        self._sequences = 0
        self._stranger: str | None = None
        # Templates make their own keys, and a model with no weights has none to go by.
        makes_keys = any(template not in EVERY_CELL for template in model.templates)
        self._passed = makes_keys or not model.weights
        self._keys: set[str] = set()  # those of the model that have been read

    def add(self, items: list[object]) -> None:
        """Look at one more sequence, unless enough have been seen."""
        if self.is_settled:
            return
        self._sequences += bool(items)
        for start in range(0, len(items), _ITEMS_AT_ONCE):
            attributes, _ = self._features.attributes(items[start : start + _ITEMS_AT_ONCE])
            names = [name for item in attributes for name, value in item if value]
            self._stranger = self._stranger or next(iter(names), None)
            if self._knows_any(names):
                self._passed = True
                return

    @property
    def is_settled(self) -> bool:
        return self._passed or self._sequences >= _SEQUENCES_SCREENED

    def complaint(self) -> str | None:
        if self._passed or self._stranger is None:
            return None
        from difflib import get_close_matches

        (close,) = get_close_matches(self._stranger[:100], islice(self._model.weights, 5000), 1, 0)
        return (
            f"the model knows none of the input's attributes, such as {brief(self._stranger)}; "
            f"it has names such as {brief(close)}. "
            "Is this the right model, with the features that it was trained on?"
        )

    def _knows_any(self, names: list[str]) -> bool:
        if any(name in self._model.weights or name in self._model.bigrams for name in names):
            return True
        keys = set(_keys_of(names))
        return self._has_any_key(keys - {""}) or ("" in keys and self._has_bare_words)

    def _has_any_key(self, keys: set[str]) -> bool:
        """The model's names are read once at most, and only as far as the first match."""
        if not keys:
            return False
        if not keys.isdisjoint(self._keys):
            return True
        for key in self._unread_keys:
            self._keys.add(key)
            if key in keys:
                return True
        return False

    @cached_property
    def _unread_keys(self) -> Iterator[str]:
        return _keys_of(chain(self._model.weights, self._model.bigrams))

    @cached_property
    def _has_bare_words(self) -> bool:
        return _has_bare_words(self._model)


def screened(
    model: Model, pairs: Iterable[tuple[Iterable[object], _T]]
) -> Iterator[tuple[list[Any], _T]]:
    """The same (items, anything) pairs, until it is clear that the model cannot read them."""
    recognition = Recognition(model)
    for given, other in pairs:
        items = as_sequence(given)
        with suppress(InputError):  # tagging will report it, with its place
            recognition.add(items)
        yield items, other
        if recognition.is_settled and recognition.complaint():
            break
    if cause := recognition.complaint():
        raise InputError(cause)


class RawTokens:
    """Tells a feature function's input from its output, which may be lists of strings too."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._has_key = re.compile(_KEY).match

    def refuse(self, items: list[Any]) -> None:
        if items and not isinstance(items[0], dict) and self._are_raw(items):
            raise InputError(
                f"{brief(items[0])} is a token, and not the features that the model reads; "
                "pass tagger.items(tokens), which applies the tagger's feature function"
            )

    def _are_raw(self, items: list[Any]) -> bool:
        first = items[0]
        if not isinstance(first, (tuple, list)):
            return isinstance(first, str)
        if self._model.templates:  # rows of enough columns are items too
            return len(first) < self._model.columns
        if not self._is_row(first) or self._has_bare_words or not all(map(self._is_row, items)):
            return False
        # A word may be spelt like a flag, and a flag such as UNK may have no weights.
        names = set(chain.from_iterable(items))
        known = sum(name in self._model.weights for name in names)
        return len(names) - known > max(known, 1)

    def _is_row(self, item: object) -> bool:
        """Whether it is some strings, of which none has a key."""
        if not (isinstance(item, (tuple, list)) and item):
            return False
        return all(isinstance(cell, str) and not self._has_key(cell) for cell in item)

    @cached_property
    def _has_bare_words(self) -> bool:
        return _has_bare_words(self._model)


def _keys_of(names: Iterable[str]) -> Iterator[str]:
    """Each name's key, or "" for one that has none."""
    return (match[0] if match else "" for match in map(re.compile(_KEY).match, names))


def _has_bare_words(model: Model) -> bool:
    """Whether its names without a key are too many to be flags, or outnumber any one key's."""
    counts: Counter[str] = Counter()
    for key in _keys_of(model.weights):
        counts[key] += 1
        if not key and counts[key] > _MOST_FLAGS:
            return True
    return counts[""] >= max(counts.values(), default=0)
