"""Records against ingredient-parser's, on the sentences that the bundled model never saw."""

import re
from fractions import Fraction

import peers
from support import DATA, ROOT, json_lines

from purecrf.ingredients import parse


def their_first_quantity(parsed):
    """None where it gives no number: it leaves words such as "few" and "half" as text."""
    first = parsed.amount[0] if parsed.amount else None
    first = getattr(first, "amounts", [first])[0]  # of "1 lb 2 oz"
    return first.quantity if first and isinstance(first.quantity, Fraction) else None


def test_the_first_quantity(monkeypatch):
    monkeypatch.setenv("NLTK_DATA", str(peers.nltk_data()))
    from ingredient_parser import parse_ingredient

    names = "test", "allrecipes-test"
    lines = [
        row["text"] for name in names for row in json_lines(DATA / f"ingredients/{name}.jsonl.gz")
    ]
    equal = 0
    for line in lines:
        ours = [*(amount.quantity for amount in parse(line).amounts), None][0]
        equal += ours == their_first_quantity(parse_ingredient(line))
    assert equal / len(lines) >= 0.985
    card = re.sub(r"\s+", " ", (ROOT / "docs/ingredients.md").read_text("utf-8"))
    assert f"{equal:,} of the {len(lines):,}" in card
