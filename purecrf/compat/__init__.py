"""Stand-ins for python-crfsuite's and CRF++'s Python modules."""

from __future__ import annotations

import sys

from ..parts import import_part
from ..rules import Constraints
from . import installed


def install(constraints: Constraints = None) -> None:
    """Make `import pycrfsuite` and `import CRFPP` give the stand-ins, in this process.

    Call it before importing whatever uses them. Stand-in taggers made afterwards obey
    `constraints`, unless they are given their own.
    """
    pycrfsuite = import_part("compat.pycrfsuite")
    installed.constraints = constraints
    sys.modules["CRFPP"] = import_part("compat.CRFPP")
    sys.modules["pycrfsuite"] = sys.modules["pycrfsuite._pycrfsuite"] = pycrfsuite
    sys.modules["pycrfsuite._logparser"] = pycrfsuite._logparser
    sys.modules["pycrfsuite._dumpparser"] = pycrfsuite._dumpparser
