"""The tokenizers for English ingredient lines. Each builds on the one before.

Saved models depend on every detail in this folder, so its output changes only where it was wrong.
"""
