"""Tokens, columns and feature dicts in, attribute names out. Knows no weights."""
