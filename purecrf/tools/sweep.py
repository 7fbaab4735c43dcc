"""Accuracy and size of a model across bit widths and pruning thresholds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..formats.json_model import dump
from ..model import Model
from ..tagger import Tagger
from .evaluate import Labelled, evaluate
from .shrink import shrink

MEASURES = {"tokens": "token accuracy", "chunks": "chunk F1"}  # what a setting can be judged by


class Setting(NamedTuple):
    bits: int | None  # None: as the model is
    threshold: float
    size: int  # bytes, as `convert` writes a .json.gz
    token_accuracy: float
    sentence_accuracy: float
    chunk_f1: float | None  # None unless the labels mark chunks

    @property
    def precision(self) -> str:
        return "full precision" if self.bits is None else f"{self.bits} bits"

    def score(self, measure: str) -> float:
        return (self.chunk_f1 or 0.0) if measure == "chunks" else self.token_accuracy

    def loss(self, baseline: Setting, measure: str) -> float:
        """Percentage points given up."""
        return 100 * (baseline.score(measure) - self.score(measure))


def grid(bits: Sequence[int], thresholds: Sequence[float]) -> list[tuple[int | None, float]]:
    """The settings to try. The first, the model as it is, is the baseline."""
    widths = [None, *sorted(set(bits), reverse=True)]
    return [(width, cut) for cut in sorted({0.0, *thresholds}) for width in widths]


def sweep(
    model: Model,
    data: Sequence[Labelled],
    settings: Sequence[tuple[int | None, float]],
    tagger_for: Callable[[Model], Tagger] = Tagger,
) -> Iterator[Setting]:
    model.check_size()
    model = model.replace(weights=dict(model.weights.items()))  # read a file once, not per setting
    for bits, threshold in settings:
        smaller = shrink(model, threshold or None, bits)
        scores = evaluate(tagger_for(smaller), data)
        size = len(dump(smaller, compress=True))
        accuracies = scores.token_accuracy, scores.sentence_accuracy, scores.chunk_f1
        yield Setting(bits, threshold, size, *accuracies)


def recommend(results: Sequence[Setting], max_loss: float, measure: str) -> Setting:
    """The smallest setting that loses at most `max_loss` points against the first."""
    # A loss of exactly the limit may compute to a hair above it.
    within = [
        result for result in results if round(result.loss(results[0], measure), 9) <= max_loss
    ]
    return min(within, key=lambda result: result.size)
