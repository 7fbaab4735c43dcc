"""Stand-ins for python-crfsuite's and CRF++'s Python modules."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..rulesets import Constraints

_installed_constraints: Constraints = None


def install(constraints: Constraints = None) -> None:
    """Make `import pycrfsuite` and `import CRFPP` give the stand-ins, in this process.

    Call it before importing whatever uses them. Stand-in taggers made afterwards obey
    `constraints`, unless they are given their own.
    """
    from . import CRFPP, pycrfsuite

    global _installed_constraints
    _installed_constraints = constraints
    sys.modules["CRFPP"] = CRFPP
    sys.modules["pycrfsuite"] = sys.modules["pycrfsuite._pycrfsuite"] = pycrfsuite
    sys.modules["pycrfsuite._logparser"] = pycrfsuite._logparser
    sys.modules["pycrfsuite._dumpparser"] = pycrfsuite._dumpparser


def constraints_or_installed(constraints: Constraints) -> Constraints:
    return _installed_constraints if constraints is None else constraints
