"""A stand-in for `pycrfsuite` that tags but does not train.

It differs from python-crfsuite 0.9.12 in these ways:

- `Trainer` raises NotImplementedError.
- Huge feature values give finite marginals instead of NaN, and `marginal` stays correct after a
  bare `tag()`.
- A value that is None, NaN or a tuple, a name that is not a string, and a string passed as the
  whole sequence all raise InputError.
- A lone surrogate in a name is read as an escaped byte.
- `info()` returns empty and multi-line attributes exactly. `dump(name)` replaces the whole file.
- A truncated model raises ModelError instead of crashing.
- Taggers can be pickled, and each thread has its own current sequence.

It keeps the latest few models that were opened repeatedly; limits.py says how many and how large.
Like CRFsuite 0.12, it ignores the start and end weights of models from 0.10 and 0.11.
"""

from __future__ import annotations

import os
from _thread import _local  # threading.local, without importing threading
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, Optional, SupportsIndex, Union

from ... import limits, old_pickles, tagger
from ...core.scores import as_text
from ...decoding.lattice import Lattice, each_once
from ...errors import InputError, brief
from ...features.items import Attributes, as_sequence, attributes
from ...formats.files import replacing
from ...pickles import rebuild
from ...result import Result
from ...rules import Constraints
from .. import installed
from . import _dumpparser, _logparser
from ._shared import from_bytes, from_file

__all__ = [
    "CRFSUITE_VERSION",
    "BaseTrainer",
    "CRFSuiteError",
    "ItemSequence",
    "Tagger",
    "Trainer",
    "_dumpparser",
    "_logparser",
]

CRFSUITE_VERSION = "0.12.2"  # the release whose behaviour this follows
FileName = Union[str, bytes, os.PathLike[str]]


class CRFSuiteError(Exception):
    """Only training raises this in the original; it is here for `except` clauses."""


class _MisuseError(InputError, RuntimeError):
    """Raised where python-crfsuite raises RuntimeError."""


def _with_letters(xseq: Iterable[object]) -> list[Any]:
    """The original reads an item that is a string as its letters, which purecrf refuses to do."""
    return [list(item) if isinstance(item, str) else item for item in as_sequence(xseq)]


def _with_zeros(item: object, depth: int = 1) -> Any:
    """The original lists an attribute whose value is False, where purecrf skips it."""
    if isinstance(item, dict) and depth < limits.NESTING:
        return {key: _with_zeros(value, depth + 1) for key, value in item.items()}
    return 0 if item is False and depth > 1 else item


class ItemSequence:
    """A sequence whose items have been turned into attributes."""

    def __init__(self, pyseq: Iterable[object]) -> None:
        given = pyseq._items if isinstance(pyseq, ItemSequence) else None
        self._items: list[Attributes] = given or attributes(
            list(map(_with_zeros, _with_letters(pyseq)))
        )

    def items(self) -> list[dict[str, float]]:
        return list(map(dict, self._items))

    def __iter__(self) -> Iterator[dict[str, float]]:
        for pairs in self._items:
            totals: dict[str, float] = {}
            for name, value in pairs:
                totals[name] = totals.get(name, 0.0) + value
            yield totals

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"<ItemSequence of size {len(self)}>"


