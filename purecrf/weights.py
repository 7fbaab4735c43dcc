"""A model's tables where they are not plain dicts, and the checks on all that a model holds."""

from __future__ import annotations

import codecs
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from math import isfinite
from typing import Any, TypeVar

from . import limits
from .core.basics import MASK, MAX_LABELS, MAX_SCORE, Row, filled_in, usable
from .core.json_model import Entries
from .errors import ModelError, brief, unknown
from .pickles import Recipe

DenseRow = list[float]  # a weight for each label; a Row lists only those that are not 0
DenseMatrix = list[DenseRow]
_Value = TypeVar("_Value")


class LazyWeights(Mapping[str, _Value]):
    """A read-only mapping over a file's bytes, which checks each row as it reads it.

    The rest are shortcuts for fast/, which a format may offer where its layout allows.
    """

    label_count: int  # that the rows were written for
    some_names: Sequence[str] = ()  # a sample, if that is to be had without listing them all

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.get(name) is not None  # `get` may be much quicker

    def names(self) -> Container[str]:
        """Something that answers `in` without running Python code."""
        return frozenset(self)

    def prefixes(self) -> Any:
        """What looks names up piece by piece, as fast/columns.py describes; or None."""
        return None

    def recipe(self) -> Recipe:
        """What a model pickles in its place; see pickles.py. A format may know a smaller one."""
        return recipe_of(dict(self))


class SparseRows(LazyWeights[DenseRow]):
    """Weights as core reads them. Each row is filled in when it is asked for."""

    def __init__(self, rows: dict[str, Row], label_count: int) -> None:
        self.rows = rows
        self.label_count = label_count

    def __getitem__(self, name: str) -> DenseRow:
        return filled_in(self.rows[name], self.label_count)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self.rows else default

    def __contains__(self, name: object) -> bool:
        return name in self.rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def names(self) -> Container[str]:
        return self.rows

    def with_rows(self, changed: Mapping[str, DenseRow]) -> SparseRows:
        """A table with these rows in place of its own, less those that are all zeros."""
        rows = {name: row for name, row in self.rows.items() if name not in changed}
        for name, weights in changed.items():
            if any(weights):
                rows[name] = [(y, weight) for y, weight in enumerate(weights) if weight]
        return SparseRows(rows, self.label_count)

    def recipe(self) -> Recipe:
        return "compressed rows", _compressed(self.rows), self.label_count


class SparseMatrices(LazyWeights[DenseMatrix]):
    """What `Model.bigrams` is for a Wapiti model. Each matrix is filled in when it is asked for."""

    def __init__(self, entries: Mapping[str, Entries], label_count: int) -> None:
        self.entries = entries
        self.label_count = label_count

    def __getitem__(self, name: str) -> DenseMatrix:
        matrix: DenseMatrix = [[0] * self.label_count for _ in range(self.label_count)]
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

    def recipe(self) -> Recipe:
        return "sparse matrices", dict(self.entries), self.label_count

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An old pickle has its masks as they were written."""
        vars(self).update(state)
        if isinstance(self.entries, dict):
            self.entries = {
                name: [(p, y, checked_weight(weight, "a bigram")) for p, y, weight in entries]
                for name, entries in self.entries.items()
            }


def recipe_of(table: Mapping[str, object]) -> Recipe:
    """Rows are mostly zeros, which pickle would spell out one by one, so they are compressed."""
    return table.recipe() if isinstance(table, LazyWeights) else ("table", _compressed(table))


def _compressed(table: Mapping[str, object]) -> bytes:
    import json
    import zlib

    text = json.dumps(dict(table), separators=(",", ":"), default=_plain)
    return zlib.compress(text.encode(), 4)


def _plain(value: Any) -> Any:
    """An edit may have put NumPy's arrays or numbers in a table."""
    return list(value) if isinstance(value, Iterable) else float(value)


def from_compressed(data: bytes) -> Any:
    import json
    import zlib

    return json.loads(zlib.decompress(data))


def from_compressed_rows(data: bytes, label_count: int) -> SparseRows:
    rows = from_compressed(data).items()
    return SparseRows({name: list(map(tuple, row)) for name, row in rows}, label_count)


def entries_of(bigrams: Mapping[str, DenseMatrix], name: str) -> Entries:
    """The weights in one of a model's `bigrams` that are not zero, however it keeps them."""
    if isinstance(bigrams, SparseMatrices):
        return bigrams.entries.get(name, ())
    rows = enumerate(bigrams.get(name, ()))
    return [(p, y, weight) for p, row in rows for y, weight in enumerate(row) if weight]


def tables_of(info: Any) -> tuple[list[str], dict[str, DenseRow], DenseMatrix]:
    """The labels, weights and transitions in what python-crfsuite's `info()` returns."""
    try:
        labels = checked_labels(sorted(info.labels, key=lambda name: int(info.labels[name])))
        ids = {label: i for i, label in enumerate(labels)}
        check_cells(len(info.attributes), len(labels))
        weights: dict[str, DenseRow] = {name: [0.0] * len(labels) for name in info.attributes}
        transitions = [[0.0] * len(labels) for _ in labels]
        for (attribute, label), weight in info.state_features.items():
            weights[attribute][ids[label]] = weight
        for (previous, label), weight in info.transitions.items():
            transitions[ids[previous]][ids[label]] = weight
    except ModelError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ModelError(f"not the result of Tagger.info(): {error!r}") from None
    return labels, weights, transitions


