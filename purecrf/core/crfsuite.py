"""From a CRFsuite file to weights.

The file has a header, then chunks: the weights, the labels' names, the attributes'
names, and indexes. The indexes are not needed, since all the rest lies in order.
"""

from __future__ import annotations

import struct

from .basics import Pairs, Row, dense, usable


def read_crfsuite(
    data: bytes, encoding: str = "utf-8"
) -> tuple[list[str], dict[str, Row], Pairs]:
    """The labels, each attribute's weights, and the transitions."""
    try:
        size, form, label_count, name_count = struct.unpack_from("<4xI4s8xII", data)
        features_at, labels_at, names_at = struct.unpack_from("<III", data, 28)
        if size > len(data):
            cause = f"expected {size} bytes, found {len(data)}"
            raise ValueError(f"it is cut short: {cause}")
        if form != b"FOMC":  # a first-order Markov chain
            raise ValueError(f"its type is unknown: {form!r}")
        labels = read_names(chunk(data, labels_at, b"CQDB"), label_count, encoding)
        names = read_names(chunk(data, names_at, b"CQDB"), name_count, encoding)
        features = chunk(data, features_at, b"FEAT")
        rows, followers = read_features(features, names, labels)
    except (struct.error, IndexError):
        cause = "it is cut short, or points astray"
        raise ValueError(f"damaged CRFsuite model: {cause}") from None
    except ValueError as error:
        raise ValueError(f"damaged CRFsuite model: {error}") from None
    return labels, dict(zip(names, rows)), dense(followers, label_count)


def chunk(data: bytes, start: int, tag: bytes) -> bytes:
    """A chunk opens with its tag and its size."""
    rest = data[start:]
    size = int.from_bytes(rest[4:8], "little")
    if not rest.startswith(tag) or size > len(rest):
        raise ValueError(f"no whole {tag.decode()} chunk at offset {start}")
    return rest[:size]


def read_names(table: bytes, count: int, encoding: str) -> list[str]:
    """After 2,072 bytes of header, a record is an id, a length, a name and a NUL."""
    names = []
    record = 2072
    for expected in range(count):
        number, length = struct.unpack_from("<II", table, record)
        start = record + 8
        end = start + length - 1
        if number != expected or not length or table[end] != 0:
            raise ValueError(f"name {expected} of {count:,} is broken")
        names.append(table[start:end].decode(encoding, "surrogateescape"))
        record = end + 1
    if len(set(names)) < count:
        raise ValueError("a name is listed twice")
    return names


def read_features(
    table: bytes, names: list[str], labels: list[str]
) -> tuple[list[Row], list[Row]]:
    """A row of weights for each attribute, and one of transitions for each label."""
    (count,) = struct.unpack_from("<I", table, 8)
    if len(table) != 12 + 20 * count:
        raise ValueError("the weights are miscounted")
    rows: list[Row] = [[] for _ in names]
    followers: list[Row] = [[] for _ in labels]
    for kind, source, y, weight in struct.iter_unpack("<IIId", table[12:]):
        if kind > 1:  # CRFsuite ignores these too
            continue
        if y >= len(labels):
            raise ValueError(f"it has an unusable weight, for the unknown label {y}")
        row = rows[source] if kind == 0 else followers[source]
        row.append((y, usable(weight)))
    return rows, followers
