"""Changing a few weights of a model, whatever its format."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, Optional, cast

from ..errors import ModelError, brief, unknown
from ..model import Model, check_is_model
from ..pickles import Recipe, rebuild
from ..weights import DenseRow, LazyWeights, SparseRows, checked_weight, recipe_of

Changes = Mapping[str, Mapping[str, float]]


def adjust(
    model: Model, weights: Optional[Changes] = None, transitions: Optional[Changes] = None
) -> Model:
    """A model with some real weights set; the original is unchanged.

    `weights` is {attribute: {label: weight}} and `transitions` {previous: {label: weight}}.
    A new attribute is added. A weight of 0 is removed, and so is an attribute left with none.
    A weight of -inf is a mask.
    """
    check_is_model(model, "adjust")

    def label_id(label: str, where: str) -> int:
        if label not in model.labels:
            raise ModelError(f"{where}: {unknown('label', label, model.labels)}")
        return model.labels.index(label)

    def changed(row: DenseRow, changes: object, where: str) -> DenseRow:
        row = list(row)
        for label, weight in _items(changes, where):
            real = checked_weight(weight, f"{where}[{brief(label)}]")
            row[label_id(label, where)] = checked_weight(real * model.scale, where)
        return row

    matrix = list(model.transitions)
    for previous, changes in _items(transitions or {}, "transitions"):
        i = label_id(previous, "transitions")
        matrix[i] = changed(matrix[i], changes, f"transitions[{previous!r}]")
    zeros: DenseRow = [0] * len(model.labels)
    rows = {
        name: changed(model.weights.get(name, zeros), changes, f"weights[{brief(name)}]")
        for name, changes in _items(weights or {}, "weights")
    }
    return with_rows(model.replace(transitions=matrix), rows)


def with_rows(model: Model, rows: dict[str, DenseRow]) -> Model:
    """A model with these rows of stored weights in place of its own."""
    if isinstance(model.weights, SparseRows):
        return model.replace(weights=model.weights.with_rows(rows))
    overlay = _Overlay(model.weights, rows)
    if isinstance(model.weights, LazyWeights):
        return model.replace(weights=overlay)
    adjusted = model.replace(weights=dict(overlay.items()))
    return adjusted if isinstance(model.bigrams, LazyWeights) else adjusted.copy()


def _items(table: object, where: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(table, Mapping) or not all(isinstance(key, str) for key in table):
        raise ModelError(f"{where} must be a dict whose keys are strings, not {brief(table)}")
    return iter(table.items())


class _Overlay(LazyWeights[DenseRow]):
    """A file's weights with some rows replaced, so that a large file need not be unpacked."""

    def __init__(self, base: Mapping[str, DenseRow], rows: dict[str, DenseRow]) -> None:
        self._base: Mapping[str, DenseRow] = base._base if isinstance(base, _Overlay) else base
        self._rows: dict[str, DenseRow] = (
            {**base._rows, **rows} if isinstance(base, _Overlay) else rows
        )

    @property
    def label_count(self) -> int:  # type: ignore[override]
        return cast(LazyWeights[DenseRow], self._base).label_count

    def __getitem__(self, name: str) -> DenseRow:
        if name not in self._rows:
            return self._base[name]
        if not any(self._rows[name]):
            raise KeyError(name)
        return list(self._rows[name])

    def __iter__(self) -> Iterator[str]:
        kept = (name for name in self._base if name not in self._rows)
        return chain(kept, (name for name, row in self._rows.items() if any(row)))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def recipe(self) -> Recipe:
        return "adjusted", recipe_of(self._base), self._rows

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An old pickle has its masks as they were written."""
        vars(self).update(state)
        self._rows = {
            name: [checked_weight(weight, "a weight") for weight in row]
            for name, row in self._rows.items()
        }


def unpickled_overlay(recipe: Recipe, rows: dict[str, DenseRow]) -> Mapping[str, DenseRow]:
    base = rebuild(*recipe)
    overlay = _Overlay(base, rows)
    return overlay if isinstance(base, LazyWeights) else dict(overlay)
