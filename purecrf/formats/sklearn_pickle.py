"""The CRFsuite model inside a pickled `sklearn_crfsuite.CRF`, found without unpickling."""

from __future__ import annotations

import codecs
import io
import pickletools
import warnings
from collections.abc import Iterator
from typing import Any

from ..errors import ModelError
from ..model import Model
from .crfsuite import read as read_crfsuite

_KEY = "__FILE_RESOURCE_DATA__"
_OPCODES = {opcode.code.encode("latin-1"): opcode for opcode in pickletools.opcodes}


def read(data: bytes, encoding: str) -> Model:
    models: set[bytes] = set()
    past_key = False
    damage = None
    try:
        for value in _arguments(data):
            if not past_key:
                past_key = value == _KEY
            elif isinstance(value, (str, bytes)) and value[:4] in ("lCRF", b"lCRF"):
                # Before protocol 3, bytes are written as the Latin-1 text with their values.
                models.add(value.encode("latin-1") if isinstance(value, str) else value)
    except (ValueError, OverflowError) as error:
        # Harmless after the model: joblib puts raw arrays between opcodes.
        damage = str(error)[:200]
    if len(models) > 1:
        raise ModelError(f"the pickle holds {len(models)} CRF models; pickle the one you want")
    if not models:
        raise ModelError(
            f"damaged pickle, or a joblib file with arrays before the CRF: {damage}"
            if damage
            else "the pickle holds no CRFsuite model; the CRF must be fitted, and if it was "
            "given a model_filename, that file is the model"
        )
    model = read_crfsuite(models.pop(), encoding)
    model.origin["format"] = "CRFsuite, in a pickle"
    return model


def _arguments(data: bytes) -> Iterator[Any]:
    """Each opcode's argument. pickletools.genops would stop at Python 2's 8-bit strings."""
    stream = io.BytesIO(data)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a stray backslash in damaged text
        while (code := stream.read(1)) != b".":
            if code not in _OPCODES:
                raise ValueError(f"no opcode at byte {stream.tell()}")
            argument = _OPCODES[code].arg
            if code == b"S":
                yield codecs.decode(stream.readline()[1:-2], "unicode_escape")
            elif argument:
                yield argument.reader(stream)
