"""Getting a model file's bytes, within the size limit."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from typing import Any, BinaryIO

from .. import limits
from ..errors import ModelError

_CHUNK = 2**20
_MAP_FROM = 4 * 2**20  # smaller files are read; mapping larger ones keeps start-up flat
_HOLD_BYTES = 64 * 2**20  # past this, a gzip stream is first measured without being kept


def mapped(file: BinaryIO) -> Any:
    """A memory map of a large file, where the platform has them."""
    try:
        if os.fstat(file.fileno()).st_size >= _MAP_FROM:
            import mmap

            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (ImportError, OSError):
        pass
    return None


def too_large() -> ModelError:
    return ModelError(f"the model is past the limit of {limits.MODEL_BYTES >> 20} MiB")


def _chunks(file: BinaryIO | io.BufferedIOBase) -> Iterator[bytes]:
    size = 0
    while chunk := file.read(_CHUNK):
        size += len(chunk)
        if size > limits.MODEL_BYTES:
            raise too_large()
        yield chunk


def read_all(file: BinaryIO | io.BufferedIOBase) -> bytes:
    return b"".join(_chunks(file))


def gunzip(data: bytes) -> bytes:
    import gzip
    import zlib
    from itertools import islice

    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            chunks = _chunks(file)
            held = list(islice(chunks, _HOLD_BYTES // _CHUNK))
            if not sum(map(len, chunks)):  # measures the rest, and refuses it if too large
                return b"".join(held)
            file.seek(0)
            return read_all(file)
    except (OSError, EOFError, zlib.error) as error:
        raise ModelError(f"damaged gzip data: {error}") from None
