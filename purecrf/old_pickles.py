"""What exists only so that the pickles and imports of earlier releases still work."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from .decoding.exact import ExactLattice
from .parts import import_part

# A module that old pickles or programs name -> where its contents are now.
_MOVED = {
    "fast.rows": "fast.forward_backward",
    "chunks": "decoding.entities",
    "decoding.posterior": "decoding.lattice",
    "template": "features.columns",
    "sparse": "weights",
    "constraints": "rules",
    "constraints.automata": "rules.automata",
    "features.functions": "cli.functions",
    "formats.bundled_view": "fast.bundled_view",
}


class _Moved(ModuleType):
    """Stands under an old name, and imports the new module only if a pickle asks."""

    home: str

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # tools that go through every module ask for these
            raise AttributeError(name)
        return getattr(import_part(self.home), name)


for _old, _new in _MOVED.items():
    _module = _Moved(f"{__package__}.{_old}")
    _module.home = _new
    sys.modules[_module.__name__] = _module
    if "." not in _old:  # as `import purecrf.template` would
        setattr(sys.modules[str(__package__)], _old, _module)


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
    if lattice.scale > 2**1024:  # exact ints, which had no class of their own
        lattice = ExactLattice(lattice.states, lattice.transitions, lattice.scale)
    return {
        **state,
        "lattice": lattice,
        "_names": rules.labels,
        "_rules": rules,
        "_choices": old["_allowed"],
    }
