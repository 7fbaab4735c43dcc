"""A file's bytes, in and out."""

from __future__ import annotations

import io
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, BinaryIO

from .. import limits
from ..errors import ModelError

# ---- Getting a model file's bytes, within the size limit.

_CHUNK = 2**20
_HOLD_BYTES = 64 * 2**20  # past this, compressed data is first measured without being kept
_PIECE = 2**14  # of compressed input; small, since what follows each stream's end is copied
_PICKLE = b"\x80"  # how one starts, from protocol 2
_TRIES = 100  # places that look compressed; chance gives about one in 3 MiB

# No CRF++ model starts like these. It may start with "x", so zlib is known by two bytes.
_MAGIC = {
    "gzip": (b"\x1f\x8b",),
    "zlib": (b"x\x01", b"x\x5e", b"x\x9c", b"x\xda"),
    "bz2": (b"BZh",),
    "xz": (b"\xfd7zXZ\0",),
    "lzma": (b"\x5d\0",),
    "lz4": (b"\x04\x22\x4d\x18",),
}


def too_large() -> ModelError:
    return ModelError(f"the model is past the limit of {limits.MODEL_BYTES >> 20} MiB")


def _limited(chunks: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > limits.MODEL_BYTES:
            raise too_large()
        yield chunk


def read_all(file: BinaryIO | io.BufferedIOBase) -> bytes:
    return b"".join(_limited(iter(lambda: file.read(_CHUNK) or b"", b"")))


def decompressed(data: bytes) -> bytes:
    """What compressed data holds. Other data is returned as it is."""
    kind = _kind(data, 0)
    if kind is None:
        return data
    start, damage = _decompressor(kind)
    try:
        chunks, held = _limited(_expanded(data, start)), io.BytesIO()
        while held.tell() < _HOLD_BYTES and (chunk := next(chunks, b"")):
            held.write(chunk)
        if sum(map(len, chunks)):  # measures the rest, and refuses it if too large
            held.seek(0)
            held.writelines(_limited(_expanded(data, start)))
        return held.getvalue()
    except (damage, EOFError) as error:
        if "usage limit" in str(error):  # lzma has one class for all its errors
            raise ModelError(
                f"the {kind} data asks for more memory than the limit of "
                f"{limits.LZMA_BYTES >> 20} MiB; if it is not damaged, decompress it with `xz -d`"
            ) from None
        raise ModelError(f"damaged {kind} data: {error}") from None


def refuse_compressed_dump(data: bytes) -> None:
    """Refuse a plain pickle that a compressed one follows, since that may hide a CRF."""
    magics = b"|".join(re.escape(magic) for magics in _MAGIC.values() for magic in magics)
    # A pickle ends in a full stop. Arrays can match by chance, so each match is tried.
    for found in islice(re.finditer(rb"\.(?:%s)" % magics, data), _TRIES):
        at = found.start() + 1
        kind = str(_kind(data, at))
        if _holds_pickle(data[at : at + _CHUNK], kind):
            raise _mixed("uncompressed", kind)


def _holds_pickle(data: bytes, kind: str) -> bool:
    try:
        start, damage = _decompressor(kind)
    except ModelError:  # nothing here can tell
        return False
    try:
        return bool(start().decompress(data, 1) == _PICKLE)
    except damage:
        return False


def _kind(data: Any, at: int) -> str | None:
    head = data[at : at + 6]
    return next((kind for kind, magic in _MAGIC.items() if head.startswith(magic)), None)


def _mixed(first: str | None, second: str) -> ModelError:
    return ModelError(
        f"the file mixes {first} and {second} data; give every dump to one file "
        "the same compression, or save the CRF alone"
    )


def _decompressor(kind: str) -> tuple[Callable[[], Any], type[Exception]]:
    """How to start on a stream, and what damage raises."""
    if kind == "lz4":
        raise ModelError(
            "the file is compressed with lz4, which the standard library cannot read; "
            "decompress it with `lz4 -d`, or save it with joblib.dump(..., compress=3)"
        )
    try:
        if kind == "bz2":
            import bz2

            return bz2.BZ2Decompressor, OSError
        if kind in ("xz", "lzma"):
            import lzma

            # The header names a dictionary of up to 4 GiB, which is allocated before any output.
            return lambda: lzma.LZMADecompressor(memlimit=limits.LZMA_BYTES), lzma.LZMAError
        import zlib

        return lambda: zlib.decompressobj(31 if kind == "gzip" else 15), zlib.error
    except ImportError as error:
        raise ModelError(
            f"the file is compressed with {kind}, which this Python cannot read ({error}); "
            "decompress it first"
        ) from None


def _expanded(data: Any, start: Callable[[], Any]) -> Iterator[bytes]:
    """Every stream in turn. bz2.open and lzma.open would pass over a damaged second one."""
    at, stream = 0, None
    while piece := data[at : at + _PIECE]:
        at += len(piece)
        if stream is None:
            if not (piece := piece.lstrip(b"\0")):  # zeros may pad a stream
                continue
            first, kind = _kind(data, 0), _kind(data, at - len(piece))
            if kind != first and (kind or piece.startswith(_PICKLE)):
                raise _mixed(first, kind or "uncompressed")
            stream = start()
        while not stream.eof and (chunk := stream.decompress(piece, _CHUNK)):
            yield chunk
            piece = getattr(stream, "unconsumed_tail", b"")  # bz2 and lzma keep theirs inside
        if stream.eof:
            at, stream = at - len(stream.unused_data), None
    if stream is not None:
        raise EOFError("it is cut short")


# ---- Writing a file whole or not at all.


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only if the block ends without error."""
    name = os.fsdecode(path)
    exists = os.path.exists(name)
    if exists and (descriptor := _descriptor(name)) is not None:
        # Opened by name it would get a position of its own, and others would write over ours.
        with _naming(name), open(descriptor, "wb", closefd=False) as file:
            yield file
        return
    # A pipe, a device or an open stream cannot be replaced. For a folder, `open` says why not.
    is_stream = name.startswith(("/dev/fd/", "/proc/"))
    if is_stream or name.endswith(os.sep) or (exists and not os.path.isfile(name)):
        with _naming(name), open(name, "ab") as file:
            yield file
        return
    if exists:
        os.close(os.open(name, os.O_WRONLY))  # renaming would ignore that it is read-only
    target = os.path.realpath(name)
    draft = os.path.join(os.path.dirname(target), f".purecrf-{os.urandom(6).hex()}.tmp")
    try:
        with _naming(name, draft):
            with _created(draft, name) as file:
                if exists:
                    _copy_access(os.stat(target), draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


@contextmanager
def _naming(name: str, draft: str | None = None) -> Iterator[None]:
    """A failed write names no file, or only the draft, which the user has never heard of."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename in (None, draft):
            raise OSError(error.errno, error.strerror, name) from None
        raise


def _descriptor(name: str) -> int | None:
    """The open file of this process that a name such as /dev/stdout stands for."""
    folder, last = os.path.split(name)
    if folder in ("/dev/fd", "/proc/self/fd") and last.isdecimal():
        return int(last)
    return _descriptor(os.path.join(folder, os.readlink(name))) if os.path.islink(name) else None


def _created(draft: str, name: str) -> BinaryIO:
    try:
        return open(draft, "xb")
    except PermissionError as error:
        cause = f"{error.strerror} (writing {name} needs a new file in this folder)"
        raise PermissionError(error.errno, cause, os.path.dirname(draft)) from None


def _copy_access(old: os.stat_result, draft: str) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # a member may set the group, but only root the owner
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    os.chmod(draft, stat.S_IMODE(old.st_mode))
