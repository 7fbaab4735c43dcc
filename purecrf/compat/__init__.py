"""Stand-ins for python-crfsuite's and CRF++'s Python modules."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any, Optional

from ..rules import Constraints
from . import installed


def install(
    constraints: Constraints = None, *, rules_for: Optional[Mapping[Any, Constraints]] = None
) -> None:
    """Make `import pycrfsuite` and `import CRFPP` give the stand-ins, in this process.

    Call it before importing whatever uses them. A tagger obeys the first of these that it has:
    its own constraints; those in `rules_for` under the name or path of the file that it opens;
    `constraints`, which reach every model of every library. Later calls add to `rules_for`, but
    replace `constraints`: a call without them clears them.

    A name in `rules_for` matches the file that it points to, and any path whose last parts equal
    it. If several match, an absolute or `./` path wins, and then the longest name.
    """
    from . import CRFPP, pycrfsuite

    if rules_for is not None:
        installed.tie(rules_for)
    installed.constraints = constraints
    sys.modules["CRFPP"] = CRFPP
    # Importing a submodule that is already in sys.modules does not set it on its parent.
    vars(pycrfsuite)["_pycrfsuite"] = pycrfsuite
    sys.modules["pycrfsuite"] = sys.modules["pycrfsuite._pycrfsuite"] = pycrfsuite
    sys.modules["pycrfsuite._logparser"] = pycrfsuite._logparser
    sys.modules["pycrfsuite._dumpparser"] = pycrfsuite._dumpparser
