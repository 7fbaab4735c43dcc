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


def old_result_state(old: dict[str, Any]) -> dict[str, Any]:
    """The fields of a Result that held its whole tagger, or of a Labelling that held its result."""
    from .decoding.exact import ExactLattice

    state = {"labels": old["labels"], "label_ids": old["_path"], "_score": old.get("_stored_score")}
    if "_result" in old:
        return {
            **state,
            "lattice": old["_result"].lattice,
            "_names": vars(old["_result"])["_names"],
        }
    lattice, rules = old["_lattice"], old["_tagger"].rules
    if lattice.scale > 2**1024:  # exact ints, which had no class of their own
        lattice = ExactLattice(lattice.states, lattice.transitions, lattice.scale)
    return {
        **state,
        "lattice": lattice,
        "_names": rules.labels,
        "_rules": rules,
        "_choices": old["_allowed"],
    }
