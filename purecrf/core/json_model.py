"""From a JSON model to weights. It has ingredient-parser's schema, and one more key."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .basics import MAX_SCORE, Pairs, Row, brief, dense, usable

Entries = Sequence[tuple[int, int, float]]  # a sparse Pairs: (p, y, weight)

# The keys under "purecrf". Those on the second line matter only to the package.
OPTIONS = {"version", "templates", "columns", "bigrams", "rules", "search"}
OPTIONS |= {"encoding", "read_as", "tokenizer"}


class Stored(NamedTuple):
    """What a model file holds."""

    labels: list[str]
    weights: dict[str, Row]  # by attribute
    transitions: Pairs
    bigrams: dict[str, Entries]  # what an attribute adds to `transitions`
    scale: float  # stored weight = real weight * scale; 1 unless the model is quantized
    options: dict[str, Any]  # such as "templates" and "rules"


def read_json(data: bytes) -> Stored:
    import json  # here, so that the purecrf package can start without it

    try:
        document = checked(json.loads(data), dict, "the model")
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise ValueError(f"no CRFsuite model, and malformed JSON: {error}") from None
    options = checked(document.get("purecrf", {}), dict, '"purecrf"')
    version = options.get("version", 1)
    if version not in (1, 2, 3):
        raise ValueError(
            f"the model has format version {brief(version)}; upgrade purecrf"
        )
    check_keys(options, OPTIONS, '"purecrf"')

    labels = in_id_order(document.get("labels"), '"labels"')
    names = in_id_order(document.get("attributes"), '"attributes"')
    weights = read_rows(
        document.get("state_features"), names, labels, '"state_features"'
    )
    followers = read_rows(document.get("transitions"), labels, labels, '"transitions"')
    transitions = dense(followers.values(), len(labels))
    bigrams: dict[str, Entries] = {}
    for name, table in checked(options.pop("bigrams", {}), dict, '"bigrams"').items():
        rows = read_rows(table, labels, labels, f"bigram {brief(name)}").values()
        bigrams[name] = [(p, *entry) for p, row in enumerate(rows) for entry in row]

    # "quantization_zero_offset" moves every path's score alike, so it is not needed.
    scale = document.get("quantization_scale")
    if type(scale) not in (int, float) or not 1e-100 < scale < MAX_SCORE:
        found = f'"quantization_scale" is {brief(scale)}'
        raise ValueError(f"{found}, not a usable positive number")
    return Stored(labels, weights, transitions, bigrams, scale, options)


def in_id_order(table: Any, where: str) -> list[str]:
    """The names in a table of {name: id}. An id may be a number or its digits."""
    ids = range(len(checked(table, dict, where)))
    if list(table.values()) == list(ids):
        return list(table)
    names = {str(number): name for name, number in table.items()}
    if names.keys() != set(map(str, ids)):
        last = len(table) - 1
        raise ValueError(
            f"the ids in {where} must run from 0 to {last}, each used once"
        )
    return [names[str(number)] for number in ids]


def read_rows(
    table: Any, names: list[str], labels: list[str], where: str
) -> dict[str, Row]:
    """Turn {name + separator + label: weight} into a row for each of `names`."""
    ids = {label: y for y, label in enumerate(labels)}
    rows: dict[str, Row] = {name: [] for name in names}
    separator = separator_in(next(iter(checked(table, dict, where)), ""), labels)
    for key, weight in table.items():
        name, found, label = key.rpartition(separator)
        if type(weight) not in (int, float) or not weight < MAX_SCORE:
            fault = f"is {brief(weight)}, not a usable number"
        elif not found:
            fault = f"lacks the separator {separator!r}"
        elif label not in ids:
            fault = f"has the unknown label {brief(label)}"
        elif name not in rows:
            fault = f"has the unknown name {brief(name)}"
        else:
            rows[name].append((ids[label], usable(weight)))
            continue
        raise ValueError(f"the key {brief(key)} in {where} {fault}")
    return rows


def separator_in(key: str, labels: list[str]) -> str:
    """ingredient-parser 2.7 joins its keys with "|", and later releases with U+001F."""
    _, found, last = key.rpartition("\x1f")
    if found and (last in labels or "|" not in last):
        return "\x1f"
    return "|"


def checked(value: object, kind: type, where: str) -> Any:
    if isinstance(value, kind):
        return value
    raise ValueError(f"{where} must be of type {kind.__name__}, not {brief(value)}")


def check_keys(table: dict[str, Any], known: set[str], where: str) -> None:
    unknown = [key for key in table if key not in known]
    if unknown:
        raise ValueError(f"{where} has the unknown key {brief(unknown[0])}")
