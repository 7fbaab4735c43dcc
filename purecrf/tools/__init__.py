"""Shrinking, adjusting, evaluating, explaining and packing models. Knows no command line."""
