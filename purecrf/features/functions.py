"""A user's functions: calling one, and finding one named as `module:name` or `file.py:name`.

Only the command line and a bundle's own settings name functions. A model file never does.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType
from typing import Any

from ..errors import InputError, brief, unknown
from ..pickles import Recipe, rebuild
from .items import as_sequence

_FOR_ROWS = (
    "the feature function read past the end of a word, so it seems to be written for rows such as "
    "('London', 'NNP'); give it rows, with --whole-rows, tagger.items(rows) or a tokenizer that "
    "returns them. If it is for words, make it cope with short ones"
)


class UserCodeError(InputError):
    """A user's function raised. The first line of the message says what, and the rest where."""

    has_traceback = True


class WantsRowsError(InputError):
    """A feature function was given words, and read past the end of one."""

    has_traceback = True


class FeatureFunction:
    """A user's function from tokens, or their rows, to items; with checks on what it returns.

    It may remember what it has seen, so it is called once for each sequence, and on nothing else.
    """

    def __init__(self, function: Callable[[list[Any]], Iterable[object]]) -> None:
        self._function = function
        self.has_taken_words = False  # as opposed to rows

    def items(self, tokens: list[Any]) -> list[Any]:
        if not tokens:  # few feature functions expect that
            return []
        count, are_words = len(tokens), isinstance(tokens[0], str)
        self.has_taken_words |= are_words
        try:
            items = _listed(self._function(tokens))
        except (IndexError, UserCodeError) as error:
            is_wrapped = isinstance(error, UserCodeError)
            if are_words and _is_past_a_string(error.__cause__ if is_wrapped else error):
                raise WantsRowsError(_FOR_ROWS + (f"\n{error}" if is_wrapped else "")) from error
            raise
        if len(items) != count:
            raise InputError(f"the feature function gave {len(items)} items for {count} tokens")
        return items


def _listed(items: object) -> list[Any]:
    if isinstance(items, (str, dict)) or not isinstance(items, Iterable):
        raise InputError(f"the feature function must return a list of items, not {brief(items)}")
    return as_sequence(items)


def _is_past_a_string(error: BaseException | None) -> bool:
    """As `row[1]` is, of a one-letter word. Reading past a list's end has some other cause."""
    return isinstance(error, IndexError) and "string index" in str(error)


class NamedFunction:
    """Pickles as its name, so that a worker process imports the function for itself."""

    def __init__(self, reference: str) -> None:
        self.reference = reference
        self.place, _, self.name = reference.rpartition(":")
        if not (self.place and self.name):
            raise InputError(f"a function is module:name or file.py:name, not {brief(reference)}")
        self.is_file = self.place.endswith(".py")
        if self.is_file:
            os.stat(self.place)  # a missing file is no fault of the code in it
        try:
            module = _from_file(self.place) if self.is_file else _from_module(self.place)
        except (Exception, SystemExit) as error:
            raise _failure(f"importing {self.place}", error) from error
        self.file: str | None = getattr(module, "__file__", None)
        self._function: Any = module
        for name in self.name.split("."):
            if not hasattr(self._function, name):
                known = [key for key in dir(self._function) if not key.startswith("_")]
                raise InputError(f"{self.place}: {unknown('function', name, known)}")
            self._function = getattr(self._function, name)
        if not callable(self._function):
            raise InputError(f"{reference} is not a function")

    @property
    def local_file(self) -> str | None:
        """The file of a module that is not installed, but was found in the working folder."""
        file, here = self.file, os.path.abspath(self.place.replace(".", os.sep))
        is_local = file and os.path.abspath(file) in (f"{here}.py", f"{here}{os.sep}__init__.py")
        return file if is_local and not self.is_file else None

    def __call__(self, argument: object) -> object:
        try:
            result = self._function(argument)
            return as_sequence(result) if isinstance(result, Iterator) else result
        except Exception as error:
            raise _failure(self.name, error) from error
        except SystemExit as error:
            if error.code:
                raise
            raise _failure(self.name, error) from error  # or half a run would look like success

    def __reduce__(self) -> tuple[object, Recipe]:
        return rebuild, ("named function", self.reference)


def _from_module(name: str) -> ModuleType:
    package = __name__.removesuffix(".features.functions")  # a copy may have any name
    with suppress(ImportError):  # only a bundle has it; it makes the packed modules importable
        import_module(".data.own", package)
    if not name.startswith(".") and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # as `python -m purecrf` has it, however we were started
    return import_module(name, package)  # a bundle's own are relative


@cache
def _from_file(path: str) -> ModuleType:
    # A name of its own, so that a file called json.py does not replace the real module.
    name = f"purecrf_user_{len(sys.modules)}"
    spec: Any = spec_from_file_location(name, path)
    sys.modules[name] = module = module_from_spec(spec)
    sys.path.append(os.path.dirname(os.path.abspath(path)))  # it may import the files beside it
    spec.loader.exec_module(module)
    return module


def _failure(what: str, error: BaseException) -> InputError:
    from traceback import TracebackException

    report = TracebackException.from_exception(error)
    ours = (_failure.__code__.co_filename, "<frozen importlib", import_module.__code__.co_filename)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    lines = "".join(report.format()).rstrip()
    return UserCodeError(f"{what} raised {type(error).__name__}\n{lines}")
