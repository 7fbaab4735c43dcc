"""The rules that `install` was given, for the stand-in taggers that are made afterwards."""

from __future__ import annotations

from ..rules import Constraints

constraints: Constraints = None


def constraints_or_installed(own: Constraints) -> Constraints:
    return constraints if own is None else own
