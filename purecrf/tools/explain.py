"""Why each item got its label."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, Optional, Union

from ..core.basics import Pairs
from ..decoding.plain import features_of
from ..features.items import as_sequence
from ..rules import Allowed
from ..tagger import Tagger, check_is_tagger


class Contribution(NamedTuple):
    """One real weight as it counts for the chosen label, and would for the runner-up.

    `kind` is "attribute", or "from" or "to" for the transition from the previous label or to
    the next. A transition's `name` is that neighbour, with its bigram attribute if it has one.
    """

    kind: str
    name: str
    chosen: float
    runner_up: float

    @property
    def difference(self) -> float:
        return self.chosen - self.runner_up


class Decision(NamedTuple):
    """One item's label. Contributions come most decisive first."""

    label: str
    confidence: float
    runner_up: Optional[str]  # the likeliest other label; None if the model has only one
    runner_up_confidence: float
    contributions: list[Contribution]
    without_rules: str  # the label here when nothing constrains the search

    @property
    def score(self) -> float:
        """This item's share of the path's score. A transition counts for the later item."""
        return sum(part.chosen for part in self.contributions if part.kind != "to")

    @property
    def margin(self) -> float:
        """How much the path's score would fall if this item alone took the runner-up."""
        return sum(part.difference for part in self.contributions)


class Explanation(NamedTuple):
    """A Decision for each item. `rules` names the rules that changed the answer."""

    decisions: list[Decision]
    score: float
    probability: float
    rules: list[str]  # those that the unconstrained best path breaks

    @property
    def labels(self) -> list[str]:
        return [decision.label for decision in self.decisions]


def explain(
    tagger: Tagger, items: Union[Iterable[object], str], allowed: Optional[Allowed] = None
) -> Explanation:
    """Explain the labels of a sequence of items, or of text if the model has a tokenizer."""
    check_is_tagger(tagger, "explain")
    items = as_sequence(tagger.tokenize(items)[1] if isinstance(items, str) else items)
    model, names = tagger.model, tagger.labels
    result = tagger.decode(items, allowed)
    path = result.label_ids
    free = tagger.lattice(items).best_path()  # under no rules
    attributes, steps = features_of(model).attributes(items)

    def step_weights(step: int, neighbour: int) -> list[tuple[str, Pairs]]:
        found = [(f"{names[neighbour]} [{key}]", model.bigrams.get(key, [])) for key in steps[step]]
        return [(names[neighbour], model.transitions), *(pair for pair in found if pair[1])]

    def contributions(t: int, rival: int) -> list[Contribution]:
        label = path[t]
        stored = [
            ("attribute", name, row[label] * value, row[rival] * value)
            for name, value in attributes[t]
            if (row := model.weights.get(name)) and value and (row[label] or row[rival])
        ]
        if t > 0:
            previous = path[t - 1]
            for name, matrix in step_weights(t - 1, previous):
                stored.append(("from", name, matrix[previous][label], matrix[previous][rival]))
        if t + 1 < len(path):
            following = path[t + 1]
            for name, matrix in step_weights(t, following):
                stored.append(("to", name, matrix[label][following], matrix[rival][following]))
        scale = model.scale
        parts = [Contribution(kind, name, a / scale, b / scale) for kind, name, a, b in stored]
        return sorted(parts, key=lambda part: -abs(part.difference))

    decisions = []
    for t, marginals in enumerate(result.marginals):
        label = path[t]
        others = (y for y in range(len(names)) if y != label)
        _, rival = min(((-marginals[names[y]], y) for y in others), default=(0, label))
        runner_up = names[rival] if rival != label else None
        decisions.append(
            Decision(
                names[label],
                marginals[names[label]],
                runner_up,
                0.0 if runner_up is None else marginals[runner_up],
                contributions(t, rival),
                names[free[t]],
            )
        )
    broken = tagger.broken_rules([names[y] for y in free])
    choices = tagger.rules.choices(allowed or {}, len(items))
    if any(free[t] not in labels for t, labels in choices.items()):
        broken.append("allowed")
    return Explanation(decisions, result.score, result.probability, broken)
