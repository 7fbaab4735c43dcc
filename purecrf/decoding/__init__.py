"""What the package adds to core's decoding: lattices, n-best and entities.

As there, t is a position in the sequence, y a label there, and p the label before it.
"""

from collections.abc import Collection, Mapping

from ..core.basics import Pairs as Pairs
from ..core.basics import Path as Path
from ..core.basics import Scores as Scores
from ..core.json_model import Entries as Entries

Banned = Mapping[int, Collection[int]]  # label -> the labels that may not follow it
Choices = Mapping[int, frozenset[int]]  # position -> the labels that it may take
