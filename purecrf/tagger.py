"""The tagger: items go in, are scored into a lattice, and the best legal path comes out."""

from __future__ import annotations

import copyreg
import sys
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any, Literal, Optional, Union

from . import fast
from .core.basics import Path
from .decoding.checks import checked_states, without_forbidden
from .decoding.entities import scheme_of
from .decoding.lattice import Lattice
from .decoding.plain import Budget, PlainScorer
from .errors import InputError, brief
from .features.items import as_sequence
from .features.tokenizers import FOR_RECIPES, check_name, read_text, rows_of
from .model import Model, check_is_model
from .pickles import rebuild
from .result import Entity, Result, Token
from .rules import Allowed, Choices, Constraints, RuleSet
from .rules.automata import Automaton
from .weights import LazyWeights

Search = Optional[Literal["exact", "greedy"]]
DecoderName = Optional[Literal["packed", "plain"]]
Tokenizer = Union[str, Callable[[str], Any], None]
ItemMaker = Optional[Callable[[list[Any]], Any]]


class Tagger:
    """Labels sequences with one model. It is safe to share between threads.

    It takes a snapshot of the model, so later edits to that model do not affect it. The snapshot,
    `tagger.model`, must not be edited.

    constraints  a preset's name, a rules dict, a path to a rules file, an Automaton, or a
                 list of these; "none" for no rules; None for those stored in the model
    search       "exact", or "greedy" to track rules as ingredient-parser does
    decoder      "packed" or "plain", which give the same labels; None for the faster one
    tokenizer    for raw text: "characters", "whitespace", "words", "treebank", or a function
                 of the text that returns the tokens, their (start, end), or rows such as
                 ("London", "NNP"); None for the model's own
    features     for raw text and `items`: a function from the list of tokens, or rows, to items
    read_as      label -> how to read it as part of an entity, such as {"head": "B-WORD"};
                 None for the model's own

    The packed decoder rounds each weight by less than 1e-11. Its scores and probabilities agree
    with the plain one's to about 1e-8 in a sentence, and at worst to 1e-11 for each attribute.
    As in the C tools, scores are added as floats, so a huge one swallows small ones beside it.
    """

    def __init__(
        self,
        model: Model,
        constraints: Constraints = None,
        search: Search = None,
        *,
        decoder: DecoderName = None,
        tokenizer: Tokenizer = None,
        features: ItemMaker = None,
        read_as: Optional[Mapping[str, str]] = None,
    ) -> None:
        check_is_model(model, "a Tagger")
        if decoder not in (None, "packed", "plain"):
            raise InputError(f'decoder must be "packed" or "plain", not {brief(decoder)}')
        self.model = model = _snapshot(model)
        self.labels = tuple(model.labels)
        self.rules = RuleSet.of(model, constraints, search, read_as)
        self.read_as = dict(self.rules.read_as)
        self.search = self.rules.search
        budget = Budget()
        self._plain = PlainScorer(model, budget)
        self._fast = None
        # PyPy compiles the plain loops to machine code, but not the packed decoder's huge ints.
        if decoder == "packed" or (decoder is None and sys.implementation.name == "cpython"):
            self._fast = fast.prepare(model, self._plain, self.rules, budget)
        self.decoder = "packed" if self._fast else "plain"
        self._asked_decoder = decoder
        self.tokenizer, self.features = _text_functions(model, tokenizer, features)
        self.feature_function = self._raw_tokens = None
        if self.features:
            from .decoding.recognition import RawTokens  # not at the top, for start-up's sake
            from .features.functions import FeatureFunction

            self.feature_function = FeatureFunction(self.features)
            self._raw_tokens = RawTokens(model)
        self._takes_tokens = False  # until that has been checked

    @property
    def entity_labels(self) -> list[str]:
        """The labels that this model's entities can have."""
        return scheme_of(self.labels, self.rules.read_as).kinds()

    def tag(self, items: Iterable[object], allowed: Optional[Allowed] = None) -> list[str]:
        """The best legal label for each item.

        Items are read as python-crfsuite reads them: an attribute given twice counts twice, a name
        ends at its first NUL, and a mapping that is not a dict gives its keys alone. Each is read
        as it comes, so a generator may refill one dict. A row's extra columns are ignored, except
        by a Wapiti model without patterns.

        A tie goes to the lowest label id, at the last position and then backwards.
        """
        _, path, _ = self._decode(self._checked(items), allowed)
        labels = self.labels
        return [labels[y] for y in path]

    def decode(self, items: Iterable[object], allowed: Optional[Allowed] = None) -> Result:
        """The best legal labelling, with its probabilities and runners-up.

        `allowed` maps positions to the labels they may take; other positions take any.
        """
        lattice, path, choices = self._decode(self._checked(items), allowed)
        return Result(lattice, path, self.rules, choices)

    def _checked(self, items: Iterable[object]) -> list[Any]:
        listed = as_sequence(items)
        if self._raw_tokens:
            self._raw_tokens.refuse(listed)
        return listed

    def _decode(
        self, items: list[Any], allowed: Optional[Allowed] = None
    ) -> tuple[Lattice, Path, Choices]:
        choices = {} if allowed is None else self.rules.choices(allowed, len(items))
        if self._fast and (found := self._fast.decode(items, choices)):
            return found[0], found[1], choices
        lattice = self._plain.lattice(items)
        return lattice, self.rules.best_path(lattice, choices), choices

    def decode_scores(
        self,
        rows: Iterable[object],
        start: Optional[object] = None,
        end: Optional[object] = None,
        allowed: Optional[Allowed] = None,
    ) -> Result:
        """What `decode` gives, from a network's real score for each label of each token.

        Lists and NumPy arrays both work, and -inf forbids a label. `start` and `end` have a
        score for each label too, which is added at the first and at the last position.
        Unlike a rule, -inf also makes the label's probability 0. The model's transitions and the
        tagger's rules apply, but not the state weights or bigrams.

        pytorch-crf's `decode` is `result.label_ids`, and its log likelihood is
        `result.labelling(labels).score - result.log_z`.
        """
        states, scale = checked_states(rows, start, end, self.labels), self.model.scale
        if scale != 1:
            states = [[score * scale for score in row] for row in states]
        choices = {} if allowed is None else self.rules.choices(allowed, len(states))
        choices = without_forbidden(choices, states)
        lattice = Lattice(states, [self._plain.transitions] * (len(states) - 1), scale)
        found = self._fast and self._fast.decode_lattice(lattice, choices)
        lattice, path = found or (lattice, self.rules.best_path(lattice, choices))
        return Result(lattice, path, self.rules, choices)

    def lattice(self, items: Iterable[object]) -> Lattice:
        """The items' scores, as the plain decoder adds them up."""
        return self._plain.lattice(self._checked(items))

    def broken_rules(self, labels: Iterable[str]) -> list[str]:
        """The names of this tagger's rules that a list of labels breaks."""
        path = self.rules.label_ids(labels, "labels")
        return self.rules.names(self.rules.checker.broken_by(path))

    def items(self, tokens: Iterable[object]) -> list[Any]:
        """The items to tag for tokens that are already cut: words, or rows such as ("The", "DT").

        They are what the feature function makes of the tokens. Without one, rows stay as they are,
        and words get the rows that the tokenizer would give them, spaced in the usual way.

        Give rows to a function that is written for rows: it would read a word's letters as columns.
        Where there is such a function, `tag` refuses raw rows if the model's attributes have keys,
        as `word:the` does.
        """
        listed = as_sequence(tokens)
        if self.feature_function:
            return self.feature_function.items(listed)
        rows = rows_of(listed, self.tokenizer)
        self._check_takes(rows)
        return rows

    def tokenize(self, text: str) -> tuple[list[tuple[int, int]], list[Any]]:
        """The (start, end) of each token in `text`, and the items to decode for them."""
        features = self.feature_function.items if self.feature_function else None
        spans, items = read_text(self.tokenizer, features, text)
        if self.features is None:
            self._check_takes(items)
        return spans, items

    def _check_takes(self, rows: list[Any]) -> None:
        if rows and not self._takes_tokens:
            _check_takes_tokens(self.model, len(rows[0]), self.tokenizer)
            self._takes_tokens = True

    def tag_text(self, text: str) -> list[Token]:
        """Tokenize one line of text, and label each token."""
        spans, items = self.tokenize(text)
        _, path, _ = self._decode(items)
        labels = self.labels
        return [
            Token(text[start:end], start, end, labels[y]) for (start, end), y in zip(spans, path)
        ]

    def extract(self, text: str) -> list[Entity]:
        """The entities in one line of text, with positions counted in its characters."""
        spans, items = self.tokenize(text)
        lattice, path, choices = self._decode(items)
        entities = []
        for entity in Result(lattice, path, self.rules, choices).entities:
            start, end = spans[entity.start][0], spans[entity.end - 1][1]
            entities.append(Entity(entity.label, start, end, entity.probability, text[start:end]))
        return entities

    def __reduce__(self) -> tuple[object, ...]:
        rules = [self.rules.rules, *self.rules.custom]
        tokenizer = None if self.tokenizer == self.model.tokenizer else self.tokenizer
        options = self._asked_decoder, tokenizer, self.features, self.read_as
        return rebuild, ("tagger", self.model, rules, self.search, *options)

    def __repr__(self) -> str:
        rules = len(self.rules.each)
        return f"<purecrf.Tagger: {len(self.labels)} labels, {rules} rules, {self.search} search>"


