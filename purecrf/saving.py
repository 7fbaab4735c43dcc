"""`purecrf.save`, which checks the stored rules: the formats layer cannot."""

from __future__ import annotations

import os

from .errors import ModelError, brief
from .model import Model
from .rulesets import resolve


def save(model: Model, path: str | os.PathLike[str], *, separator: str = "\x1f") -> None:
    """Write a model as JSON, gzipped if the name ends in .gz. A failure leaves `path` as it was.

    `separator="|"` writes the keys that ingredient-parser 2.7.0 reads.
    """
    from .files import replacing
    from .formats.json_model import dump

    if not isinstance(model, Model):
        raise ModelError(f"only a Model can be saved, not {brief(model)}")
    resolve(None, model)
    data = dump(model, separator, compress=os.fsdecode(path).lower().endswith(".gz"))
    with replacing(path) as file:
        file.write(data)
