"""Tagged output.

To add an output format, write its module and give it a row in ../formats.py. The module has one
class, `Writer`, a subclass of BaseWriter, as words.py shows.
"""

from __future__ import annotations

from importlib import import_module

from ..formats import FORMATS
from .writer import BaseWriter


def writer_class(name: str) -> type[BaseWriter]:
    """It is imported on first use, to keep start-up short."""
    found: type[BaseWriter] = import_module(f".{FORMATS[name].write}", __package__).Writer
    return found
