"""A decoder for linear-chain CRFs. This file needs only the standard library: copy it anywhere.

`load("model.crfsuite").tag([{"word": "the"}, {"word": "kettle"}])` gives a label for each item.
A labelling's score adds up the weights of each item's attributes for its label, and those of the
transitions between neighbouring labels. Tagging finds the labelling that scores highest.

After `Decoder`, the functions follow the data: file, weights, scores, best path, probabilities,
and last the optional rules. Throughout, t is a position, y a label there, and p the one before.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from operator import add
from typing import Any

from .basics import (
    Entries,
    Pairs,
    Scores,
    brief,
)
from .crfsuite import read_crfsuite
from .json_model import Stored, checked, read_json
from .legal_path import legal_path, without
from .marginals import forward_backward, softmax
from .rules import read_rules
from .scores import (
    state_scores,
)
from .templates import (
    AFTER,
    BEFORE,
    Template,
    expand,
    row_cells,
    transition_scores,
)
from .viterbi import Matrix, viterbi


def load(source: Any = None, search: str | None = None) -> Decoder:
    """Open a CRFsuite or JSON model, given its path or its bytes. It may be gzipped.

    With no source, it is the one that `purecrf vendor -m` wrote beside this file.
    `search` overrides the model's: "exact", or "greedy" to track rules as ingredient-parser does.
    """
    import gzip  # here, so that the purecrf package can start without these
    import zlib

    if source is None:
        source = os.path.splitext(__file__)[0] + ".json.gz"
        loader: Any = (
            __spec__ and __spec__.loader
        )  # it can read from a zip; a script has none
        source = loader.get_data(source) if loader else source
    if isinstance(source, (str, os.PathLike)):
        with open(source, "rb") as file:
            source = file.read()
    data = checked(source, bytes, "a model that is not a path")
    try:
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (EOFError, OSError, zlib.error) as error:
        raise ValueError(f"the model's gzip data is damaged: {error}") from None
    return Decoder(
        read_crfsuite(data) if data.startswith(b"lCRF") else read_json(data), search
    )


class Decoder:
    """One model. An item is a feature dict, a list of attributes or, with templates, a row."""

    def __init__(self, model: Stored, search: str | None = None) -> None:
        self.labels, self.weights, transitions, self.bigrams, self.scale, options = (
            model
        )
        self.search = options.get("search", "exact") if search is None else search
        if self.search not in ("exact", "greedy"):
            raise ValueError(
                f'search must be "exact" or "greedy", not {brief(self.search)}'
            )
        texts = checked(options.get("templates", []), list, "templates")
        self.templates = [Template(checked(text, str, "a template")) for text in texts]
        needed = [template.columns for template in self.templates]
        self.columns = max(
            [checked(options.get("columns", 0), int, "columns"), *needed]
        )
        self.rules = read_rules(options.get("rules", {}), self.labels)
        self.transitions = Matrix(transitions)
        banned = {
            min(rule.labels): rule.others
            for rule in self.rules
            if rule.kind == "forbid"
        }
        self.legal = Matrix(
            [without(row, banned.get(p, ())) for p, row in enumerate(transitions)]
        )

    def tag(self, items: Iterable[object]) -> list[str]:
        """The best label for each item, among the labellings that obey the model's rules."""
        states, steps = self.scores(items)
        path = viterbi(states, transition_scores(self.transitions, steps))
        if not all(rule.allows(path) for rule in self.rules):
            path = legal_path(
                states, transition_scores(self.legal, steps), self.rules, self.search
            )
        return [self.labels[y] for y in path]

    def marginals(self, items: Iterable[object]) -> list[dict[str, float]]:
        """The probability of every label, for each item. Rules do not change them."""
        states, steps = self.scores(items)
        steps = [
            [(p, y, weight / self.scale) for p, y, weight in step] for step in steps
        ]
        transitions = transition_scores(
            Matrix(divided(self.transitions, self.scale)), steps
        )
        alpha, beta, _ = forward_backward(divided(states, self.scale), transitions)
        return [
            dict(zip(self.labels, softmax(list(map(add, a, b)))))
            for a, b in zip(alpha, beta)
        ]

    def scores(self, items: Iterable[object]) -> tuple[list[Scores], Sequence[Entries]]:
        """Each label's score at each position, and what each step adds to the transitions."""
        if isinstance(items, (str, bytes, dict)) or not isinstance(items, Iterable):
            raise ValueError(f"a sequence is a list of items, not {brief(items)}")
        if not self.templates:
            states = state_scores(self.weights.get, items, len(self.labels))
            return states, [()] * (len(states) - 1)
        rows = [row_cells(t, row, self.columns) for t, row in enumerate(items)]
        columns = [BEFORE + column + AFTER for column in zip(*rows)] or [
            ()
        ] * self.columns
        unigrams = expand(
            [one for one in self.templates if one.is_unigram], columns, len(rows)
        )
        # A B template without cells is already part of self.transitions.
        varying = [one for one in self.templates if one.is_bigram and one.cells]
        bigrams = expand(varying, columns, len(rows))[1:]
        steps = [
            [one for name in step for one in self.bigrams.get(name, ())]
            for step in bigrams
        ]
        return state_scores(self.weights.get, unigrams, len(self.labels)), steps


def divided(rows: Pairs, scale: float) -> Pairs:
    return [[score / scale for score in row] for row in rows]
