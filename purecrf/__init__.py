"""Run trained linear-chain CRF models with nothing but the standard library.

>>> import purecrf
>>> tagger = purecrf.Tagger(purecrf.load())
>>> [token.label for token in tagger.tag_text("2 cups flour")]
['QTY', 'UNIT', 'B_NAME_TOK']
"""

# A copy may have deleted a part that this imports.
# mypy: disable-error-code="import, attr-defined"

import typing as _typing

from . import parts as _parts
from .decoding.lattice import Lattice, Posterior
from .errors import ConstraintError, Error, InputError, MissingPartError, ModelError
from .formats import load, save
from .model import Model
from .result import Entity, Labelling, Result, Token
from .rules.automata import Automaton
from .tagger import Tagger

__version__ = "0.3.0"
__all__ = [
    "Answer",
    "Automaton",
    "Comparison",
    "ConstraintError",
    "Contribution",
    "Decision",
    "Difference",
    "Entity",
    "Error",
    "Evaluation",
    "Explanation",
    "InputError",
    "Labelling",
    "Lattice",
    "MissingPartError",
    "Model",
    "ModelError",
    "Posterior",
    "Result",
    "Tagger",
    "Tally",
    "Token",
    "adjust",
    "compare",
    "derive_rules",
    "evaluate",
    "explain",
    "load",
    "prune",
    "quantize",
    "save",
]

# These are imported on first use, so that tagging starts without them and they can be deleted.
_ON_FIRST_USE = {
    "compat": "compat",
    "ingredients": "ingredients",
    "adjust": "tools.adjust",
    **dict.fromkeys(["compare", "Comparison", "Difference", "Answer"], "tools.compare"),
    "derive_rules": "tools.derive",
    **dict.fromkeys(["evaluate", "Evaluation", "Tally"], "tools.evaluate"),
    **dict.fromkeys(["explain", "Explanation", "Decision", "Contribution"], "tools.explain"),
    **dict.fromkeys(["prune", "quantize"], "tools.shrink"),
}

if _typing.TYPE_CHECKING:
    from . import compat as compat
    from . import ingredients as ingredients
    from .tools.adjust import adjust
    from .tools.compare import Answer, Comparison, Difference, compare
    from .tools.derive import derive_rules
    from .tools.evaluate import Evaluation, Tally, evaluate
    from .tools.explain import Contribution, Decision, Explanation, explain
    from .tools.shrink import prune, quantize
else:  # hidden from type checkers, which would take any misspelt name for one of these
    _PUBLIC = globals().pop("__all__")  # given on demand, less the names of deleted parts

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return sorted(set(_PUBLIC).intersection(__dir__()))
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = _parts.import_part(_ON_FIRST_USE[name])
        return module if _ON_FIRST_USE[name] == name else getattr(module, name)

    def __dir__() -> list[str]:
        present = [name for name, part in _ON_FIRST_USE.items() if _parts.has_part(part)]
        return sorted({*globals(), *present})
