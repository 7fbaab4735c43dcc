"""ingredient-parser's JSON schema, with purecrf's additions under one more key.

Ids may be integers or strings of digits. The zero offset is ignored, since it changes the score of
every labelling alike. A template without macros has the same pair weights everywhere, so they are
part of `transitions`, not `bigrams`. A byte of a Wapiti attribute that is not valid text is written
as a lone surrogate, U+DC80 to U+DCFF.

ingredient-parser's NumPy decoder opens what is written here if there is a state weight and no
attribute contains the separator. It takes its number type from the first weight, so the weights
are all ints or all floats.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from itertools import chain

from .. import limits
from ..core.json_model import read_json
from ..errors import ModelError, brief, raised_as
from ..features.columns import is_wapiti
from ..model import Model
from ..weights import (
    DenseMatrix,
    DenseRow,
    SparseMatrices,
    SparseRows,
    check_cells,
    checked_strings,
    entries_of,
)
from .files import gzipped

_SEPARATORS = ("\x1f", "|")
_OPTIONS = ("tokenizer", "templates", "columns", "rules", "encoding", "search", "read_as")


def read(data: bytes, encoding: str) -> Model:
    """JSON has its own encoding, so `encoding` is not used."""
    with raised_as(ModelError):
        labels, rows, transitions, entries, scale, options = read_json(data)
    count = len(labels)
    check_cells(len(rows), count)
    bigrams: Mapping[str, DenseMatrix] = SparseMatrices(entries, count)
    if not any(map(is_wapiti, checked_strings(options.get("templates", ()), "templates"))):
        check_cells(len(rows) + len(entries) * count, count)  # CRF++'s matrices are full anyway
        bigrams = dict(bigrams)
    known = {key: options[key] for key in _OPTIONS if key in options}
    weights = SparseRows(rows, count)
    model = Model(labels, weights, transitions, scale=scale, bigrams=bigrams or None, **known)
    model.origin["format"] = "JSON"
    return model


def is_model(data: bytes) -> bool:
    """Whether this JSON is meant as a model, even one of a later version."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        return False
    return isinstance(document, dict) and "state_features" in document


def dump(model: Model, separator: str = "\x1f", *, compress: bool) -> bytes:
    """The model as JSON. Equal models give equal bytes."""
    if separator not in _SEPARATORS:
        raise ModelError(f"the separator must be '\\x1f' or '|', not {brief(separator)}")
    model = model.replace()  # checks whatever was edited since it was made
    model.check_size()
    labels = model.labels
    for label in labels:
        if separator in label:
            raise ModelError(f"label {brief(label)} holds the key separator {separator!r}")
    suffixes = [separator + label for label in labels]

    def table(rows: Iterable[tuple[str, DenseRow]]) -> dict[str, float]:
        return {name + end: w for name, row in rows for end, w in zip(suffixes, row) if w}

    attributes = sorted(model.weights)
    states = table((name, model.weights[name]) for name in attributes)
    pairs = table(zip(labels, model.transitions))
    bigrams = {
        key: {labels[p] + suffixes[y]: w for p, y, w in sorted(entries_of(model.bigrams, key)) if w}
        for key in sorted(model.bigrams)
    }
    # The lowest version that holds the model, so that earlier releases can open it.
    version = 2 if model.encoding or any(map(is_wapiti, model.templates)) else 1
    if model.search or model.read_as:
        version = 3

    # The NumPy decoder takes int32 or float32 from the first weight, so all must be alike.
    weights = chain(states.values(), pairs.values(), *(t.values() for t in bigrams.values()))
    kind = int if all(w % 1 == 0 and abs(w) < 2**31 for w in weights) else float

    def uniform(sparse: Mapping[str, float]) -> dict[str, float]:
        return dict(zip(sparse, map(kind, sparse.values())))

    extras = {key: getattr(model, key) for key in _OPTIONS}
    extras["rules"] = json.loads(json.dumps(model.rules, sort_keys=True, default=sorted))
    extras["read_as"] = dict(sorted(model.read_as.items()))
    extras["bigrams"] = {key: uniform(sparse) for key, sparse in bigrams.items()}
    document = {
        "attributes": {name: i for i, name in enumerate(attributes)},
        "labels": {label: i for i, label in enumerate(labels)},
        "state_features": uniform(states),
        "transitions": uniform(pairs),
        "quantization_scale": float(model.scale),
        "quantization_zero_offset": 0,
        "purecrf": {"version": version, **{key: value for key, value in extras.items() if value}},
    }
    data = json.dumps(document, separators=(",", ":")).encode()
    if len(data) > limits.MODEL_BYTES:
        raise ModelError(
            f"as JSON the model is past the limit of {limits.MODEL_BYTES >> 20} MiB; "
            "prune or quantize it"
        )
    return gzipped(data) if compress else data
