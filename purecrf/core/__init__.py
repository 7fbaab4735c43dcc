"""The plain decoder. It imports nothing from the rest of purecrf.

The modules follow the data: a file (crfsuite, json_model) gives weights, the items give
scores (scores, templates), and those give the best path (viterbi, then rules and
legal_path) or probabilities (marginals). decoder and pycrfsuite put the steps together,
and `purecrf vendor` joins either of them and all that it imports into one file.
"""

from .decoder import Decoder, load
from .viterbi import Matrix, viterbi

__all__ = ["Decoder", "Matrix", "load", "viterbi"]
