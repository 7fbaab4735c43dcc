"""CRFsuite's binary model. Names are indexed on opening; weights are read on demand."""

from __future__ import annotations

import struct
from collections.abc import Container, Iterator
from math import isfinite
from typing import Any

from ..errors import ModelError, brief
from ..model import Model
from ..weights import LazyWeights, Row, check_label_count, checked_labels

HEADER_FIELDS = (
    *("magic", "size", "type", "version", "num_features", "num_labels", "num_attrs"),
    *("off_features", "off_labels", "off_attrs", "off_labelrefs", "off_attrrefs"),
)
STATE, TRANSITION = 0, 1
_HEADER = struct.Struct("<4sI4s9I")
_CHUNK = struct.Struct("<4sII")  # tag, size, count
_STRINGS_START = 2072  # past the header and 256 hash-table pointers
_RECORD = struct.Struct("<II")  # id, length with the NUL
_FEATURE = struct.Struct("<IIId")  # kind, source, target, weight
_COUNT = struct.Struct("<I")


def read(data: bytes, encoding: str) -> Model:
    file = CrfsuiteFile(data, encoding)
    transitions = [file.transition_row(label) for label in range(len(file.labels))]
    return Model(file.labels, file, transitions, origin={"format": "CRFsuite"})


class CrfsuiteFile(LazyWeights[Row]):
    """A checked view of the file, which is also its mapping of attribute -> weights.

    The file's hash tables are never read: a dict of the names is faster, and cannot loop.
    """

    def __init__(self, data: bytes, encoding: str) -> None:
        self.data = data
        self._encoding = encoding
        if len(data) < _HEADER.size:
            raise _cut_short(_HEADER.size, len(data))
        self.header: dict[str, Any] = dict(zip(HEADER_FIELDS, _HEADER.unpack_from(data)))
        header = self.header
        if header["size"] > len(data):
            raise _cut_short(header["size"], len(data))
        if (header["type"], header["version"]) != (b"FOMC", 100):
            kind = f"{brief(header['type'])}, version {header['version']}"
            raise ModelError(f"unknown CRFsuite model type {kind}")
        check_label_count(header["num_labels"])
        self._features_start, self._feature_count = self._chunk("off_features", b"FEAT", 20)
        self.labels = checked_labels(self._strings("off_labels", header["num_labels"]))
        self.label_count = len(self.labels)
        names = self._strings("off_attrs", header["num_attrs"])
        self._ids = dict(zip(names, range(len(names))))
        if len(self._ids) < len(names):
            raise _damaged("an attribute is listed twice")
        self._label_lists = self._offsets("off_labelrefs", b"LFRF", len(self.labels))
        self._attribute_lists = self._offsets("off_attrrefs", b"AFRF", len(names))

    def get(self, name: str, default: Any = None) -> Any:
        source = self._ids.get(name)
        return default if source is None else self._row(self._attribute_lists[source], STATE)

    def __getitem__(self, name: str) -> Row:
        return self._row(self._attribute_lists[self._ids[name]], STATE)

    def __contains__(self, name: object) -> bool:
        return name in self._ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return CrfsuiteFile, (self.data, self._encoding)

    def names(self) -> Container[str]:
        return self._ids

    def packed_row(self, name: str, factor: float, limit: float) -> int | None:
        """It skips the zeros that fill most rows. Anything unusual is left to `self[name]`."""
        offset = self._attribute_lists[self._ids[name]]
        data, start, read = self.data, self._features_start, _FEATURE.unpack_from
        features, labels = self._feature_count, self.label_count
        packed, previous = 0, -1
        try:
            count, first = _RECORD.unpack_from(data, offset)
            if count > labels:
                return None
            listed = (first,) if count == 1 else struct.unpack_from(f"<{count}I", data, offset + 4)
            for number in listed:
                kind, _, label, weight = read(data, start + 20 * number)
                weight *= factor
                if kind or number >= features:
                    return None
                if not (previous < label < labels and abs(weight) < limit):
                    return None
                packed += weight.__round__() << 64 * label  # round() looks the method up slowly
                previous = label
        except struct.error:
            return None
        return packed

    def transition_row(self, previous: int) -> Row:
        return self._row(self._label_lists[previous], TRANSITION)

    def features(self, kind: int) -> Iterator[tuple[str, str, float]]:
        """(source, label, weight) for each STATE or TRANSITION feature, in the file's order."""
        sources = self.labels if kind == TRANSITION else list(self._ids)
        start = self._features_start
        records = self.data[start : start + _FEATURE.size * self._feature_count]
        for own_kind, source, target, weight in _FEATURE.iter_unpack(records):
            if own_kind == kind:
                if source >= len(sources) or target >= len(self.labels):
                    raise _damaged("a feature names an attribute or a label that does not exist")
                yield sources[source], self.labels[target], weight

    def _row(self, offset: int, kind: int) -> Row:
        data, start, labels = self.data, self._features_start, len(self.labels)
        row = [0.0] * labels
        try:
            (count,) = _COUNT.unpack_from(data, offset)
            if count > labels:
                raise _damaged(f"the list at offset {offset} has more features than labels")
            for number in struct.unpack_from(f"<{count}I", data, offset + 4):
                own_kind, _, target, weight = _FEATURE.unpack_from(data, start + 20 * number)
                if number >= self._feature_count or own_kind != kind or not isfinite(weight):
                    raise _damaged(f"feature {number} is missing, misplaced or not finite")
                row[target] += weight
        except (struct.error, IndexError):
            raise _damaged(f"the list at offset {offset} points outside the model") from None
        return row

    def _chunk(self, field: str, tag: bytes, entry_size: int) -> tuple[int, int]:
        """Where a chunk's entries start, and how many there are."""
        offset = self.header[field]
        start = offset + _CHUNK.size
        if start > len(self.data) or self.data[offset : offset + 4] != tag:
            raise _damaged(f"no {tag.decode()} chunk at offset {offset}")
        count: int = _CHUNK.unpack_from(self.data, offset)[2]
        if start + count * entry_size > len(self.data):
            raise _damaged(f"{tag.decode()} claims {count:,} entries, more than the file holds")
        return start, count

    def _offsets(self, field: str, tag: bytes, needed: int) -> tuple[int, ...]:
        start, count = self._chunk(field, tag, 4)
        if count < needed:
            raise _damaged(f"{tag.decode()} has {count:,} entries where {needed:,} are needed")
        return struct.unpack_from(f"<{needed}I", self.data, start)

    def _strings(self, field: str, count: int) -> list[str]:
        data, encoding = self.data, self._encoding
        self._chunk(field, b"CQDB", 0)
        offset = self.header[field]
        end = min(offset + _CHUNK.unpack_from(data, offset)[1], len(data))
        position = offset + _STRINGS_START
        if position + 9 * count > end:
            raise _damaged(f"the header claims {count:,} names, more than their table holds")
        names = []
        try:
            for expected in range(count):
                number, length = _RECORD.unpack_from(data, position)
                start = position + 8
                position = start + length
                if number != expected or not length or position > end:
                    raise _damaged(f"name {expected} of the table at offset {offset} is broken")
                # CRFsuite takes any bytes for a name, so those that are not text are kept too.
                names.append(data[start : position - 1].decode(encoding, "surrogateescape"))
        except (struct.error, UnicodeError):
            raise _damaged(f"the table of names at offset {offset} cannot be read") from None
        return names


def _cut_short(expected: int, actual: int) -> ModelError:
    return ModelError(f"the model is cut short: expected {expected} bytes, found {actual}")


def _damaged(cause: str) -> ModelError:
    return ModelError(f"damaged CRFsuite model: {cause}")
