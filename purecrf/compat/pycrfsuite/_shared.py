"""Taggers kept for libraries that open the same CRFsuite model again on every call.

A kept tagger is found by the model's bytes and by its rules, never by a file's name. No lock is
needed: the tuples are only ever replaced whole, and an entry that a race loses is made again.

A model is kept from its second opening, unless it is compressed or pickled or its rules include
an Automaton. A changed file is read afresh. Its size and times are trusted only once it has been
left alone for a minute, and never on Windows; otherwise all its bytes are compared. Writing through
a long-lived mmap can leave the times unchanged, so call `os.utime` on the file after that.
"""

from __future__ import annotations

import os
import time
from typing import NamedTuple

from ... import limits
from ...core.files import read_file
from ...errors import ModelError
from ...formats import load
from ...model import Model
from ...rules import Constraints
from ...tagger import Tagger

# A file that changed this lately could change again and keep its times, on a coarse or slow clock.
SETTLED_SECONDS = 60


class _Kept(NamedTuple):
    data: bytes
    stamp: tuple[int, ...] | None  # of a file that holds `data` for as long as it has this stamp
    tagger: Tagger


_kept: tuple[_Kept, ...] = ()  # the latest first
_sizes: tuple[int, ...] = ()  # of recent models; one opened only once is not worth keeping


def from_file(path: str, constraints: Constraints) -> Tagger:
    if not os.path.exists(path):  # it may lead into a zip
        return _shared(read_file(path), None, constraints, path)
    if os.path.isfile(path):  # a pipe can be opened only once
        with open(path, "rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            stamp = _stamp(status)
            for kept in _kept if stamp else ():
                if kept.stamp == stamp:
                    return _shared(kept.data, stamp, constraints, path)
            if status.st_size <= limits.KEPT_MODEL_BYTES:
                return _shared(file.read(), stamp, constraints, path)
    return _new(load(path), constraints)


def from_bytes(data: bytes, constraints: Constraints) -> Tagger:
    return _shared(data, None, constraints, None)


def _stamp(status: os.stat_result) -> tuple[int, ...] | None:
    """What any later write would alter, except one through an mmap. None if nothing is sure to."""
    # Programs can set a file's mtime, but not its ctime. On Windows that is the time of creation.
    if os.name != "posix" or time.time() - status.st_ctime < SETTLED_SECONDS:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _shared(
    data: bytes, stamp: tuple[int, ...] | None, constraints: Constraints, path: str | None
) -> Tagger:
    global _kept, _sizes
    for kept in _kept:
        if kept.data == data and _obeys(kept.tagger, constraints):
            data, tagger = kept.data, kept.tagger
            break
    else:
        tagger = _new(_load(data, path), constraints)
        # Other formats can be far larger than their files, and a user's automaton may change.
        if data[:4] != b"lCRF" or len(data) > limits.KEPT_MODEL_BYTES or tagger.rules.custom:
            return tagger
        if len(data) not in _sizes:
            _sizes = (len(data), *_sizes[:63])
            return tagger
    others = [kept for kept in _kept if kept.tagger is not tagger]
    _kept = (_Kept(data, stamp, tagger), *others[: limits.KEPT_MODELS - 1])
    return tagger


def _obeys(tagger: Tagger, constraints: Constraints) -> bool:
    """The rules are read afresh, since a dict or a file of them may have changed."""
    if constraints is None:  # a CRFsuite model stores none
        return not tagger.rules.rules
    from ...rules.language import gather

    return gather(constraints, tagger.model, ()) == (tagger.rules.rules, [], tagger.search)


def _load(data: bytes, path: str | None) -> Model:
    try:
        return load(data)
    except ModelError as error:
        raise (error if path is None else ModelError(f"{path}: {error}")) from None


def _new(model: Model, constraints: Constraints) -> Tagger:
    if model.templates:
        raise ModelError("this model has CRF++ or Wapiti templates; open it with purecrf.Tagger")
    return Tagger(model, constraints)
