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

import io
import json
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from .. import limits
from ..core import read_rows, separator_in
from ..errors import ModelError, brief, raised_as
from ..features.columns import is_wapiti
from ..model import Model
from ..weights import (
    Matrix,
    Row,
    SparseMatrices,
    check_cells,
    checked_labels,
    checked_number,
    entries_of,
)

# 2 adds Wapiti's templates and `encoding`, and 3 `search` and `read_as`. The lowest that holds the
# model is written, so that earlier releases can open it.
VERSIONS = (1, 2, 3)
_SEPARATORS = ("\x1f", "|")
_TABLES = ("attributes", "labels", "state_features", "transitions")
_EXTRAS = ("tokenizer", "templates", "columns", "rules", "encoding", "search", "read_as")


def read(data: bytes, encoding: str) -> Model:
    """JSON has its own encoding, so `encoding` is not used."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"malformed JSON: {error}") from None
    document = _object(document, "the model")
    for key in (*_TABLES, "quantization_scale", "quantization_zero_offset"):
        if key not in document:
            raise ModelError(f'the key "{key}" is missing from the model')
    attributes, label_ids, states, pairs = (_object(document[key], f'"{key}"') for key in _TABLES)
    # An offset moves every path's score alike, so it changes no label and no probability.
    checked_number(document["quantization_zero_offset"], '"quantization_zero_offset"')
    extras = _read_extras(document)
    bigrams = _object(extras.get("bigrams", {}), '"bigrams"')

    labels = checked_labels(_in_id_order(label_ids, "labels"))
    is_sparse = extras.get("version", 1) > 1
    check_cells(len(attributes) + (0 if is_sparse else len(bigrams) * len(labels)), len(labels))
    ids = {label: i for i, label in enumerate(labels)}

    def matrix(table: Any, where: str) -> Matrix:
        return list(_read_rows(_object(table, where), labels, labels, where).values())

    matrices: Mapping[str, Matrix]
    if is_sparse and bigrams:
        matrices = _read_sparse(bigrams, ids)
    else:
        matrices = {key: matrix(table, f"bigram {brief(key)}") for key, table in bigrams.items()}
    rows = _read_rows(states, _in_id_order(attributes, "attributes"), labels, '"state_features"')
    model = Model(
        labels,
        {},
        matrix(pairs, '"transitions"'),
        scale=checked_number(document["quantization_scale"], '"quantization_scale"'),
        bigrams=matrices,
        origin={"format": "JSON"},
        **{key: extras[key] for key in _EXTRAS if key in extras},
    )
    model.weights = rows  # already checked, and Model would go through all their zeros too
    return model


def _object(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ModelError(f"{where} must be a JSON object, not {brief(value)}")
    return value


def _read_extras(document: dict[str, Any]) -> dict[str, Any]:
    extras = _object(document.get("purecrf", {}), '"purecrf"')
    if extras.get("version", 1) not in VERSIONS:
        raise ModelError(
            f"the model has format version {brief(extras['version'])}, "
            f"but this purecrf reads up to version {VERSIONS[-1]}"
        )
    for key in extras.keys() - {"version", "bigrams", *_EXTRAS}:
        raise ModelError(f'"purecrf" has the unknown key {brief(key)}')
    return extras


def _in_id_order(table: dict[str, Any], where: str) -> list[str]:
    if list(table.values()) == list(range(len(table))):
        return list(table)
    names: dict[int, str] = {}
    for name, given in table.items():
        is_digits = isinstance(given, str) and given.isdecimal() and len(given) < 12
        number = int(given) if is_digits else given
        if type(number) is not int or not 0 <= number < len(table) or number in names:
            raise ModelError(
                f'"{where}" gives {brief(name)} the id {brief(given)}, '
                f"but ids must run from 0 to {len(table) - 1}, each used once"
            )
        names[number] = name
    return [names[number] for number in range(len(names))]


def _read_rows(table: Any, names: list[str], labels: list[str], where: str) -> dict[str, Row]:
    with raised_as(ModelError):
        return read_rows(table, names, labels, where)


def _read_sparse(bigrams: dict[str, Any], ids: dict[str, int]) -> Mapping[str, Matrix]:
    entries = {}
    for name, table in bigrams.items():
        where = f"bigram {brief(name)}"
        separator = separator_in(_object(table, where), ids)
        found: list[tuple[int, int, float]] = []
        entries[name] = found
        for key, weight in table.items():
            previous, _, label = key.rpartition(separator)
            if previous not in ids or label not in ids:
                raise ModelError(f"the key {brief(key)} in {where} is not a pair of labels")
            found.append((ids[previous], ids[label], checked_number(weight, where)))
    return SparseMatrices(entries, len(ids))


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

    def table(rows: Iterable[tuple[str, Row]]) -> dict[str, float]:
        return {name + end: w for name, row in rows for end, w in zip(suffixes, row) if w}

    attributes = sorted(model.weights)
    states = table((name, model.weights[name]) for name in attributes)
    pairs = table(zip(labels, model.transitions))
    bigrams = {
        key: {labels[p] + suffixes[y]: w for p, y, w in sorted(entries_of(model.bigrams, key)) if w}
        for key in sorted(model.bigrams)
    }
    version = 2 if model.encoding or any(map(is_wapiti, model.templates)) else 1
    if model.search or model.read_as:
        version = 3

    # The NumPy decoder takes int32 or float32 from the first weight, so all must be alike.
    weights = chain(states.values(), pairs.values(), *(t.values() for t in bigrams.values()))
    kind = int if all(w % 1 == 0 and abs(w) < 2**31 for w in weights) else float

    def uniform(sparse: Mapping[str, float]) -> dict[str, float]:
        return dict(zip(sparse, map(kind, sparse.values())))

    extras = {key: getattr(model, key) for key in _EXTRAS}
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
    return _gzip(data) if compress else data


def _gzip(data: bytes) -> bytes:
    import gzip

    buffer = io.BytesIO()
    # gzip.compress would let the platform into the header. Level 9 gains 1% at twice the time.
    with gzip.GzipFile(fileobj=buffer, mode="wb", compresslevel=7, mtime=0) as file:
        file.write(data)
    return buffer.getvalue()
