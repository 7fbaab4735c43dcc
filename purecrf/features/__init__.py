"""Feature dicts, columns and text go in, and attribute names come out. Knows no weights."""

Column = tuple[str, ...]  # one cell of each row
