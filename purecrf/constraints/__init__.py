"""Rules as data, compiled to small automata over label ids. Knows no files."""
