"""What exists only so that the pickles and imports of earlier releases still work."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from .parts import PACKAGE, import_part

# A module that old pickles or programs import from -> its new name, and what they may ask it for.
_MOVED = {
    "fast.rows": ("fast.forward_backward", "FloatRows Computed"),
    "chunks": ("decoding.entities", "Part Scheme"),
    "decoding.posterior": ("decoding.lattice", "Posterior LogPosterior"),
    "template": ("features.columns", "Template"),
    "sparse": ("weights", "SparseMatrices"),
    "constraints": ("rules", "automata"),
    "constraints.automata": ("rules.automata", "Automaton Product"),
    "features.functions": ("cli.functions", "NamedFunction UserCodeError"),
    "formats.bundled_view": ("fast.bundled_view", "_Searched"),
}


class _Moved(ModuleType):
    """Stands under an old name, and imports the new module only if one of its names is wanted."""

    def __init__(self, old: str, new: str, names: str) -> None:
        super().__init__(f"{PACKAGE}.{old}")
        self._home, self.__all__ = new, names.split()

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("__all__", ()):  # pickle asks every module for strange names
            raise AttributeError(name)
        return getattr(import_part(self._home), name)


for _old, _where in _MOVED.items():
    _module = _Moved(_old, *_where)
    sys.modules[_module.__name__] = _module
    if "." not in _old:  # as `import purecrf.template` would
        setattr(sys.modules[PACKAGE], _old, _module)


def old_result_state(old: dict[str, Any]) -> dict[str, Any]:
    """The fields of a Result that held its whole tagger, or of a Labelling that held its result."""
    state = {"labels": old["labels"], "label_ids": old["_path"], "_score": old.get("_stored_score")}
    if "_result" in old:
        return {
            **state,
            "lattice": old["_result"].lattice,
            "_names": vars(old["_result"])["_names"],
        }
    lattice, rules = old["_lattice"], old["_tagger"].rules
    return {
        **state,
        "lattice": lattice,
        "_names": rules.labels,
        "_rules": rules,
        "_choices": old["_allowed"],
    }
