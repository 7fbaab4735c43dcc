"""Scores in, label ids out. Knows no strings and no files."""
