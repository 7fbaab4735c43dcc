"""A pickled model or tagger is plain data, and calls of `rebuild`.

Stored pickles name this module, that function and the kinds below, so those never change, and a
kind's arguments only grow at the end. All else may move: only its place in the table changes.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

# By name, since these modules import this one, and a pickle needs few of them.
_MAKERS = {
    "model": "model:unpickled_model",
    "tagger": "tagger:unpickled_tagger",
    "automaton": "rules.automata:Automaton",
    "named function": "features.functions:NamedFunction",
    "pycrfsuite tagger": "compat.pycrfsuite:Tagger",
    # A model's weights or bigrams
    "table": "weights:from_compressed",
    "sparse rows": "weights:SparseRows",
    "compressed rows": "weights:from_compressed_rows",
    "sparse matrices": "weights:SparseMatrices",
    "crfsuite file": "formats.crfsuite:CrfsuiteFile",
    "crfpp file": "formats.crfpp:unpickled_weights",
    "adjusted": "tools.adjust:unpickled_overlay",
}

Recipe = tuple[Any, ...]  # a kind, then its maker's arguments


def rebuild(kind: str, *arguments: Any) -> Any:
    if kind not in _MAKERS:
        raise ValueError(f"this pickle holds a {kind!r}, which needs a later release of purecrf")
    return find(_MAKERS[kind])(*arguments)


def find(place: str) -> Any:
    """What "module:name" stands for in this package, which a copy may have renamed."""
    module, name = place.split(":")
    return getattr(import_module(f".{module}", __package__), name)
