"""Feature dicts, columns and text go in, and attribute names come out. Knows no weights."""
