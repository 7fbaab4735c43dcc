"""Feature templates, such as CRF++'s `U05:%x[-1,0]/%x[0,0]` or Wapiti's `*:cap=%t[0,0,"^\\u"]`.

The first letter tells the dialect: U or B is CRF++, and u, b or * is Wapiti. Both are parsed into
the same form, which is pieces of literal text with a cell of some column between each two.
"""

from __future__ import annotations

from . import core
from .errors import ModelError, brief, raised_as
from .parts import import_part

EVERY_CELL = ("%c", "u%c")  # not a template: each cell of a row is an attribute, perhaps after a u


class Template(core.Template):
    """`pattern % values` is the attribute, where `values` are those of `cells`.

    cells    (row, column) of each. A Wapiti column is a view: one that is made from the input's.
    columns  how many columns the input needs
    """

    def __init__(self, text: str) -> None:
        self.is_wapiti = is_wapiti(text)
        if self.is_wapiti:
            self.is_bigram = text.startswith(("b", "*"))
            self.is_unigram = not text.startswith("b")
            self.literals, self.cells, self.columns = import_part("features.wapiti").parse(text)
            self.pattern = "%s".join(self.literals)
        elif text.startswith(("U", "B")):
            with raised_as(ModelError):
                super().__init__(text)
        else:
            raise ModelError(
                f"template {brief(text)} must start with U or B, or Wapiti's u, b or *"
            )


def is_wapiti(text: str) -> bool:
    return text.startswith(("u", "b", "*")) or text in EVERY_CELL
