"""Bytecode for a zip file, from which Python would compile each source on every start."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from importlib.util import MAGIC_NUMBER, source_hash
from marshal import dumps
from types import CodeType

# PEP 552's flags. Python reads the source instead if that has changed, or if its magic differs.
_CHECKED_BY_HASH = b"\3\0\0\0"
# Later versions can write bytes that depend on reference counts, but 3.14's slices need version 5.
_MARSHAL_VERSION = 5 if sys.version_info >= (3, 14) else 2


def compiled(sources: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """A .pyc to put beside each .py, with the same bytes every time on this Python."""
    if sys.implementation.name != "cpython":  # only its bytes are known to repeat
        return
    for name, source in sources.items():
        code = compile(source, name, "exec", dont_inherit=True, optimize=0)
        if sys.version_info >= (3, 11) or not _has_set(code):  # once written in hash order
            header = MAGIC_NUMBER + _CHECKED_BY_HASH + source_hash(source)
            yield f"{name}c", header + dumps(code, _MARSHAL_VERSION)


def _has_set(constant: object) -> bool:
    if isinstance(constant, CodeType):
        return any(map(_has_set, constant.co_consts))
    return isinstance(constant, frozenset)
