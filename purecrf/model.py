"""A trained model as plain data."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import chain
from math import isfinite
from typing import TYPE_CHECKING, Any, Optional, SupportsFloat, TypeVar

from . import limits
from .errors import InputError, ModelError, brief
from .parts import import_part

if TYPE_CHECKING:
    from .template import Template

Row = list[float]
Matrix = list[Row]
_Numbers = Iterable[SupportsFloat]  # a list, a tuple or a NumPy array
_Value = TypeVar("_Value")
_FIELDS = """labels weights transitions scale templates columns bigrams
    tokenizer rules encoding origin""".split()


class LazyWeights(Mapping[str, _Value]):
    """A read-only mapping over a file's bytes, which checks each row as it reads it.

    The rest are shortcuts for fast/, which a format may offer where its layout allows.
    """

    label_count: int  # that the rows were written for
    some_names: Sequence[str] = ()  # a sample, if that is to be had without listing them all

    def names(self) -> Container[str]:
        """Something that answers `in` without running Python code."""
        return frozenset(self)

    def packed_row(self, name: str, factor: float, limit: float) -> int | None:
        """sum(round(weight * factor) << 64 * label), if no product reaches `limit`; or None."""
        return None

    def prefixes(self) -> Any:
        """What looks names up piece by piece, as fast/prefixes.py describes; or None."""
        return None


class Model:
    """A linear-chain CRF.

    labels       the labels' names; a label's id is its place in this list
    weights      attribute -> a list with one weight for each label
    transitions  the weight of each pair of labels: [previous label][label]
    scale        stored weight = real weight * scale; 1 unless the model is quantized
    templates    CRF++'s or Wapiti's; if there are any, an item is a row of `columns` strings
    bigrams      attribute -> a matrix that is added to `transitions` where the attribute occurs
    tokenizer    the name of the tokenizer that turns text into such rows
    rules        the rules dict that taggers apply unless told otherwise
    encoding     that in which Wapiti's regular expressions see cells; None for UTF-8
    origin       facts about the file that the model came from; not saved, not compared
    """

    def __init__(
        self,
        labels: Iterable[str],
        weights: Mapping[str, _Numbers],
        transitions: Iterable[_Numbers],
        *,
        scale: float = 1.0,
        templates: Iterable[str] = (),
        columns: Optional[int] = None,
        bigrams: Optional[Mapping[str, Iterable[_Numbers]]] = None,
        tokenizer: Optional[str] = None,
        rules: Optional[dict[str, Any]] = None,
        encoding: Optional[str] = None,
        origin: Optional[dict[str, Any]] = None,
    ) -> None:
        self.labels = checked_labels(labels)
        for table in (weights, bigrams):
            if isinstance(table, LazyWeights) and table.label_count != len(self.labels):
                raise ModelError(
                    f"the weights are for {table.label_count} labels, not {len(self.labels)}; "
                    "to add or drop a label, edit the rows of model.copy()"
                )
        self.weights = _checked_weights(weights, self.labels)
        self.transitions = _checked_matrix(transitions, self.labels, "transitions")
        self.scale = checked_number(scale, "scale")
        if self.scale <= 0:
            raise ModelError(f"scale is {scale}, but must be positive")
        self.templates = _strings(templates, "templates")
        needed = max((template.columns for template in parsed_templates(self)), default=0)
        self.columns = needed if columns is None else columns
        if type(self.columns) is not int or not needed <= self.columns <= limits.LINE_LENGTH:
            raise ModelError(f"columns is {brief(columns)}, but the templates read {needed}")
        self.bigrams = _checked_bigrams(bigrams, self.labels)
        if not (tokenizer is None or isinstance(tokenizer, str)):
            raise ModelError(f"tokenizer is {brief(tokenizer)}, not a name")
        if not (rules is None or isinstance(rules, dict)):
            raise ModelError(f"rules is {brief(rules)}, not a rules dict")
        self.tokenizer = tokenizer
        self.rules = rules
        self.encoding = None if encoding is None else checked_encoding(encoding)
        self.origin = origin or {}

    @classmethod
    def from_info(cls, info: Any) -> Model:
        """Build a model from what `pycrfsuite.Tagger.info()` returns (six decimals)."""
        model: Model = import_part("formats.crfsuite_info").from_info(info)
        return model

    def replace(self, **fields: Any) -> Model:
        """A model with some fields changed. It shares `weights` unless that is one of them."""
        return Model(**{**self._fields(), **fields})

    def _fields(self) -> dict[str, Any]:
        """Not `vars(self)`, which also has any attribute that the user has added."""
        return {name: getattr(self, name) for name in _FIELDS}

    def copy(self) -> Model:
        """An independent model whose weights are dicts of lists, free to edit."""
        from copy import deepcopy

        check_cells(len(self.weights) + len(self.bigrams) * len(self.labels), len(self.labels))
        return self.replace(
            weights={name: list(row) for name, row in self.weights.items()},
            bigrams=dict(self.bigrams.items()),
            rules=deepcopy(self.rules),
        )

    def check_size(self) -> None:
        """Refuse a model that is too large to hold as lists."""
        matrices = 0 if hasattr(self.bigrams, "entries") else len(self.bigrams)  # unless sparse
        check_cells(len(self.weights) + matrices * len(self.labels), len(self.labels))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model):
            return NotImplemented
        return {**self._fields(), "origin": None} == {**other._fields(), "origin": None}

    def __repr__(self) -> str:
        return f"<purecrf.Model: {len(self.labels)} labels, {len(self.templates)} templates>"

    def __getstate__(self) -> dict[str, Any]:
        """Rows are mostly zeros, which pickle would spell out one by one."""
        import json
        import zlib

        if not isinstance(self.weights, dict):  # a view of a file pickles as that file's bytes
            return vars(self).copy()
        text = json.dumps(self.weights, separators=(",", ":"), default=float)
        return {**vars(self), "weights": zlib.compress(text.encode(), 4)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        import json
        import zlib

        vars(self).update({"encoding": None, **state})
        if isinstance(state["weights"], bytes):
            self.weights = json.loads(zlib.decompress(state["weights"]))


def parsed_templates(model: Model) -> list[Template]:
    if not model.templates:
        return []
    from .template import Template

    return list(map(Template, model.templates))


def check_is_model(value: object, user: str) -> None:
    if not isinstance(value, Model):
        raise InputError(f"{user} needs a Model, as load() returns, not {brief(value)}")


def check_label_count(count: int) -> None:
    if not count:
        raise ModelError("the model has no labels; was it trained on nothing?")
    if count > limits.LABELS:
        raise ModelError(f"the model has {count:,} labels; the limit is {limits.LABELS:,}")


def check_cells(rows: int, labels: int) -> None:
    if rows * labels > limits.MODEL_CELLS:
        raise ModelError(
            f"{rows:,} attributes x {labels:,} labels is past the limit of "
            f"{limits.MODEL_CELLS:,} cells"
        )


def checked_labels(labels: Iterable[str]) -> list[str]:
    names = _strings(labels, "labels")
    check_label_count(len(names))
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise ModelError(f"label {brief(twice)} is listed twice")
    return names


def keeps_ascii(encoding: str) -> bool:
    """Whether C tools can read text in this encoding; UTF-16, for one, they cannot."""
    return b"U0: \n".decode(encoding, "replace") == "U0: \n"


def checked_encoding(encoding: str) -> str:
    import codecs

    try:
        if keeps_ascii(encoding):
            return codecs.lookup(encoding).name.removesuffix("-sig")
    except (LookupError, TypeError, ValueError):
        raise ModelError(f"unknown model encoding {brief(encoding)}") from None
    raise ModelError(f"a model cannot be in {encoding}, which is not a superset of ASCII")


def checked_number(value: Any, where: str) -> float:
    try:
        if not isinstance(value, bool) and isfinite(value):
            return value if type(value) is int else float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ModelError(f"{where} is {brief(value)}, not a finite number")


def all_finite(numbers: Iterable[Any]) -> bool:
    """A quick test that all are plain, finite numbers. After False, each needs its own check."""
    try:
        total = sum(numbers, 0.0)  # NaN, infinity and NumPy's types all spread to the sum
    except (TypeError, OverflowError):
        return False
    return type(total) is float and isfinite(total)


def _strings(values: Iterable[str], where: str) -> list[str]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        strings = list(values)
        if all(isinstance(value, str) for value in strings):
            return strings
    raise ModelError(f"{where} must be a list of strings, not {brief(values)}")


def _named(table: Mapping[str, _Value], where: str) -> Mapping[str, _Value]:
    if not isinstance(table, Mapping) or not all(
        issubclass(kind, str) for kind in set(map(type, table))
    ):
        raise ModelError(f"{where} must be a dict whose keys are strings")
    return table


def _checked_weights(weights: Mapping[str, Any], labels: list[str]) -> Mapping[str, Row]:
    if isinstance(weights, LazyWeights):
        return weights
    rows = _named(weights, "weights").values()
    if (
        type(weights) is dict
        and set(map(type, rows)) <= {list}
        and set(map(len, rows)) <= {len(labels)}
        and all_finite(chain.from_iterable(rows))
    ):
        return weights
    return {
        name: _checked_row(row, labels, f"weights[{brief(name)}]") for name, row in weights.items()
    }


def _checked_bigrams(bigrams: Mapping[str, Any] | None, labels: list[str]) -> Mapping[str, Matrix]:
    if isinstance(bigrams, LazyWeights):
        return bigrams
    return {
        key: _checked_matrix(matrix, labels, f"bigrams[{brief(key)}]")
        for key, matrix in _named(bigrams or {}, "bigrams").items()
    }


def _checked_matrix(matrix: Any, labels: list[str], where: str) -> Matrix:
    rows = _one_per_label(matrix, labels, where)
    return [_checked_row(row, labels, f"{where}[{label!r}]") for row, label in zip(rows, labels)]


def _checked_row(row: Any, labels: list[str], where: str) -> Row:
    values = _one_per_label(row, labels, where)
    if all_finite(values):
        return values
    return [checked_number(value, f"{where}[{label!r}]") for value, label in zip(values, labels)]


def _one_per_label(values: Any, labels: list[str], where: str) -> list[Any]:
    if isinstance(values, Iterable) and not isinstance(values, (Mapping, set)):
        entries = list(values)
        if len(entries) == len(labels):
            return entries
    raise ModelError(f"{where} must be a list of {len(labels)}, one per label: {brief(values)}")
