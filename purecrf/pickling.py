"""Keeping pickles small, and opening those that version 0.1.0 made."""

from __future__ import annotations

import json
import zlib
from typing import Any


def compressed(weights: Any) -> Any:
    """Rows are mostly zeros, which pickle would spell out one by one."""
    if not isinstance(weights, dict):  # a view of a file pickles as that file's bytes
        return weights
    return zlib.compress(json.dumps(weights, separators=(",", ":"), default=float).encode(), 4)


def decompressed(weights: Any) -> Any:
    return json.loads(zlib.decompress(weights)) if isinstance(weights, bytes) else weights


def old_result_arguments(state: dict[str, Any]) -> tuple[Any, ...]:
    """Result's arguments, from a pickle in which it held its whole tagger."""
    from .decoding.exact import ExactLattice

    lattice = state["_lattice"]
    if lattice.scale > 2**1024:  # exact ints, which had no class of their own
        lattice = ExactLattice(lattice.states, lattice.transitions, lattice.scale)
    return lattice, state["_path"], state["_tagger"].rules, state["_allowed"]
