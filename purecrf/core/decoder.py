"""A decoder for linear-chain CRFs, which needs only the standard library.

    decoder = load("model.crfsuite")
    labels = decoder.tag([{"word": "the"}, {"word": "kettle"}])

A labelling's score adds up the weights of each item's attributes for its label, and
those of the transitions between neighbouring labels. Tagging finds the labelling that
scores highest. `load` and `Decoder`, at the end, put the steps together.
"""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Sequence
from operator import add
from typing import Any

from .basics import Pairs, Scores, brief
from .crfsuite import read_crfsuite
from .files import MAX_MODEL_BYTES, read_file
from .json_model import Entries, Stored, checked, read_json
from .legal_path import legal_path, without
from .marginals import forward_backward, softmax
from .rules import read_rules
from .scores import is_collection, state_scores
from .templates import AFTER, BEFORE, Template, expand, row_cells, transition_scores
from .viterbi import Matrix, viterbi


def load(source: Any = None, search: str | None = None) -> Decoder:
    """Open a CRFsuite or JSON model, given its path or its bytes. It may be gzipped.

    With no source, it is the one that `purecrf vendor -m` wrote beside this file.
    `search` overrides the model's: "exact", or "greedy" to track rules as
    ingredient-parser does.
    """
    if source is None:
        source = os.path.splitext(__file__)[0] + ".json.gz"
    if isinstance(source, (str, os.PathLike)):
        source = read_file(os.fsdecode(source))
    data = checked(source, bytes, "a model that is not a path")
    if data.startswith(b"\x1f\x8b"):
        data = gunzipped(data)
    if data.startswith(b"lCRF"):
        labels, weights, transitions = read_crfsuite(data)
        return Decoder(Stored(labels, weights, transitions, {}, 1.0, {}), search)
    start = data[:1024].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")  # past any BOM
    if not start.startswith((b"{", b"[")):
        raise ValueError(
            "this is no CRFsuite or JSON model; for a pickle or another format, "
            "run `purecrf convert MODEL model.json.gz`"
        )
    return Decoder(read_json(data), search)


def gunzipped(data: bytes) -> bytes:
    import gzip  # here, so that the purecrf package can start without these
    import zlib

    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while piece := file.read(2**20):
                if unpacked.tell() + len(piece) > MAX_MODEL_BYTES:
                    limit = f"{MAX_MODEL_BYTES >> 20} MiB"
                    raise ValueError(f"the model is past the limit of {limit}")
                unpacked.write(piece)
    except (EOFError, OSError, zlib.error) as error:
        raise ValueError(f"the model's gzip data is damaged: {error}") from None
    return unpacked.getvalue()


class Decoder:
    """An item is a feature dict or a list of attributes; with templates, a row."""

    def __init__(self, model: Stored, search: str | None = None) -> None:
        self.labels = model.labels
        self.weights = model.weights
        self.transitions = Matrix(model.transitions)
        self.bigrams = model.bigrams
        self.scale = model.scale
        options = model.options

        texts = checked(options.get("templates", []), list, "templates")
        self.templates = [Template(checked(text, str, "a template")) for text in texts]
        self.columns = checked(options.get("columns", 0), int, "columns")
        for template in self.templates:
            self.columns = max(self.columns, template.columns)

        self.search = options.get("search", "exact") if search is None else search
        if self.search not in ("exact", "greedy"):
            found = brief(self.search)
            raise ValueError(f'search must be "exact" or "greedy", not {found}')
        self.rules = read_rules(options.get("rules", {}), self.labels)
        legal = list(model.transitions)
        for rule in self.rules:
            if rule.kind == "forbid":
                for p in rule.labels:
                    legal[p] = without(legal[p], rule.others)
        self.legal = Matrix(legal)  # the transitions, with -inf for forbidden pairs

    def tag(self, items: Iterable[object]) -> list[str]:
        """The best label for each item, among the labellings that obey the rules."""
        states, steps = self.scores(items)
        path = viterbi(states, transition_scores(self.transitions, steps))
        if not all(rule.allows(path) for rule in self.rules):
            transitions = transition_scores(self.legal, steps)
            path = legal_path(states, transitions, self.rules, self.search)
        return [self.labels[y] for y in path]

    def marginals(self, items: Iterable[object]) -> list[dict[str, float]]:
        """The probability of every label, for each item. Rules do not change them."""
        states, steps = self.scores(items)
        base = Matrix(divided(self.transitions, self.scale))
        steps = [
            [(p, y, weight / self.scale) for p, y, weight in step] for step in steps
        ]
        transitions = transition_scores(base, steps)
        alpha, beta, _ = forward_backward(divided(states, self.scale), transitions)
        marginals = [softmax(list(map(add, *rows))) for rows in zip(alpha, beta)]
        return [dict(zip(self.labels, row)) for row in marginals]

    def scores(self, items: Iterable[object]) -> tuple[list[Scores], Sequence[Entries]]:
        """The scores at each position, and what each step adds to the transitions."""
        if not is_collection(items) or isinstance(items, dict):
            raise ValueError(f"a sequence is a list of items, not {brief(items)}")
        if not self.templates:
            states = state_scores(self.weights.get, items, len(self.labels))
            return states, [()] * (len(states) - 1)

        rows = [row_cells(t, row, self.columns) for t, row in enumerate(items)]
        if not rows:
            return [], []
        columns = [BEFORE + column + AFTER for column in zip(*rows)]
        unigrams = [template for template in self.templates if template.is_unigram]
        names = expand(unigrams, columns, len(rows))
        states = state_scores(self.weights.get, names, len(self.labels))

        # A B template without cells is already part of self.transitions.
        bigrams = [one for one in self.templates if one.is_bigram and one.cells]
        steps = []
        for step in expand(bigrams, columns, len(rows))[1:]:
            steps.append(
                [entry for name in step for entry in self.bigrams.get(name, ())]
            )
        return states, steps


def divided(rows: Pairs, scale: float) -> Pairs:
    return [[score / scale for score in row] for row in rows]
