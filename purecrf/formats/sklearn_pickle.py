"""The CRFsuite model inside a pickled `sklearn_crfsuite.CRF`, found without unpickling.

joblib puts raw arrays between a pickle's opcodes, and only running it tells their lengths. So the
opcodes are not followed: the file is searched for strings that start as a CRFsuite model does.

The CRF may be anywhere: in a Pipeline, beside arrays, or in one of several dumps to a file, if all
are compressed alike. Copies of one model count as one. A CRF that was given a `model_filename`
holds no model, and is not counted. The file must end as a pickle does, since one that is cut short
may have lost a second CRF; other damage outside the model goes unnoticed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..errors import ModelError
from ..model import Model
from .crfsuite import read as read_crfsuite

_KEY = b"__FILE_RESOURCE_DATA__"
_SMALLEST = 2048  # a model's table of names is larger; this bounds how many a file can hold
# The magic comes first because that is fast to search for. The opcode is behind it.
_MODEL = re.compile(
    rb"""lCRF
    (?: (?<=(?P<line>V)lCRF) | (?<=(?P<quoted>S)['"]lCRF) | (?<=(?P<counted>[BTX])....lCRF) )
    .{4,24}?FOMC  # the model's size, which may be escaped, and its type
    """,
    re.DOTALL | re.VERBOSE,
)


def read(data: bytes, encoding: str) -> Model:
    try:
        models = set(_models(data))
    except ValueError as error:
        raise ModelError(f"damaged pickle: {error}") from None
    if len(models) > 1:
        raise ModelError(f"the pickle holds {len(models)} CRF models; pickle the one you want")
    if not models and b"#mdl#" in data:
        raise ModelError(
            "the pickle holds a Wapiti model; load it with the library that made it, "
            "write the model to a file of its own, and open that"
        )
    if not models and _KEY in data:
        raise ModelError(
            "the CRF's data is not a CRFsuite model; if it is another tool's, write it "
            "to a file of its own, and otherwise this is a damaged pickle"
        )
    if not models:
        raise ModelError(
            "the pickle holds no CRFsuite model; the CRF must be fitted, and if it was "
            "given a model_filename, that file is the model"
        )
    model = read_crfsuite(models.pop(), encoding)
    model.origin["format"] = "CRFsuite, in a pickle"
    return model


def _models(data: bytes) -> Iterator[bytes]:
    if not data[-16:].rstrip().endswith(b"."):  # the part that is lost may have held another CRF
        raise ValueError("it is cut short, or something else follows it")
    at = data.find(_KEY)  # written only once: later CRFs refer back to it
    if at < 0:
        return
    while found := _MODEL.search(data, at):
        model, at = _string(data, found)
        if len(model) < _SMALLEST or at >= len(data):
            raise ValueError("the CRF's model is cut short")
        yield model


def _string(data: bytes, found: re.Match[bytes]) -> tuple[bytes, int]:
    """The bytes, and where they end. Before protocol 3, they are written as Latin-1 text."""
    start = found.start()
    if found["counted"]:
        end = start + int.from_bytes(data[start - 4 : start], "little")
        raw = data[start:end]
        return raw.decode().encode("latin-1") if found["counted"] == b"X" else raw, end
    end = data.find(b"\n", start)
    if end < 0:
        return b"", len(data)
    if found["line"]:
        return data[start:end].decode("raw_unicode_escape").encode("latin-1"), end
    quoted = data[start : end - 1]  # as Python 2 wrote it
    if re.search(rb"\\[^'tnrx]", quoted.replace(rb"\\", b"")):  # the codec would only warn
        raise ValueError("a stray backslash in the CRF's model")
    return quoted.decode("unicode_escape").encode("latin-1"), end
