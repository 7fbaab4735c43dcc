"""A file's bytes, in and out."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from .. import limits
from ..errors import ModelError

# ---- Getting a model file's bytes, within the size limit.

_MOST_STREAMS = 1000  # one after another in a file; what follows each is copied

# No CRF++ model starts like these. It may start with "x", so zlib is known by two bytes.
_MAGIC = {
    "gzip": (b"\x1f\x8b",),
    "zlib": (b"x\x01", b"x\x5e", b"x\x9c", b"x\xda"),
    "bz2": (b"BZh",),
    "xz": (b"\xfd7zXZ\0",),
    "lzma": (b"\x5d\0",),
}


def read_all(file: BinaryIO) -> bytes:
    data = bytearray()
    while chunk := file.read(2**20):
        data += chunk
        check_size(len(data))
    return bytes(data)


def check_size(size: int) -> None:
    if size > limits.MODEL_BYTES:
        raise ModelError(f"the model is past the limit of {limits.MODEL_BYTES >> 20} MiB")


def decompressed(data: bytes) -> bytes:
    """What compressed data holds. Other data is returned as it is."""
    kind = _compression(data)
    if kind is None:
        return data
    new_stream, damage = _decompressor(kind)
    parts: list[bytes] = []
    size = 0
    # bz2.open and lzma.open would pass over a damaged second stream, and zlib has no `open`.
    try:
        while data := data.lstrip(b"\0"):  # zeros may pad a stream
            stream = new_stream()
            parts.append(stream.decompress(data, limits.MODEL_BYTES + 1 - size))
            check_size(size := size + len(parts[-1]))
            if not stream.eof:
                raise EOFError("it is cut short")
            if len(parts) > _MOST_STREAMS:
                raise ModelError(
                    f"the file has over {_MOST_STREAMS:,} streams; decompress it first"
                )
            data = stream.unused_data
    except (damage, EOFError) as error:
        if "usage limit" in str(error):  # lzma has one class for all its errors
            limit = f"the limit of {limits.LZMA_BYTES >> 20} MiB"
            raise ModelError(f"the {kind} data asks for more memory than {limit}") from None
        where = f" after {size:,} bytes" if size else ""
        raise ModelError(f"damaged {kind} data{where}: {error}") from None
    return b"".join(parts)


def start_of(file: BinaryIO, size: int) -> bytes:
    """Up to `size` bytes of what a file holds, decompressed. Damage leaves none."""
    data = file.read(size)
    kind = _compression(data)
    if kind is None:
        return data
    new_stream, damage = _decompressor(kind)
    try:  # bz2 gives nothing until it has a whole block, of up to 900 KB
        return bytes(new_stream().decompress(data + file.read(2**20), size))
    except damage:
        return b""


def _compression(data: bytes) -> str | None:
    return next((kind for kind, magic in _MAGIC.items() if data.startswith(magic)), None)


def _decompressor(kind: str) -> tuple[Callable[[], Any], type[Exception]]:
    """How to start on a stream, and what damage raises."""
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


# ---- Writing a file whole or not at all.


def gzipped(data: bytes) -> bytes:
    import gzip

    buffer = io.BytesIO()
    # gzip.compress would let the platform into the header. Level 9 gains 1% at twice the time.
    with gzip.GzipFile(fileobj=buffer, mode="wb", compresslevel=7, mtime=0) as file:
        file.write(data)
    return buffer.getvalue()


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
    with suppress(OSError):  # some drives keep no modes
        os.chmod(draft, stat.S_IMODE(old.st_mode))
