"""Run trained linear-chain CRF models with nothing but the standard library.

>>> import purecrf
>>> tagger = purecrf.Tagger(purecrf.load())
>>> [token.label for token in tagger.tag_text("2 cups flour")]
['QTY', 'UNIT', 'B_NAME_TOK']
"""

from typing import TYPE_CHECKING, Any

from .constraints.automata import Automaton
from .errors import ConstraintError, Error, InputError, ModelError
from .formats import load
from .model import Model
from .result import Labelling, Result, Token
from .saving import save
from .tagger import Tagger

if TYPE_CHECKING:
    from . import compat as compat
    from .tools.adjust import adjust
    from .tools.derive import derive_rules
    from .tools.evaluate import evaluate
    from .tools.explain import explain
    from .tools.shrink import prune, quantize

__version__ = "0.1.0"
__all__ = [
    "Automaton",
    "ConstraintError",
    "Error",
    "InputError",
    "Labelling",
    "Model",
    "ModelError",
    "Result",
    "Tagger",
    "Token",
    "adjust",
    "derive_rules",
    "evaluate",
    "explain",
    "load",
    "prune",
    "quantize",
    "save",
]

_TOOLS = {
    "adjust": "adjust",
    "derive_rules": "derive",
    "evaluate": "evaluate",
    "explain": "explain",
    "prune": "shrink",
    "quantize": "shrink",
}


def __getattr__(name: str) -> Any:
    """Import a tool or `compat` when it is first asked for, so that tagging starts without it."""
    from importlib import import_module

    if name == "compat":
        return import_module(".compat", __name__)
    if name not in _TOOLS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".tools.{_TOOLS[name]}", __name__), name)
