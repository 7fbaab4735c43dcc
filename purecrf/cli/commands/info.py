"""`purecrf info`."""

from __future__ import annotations

import heapq
import json
import os
from collections.abc import Iterable, Iterator
from typing import Any

from ...decoding.entities import OUTSIDE, Part, scheme_of
from ...model import Model
from ...rules import RuleSet
from ...weights import DenseRow
from .. import console, loading, options
from ..parser import Args, Parser

_ROLES = {
    "B": "begin one",
    "I": "continue one",
    "E": "end one",
    "S": "are one alone",
    "O": "are in none",
}


def configure(parser: Parser) -> None:
    parser.epilog = """examples:
  purecrf info
  purecrf info ne.model --model-encoding euc-jp --top 30"""
    add = parser.add_argument
    add("path", nargs="?", metavar="MODEL", help="default: the bundled ingredient model")
    add("-m", "--model", help="the same as MODEL")
    options.add_model_encoding(parser)
    options.add_read_as(parser)
    add("--top", type=options.COUNT, default=10, metavar="N", help="strongest weights to show")
    add("--json", action="store_true", help="write JSON instead of tables")


def run(args: Args) -> None:
    if args.path and args.model:
        args.bad_call("name one model, either with -m or without")
    args.model = args.path or args.model
    model = loading.load_model(args)
    weights, strongest = _survey(model, model.weights.items(), args.top)
    transitions, strongest_steps = _survey(model, zip(model.labels, model.transitions), args.top)
    rules = RuleSet.of(model, None, None, loading.read_as(args, model))
    parts = scheme_of(rules.labels, rules.read_as).parts
    facts = {
        "format": model.origin["format"],
        "file_bytes": os.path.getsize(args.model) if os.path.exists(args.model or "") else None,
        "attributes": len(model.weights),
        "state_weights": weights,
        "transition_weights": transitions,
        "bigram_attributes": len(model.bigrams),
        "scale": model.scale,
        "tokenizer": model.tokenizer,
        "columns": model.columns,
        "labels": model.labels,
        "read_as": {label: part.spelt() for label, part in zip(model.labels, parts)},
        "templates": model.templates,
        "rules": rules.rules,
        "search": model.search,
        "strongest_weights": strongest,
        "strongest_transitions": strongest_steps,
    }
    report = _report(facts, parts, rules.names(rules.each))
    console.show([json.dumps(facts, ensure_ascii=False)] if args.json else report)


def _survey(
    model: Model, rows: Iterable[tuple[str, DenseRow]], top: int
) -> tuple[int, list[tuple[float, str, str]]]:
    """How many weights are not zero, and the strongest as (real weight, name, label)."""
    count = 0
    kept: list[tuple[float, float, str, str]] = []  # a heap, weakest first
    for name, row in rows:
        count += len(row) - row.count(0)
        if top and (len(kept) < top or max(map(abs, row)) > kept[0][0]):
            for label, weight in zip(model.labels, row):
                if weight:
                    push = heapq.heappush if len(kept) < top else heapq.heappushpop
                    push(kept, (abs(weight), weight / model.scale, name, label))
    return count, [entry[1:] for entry in sorted(kept, reverse=True)]


def _report(facts: dict[str, Any], parts: list[Part], rules: list[str]) -> Iterator[str]:
    rows = [
        (key.replace("_", " "), f"{value:,}" if isinstance(value, int) else value)
        for key, value in facts.items()
        if not isinstance(value, (list, dict)) and (value or key.endswith("weights"))
    ]
    yield from console.table(rows, "<<")
    sections = {
        "labels": [" ".join(facts["labels"])],
        "templates": facts["templates"],
        "rules": rules,
    }
    for title, lines in sections.items():
        if lines:
            yield f"\n{title} ({len(facts[title] if title == 'labels' else lines)})"
            yield from (f"  {console.printable(line)}" for line in lines)
    yield "\nhow the labels are read as entities (--read-as changes that)"
    yield from (f"  {line}" for line in console.table(_readings(facts["labels"], parts), "<<"))
    for key in ("strongest_weights", "strongest_transitions"):
        if facts[key]:
            yield f"\n{key.replace('_', ' ')}"
            listed = [(f"{weight:+.3f}", name, f"-> {label}") for weight, name, label in facts[key]]
            yield from (f"  {line}" for line in console.table(listed, "><<"))


def _readings(labels: list[str], parts: list[Part]) -> list[tuple[str, str]]:
    """The labels, grouped by the part that they play."""
    groups: dict[str, list[str]] = {}
    for label, part in zip(labels, parts):
        role = _ROLES[part.role] if part.is_chunk or part is OUTSIDE else "each run is one"
        is_plain = label in (part.spelt(), f"{part.role}_{part.kind}")
        groups.setdefault(role, []).append(label if is_plain else f"{label}={part.spelt()}")
    return [(role, " ".join(names)) for role, names in groups.items()]
