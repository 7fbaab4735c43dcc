"""From a path to a model's bytes."""

from __future__ import annotations

import os

MAX_MODEL_BYTES = 512 * 2**20  # after decompression


def read_file(path: str) -> bytes:
    """The path may lead into a zip, as it does when a library is imported from one."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        import zipfile  # it is slow to import, and seldom needed

        archive = os.path.abspath(path)
        while not os.path.exists(archive) and archive != os.path.dirname(archive):
            archive = os.path.dirname(archive)
        if not zipfile.is_zipfile(archive):
            raise
    name = os.path.relpath(path, archive).replace(os.sep, "/")
    try:
        with zipfile.ZipFile(archive) as files:
            if files.getinfo(name).file_size > MAX_MODEL_BYTES:
                raise ValueError(f"it is past the limit of {MAX_MODEL_BYTES >> 20} MiB")
            return files.read(name)
    except KeyError:
        raise FileNotFoundError(2, "No such file in the zip", path) from None
    except Exception as error:  # each kind of compression has errors of its own
        raise ValueError(f"cannot read {name} in {archive}: {error}") from error
