"""Rules read off labelled data: what never happens in it, though it had the chance."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Optional

from ..errors import InputError, brief
from ..rules.language import Rules

MIN_EVIDENCE = 5.0


def derive_rules(
    sequences: Iterable[Sequence[Optional[str]]],
    min_evidence: float = MIN_EVIDENCE,
) -> Rules:
    """Forbid the pairs, first labels and last labels that the sequences never show.

    Something is forbidden only if chance would have shown it at least `min_evidence` times, were
    the labels drawn at random with their own frequencies. If a pair should have appeared five
    times and never did, that is luck less than 1% of the time. A label of None is skipped.
    """
    if not isinstance(min_evidence, Real) or not min_evidence >= 0:
        raise InputError(f"the evidence must be a number, 0 or more, not {brief(min_evidence)}")
    pairs: Counter[tuple[str, str]] = Counter()
    firsts: Counter[str] = Counter()
    lasts: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for labels in sequences:
        totals.update(filter(None, labels))
        firsts.update(filter(None, labels[:1]))
        lasts.update(filter(None, labels[-1:]))
        pairs.update((a, b) for a, b in zip(labels, labels[1:]) if a and b)
    names = sorted(totals)
    tokens = sum(totals.values())

    def unseen(seen: Counter[str]) -> list[str]:
        chances = sum(seen.values())
        return [y for y in names if not seen[y] and chances * totals[y] >= min_evidence * tokens]

    followers: dict[str, Counter[str]] = {label: Counter() for label in names}
    for (previous, label), count in pairs.items():
        followers[previous][label] = count
    rules = {
        "forbid": {label: banned for label in names if (banned := unseen(followers[label]))},
        "not_first": unseen(firsts),
        "not_last": unseen(lasts),
    }
    return {key: value for key, value in rules.items() if value}
