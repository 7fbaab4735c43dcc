"""The ingredient model, opened without parsing its weights, since one line needs few of them.

This skips the checks on those weights, so it is done only for the very file that we ship, which
a test reads both ways. `json_model.dump` wrote it, with the weights sorted by attribute.
"""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from ..formats import parse
from ..formats.files import decompressed
from ..model import Model
from ..weights import DenseRow, LazyWeights

SHIPPED = bytes.fromhex("bff3a58e4a092000")  # how its gzip ends: the content's CRC and length
_PAGE = 2048  # bytes between the names that are indexed
_SEARCHES = 4000  # these take a third as long as parsing everything, which then makes rows cheap
_SEPARATOR = rb"\u001f"


def quickly_opened(data: bytes, encoding: str | None = None) -> Model:
    """A model for a caller who only looks rows up, and may need few of them."""
    return view(data) or parse(data, encoding)


def view(packed: bytes) -> Model | None:
    """The model with read-only weights, or None if this is any other file."""
    if not (packed.startswith(b"\x1f\x8b") and packed.endswith(SHIPPED)):
        return None
    data = decompressed(packed)  # which verifies that ending
    labels = data.index(b'"labels":{')
    start = data.index(b"{", data.index(b'"state_features":', labels)) + 1
    end = data.rindex(b'},"transitions":')
    model = parse(b'{"attributes":{},' + data[labels:start] + data[end:], None)
    model.weights = _Searched(data, b"," + data[start:end], model.labels)
    return model


class _Searched(LazyWeights[DenseRow]):
    """Finds rows in `text`, which has ,"<name><separator><label>":<integer> for each weight."""

    def __init__(self, data: bytes, text: bytes, labels: list[str]) -> None:
        self.label_count = len(labels)
        self._data = data
        self._text = text
        self._ids = {label.encode(): i for i, label in enumerate(labels)}
        self._searches_left = _SEARCHES
        starts = [text.index(b',"', at) for at in range(0, len(text) - _PAGE, _PAGE)]
        names = (text[at + 1 : text.index(_SEPARATOR, at)] for at in starts[1:])
        self.some_names = json.loads(b'[%s"]' % b'",'.join(names))  # the first of each later page
        self._bounds = [*starts, len(text)]

    @cached_property
    def _rows(self) -> Mapping[str, DenseRow]:
        return parse(self._data, None).weights

    def get(self, name: str, default: Any = None) -> Any:
        if self._searches_left <= 0:
            return self._rows.get(name, default)
        self._searches_left -= 1
        start = self._bounds[bisect_left(self.some_names, name)]
        end = self._bounds[bisect_right(self.some_names, name) + 1]
        opening = b"," + json.dumps(name).encode()[:-1] + _SEPARATOR
        _, *entries = self._text[start:end].split(opening)
        row: DenseRow = [0] * self.label_count
        for entry in entries:
            label, _, rest = entry.partition(b'":')
            row[self._ids[label]] = int(rest.partition(b",")[0])
        return row if entries else default

    def __getitem__(self, name: str) -> DenseRow:
        return self._rows[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
