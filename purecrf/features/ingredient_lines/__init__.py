"""The tokenizers for English ingredient lines. Each builds on the one before.

Saved models depend on every detail in this folder. A change needs a new tokenizer name.
"""
