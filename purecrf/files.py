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
    exists = os.path.exists(path)
    name = os.fsdecode(path)
    # A pipe, a device or an open stream cannot be replaced. For a folder, `open` says why not.
    is_stream = name.startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/"))
    if is_stream or name.endswith(os.sep) or (exists and not os.path.isfile(path)):
        with open(path, "ab") as file:
            yield file
        return
    target = os.path.realpath(name)
    draft = os.path.join(os.path.dirname(target), f".purecrf-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if exists:
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and error.errno and error.filename in (None, draft):
            raise OSError(error.errno, error.strerror, name) from None
        raise
