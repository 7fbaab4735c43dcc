"""Wapiti's model: a text file of patterns, labels, observations and numbered weights.

A model without patterns gets the template `%c`, which makes an attribute of every cell. If it was
trained with `--me` it gets `u%c`: a `u` goes before each cell, and each row is labelled alone.

A file that is cut within its last weight, as from `p-23` to `p-2`, can pass for a whole one.

Patterns may use %x, %t, %m and their capital forms, which match bytes. purecrf differs from Wapiti
in these cases:

- It refuses a MEMM, and a `--me` model whose patterns read other rows.
- Where %m has to backtrack, as `a?a` does on `a`, Wapiti can take too many bytes. purecrf gives
  the true match, so labels may differ.
- When scores tie exactly, it may pick another labelling.
- It keeps a form feed in its cell, where Wapiti sees white space.
"""

from __future__ import annotations

import io
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, islice
from operator import lt
from typing import Any

from ..core.basics import usable
from ..core.json_model import Entries
from ..errors import ModelError, brief
from ..features.columns import AnyTemplate
from ..model import Model
from ..pickles import Recipe
from ..weights import (
    DenseRow,
    LazyWeights,
    SparseMatrices,
    all_finite,
    check_label_count,
    checked_labels,
)

_MEMM, _CRF = 1, 2
_LINES_AT_ONCE = 20_000  # more would only take memory
_STRING = re.compile(rb"^([0-9]{1,9}):(.*),\r?$", re.MULTILINE)
# A file may lack its last newline, so only the form of the last weight can show that it is cut.
_CUT_WEIGHT = re.compile(
    rb"""( =-?0  # the start of a hex float: Wapiti lists no zeros
    | =-?\d\.\d{6}e[-+]\d\d\s+\d+=-?\d(\.\d*(e[-+]\d)?)?  # C's %e, and then less than that
    )\Z""",
    re.VERBOSE,
)


def read(data: bytes, encoding: str) -> Model:
    file = io.BytesIO(data)
    kind, weight_count = _heading(file, rb"(?:\xef\xbb\xbf)?\s*#mdl#(?:(\d{1,9})#)?(\d{1,15})")
    if kind == _MEMM:
        raise ModelError("this Wapiti model is a MEMM, not a CRF; train it with -T crf")
    if kind > _CRF:
        raise ModelError(f"unknown Wapiti model type {kind}")
    pattern_count, line_by_line = _heading(file, rb"#rdr#(\d{1,9})/\d+(?:/(\d))?")
    patterns = list(_strings(file, pattern_count, encoding))
    (label_count,) = _heading(file, rb"#qrk#(\d{1,15})")
    check_label_count(label_count)
    labels = checked_labels(_strings(file, label_count, encoding))
    (observation_count,) = _heading(file, rb"#qrk#(\d{1,15})")
    observations = list(_strings(file, observation_count, encoding))
    rows, pairs = _tables(observations, *_weights(file, weight_count), label_count)
    if _CUT_WEIGHT.search(data[-80:]):
        raise _damaged("it is cut short, in its last weight")

    templates = [_template(pattern, encoding) for pattern in patterns]
    if not all(template.is_wapiti for template in templates):
        raise _damaged("a pattern does not start with u, b or *")
    if line_by_line and any(_reads_other_rows(template) for template in templates):
        raise ModelError("this Wapiti model labels each line alone (--me), yet reads other rows")
    bigrams = SparseMatrices({} if line_by_line else pairs, label_count)
    transitions = [[0.0] * label_count for _ in labels]
    for template in templates:
        if template.is_bigram and not template.cells:
            for previous, label, weight in bigrams.entries.get(template.pattern, ()):
                transitions[previous][label] += weight
    varying = not templates or any(t.is_bigram and t.cells for t in templates)
    return Model(
        labels,
        rows,
        transitions,
        templates=patterns or ["u%c" if line_by_line else "%c"],
        bigrams=bigrams if varying else None,
        encoding=None if encoding == "utf-8" else encoding,
        origin={"format": "Wapiti"},
    )


def _template(pattern: str, encoding: str) -> AnyTemplate:
    try:
        return AnyTemplate(pattern)
    except ModelError:
        if not re.search("[\udc80-\udcff]", pattern):  # bytes that could not be decoded
            raise
        raise ModelError(
            f"a pattern is not {encoding} text; "
            "name the model's encoding with --model-encoding or encoding=, such as latin-1"
        ) from None


def _reads_other_rows(template: AnyTemplate) -> bool:
    cells = [part for cell in template.cells for part in getattr(cell[1], "cells", [cell])]
    return any(row or view.far_row or view.is_absolute for row, view in cells)


def _heading(file: io.BytesIO, form: bytes) -> list[int]:
    """The numbers in a line. One that old files lack is 0."""
    line = next((line for line in file if line.strip()), b"")
    match = re.fullmatch(form, line.rstrip())
    if not match:
        raise _damaged(f"expected a heading, not {brief(line)}" if line else "it is cut short")
    return [int(number or 0) for number in match.groups()]


