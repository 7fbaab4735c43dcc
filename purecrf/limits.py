"""Sizes past which purecrf refuses. docs/limits.md is the user's copy."""

MODEL_BYTES = 512 * 2**20  # after decompression
MODEL_CELLS = 100_000_000  # attributes x labels, where weights are held as lists
LABELS = 2048
LINE_LENGTH = 16 * 2**20
SEQUENCE_ITEMS = 1_000_000
FEATURE_NESTING = 32
NBEST = 10_000
RULE_STATES = 100_000  # alive at one position

# Not a refusal: a tagger's lookup tables start afresh when they reach this size.
TABLE_BYTES = 64 * 2**20
