"""Importing the parts that a vendored copy may have deleted."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import Any

from .errors import MissingPartError

# "purecrf", unless this copy has been renamed. In a zip, Python 3.9 leaves `__package__` as None.
PACKAGE = __name__.rpartition(".")[0]


@cache
def import_part(name: str) -> Any:
    """A module of this package, such as "tools.shrink", or an error naming what is missing."""
    try:
        module = import_module(f"{PACKAGE}.{name}")
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith(f"{PACKAGE}."):
            raise
        raise missing(str(error.name).removeprefix(f"{PACKAGE}.")) from None
    if getattr(module, "__file__", None) is None:  # a folder with nothing left but __pycache__
        raise missing(name)
    return module


def has_part(name: str) -> bool:
    try:
        import_part(name)
    except MissingPartError:
        return False
    return True


def missing(name: str) -> MissingPartError:
    part = name.replace(".", "/") + (".py" if "." in name else "/")
    return MissingPartError(f"this needs {part}, which is missing from this copy of purecrf")
