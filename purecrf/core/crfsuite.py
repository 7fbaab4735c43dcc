"""CRFsuite's models."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from .basics import (
    MAX_SCORE,
    Row,
    dense,
)
from .json_model import Stored

# ---- Files to weights


def read_crfsuite(data: bytes, encoding: str = "utf-8") -> Stored:
    """CRFsuite's binary model. Its indexes are not needed: the names and weights lie in order."""

    def chunk(start: int, tag: bytes) -> bytes:
        size = int.from_bytes(data[start + 4 : start + 8], "little")
        if not data.startswith(tag, start) or start + size > len(data):
            raise ValueError(f"no whole {tag.decode()} chunk at offset {start}")
        return data[start : start + size]

    def names(table: bytes, count: int) -> Iterator[str]:
        end = 2072  # of the table's header. Each record is an id, a length, a name and a NUL.
        for expected in range(count):
            number, length = struct.unpack_from("<II", table, end)
            start, end = end + 8, end + 8 + length
            if number != expected or not length or table[end - 1]:
                raise ValueError(f"name {expected} of {count:,} is broken")
            yield table[start : end - 1].decode(encoding, "surrogateescape")

    try:
        size, form, label_count, attribute_count = struct.unpack_from(
            "<4xI8s4xII", data
        )
        features_at, labels_at, names_at = struct.unpack_from("<III", data, 28)
        if size > len(data):
            raise ValueError(
                f"it is cut short: expected {size} bytes, found {len(data)}"
            )
        if form != b"FOMCd\0\0\0":  # a first-order chain, in version 100 of the format
            raise ValueError(f"its type and version are unknown: {form!r}")
        labels = list(names(chunk(labels_at, b"CQDB"), label_count))
        weights: dict[str, Row] = {
            a: [] for a in names(chunk(names_at, b"CQDB"), attribute_count)
        }
        features = chunk(features_at, b"FEAT")
        counts = len(set(labels)), len(weights), (len(features) - 12) / 20
        if counts != (
            label_count,
            attribute_count,
            *struct.unpack_from("<I", features, 8),
        ):
            raise ValueError("a name is listed twice, or the weights are miscounted")
        followers: list[Row] = [[] for _ in labels]
        rows = list(weights.values()), followers
        for kind, source, y, weight in struct.iter_unpack("<IIId", features[12:]):
            if (
                kind < 2
            ):  # 0 is an attribute's weight, and 1 a transition. CRFsuite ignores others.
                if y >= label_count or not -MAX_SCORE < weight < MAX_SCORE:
                    raise ValueError(
                        f"name {source} has the unusable weight {weight} for id {y}"
                    )
                rows[kind][source].append((y, weight))
    except (struct.error, IndexError):
        raise ValueError(
            "damaged CRFsuite model: it is cut short, or points astray"
        ) from None
    except ValueError as error:
        raise ValueError(f"damaged CRFsuite model: {error}") from None
    return Stored(labels, weights, list(dense(followers, label_count)), {}, 1.0, {})
