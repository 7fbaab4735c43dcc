"""Writing a file whole or not at all."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO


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
