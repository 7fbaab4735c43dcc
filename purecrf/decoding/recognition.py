"""Whether items can be what a model reads."""

from __future__ import annotations

from itertools import islice

from ..errors import brief
from ..model import Model
from .plain import features_of

_SEQUENCES_SCREENED = 100
_ITEMS_AT_ONCE = 1000  # all of a long sequence's names would take more memory than decoding it


class Recognition:
    """Whether a model knows any attribute of an input. If not, only transitions would count."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._features = features_of(model)
        self._sequences = 0
        self._stranger: str | None = None
        self._knows_one = False

    def add(self, items: list[object]) -> None:
        """Look at one more sequence, unless enough have been seen."""
        if self.is_settled:
            return
        self._sequences += bool(items)
        for start in range(0, len(items), _ITEMS_AT_ONCE):
            attributes, steps = self._features.attributes(items[start : start + _ITEMS_AT_ONCE])
            names = [name for item in attributes for name, value in item if value]
            self._stranger = self._stranger or next(iter(names), None)
            self._knows_one = any(name in self._model.weights for name in names) or any(
                name in self._model.bigrams for step in steps for name in step
            )
            if self._knows_one:
                return

    @property
    def is_settled(self) -> bool:
        return self._knows_one or self._sequences >= _SEQUENCES_SCREENED

    def complaint(self) -> str | None:
        if self._knows_one or self._stranger is None:
            return None
        from difflib import get_close_matches

        close = get_close_matches(self._stranger[:100], islice(self._model.weights, 5000), 1, 0)
        own = f"it has names such as {brief(close[0])}" if close else "it has no weights for any"
        return (
            f"the model knows none of the input's attributes, such as {brief(self._stranger)}; "
            f"{own}. Is this the right model, with the features that it was trained on?"
        )
