"""The one-file decoder, core.py, as a copy in another project."""

from __future__ import annotations

from .. import core
from ..errors import ModelError


def is_copy(source: bytes) -> bool:
    """Whether a file is core.py of some version, judged by the licence line at its top."""
    return b" The purecrf authors" in source[:200]


def check_runs(data: bytes) -> None:
    """Refuse a JSON model that core.py would refuse."""
    try:
        core.load(data)
    except ValueError as error:
        raise ModelError(f"the one file cannot run this model: {error}") from None
