"""Matrices of pair weights that are mostly zeros, kept as lists of the entries that are not."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from .model import LazyWeights, Matrix

Entries = Sequence[tuple[int, int, float]]  # (previous label, label, weight)


class SparseMatrices(LazyWeights[Matrix]):
    """What `Model.bigrams` is for a Wapiti model. Each matrix is filled in when it is asked for."""

    def __init__(self, entries: Mapping[str, Entries], label_count: int) -> None:
        self.entries = entries
        self.label_count = label_count

    def __getitem__(self, name: str) -> Matrix:
        matrix: Matrix = [[0] * self.label_count for _ in range(self.label_count)]
        for previous, label, weight in self.entries[name]:
            matrix[previous][label] = weight
        return matrix

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __eq__(self, other: object) -> bool:
        """Mapping's own would fill in every matrix at once."""
        if not isinstance(other, Mapping):
            return NotImplemented
        return set(self) == set(other) and all(self[name] == other[name] for name in self)


def entries_of(bigrams: Mapping[str, Matrix], name: str) -> Entries:
    """The weights in one of a model's `bigrams` that are not zero, however it keeps them."""
    if isinstance(bigrams, SparseMatrices):
        return bigrams.entries.get(name, ())
    rows = enumerate(bigrams.get(name, ()))
    return [(p, y, weight) for p, row in rows for y, weight in enumerate(row) if weight]
