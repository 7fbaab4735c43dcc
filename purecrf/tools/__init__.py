"""Shrinking, adjusting, evaluating and explaining models. Knows no command line."""