# ---- Checks


def check_label_count(count: int) -> None:
    if not count:
        raise ModelError("the model has no labels; was it trained on nothing?")
    if count > MAX_LABELS:
        raise ModelError(f"the model has {count:,} labels; the limit is {MAX_LABELS:,}")


def check_cells(rows: int, labels: int) -> None:
    if rows * labels > limits.MODEL_CELLS:
        raise ModelError(
            f"{rows:,} attributes x {labels:,} labels is past the limit of "
            f"{limits.MODEL_CELLS:,} cells"
        )


def checked_labels(labels: Iterable[str]) -> list[str]:
    names = checked_strings(labels, "labels")
    check_label_count(len(names))
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise ModelError(f"label {brief(twice)} is listed twice")
    return names


def checked_readings(read_as: Mapping[str, str], labels: Sequence[str]) -> dict[str, str]:
    if not isinstance(read_as, Mapping):
        raise ValueError(f"read_as must map labels to their readings, not {brief(read_as)}")
    for label, reading in read_as.items():
        if label not in labels:
            raise ValueError(f"read_as: {unknown('label', label, labels)}")
        if not reading or not isinstance(reading, str) or reading[:2] in ("b-", "i-"):
            raise ValueError(f"read_as: {brief(reading)} is no reading such as B-PER, I-PER or O")
    return dict(read_as)


def keeps_ascii(encoding: str) -> bool:
    """Whether C tools can read text in this encoding; UTF-16, for one, they cannot."""
    return b"U0: \n".decode(encoding, "replace") == "U0: \n"


def checked_encoding(encoding: str) -> str:
    try:
        if keeps_ascii(encoding):
            return codecs.lookup(encoding).name.removesuffix("-sig")
    except (LookupError, TypeError, ValueError):
        raise ModelError(f"unknown model encoding {brief(encoding)}") from None
    raise ModelError(f"a model cannot be in {encoding}, which is not a superset of ASCII")


def checked_number(value: Any, where: str) -> float:
    try:
        if not isinstance(value, bool) and isfinite(value) and abs(float(value)) < MAX_SCORE:
            return value if type(value) is int else float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ModelError(f"{where} is {brief(value)}, not a finite number below {MAX_SCORE:g}")


def checked_weight(value: Any, where: str) -> float:
    """As in a file, one such as -1e300 or -inf is read as a mask."""
    with suppress(TypeError, ValueError, OverflowError):
        if hasattr(value, "__float__") and usable(float(value)) == MASK:
            return MASK
    return checked_number(value, where)


def all_finite(numbers: Iterable[Any]) -> bool:
    """A quick test that all are plain, finite numbers. After False, each needs its own check."""
    try:
        total = sum(numbers, 0.0)  # NaN, infinity and NumPy's types all spread to the sum
    except (TypeError, OverflowError):
        return False
    return type(total) is float and abs(total) < MAX_SCORE


def checked_strings(values: Iterable[str], where: str) -> list[str]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        strings = list(values)
        if all(isinstance(value, str) for value in strings):
            return strings
    raise ModelError(f"{where} must be a list of strings, not {brief(values)}")


def _named(table: Mapping[str, _Value], where: str) -> Mapping[str, _Value]:
    if not isinstance(table, Mapping) or not all(
        issubclass(kind, str) for kind in set(map(type, table))
    ):
        raise ModelError(f"{where} must be a dict whose keys are strings")
    return table


def checked_weights(weights: Mapping[str, Any], labels: list[str]) -> Mapping[str, DenseRow]:
    if isinstance(weights, LazyWeights):
        return weights
    rows = _named(weights, "weights").values()
    if (
        type(weights) is dict
        and set(map(type, rows)) <= {list}
        and set(map(len, rows)) <= {len(labels)}
        and all_finite(chain.from_iterable(rows))
    ):
        return weights
    return {
        name: _checked_row(row, labels, f"weights[{brief(name)}]") for name, row in weights.items()
    }


def checked_bigrams(
    bigrams: Mapping[str, object] | None, labels: list[str]
) -> Mapping[str, DenseMatrix]:
    if isinstance(bigrams, LazyWeights):
        return bigrams
    return {
        key: checked_matrix(matrix, labels, f"bigrams[{brief(key)}]")
        for key, matrix in _named(bigrams or {}, "bigrams").items()
    }


def checked_matrix(matrix: object, labels: list[str], where: str) -> DenseMatrix:
    rows = _one_per_label(matrix, labels, where)
    return [_checked_row(row, labels, f"{where}[{label!r}]") for row, label in zip(rows, labels)]


def _checked_row(row: object, labels: list[str], where: str) -> DenseRow:
    values = _one_per_label(row, labels, where)
    if all_finite(values):
        return values
    return [checked_weight(value, f"{where}[{label!r}]") for value, label in zip(values, labels)]


def _one_per_label(values: object, labels: list[str], where: str) -> list[Any]:
    if isinstance(values, Iterable) and not isinstance(values, (Mapping, set)):
        entries = list(values)
        if len(entries) == len(labels):
            return entries
    raise ModelError(f"{where} must be a list of {len(labels)}, one per label: {brief(values)}")
