"""Feature dicts, columns and text go in, and attribute names come out. Knows no weights.

A new tokenizer is a function from a text to each token's (start, end), as in splitting.py.
"""

Column = tuple[str, ...]  # one cell of each row
