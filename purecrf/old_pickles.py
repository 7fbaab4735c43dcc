"""Opens the models and taggers that were pickled before pickles.py, when pickles named classes.

Besides the names in `_MOVED`, they name some that are still in place. tests/test_stored_data.py
fails if one of those moves, and the cure is a row here.
"""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from .pickles import find, rebuild

# A module that is gone -> each name that pickles ask it for -> where that is now.
_MOVED: dict[str, dict[str, str]] = {
    "cli.functions": {"NamedFunction": "features.functions:NamedFunction"},
    "constraints": {},
    "constraints.automata": {"Automaton": "rules.automata:Automaton"},
    "decoding.exact": {"ExactLattice": "decoding.lattice:Lattice"},
    "fast.bundled_view": {"_Searched": "ingredients.model_file:_Searched"},
    "features.ingredients": {"tokenize": "ingredients.tokenizer:tokenize"},
    "features.ingredients_2": {"tokenize": "ingredients.tokenizer:tokenize"},
    "features.ingredients_3": {"tokenize": "ingredients.tokenizer:tokenize"},
    "formats.bundled_view": {"_Searched": "ingredients.model_file:_Searched"},
    "sparse": {"SparseMatrices": "weights:SparseMatrices"},
}
_LOWEST = -(10**250)  # as good as a ban, yet a path's sum of them fits in a float


class _Moved(ModuleType):
    """Stands under an old name, and imports nothing until a pickle asks."""

    def __getattr__(self, name: str) -> Any:
        places = _MOVED[self.__name__.removeprefix(f"{__package__}.")]
        if name not in places:
            raise AttributeError(name)
        return find(places[name])


sys.modules.update({f"{__package__}.{old}": _Moved(f"{__package__}.{old}") for old in _MOVED})


def model_fields(old: dict[str, Any]) -> dict[str, Any]:
    """An old Model lacks some fields, and keeps a bundle's options in `origin`."""
    origin = dict(old["origin"])  # other models in the pickle may share it
    bundled = dict(origin.pop("bundled", {}))
    fields = {**old, "origin": origin, "read_as": bundled.pop("read_as", None)}
    if isinstance(bundled.get("tokenizer"), str):
        fields["tokenizer"] = bundled.pop("tokenizer")
    if isinstance(old["weights"], bytes):
        fields["weights"] = rebuild("table", old["weights"])
    return {**fields, "functions": bundled}


def current_sequence(result: object) -> tuple[Any, ...]:
    """The states, transitions, scale and path in the Result that an old pycrfsuite.Tagger holds."""
    old = vars(result)
    lattice = old["_lattice"] if "_lattice" in old else old["lattice"]
    path = old["_path"] if "_path" in old else old["label_ids"]
    states, transitions, scale = lattice.states, lattice.transitions, lattice.scale
    if scale < 2**1023:
        return states, transitions, scale, path

    # Exact ints. A row's top may dwarf the rest, and taking it out changes no probability.
    def real(row: list[int], top: int = 0) -> list[float]:
        return [max(score - top, _LOWEST * scale) / scale for score in row]

    matrices = [list(map(real, matrix)) for matrix in transitions]
    return [real(row, max(row)) for row in states], matrices, 1.0, path