def check_is_tagger(value: object, user: str) -> None:
    if not hasattr(value, "tag"):
        raise InputError(f"{user} needs a Tagger, as Tagger(model) returns, not {brief(value)}")


def unpickled_tagger(
    model: Model,
    rules: Constraints,
    search: Search,
    decoder: DecoderName,
    tokenizer: Tokenizer = None,
    features: ItemMaker = None,
    read_as: Optional[Mapping[str, str]] = None,
) -> Tagger:
    return Tagger(
        model,
        rules,
        search,
        decoder=decoder,
        tokenizer=tokenizer,
        features=features,
        read_as=read_as,
    )


_rebuild = unpickled_tagger  # as old pickles name it


def _reduce_automaton(rule: Automaton) -> tuple[Any, ...]:
    return rebuild, ("automaton", rule.start, rule.step, rule.accepts, rule.name), vars(rule)


copyreg.pickle(Automaton, _reduce_automaton)  # a user's subclass still pickles by its own name


def _text_functions(
    model: Model, tokenizer: Tokenizer, features: ItemMaker
) -> tuple[Tokenizer, ItemMaker]:
    """Those that were given, or else those that a bundle packed, or else the model's tokenizer."""
    if isinstance(tokenizer, str):
        check_name(tokenizer)
    elif not (tokenizer is None or callable(tokenizer)):
        raise InputError(f"tokenizer must be a name or a function, not {brief(tokenizer)}")
    if not (features is None or callable(features)):
        raise InputError(f"features must be a function, not {brief(features)}")
    packed = model.functions
    return tokenizer or packed.tokenizer or model.tokenizer, features or packed.features


def _check_takes_tokens(model: Model, columns: int, tokenizer: Tokenizer) -> None:
    """Refuse a model that cannot read a tokenizer's rows without a feature function."""
    advice = "add a feature function, with --features or features="
    if columns < model.columns:
        needs = f"the model needs {model.columns} columns for each token"
        raise InputError(f"{needs}, but is given {columns}; {advice}")
    names = [] if model.templates or tokenizer in FOR_RECIPES else list(islice(model.weights, 100))
    keyed = [name for name in names if ":" in name[1:] or "=" in name[1:]]
    if 2 * len(keyed) > len(names):
        raise InputError(
            f"the model reads features such as {brief(keyed[0])}, not tokens; {advice}"
        )


def _snapshot(model: Model) -> Model:
    """A checked copy, so that later edits to the caller's model do not reach the tagger."""
    model = model.replace()
    if not isinstance(model.weights, LazyWeights):
        model.weights = dict(zip(model.weights, map(list.copy, model.weights.values())))
    return model
