"""Making a model smaller: quantizing and pruning."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain
from math import isfinite
from numbers import Real

from ..core.basics import MASK
from ..errors import InputError, brief
from ..model import Model, check_is_model
from ..weights import DenseRow, SparseMatrices, entries_of

FEWEST_BITS, MOST_BITS = 2, 32
_MILDEST_MASK = -1e9  # a real weight that leaves no room for others, even in 32 bits


def check_bits(bits: object) -> None:
    if type(bits) is not int or not FEWEST_BITS <= bits <= MOST_BITS:
        raise InputError(
            f"the bit width must be a whole number from {FEWEST_BITS} to {MOST_BITS}, "
            f"not {brief(bits)}"
        )


def check_threshold(threshold: object) -> None:
    if not isinstance(threshold, Real) or not 0 <= threshold < float("inf"):  # type: ignore[operator]
        raise InputError(f"the threshold must be a number, 0 or more, not {brief(threshold)}")


def quantize(model: Model, bits: int) -> Model:
    """A model whose weights are whole numbers that fit in `bits` bits, sign included.

    Each is round(real weight * scale), where the scale is (2 ** (bits - 1) - 1) divided by the
    largest absolute real weight. Quantizing a second time also starts from the real weights.

    A real weight of -1e9 or lower is a mask. It stays one, and so does not fit in `bits`.
    """
    check_is_model(model, "quantize")
    check_bits(bits)
    model = model.replace()
    model.check_size()
    before = model.scale
    mask = _MILDEST_MASK * before * 0.999  # scaling and unscaling may have left it a hair higher
    unmasked = (abs(w) for row in _rows(model) for w in row if w and w > mask)
    largest = max(unmasked, default=0) / before
    scale = (2 ** (bits - 1) - 1) / largest if largest else 1.0
    if not (scale and isfinite(scale)):
        raise InputError(f"the largest weight, {largest}, is too extreme to quantize")

    def quantized(weight: float) -> float:
        scaled = weight / before * scale
        return round(scaled) if weight > mask else max(scaled, MASK)

    return _mapped(model, lambda row: [quantized(w) if w else 0 for w in row], scale)


def prune(model: Model, threshold: float) -> Model:
    """A model without the weights whose absolute real value is below `threshold`."""
    check_is_model(model, "prune")
    check_threshold(threshold)
    model = model.replace()
    model.check_size()
    scale = model.scale
    return _mapped(
        model, lambda row: [w if w and abs(w) / scale >= threshold else 0 for w in row], scale
    )


def shrink(model: Model, threshold: float | None, bits: int | None) -> Model:
    """Prune, then quantize; None skips a step."""
    if threshold is not None:
        model = prune(model, threshold)
    return model if bits is None else quantize(model, bits)


def _rows(model: Model) -> Iterator[DenseRow]:
    bigrams = ([w for _, _, w in entries_of(model.bigrams, name)] for name in model.bigrams)
    return chain(model.weights.values(), model.transitions, bigrams)


def _mapped(model: Model, change: Callable[[DenseRow], DenseRow], scale: float) -> Model:
    """The model with every row changed, less the attributes that are left with no weight."""
    weights = ((name, change(row)) for name, row in model.weights.items())
    entries = {}
    for name in model.bigrams:
        before = entries_of(model.bigrams, name)
        after = change([weight for _, _, weight in before])
        if any(after):
            entries[name] = [(p, y, weight) for (p, y, _), weight in zip(before, after) if weight]
    bigrams = SparseMatrices(entries, len(model.labels))
    return model.replace(
        weights={name: row for name, row in weights if any(row)},
        transitions=list(map(change, model.transitions)),
        bigrams=bigrams if isinstance(model.bigrams, SparseMatrices) else dict(bigrams),
        scale=scale,
        # Of the facts about its file, only this one still holds, and `save` needs it.
        origin={key: value for key, value in model.origin.items() if key == "encoding"},
    )
