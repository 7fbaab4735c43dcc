"""A trained model as plain data."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Optional, SupportsFloat

from . import limits, old_pickles
from .errors import InputError, ModelError, brief, raised_as
from .features.columns import AnyTemplate
from .pickles import rebuild
from .weights import (
    LazyWeights,
    SparseMatrices,
    check_cells,
    checked_bigrams,
    checked_encoding,
    checked_labels,
    checked_matrix,
    checked_number,
    checked_readings,
    checked_strings,
    checked_weights,
    recipe_of,
    tables_of,
)

_Numbers = Iterable[SupportsFloat]  # a list, a tuple or a NumPy array
_FIELDS = """labels weights transitions scale templates columns bigrams
    tokenizer rules search read_as encoding functions origin""".split()


class TextFunctions(NamedTuple):
    """What `purecrf bundle` was given as --tokenizer, --features and --whole-rows."""

    tokenizer: Optional[Callable[[str], Any]] = None
    features: Optional[Callable[[list[Any]], Any]] = None
    whole_rows: bool = False


NO_FUNCTIONS = TextFunctions()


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
    search       "greedy" if they search those rules greedily; otherwise None
    read_as      label -> how they read it as part of an entity, such as {"head": "B-WORD"}
    encoding     that in which Wapiti's regular expressions see cells; None for UTF-8
    functions    those that a bundle packed with the model, for raw text; not saved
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
        search: Optional[str] = None,
        read_as: Optional[Mapping[str, str]] = None,
        encoding: Optional[str] = None,
        functions: TextFunctions = NO_FUNCTIONS,
        origin: Optional[dict[str, Any]] = None,
    ) -> None:
        self.labels = checked_labels(labels)
        for table in (weights, bigrams):
            if isinstance(table, LazyWeights) and table.label_count != len(self.labels):
                raise ModelError(
                    f"the weights are for {table.label_count} labels, not {len(self.labels)}; "
                    "to add or drop a label, edit the rows of model.copy()"
                )
        self.weights = checked_weights(weights, self.labels)
        self.transitions = checked_matrix(transitions, self.labels, "transitions")
        self.scale = checked_number(scale, "scale")
        if self.scale <= 1e-100:  # or real scores could overflow
            raise ModelError(f"scale is {scale}, but must be positive, and above 1e-100")
        self.templates = checked_strings(templates, "templates")
        needed = max((template.columns for template in parsed_templates(self)), default=0)
        self.columns = needed if columns is None else columns
        if type(self.columns) is not int or not needed <= self.columns <= limits.LINE_LENGTH:
            raise ModelError(f"columns is {brief(columns)}, but the templates read {needed}")
        self.bigrams = checked_bigrams(bigrams, self.labels)
        if not (tokenizer is None or isinstance(tokenizer, str)):
            raise ModelError(f"tokenizer is {brief(tokenizer)}, not a name")
        if not (rules is None or isinstance(rules, dict)):
            raise ModelError(f"rules is {brief(rules)}, not a rules dict")
        if search not in (None, "exact", "greedy"):
            raise ModelError(f'search is {brief(search)}, not "exact" or "greedy"')
        self.tokenizer = tokenizer
        self.rules = rules
        self.search = search if search == "greedy" else None
        with raised_as(ModelError):
            self.read_as = {} if read_as is None else checked_readings(read_as, self.labels)
        self.functions = functions
        self.encoding = None if encoding is None else checked_encoding(encoding)
        self.origin = origin or {}

    @classmethod
    def from_info(cls, info: object) -> Model:
        """Build a model from what `pycrfsuite.Tagger.info()` returns (six decimals)."""
        return Model(*tables_of(info))

    def replace(self, **fields: object) -> Model:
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
        matrices = 0 if isinstance(self.bigrams, SparseMatrices) else len(self.bigrams)
        check_cells(len(self.weights) + matrices * len(self.labels), len(self.labels))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model):
            return NotImplemented
        unsaved = dict.fromkeys(["functions", "origin"])
        return {**self._fields(), **unsaved} == {**other._fields(), **unsaved}

    def __repr__(self) -> str:
        return f"<purecrf.Model: {len(self.labels)} labels, {len(self.templates)} templates>"

    def __reduce__(self) -> tuple[object, ...]:
        tables = {"weights": recipe_of(self.weights), "bigrams": recipe_of(self.bigrams)}
        fields = {**vars(self), **tables, "functions": self.functions._asdict()}
        subclass = () if type(self) is Model else (type(self),)
        return rebuild, ("model", fields, *subclass)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Only old pickles come this way. They have their masks as they were written."""
        _restore(self, old_pickles.model_fields(state))
        self.weights = checked_weights(self.weights, self.labels)
        self.bigrams = checked_bigrams(self.bigrams, self.labels)


def unpickled_model(fields: dict[str, Any], cls: type[Model] = Model) -> Model:
    model = cls.__new__(cls)
    _restore(model, {**fields, **{key: rebuild(*fields[key]) for key in ("weights", "bigrams")}})
    return model


def _restore(model: Model, fields: dict[str, Any]) -> None:
    """The constructor supplies the fields that a pickle lacks. The tables skip its slow checks."""
    checked = {key: fields[key] for key in _FIELDS if key in fields}
    checked.update(weights={}, bigrams={}, functions=TextFunctions(**fields["functions"]))
    vars(model).update(fields)  # with any attribute that the user added
    Model.__init__(model, **checked)
    model.weights, model.bigrams = fields["weights"], fields["bigrams"]


def parsed_templates(model: Model) -> list[AnyTemplate]:
    return list(map(AnyTemplate, model.templates))


def check_is_model(value: object, user: str) -> None:
    if not isinstance(value, Model):
        raise InputError(f"{user} needs a Model, as load() returns, not {brief(value)}")
