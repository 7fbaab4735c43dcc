"""What it takes to put the one-file decoder, core.py, into another project."""

from __future__ import annotations

from typing import Any

from .. import core
from ..errors import ModelError

_PAIRWISE = ("forbid", "not_first", "not_last")  # the latest label alone decides their states


def is_copy(source: bytes) -> bool:
    """Whether a file is core.py of some version, judged by the licence line at its top."""
    return b" The purecrf authors" in source[:200]


def check_runs(data: bytes, rules: dict[str, Any]) -> None:
    """Refuse a JSON model that core.py would refuse, whether on loading or on a later input."""
    try:
        labels = core.load(data).labels
    except ValueError as error:
        raise ModelError(f"the one file cannot run this model: {error}") from None
    if count_cells(rules, labels, core.MAX_CELLS) > core.MAX_CELLS:
        raise ModelError(
            f"the one file cannot run this model: its rules can need over {core.MAX_CELLS:,} "
            "cells; give fewer with --constraints, or use the purecrf package"
        )


def count_cells(rules: dict[str, Any], labels: list[str], limit: int) -> int:
    """How many (rule state, label) cells any path can reach. Counting stops once past `limit`."""
    every = core.read_rules(rules, labels)
    remembering = [rule for rule in every if rule.kind not in _PAIRWISE]
    banned: dict[int | None, set[int]] = {y: set() for y in (None, *range(len(labels)))}
    for rule in every:  # None stands for the start of the sequence
        if rule.kind == "not_first":
            banned[None] |= rule.labels
        elif rule.kind == "forbid":
            for y in rule.labels:
                banned[y] |= rule.others

    cells: set[tuple[tuple[Any, ...], int]] = set()
    waiting: list[tuple[tuple[Any, ...], int | None]] = [((0,) * len(remembering), None)]
    untried: dict[tuple[Any, ...], set[int]] = {}
    # Every cell found is waiting or has had its legal moves tried. Where a move leads does not
    # depend on the label before it, so each label is tried at most once from each state.
    while waiting and len(cells) <= limit:
        state, previous = waiting.pop()
        if state not in untried:
            untried[state] = set(range(len(labels)))
        moves = untried[state] - banned[previous]
        untried[state] -= moves
        for y in moves:
            after = tuple(rule.step(own, y) for rule, own in zip(remembering, state))
            if None not in after and (after, y) not in cells:
                cells.add((after, y))
                waiting.append((after, y))
    return len(cells)
