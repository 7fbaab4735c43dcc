"""The files beside the code: the ingredient model, and what `purecrf bundle` packed."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable
from typing import Any, BinaryIO, cast

from ..errors import ModelError
from ..model import Model, TextFunctions
from .files import read_all

FIRST_LINE = b"#!/usr/bin/env python3\n"  # of a bundle, before its zip archive
FOLDER = "purecrf/data/"  # in that archive
INGREDIENTS = "ingredients-en.json.gz"
MODEL = "default.model"
ENCODING = "default.encoding"
READINGS = "default.readings"
TOKENIZER = "default.tokenizer"  # a built-in one's name, or module:function
FEATURES = "default.features"
WHOLE_ROWS = "default.whole-rows"

Files = Callable[[str], "bytes | None"]  # a name in FOLDER -> that file's content, if it is there
ModelParser = Callable[[bytes, "str | None"], Model]


def own_model(parse: ModelParser) -> Model:
    """This copy's default model, with the functions that were packed with it."""
    if _own_file(MODEL) is None:
        _refuse_hidden_bundle()
    model = _model(_own_file, parse)
    tokenizer, features = _text(_own_file, TOKENIZER), _text(_own_file, FEATURES)
    if tokenizer and ":" not in tokenizer:
        model.tokenizer = tokenizer
    whole_rows = _own_file(WHOLE_ROWS) is not None
    model.functions = TextFunctions(_function(tokenizer), _function(features), whole_rows)
    return model


def own_model_files() -> list[str]:
    """Where that model may lie: in this copy's folder, or else in the bundle that holds it."""
    package = os.path.dirname(os.path.dirname(__file__))
    return [os.path.join(package, "data", INGREDIENTS), os.path.dirname(package)]


def _function(reference: str) -> Callable[[Any], Any] | None:
    if ":" not in reference:
        return None
    from ..features.functions import NamedFunction

    return NamedFunction(reference)


def model_in_bundle(data: bytes, parse: ModelParser) -> Model:
    """Another bundle's model. None of its code is run, so its functions stay behind."""
    import zipfile
    import zlib

    def file(name: str) -> bytes | None:
        if FOLDER + name not in archive.namelist():
            return None
        with archive.open(FOLDER + name) as entry:
            return read_all(cast(BinaryIO, entry))

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        model = _model(file, parse)
        tokenizer, features = _text(file, TOKENIZER), _text(file, FEATURES)
    except ModelError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise ModelError(f"damaged bundle: {error}") from None
    model.origin.update(in_bundle=True, had_functions=":" in tokenizer + features)
    if tokenizer or features:  # the model reads a tokenizer's output only where no function did
        model.tokenizer = None if ":" in tokenizer or features else tokenizer
    return model


def read_ingredient_model() -> bytes:
    return _ingredient_model(_own_file)


def _ingredient_model(files: Files) -> bytes:
    if (data := files(INGREDIENTS)) is None:
        raise ModelError(
            f"this copy of purecrf has no bundled model of ingredients, data/{INGREDIENTS}; "
            "name a model with -m or load(path)"
        )
    return data


def _model(files: Files, parse: ModelParser) -> Model:
    model = parse(files(MODEL) or _ingredient_model(files), _text(files, ENCODING) or None)
    if readings := _text(files, READINGS):
        import json  # only now: every `tag` comes here, and most need no JSON

        model = model.replace(read_as=json.loads(readings))
    return model


def _text(files: Files, name: str) -> str:
    return (files(name) or b"").decode()


def _own_file(name: str) -> bytes | None:
    # The loader reads from a folder or a zip alike, and importlib.resources is slow to import.
    package = os.path.dirname(os.path.dirname(__file__))
    try:
        data: bytes = __spec__.loader.get_data(os.path.join(package, "data", name))  # type: ignore[union-attr]
    except OSError:
        return None
    return data


def _refuse_hidden_bundle() -> None:
    """Whoever puts a bundle on the path wants its model, and not the ingredient model."""
    from zipimport import zipimporter

    for path in filter(os.path.isfile, sys.path if __name__.startswith("purecrf.") else ()):
        try:
            zipimporter(path).get_data(os.path.join(path, *FOLDER.split("/"), MODEL))
        except (ImportError, OSError):
            continue
        raise ModelError(
            f"the bundle {path} is on sys.path, but purecrf was imported from "
            f"{os.path.dirname(os.path.dirname(__file__))}, which lacks its model; put the bundle "
            f"first, before importing purecrf, or open its model with load({path!r})"
        )
