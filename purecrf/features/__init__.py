"""Feature dicts, columns and text go in, and attribute names come out. Knows no weights."""

from __future__ import annotations

from ..model import Model
from .items import Features


def features_of(model: Model) -> Features:
    if not model.templates:
        return Features()
    from .templated import TemplateFeatures

    return TemplateFeatures(model)
