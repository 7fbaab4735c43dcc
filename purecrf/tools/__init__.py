"""Comparing, evaluating, explaining, teaching, adjusting, shrinking and packing models."""