def _batches(file: io.BytesIO, count: int) -> Iterator[tuple[bytes, int]]:
    """The next `count` lines, many at a time, with how many that is."""
    while count:
        lines = list(islice(file, min(count, _LINES_AT_ONCE)))
        if not lines:
            raise _damaged(f"it is cut short, by {count:,} lines or more")
        count -= len(lines)
        yield b"".join(lines), len(lines)


def _strings(file: io.BytesIO, count: int, encoding: str) -> Iterator[str]:
    for text, size in _batches(file, count):
        found = _STRING.findall(text)
        if len(found) != size or any([int(length) != len(value) for length, value in found]):
            raise _damaged("a string is not LENGTH:TEXT, with the right length")
        # A match can cut a character in two, so bytes that are not text are kept too.
        try:
            yield from [value.decode(encoding, "surrogateescape") for _, value in found]
        except UnicodeError:
            raise _damaged(f"its text is not {encoding}") from None


def _weights(file: io.BytesIO, count: int) -> tuple[array[int], array[float]]:
    """Each weight's number and value, in order of number."""
    numbers, values = array("q"), array("d")
    for text, size in _batches(file, count):
        text = text.lower()
        if text.count(b"0x") > text.count(b"p"):  # fromhex would read what is left of it
            raise _damaged("a hex weight has no exponent; is the file cut short?")
        try:
            words = text.decode("ascii").replace("=", " ").split()
            if len(words) != 2 * size or text.count(b"=") != size:
                raise ValueError
            numbers.extend(map(int, words[::2]))
            values.extend([float.fromhex(w) if "x" in w else float(w) for w in words[1::2]])
        except (ValueError, OverflowError):
            raise _damaged("a weight is not NUMBER=VALUE") from None
    if file.read().strip():
        raise _damaged(f"it has more than the {count:,} weights that it announces")
    values = _usable(values)
    if not all(map(lt, numbers, islice(numbers, 1, None))):
        ordered = dict(sorted(dict(zip(numbers, values)).items()))  # as in Wapiti, the last wins
        return array("q", ordered), array("d", ordered.values())
    return numbers, values


def _usable(values: array[float]) -> array[float]:
    try:
        return values if all_finite(values) else array("d", map(usable, values))
    except ValueError as error:
        raise _damaged(str(error)) from None


def _tables(
    names: list[str], numbers: array[int], values: array[float], count: int
) -> tuple[_Rows, _Pairs]:
    """An observation owns a row of weights (u), a matrix (b), or a row and then a matrix (*)."""
    sizes = {"u": count, "b": count * count, "*": count + count * count}
    starts = array("q", accumulate([sizes.get(name[:1], 0) for name in names], initial=0))
    if numbers and not 0 <= numbers[0] <= numbers[-1] < starts[-1]:
        raise _damaged("a weight belongs to no observation")
    if len(set(names)) < len(names):
        raise _damaged("an observation is listed twice")
    rows, pairs = _Rows(numbers, values, count), _Pairs(numbers, values, count)
    at = 0  # the first weight that no earlier observation owns
    for name, start, end in zip(names, starts, islice(starts, 1, None)):
        if at < len(numbers) and numbers[at] < end:  # one that has no weights is left out
            matrix_start = start if name[0] == "b" else start + count
            if numbers[at] < matrix_start:
                rows.starts[name] = start
            at = bisect_left(numbers, end, at)
            if numbers[at - 1] >= matrix_start:
                pairs.starts[name] = matrix_start
    return rows, pairs


class _Table(LazyWeights[Any]):
    def __init__(self, numbers: array[int], values: array[float], count: int) -> None:
        self._numbers, self._values, self.label_count = numbers, values, count
        self.starts: dict[str, int] = {}  # the number of each observation's first weight

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An old pickle has its masks as they were written."""
        vars(self).update(state, _values=_usable(state["_values"]))

    def _owned(self, name: str, size: int) -> Iterator[tuple[int, float]]:
        start = self.starts[name]
        first = bisect_left(self._numbers, start)
        for i in range(first, bisect_left(self._numbers, start + size, first)):
            yield self._numbers[i] - start, self._values[i]

    def get(self, name: str, default: object = None) -> Any:
        return self[name] if name in self.starts else default

    def __iter__(self) -> Iterator[str]:
        return iter(self.starts)

    def __len__(self) -> int:
        return len(self.starts)


class _Rows(_Table):
    def __getitem__(self, name: str) -> DenseRow:
        row = [0.0] * self.label_count
        for label, weight in self._owned(name, self.label_count):
            row[label] = weight
        return row

    def recipe(self) -> Recipe:
        rows = {name: list(self._owned(name, self.label_count)) for name in self}
        return "sparse rows", rows, self.label_count


class _Pairs(_Table):
    def __getitem__(self, name: str) -> Entries:
        count = self.label_count
        return [(i // count, i % count, weight) for i, weight in self._owned(name, count * count)]


def _damaged(cause: str) -> ModelError:
    return ModelError(f"damaged Wapiti model: {cause}")
