"""Comparing, evaluating, explaining, adjusting, shrinking and packing models."""
