"""The plain decoder. Start with scoring.py, viterbi.py and forward_backward.py.

Throughout, t is a position in the sequence, y a label there, and p the label before it.
"""

from collections.abc import Collection, Mapping, Sequence

Scores = Sequence[float]  # one for each label
Pairs = Sequence[Scores]  # [previous label][label]
Path = list[int]  # a label for each position
Entries = Sequence[tuple[int, int, float]]  # a sparse Pairs: (previous label, label, score)
Banned = Mapping[int, Collection[int]]  # label -> the labels that may not follow it
Choices = Mapping[int, frozenset[int]]  # position -> the labels that it may take
