"""Old pickles look for `Automaton` in `constraints.automata`. Nothing else needs this file."""

import sys

from .rules import automata

sys.modules[f"{__name__}.automata"] = automata
