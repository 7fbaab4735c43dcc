"""Run trained linear-chain CRF models with nothing but the standard library.

>>> import purecrf
>>> tagger = purecrf.Tagger(purecrf.load())
>>> [token.label for token in tagger.tag_text("2 cups flour")]
['QTY', 'UNIT', 'B_NAME_TOK']
"""

import typing as _typing

from . import ingredients as ingredients
from .decoding.lattice import Lattice, Posterior
from .errors import ConstraintError, Error, InputError, ModelError
from .formats import load, save
from .model import Model
from .result import Entity, Labelling, Result, Token
from .rules.automata import Automaton
from .tagger import Tagger

__version__ = "0.4.0"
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
    "Lesson",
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
    "teach",
]

if _typing.TYPE_CHECKING:
    from . import compat as compat
    from .tools.adjust import adjust
    from .tools.compare import Answer, Comparison, Difference, compare
    from .tools.derive import derive_rules
    from .tools.evaluate import Evaluation, Tally, evaluate
    from .tools.explain import Contribution, Decision, Explanation, explain
    from .tools.shrink import prune, quantize
    from .tools.teach import Lesson, teach
else:  # hidden from type checkers, which would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        """Importing these only on first use takes a third off the start-up of tagging."""
        if name == "compat":
            from .compat import install  # noqa: F401  (this binds the folder's name here)
        elif name in __all__:
            from .tools import adjust, compare, derive, evaluate, explain, shrink, teach

            tools = adjust, compare, derive, evaluate, explain, shrink, teach
            return next(getattr(tool, name) for tool in tools if hasattr(tool, name))
        else:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, "compat"})
