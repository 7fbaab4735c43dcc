"""JSON models."""

from __future__ import annotations

from typing import Any, NamedTuple

from .basics import (
    MAX_SCORE,
    Entries,
    Pairs,
    Row,
    brief,
    dense,
)


class Stored(NamedTuple):
    """What a model file holds."""

    labels: list[str]  # a label's id is its place in this list
    weights: dict[str, Row]  # by attribute
    transitions: Pairs
    bigrams: dict[
        str, Entries
    ]  # what an attribute adds to `transitions` where it occurs
    scale: float  # stored weight = real weight * scale; 1 unless the model is quantized
    options: dict[str, Any]  # such as "templates" and "rules"


def read_json(data: bytes) -> Stored:
    """ingredient-parser's schema, with options under the key "purecrf"."""
    import json

    try:
        document = checked(json.loads(data), dict, "the model")
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise ValueError(f"no CRFsuite model, and malformed JSON: {error}") from None
    options = checked(document.get("purecrf", {}), dict, '"purecrf"')
    if (version := options.get("version", 1)) not in (1, 2, 3):
        raise ValueError(
            f"the model has format version {brief(version)}; upgrade purecrf"
        )
    used = {"bigrams", "columns", "rules", "search", "templates", "version"}
    for key in (
        options.keys() - used - {"encoding", "read_as", "tokenizer"}
    ):  # for the package
        raise ValueError(f'"purecrf" has the unknown key {brief(key)}')
    labels = in_id_order(document.get("labels"), '"labels"')
    names = in_id_order(document.get("attributes"), '"attributes"')
    weights = read_rows(
        document.get("state_features"), names, labels, '"state_features"'
    )
    followers = read_rows(document.get("transitions"), labels, labels, '"transitions"')
    transitions = list(dense(followers.values(), len(labels)))
    bigrams: dict[str, Entries] = {}
    for name, table in checked(options.pop("bigrams", {}), dict, '"bigrams"').items():
        rows = read_rows(table, labels, labels, f"bigram {brief(name)}").values()
        bigrams[name] = [
            (p, y, weight) for p, row in enumerate(rows) for y, weight in row
        ]
    # "quantization_zero_offset" moves every path's score alike, so it changes no answer.
    scale = document.get("quantization_scale")
    if type(scale) not in (int, float) or not 1e-100 < scale < MAX_SCORE:
        raise ValueError(
            f'"quantization_scale" is {brief(scale)}, not a usable positive number'
        )
    return Stored(labels, weights, transitions, bigrams, scale, options)


def in_id_order(table: Any, where: str) -> list[str]:
    """The names in a table of {name: id}."""
    if list(checked(table, dict, where).values()) == list(range(len(table))):
        return list(table)
    names = {str(i): name for name, i in table.items()}
    if names.keys() != set(map(str, range(len(table)))):
        raise ValueError(
            f"the ids in {where} must run from 0 to {len(table) - 1}, each used once"
        )
    return [names[str(i)] for i in range(len(table))]


def read_rows(
    table: Any, names: list[str], labels: list[str], where: str
) -> dict[str, Row]:
    """Turn {name + separator + label: weight} into a row for each of `names`."""
    ids = {label: y for y, label in enumerate(labels)}
    rows: dict[str, Row] = {name: [] for name in names}
    # ingredient-parser 2.7 joins its keys with "|", and later releases with U+001F.
    _, found, last = next(iter(checked(table, dict, where)), "").rpartition("\x1f")
    separator = "\x1f" if found and (last in ids or "|" not in last) else "|"
    for key, weight in table.items():
        name, found, label = key.rpartition(separator)
        if type(weight) not in (int, float) or not abs(weight) < MAX_SCORE:
            raise ValueError(
                f"{brief(key)} in {where} is {brief(weight)}, not a usable number"
            )
        if not found or label not in ids or (row := rows.get(name)) is None:
            unknown = (
                f"label {brief(label)}" if label not in ids else f"name {brief(name)}"
            )
            cause = (
                f"has the unknown {unknown}"
                if found
                else f"lacks the separator {separator!r}"
            )
            raise ValueError(f"the key {brief(key)} in {where} {cause}")
        row.append((ids[label], weight))
    return rows


def checked(value: object, kind: type, where: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{where} must be of type {kind.__name__}, not {brief(value)}")
    return value
