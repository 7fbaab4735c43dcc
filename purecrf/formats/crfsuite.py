"""CRFsuite's binary model, which core.py reads."""

from __future__ import annotations

import struct
from typing import Any

from ..core import read_crfsuite
from ..errors import ModelError, raised_as
from ..model import Model
from ..pickles import Recipe
from ..weights import SparseRows

_HEADER = struct.Struct("<4sI4s9I")
_HEADER_FIELDS = """magic size type version num_features num_labels num_attrs
    off_features off_labels off_attrs off_labelrefs off_attrrefs""".split()


def read(data: bytes, encoding: str) -> Model:
    file = CrfsuiteFile(data, encoding)
    return Model(file.labels, file, file.transitions, origin={"format": "CRFsuite"})


class CrfsuiteFile(SparseRows):
    """A file's weights. It keeps the bytes, which are the smallest form to pickle or to bundle."""

    def __init__(self, data: bytes, encoding: str) -> None:
        if data[20:24] == bytes(4):  # the header's count of labels
            raise ModelError("the model has no labels: it was trained on nothing")
        with raised_as(ModelError):
            stored = read_crfsuite(data, encoding)
        super().__init__(stored.weights, len(stored.labels))
        self.labels, self.transitions = stored.labels, stored.transitions
        self.header: dict[str, Any] = dict(zip(_HEADER_FIELDS, _HEADER.unpack_from(data)))
        self.data = data[: self.header["size"]]
        self._encoding = encoding

    def recipe(self) -> Recipe:
        return "crfsuite file", self.data, self._encoding