class Tagger:
    """python-crfsuite's Tagger. Each thread has its own current sequence."""

    _tagger: tagger.Tagger | None
    _constraints: Constraints  # its own
    _default: Constraints  # those that were installed when it was made

    def __new__(cls, *args: object, **kwargs: object) -> Tagger:
        self = super().__new__(cls)  # as in the original, a subclass need not call __init__
        self._constraints, self._default = None, installed.constraints
        self.close()
        return self

    def __init__(self, constraints: Constraints = None) -> None:
        self._constraints, self._default = constraints, installed.constraints

    def open(self, name: FileName) -> closing[Tagger]:
        path = os.fsdecode(name)
        return self._use(from_file(path, installed.chosen(self._constraints, path, self._default)))

    def open_inmemory(self, value: bytes) -> closing[Tagger]:
        data = value if type(value) is bytes else memoryview(value).tobytes()
        return self._use(from_bytes(data, installed.chosen(self._constraints, None, self._default)))

    def _use(self, opened: tagger.Tagger) -> closing[Tagger]:
        self.close()
        self._tagger = opened
        return closing(self)

    def close(self) -> None:
        self._tagger = None
        self._thread = _local()
        self._latest: Result | None = None  # for a thread that has set none

    def labels(self) -> list[str]:
        return list(self._opened().labels)

    def set(self, xseq: Iterable[object]) -> None:
        self._thread.current = self._latest = self._opened().decode(_with_letters(xseq))

    def tag(self, xseq: Optional[Iterable[object]] = None) -> list[str]:
        if xseq is not None:
            self.set(xseq)
        return list(self._current().labels)

    def probability(self, yseq: Iterable[str]) -> float:
        result = self._current()
        if not result.labels:
            return 0.0
        labels = list(yseq)
        if len(labels) == len(result.labels):
            labels = list(map(self._known, labels))
        return result.labelling(labels).probability

    def marginal(self, y: str, pos: int) -> float:
        marginals = self._current().marginals
        if not marginals:
            return 0.0
        if not 0 <= pos < len(marginals):
            raise InputError(f"no position {pos} in a sequence of {len(marginals)} items")
        return marginals[pos][y if type(y) is str and y in marginals[pos] else self._known(y)]

    def info(self) -> _dumpparser.ParsedDump:
        if self._tagger is None:
            raise _MisuseError("Tagger is closed")
        return _dumpparser.describe(self._tagger.model)

    def dump(self, filename: Optional[FileName] = None) -> None:
        data = _dumpparser.as_text(self.info()).encode("utf-8", "surrogateescape")
        if filename is None:
            print(data.decode("utf-8", "backslashreplace"), end="")
        else:
            with replacing(os.fsdecode(filename)) as file:
                file.write(data)

    def _opened(self) -> tagger.Tagger:
        if self._tagger is None:
            raise InputError("The tagger is not opened")
        return self._tagger

    def _current(self) -> Result:
        current = getattr(self._thread, "current", self._latest)
        return current or self._opened().decode([])

    def _known(self, label: str | bytes | bytearray) -> str:
        name = as_text(bytes(label)) if isinstance(label, (bytes, bytearray)) else label
        if name not in self._opened().labels:
            raise _MisuseError(f"the model has no label {brief(label)}")
        return name

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if type(self) is not Tagger:  # a subclass goes by its own name
            return super().__reduce_ex__(protocol)
        return rebuild, ("pycrfsuite tagger",), self.__getstate__()

    def __getstate__(self) -> dict[str, Any]:
        current = getattr(self._thread, "current", self._latest)
        return {**vars(self), "_thread": None, "_latest": current and _as_data(current)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._default = None  # older pickles lack it, and must not gain this process's rules
        vars(self).update(state, _thread=_local())
        if current := state["_latest"]:
            is_old = not isinstance(current, tuple)
            states, steps, scale, path = (
                old_pickles.current_sequence(current) if is_old else current
            )
            self._latest = Result(Lattice(states, steps, scale), path, self._opened().rules, {})


def _as_data(result: Result) -> tuple[object, ...]:
    lattice = result.lattice
    steps = each_once(lambda matrix: list(map(list, matrix)), lattice.transitions)
    return list(map(list, lattice.states)), steps, lattice.scale, list(result.label_ids)


class BaseTrainer:
    """Can be imported and subclassed, so that libraries load. Making one raises."""

    def __new__(cls, *args: object, **kwargs: object) -> BaseTrainer:
        raise NotImplementedError(
            "purecrf does not train. Train with the real python-crfsuite, without purecrf's "
            "stand-in wheel or purecrf.compat.install(), and open the model file here."
        )


class Trainer(BaseTrainer):
    pass
