"""A model built from what python-crfsuite's `Tagger.info()` returns."""

from __future__ import annotations

from typing import Any

from ..errors import ModelError
from ..model import Model, Row, check_cells, checked_labels


def from_info(info: Any) -> Model:
    try:
        labels = checked_labels(sorted(info.labels, key=lambda name: int(info.labels[name])))
        ids = {label: i for i, label in enumerate(labels)}
        check_cells(len(info.attributes), len(labels))
        weights: dict[str, Row] = {name: [0.0] * len(labels) for name in info.attributes}
        transitions = [[0.0] * len(labels) for _ in labels]
        for (attribute, label), weight in info.state_features.items():
            weights[attribute][ids[label]] = weight
        for (previous, label), weight in info.transitions.items():
            transitions[ids[previous]][ids[label]] = weight
    except ModelError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ModelError(f"not the result of Tagger.info(): {error!r}") from None
    return Model(labels, weights, transitions)
