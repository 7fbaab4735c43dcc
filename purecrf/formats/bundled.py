"""The default model: the one `purecrf bundle` put in, or else the ingredient model."""

from __future__ import annotations

import os
from typing import Any

from ..errors import MissingPartError, ModelError
from ..parts import import_part

INGREDIENTS = "ingredients-en.json.gz"
CHOSEN = "default.model"
CHOSEN_ENCODING = "default.encoding"
CHOSEN_READINGS = "default.readings"
CHOSEN_FUNCTIONS = {"tokenizer": "default.tokenizer", "features": "default.features"}


class _NoModelError(MissingPartError, ModelError):
    """Programs may catch it as either."""


def read_bundled() -> tuple[bytes, str | None]:
    """The default model's bytes and encoding."""
    try:
        return _read(CHOSEN), _read(CHOSEN_ENCODING).decode()
    except OSError:
        return read_ingredient_model(), None


def read_ingredient_model() -> bytes:
    try:
        return _read(INGREDIENTS)
    except OSError:
        raise _NoModelError(
            f"this copy of purecrf has no bundled model of ingredients: data/{INGREDIENTS} is "
            "missing; name another model with -m or load(path)"
        ) from None


def tagger_options() -> dict[str, Any]:
    """The Tagger's `tokenizer`, `features` and `read_as` that `purecrf bundle` was given."""
    functions: dict[str, Any] = {"read_as": read_as} if (read_as := readings()) else {}
    for key, file in CHOSEN_FUNCTIONS.items():
        try:
            functions[key] = name = _read(file).decode()
        except OSError:
            continue
        if ":" in name:
            functions[key] = import_part("cli.functions").NamedFunction(name)
    return functions


def readings() -> dict[str, str]:
    try:
        data = _read(CHOSEN_READINGS)
    except OSError:
        return {}
    import json  # only now: every `tag` comes here, and most need no JSON

    return dict(json.loads(data))


def _read(name: str) -> bytes:
    # The loader reads from a folder or a zip alike, and importlib.resources is slow to import.
    package = os.path.dirname(os.path.dirname(__file__))
    data: bytes = __spec__.loader.get_data(os.path.join(package, "data", name))  # type: ignore[union-attr]
    return data
