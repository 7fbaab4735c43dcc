"""Sizes past which purecrf refuses, besides those in core/. docs/reference.md lists them."""

from .core.files import MAX_MODEL_BYTES

MODEL_BYTES = MAX_MODEL_BYTES  # after decompression
LZMA_BYTES = 128 * 2**20  # to decompress xz or lzma; the highest preset takes 65 MiB
MODEL_CELLS = 100_000_000  # attributes x labels, where weights are held as lists
NESTING = 32  # of feature dicts, past which the fast decoder leaves them to the plain one
LINE_LENGTH = 16 * 2**20
SEQUENCE_ITEMS = 1_000_000
SEQUENCE_LENGTH = 128 * 2**20  # characters, in a file
NBEST = 10_000
RULE_STATES = 100_000  # alive at one position
RULE_STATES_IN_ALL = 500_000  # over a sequence, not counting the first few at each position
RULE_STATES_UNCOUNTED = 1_000

# Not a refusal: a tagger's lookup tables start afresh when they reach this size.
# Those for its rules do so at an eighth of it. Each worker process has its own.
TABLE_BYTES = 64 * 2**20
# Nor these: how many reopened models the pycrfsuite stand-in keeps, and the largest.
KEPT_MODELS = 4
KEPT_MODEL_BYTES = 32 * 2**20
