"""Accuracy and size of a model across bit widths and pruning thresholds, and their plot."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from html import escape
from math import ceil, floor, log10
from typing import NamedTuple

from ..formats.json_model import dump
from ..model import Model
from ..tagger import Tagger
from .evaluate import Labelled, evaluate_unscreened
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
        scores = evaluate_unscreened(tagger_for(smaller), data)  # pruning may leave it no key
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


# The plot, as SVG

_WIDTH, _HEIGHT = 760, 480
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 580, 70, 420
# Okabe and Ito's colours stay apart for most colour-blind readers; shapes do without colour.
_COLOURS = ("#000000", "#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00")
_DASHES = ("none", "7 3", "2 3", "9 3 2 3")
_SHAPES = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0 -8 0",
    "m-4 -4h8v8h-8z",
    "m0 -5l5 9h-10z",
    "m0 -6l5 6l-5 6l-5 -6z",
    "m0 5l5 -9h-10z",
    "m-5 -2h3v-3h4v3h3v4h-3v3h-4v-3h-3z",
)


def plot(results: Sequence[Setting], chosen: Setting, title: str, measure: str) -> str:
    """One line per precision, and one marker shape per pruning threshold."""
    sizes = [result.size / 1000 for result in results]
    is_log = max(sizes) > 30 * min(sizes)
    x, x_ticks = _log_axis(sizes) if is_log else _axis([0, *sizes], _LEFT, _RIGHT)
    y, y_ticks = _axis([100 * result.score(measure) for result in results], _BOTTOM, _TOP)
    title_size = min(16, 1200 // max(len(title), 1))  # a long one shrinks to fit
    title = escape("".join(c if c.isprintable() else "?" for c in title))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        f'width="{_WIDTH}" height="{_HEIGHT}" font-family="sans-serif" font-size="13">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{_LEFT}" y="28" font-size="{title_size}">{title}</text>',
        _text(_LEFT, 50, _recommendation(chosen, results[0], measure), "start"),
        _text(
            (_LEFT + _RIGHT) / 2,
            _BOTTOM + 44,
            f"gzipped size (KB{', log scale' * is_log})",
            "middle",
        ),
        f'<g transform="rotate(-90)">{_text(-225, 18, f"{MEASURES[measure]} (%)", "middle")}</g>',
    ]
    for tick in x_ticks:
        parts.append(f'<path d="M{x(tick):.1f} {_TOP}V{_BOTTOM}" stroke="#ddd"/>')
        parts.append(_text(x(tick), _BOTTOM + 20, f"{tick:,g}", "middle"))
    for tick in y_ticks:
        parts.append(f'<path d="M{_LEFT} {y(tick):.1f}H{_RIGHT}" stroke="#ddd"/>')
        parts.append(_text(_LEFT - 8, y(tick) + 4, f"{tick:g}", "end"))

    def place(result: Setting) -> str:
        return f"{x(result.size / 1000):.1f} {y(100 * result.score(measure)):.1f}"

    thresholds = sorted({result.threshold for result in results})
    shapes = {cut: _SHAPES[i % len(_SHAPES)] for i, cut in enumerate(thresholds)}
    legend = []
    for i, precision in enumerate(dict.fromkeys(result.precision for result in results)):
        colour = _COLOURS[i % len(_COLOURS)]
        pen = f'fill="none" stroke="{colour}" stroke-dasharray="{_DASHES[i % len(_DASHES)]}"'
        series = [result for result in results if result.precision == precision]
        parts.append(f'<path d="M{"L".join(map(place, series))}" {pen}/>')
        parts += [
            f'<path d="M{place(r)}{shapes[r.threshold]}" fill="{colour}"><title>{precision}, '
            f"threshold {r.threshold:g}: {r.size:,} bytes, {r.score(measure):.2%}</title></path>"
            for r in series
        ]
        legend.append((f'm-13 0h26" {pen}', precision))
    legend += [(f'{shape}" fill="#666"', f"threshold {cut:g}") for cut, shape in shapes.items()]
    ring = 'm-10 0a10 10 0 1 0 20 0a10 10 0 1 0 -20 0" fill="none" stroke="#000" stroke-width="2"'
    parts.append(f'<path d="M{place(chosen)}{ring}/>')
    legend.append((ring, "recommended"))
    for i, (drawing, label) in enumerate(legend):
        row = _TOP + 10 + i * min(26, (_HEIGHT - _TOP - 20) // len(legend))
        parts.append(f'<path d="M{_RIGHT + 35} {row}{drawing}/>')
        parts.append(_text(_RIGHT + 56, row + 4, label, "start"))
    return "\n".join([*parts, "</svg>\n"])


def _recommendation(chosen: Setting, baseline: Setting, measure: str) -> str:
    pruning = f"pruned at {chosen.threshold:g}" if chosen.threshold else "not pruned"
    return (
        f"Recommended: {chosen.precision}, {pruning}, giving {chosen.size / 1000:,.1f} KB and "
        f"{chosen.score(measure):.2%} {MEASURES[measure]} "
        f"(original: {baseline.score(measure):.2%})."
    )


def _text(x: float, y: float, content: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{content}</text>'


def _axis(
    values: list[float], start: int, end: int
) -> tuple[Callable[[float], float], list[float]]:
    """A map from values to pixels, and round ticks that cover the values."""
    rough = max(max(values) - min(values), 0.05) / 6
    power = 10 ** floor(log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    low = floor(min(values) / step)
    high = max(ceil(max(values) / step), low + 1)
    ticks = [i * step for i in range(low, high + 1)]
    return lambda value: start + (value / step - low) / (high - low) * (end - start), ticks


def _log_axis(values: list[float]) -> tuple[Callable[[float], float], list[float]]:
    low, high = floor(log10(min(values))), ceil(log10(max(values)))
    ticks = [10.0**power for power in range(low, high + 1)]
    return lambda value: _LEFT + (log10(value) - low) / (high - low) * (_RIGHT - _LEFT), ticks
