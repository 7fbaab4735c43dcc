"""Bytes in, Model out, and back. One module per format, imported when it is needed."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, BinaryIO, Union

from .. import limits
from ..errors import ModelError, brief
from ..model import Model

if TYPE_CHECKING:
    Source = Union[str, os.PathLike[str], bytes, bytearray, memoryview, BinaryIO, None]

_CHUNK = 2**20
_MAP_FROM = 4 * 2**20  # smaller files are read; mapping larger ones keeps start-up flat
_HOLD_BYTES = 64 * 2**20  # a gzip stream past this is measured before any more is kept


def load(source: Source = None, *, encoding: str | None = None) -> Model:
    """Open a model from a path, bytes or a binary file; with no argument, the bundled one.

    The content decides the format. `encoding` is that of the names in a CRF++ or
    CRFsuite model, which those formats do not record; the default is UTF-8.
    """
    if source is None:
        from .bundled import read_bundled

        return parse(*read_bundled())
    if isinstance(source, (bytes, bytearray, memoryview)):
        return parse(bytes(source), encoding)
    if isinstance(source, (str, os.PathLike)):
        if "\0" in os.fsdecode(source):
            raise ModelError(f"{brief(source)} is not a file name")
        try:
            with open(source, "rb") as file:
                return parse(_mapped(file) or _read_all(file), encoding)
        except ModelError as error:
            raise ModelError(f"{os.fsdecode(source)}: {error}") from None
    if not hasattr(source, "read") or not isinstance(source.read(0), bytes):
        raise ModelError(f"a model is a path, bytes or a file in binary mode, not {brief(source)}")
    return parse(_read_all(source), encoding)


def parse(data: Any, encoding: str | None) -> Model:
    """The model in `data`, which is bytes or a memory map."""
    encoding = _checked_encoding(encoding or "utf-8")
    model = _read_any(_gunzip(data) if data[:2] == b"\x1f\x8b" else data, encoding)
    model.origin["encoding"] = encoding
    return model


def _read_any(data: Any, encoding: str) -> Model:
    head = data[:4]
    # A CRF++ file has no magic, but opens with a version from 100 to 199 in either byte order.
    if len(head) == 4 and any(100 <= int.from_bytes(h, "big") < 200 for h in (head, head[::-1])):
        from .crfpp import read_binary

        return read_binary(data, encoding)
    if head == b"lCRF":
        from .crfsuite import read

        return read(data[:], encoding)
    if len(data) > limits.MODEL_BYTES:
        raise _too_large()
    data = data[:]
    start = data[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"version:"):
        from .crfpp_text import read_text

        return read_text(data, encoding)
    if start.startswith((b"{", b"[", b"\xff\xfe", b"\xfe\xff")):
        from .json_model import read_json

        return read_json(data)
    if start.startswith(b"\x80") or b"__FILE_RESOURCE_DATA__" in data:
        from .sklearn_pickle import read_pickle

        return read_pickle(data, encoding)
    raise ModelError(
        f"not a JSON, CRFsuite, CRF++ or sklearn-crfsuite model; it starts {brief(data[:24])}"
        if data
        else "the model file is empty"
    )


def keeps_ascii(encoding: str) -> bool:
    """Whether C tools can read text in this encoding; UTF-16, for one, they cannot."""
    return b"U0: \n".decode(encoding, "replace") == "U0: \n"


def _checked_encoding(encoding: str) -> str:
    import codecs

    try:
        if keeps_ascii(encoding):
            return codecs.lookup(encoding).name.removesuffix("-sig")
    except (LookupError, TypeError, ValueError):
        raise ModelError(f"unknown model encoding {brief(encoding)}") from None
    raise ModelError(f"a model cannot be in {encoding}, which is not a superset of ASCII")


def _mapped(file: BinaryIO) -> Any:
    """A memory map of a large file, where the platform has them."""
    try:
        if os.fstat(file.fileno()).st_size >= _MAP_FROM:
            import mmap

            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (ImportError, OSError):
        pass
    return None


def _too_large() -> ModelError:
    return ModelError(f"the model is past the limit of {limits.MODEL_BYTES >> 20} MiB")


def _chunks(file: BinaryIO | io.BufferedIOBase) -> Iterator[bytes]:
    size = 0
    while chunk := file.read(_CHUNK):
        size += len(chunk)
        if size > limits.MODEL_BYTES:
            raise _too_large()
        yield chunk


def _read_all(file: BinaryIO | io.BufferedIOBase) -> bytes:
    return b"".join(_chunks(file))


def _gunzip(data: bytes) -> bytes:
    import gzip
    import zlib
    from itertools import islice

    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            chunks = _chunks(file)
            held = list(islice(chunks, _HOLD_BYTES // _CHUNK))
            if not sum(map(len, chunks)):  # a bomb is refused here, having cost no memory
                return b"".join(held)
            file.seek(0)
            return _read_all(file)
    except (OSError, EOFError, zlib.error) as error:
        raise ModelError(f"damaged gzip data: {error}") from None
