"""purecrf's records in the shape of ingredient-parser's `parse_ingredient(string_units=True)`.

PYTHONPATH=. python examples/as_parse_ingredient.py "1 lb 2 oz potatoes, peeled"

Units have purecrf's names, such as "pound". There is no `starting_index`, `unit_system`,
`APPROXIMATE`, `MULTIPLIER` or `PREPARED_INGREDIENT`. To tell a composite amount from a plain one,
use `isinstance` with the classes here.
"""

import sys
from statistics import mean
from types import SimpleNamespace

from purecrf.ingredients import parse

LINKS = {"plus": ("plus", "and"), "minus": ("minus", "less")}


class ParsedIngredient(SimpleNamespace):
    pass


class IngredientText(SimpleNamespace):
    pass


class IngredientAmount(SimpleNamespace):
    pass


class CompositeIngredientAmount(SimpleNamespace):
    pass


def parse_ingredient(sentence, custom_units=None, string_units=True):
    """`custom_units` maps each plural to its singular, and both become spellings."""
    if not string_units:
        raise ValueError("units are always strings here")
    units = dict(custom_units or {})
    record = parse(sentence, units={**{unit: unit for unit in units.values()}, **units})
    confidences = record.confidences
    # A composite amount holds its own "plus" or "minus", so the comment need not.
    links = {word for amount in record.amounts for word in LINKS.get(amount.relation, ())}
    pieces = (record.comment or "").split(", ")
    record.comment = ", ".join(piece for piece in pieces if piece.lower() not in links)
    names = zip(record.names, confidences["names"])
    return ParsedIngredient(
        name=[text_of(name, confidence) for name, confidence in names],
        amount=amounts_of(record),
        **{
            field: text_of(getattr(record, field), confidences[field])
            for field in ("size", "preparation", "comment", "purpose")
        },
        foundation_foods=[],
        sentence=sentence,
    )


def text_of(text, confidence):
    return IngredientText(text=text, confidence=confidence) if text else None


def amounts_of(record):
    found, is_size, last = [], False, 0  # found[last] is what a "plus" adds to
    for amount, confidence in zip(record.amounts, record.confidences["amounts"]):
        is_size = amount.relation == "each" or (is_size and amount.relation is not None)
        part = IngredientAmount(
            quantity="" if amount.quantity is None else amount.quantity,
            quantity_max="" if amount.quantity is None else amount.quantity_max,
            unit=amount.unit or "",
            text=amount.text,
            confidence=confidence,
            RANGE=amount.quantity != amount.quantity_max,
            SINGULAR=is_size,
        )
        ends_brackets = f"{amount.text})" in record.text  # as 120 g does in "1 cup (120 g) plus"
        if amount.relation in LINKS:
            found[last] = composite(found[last], amount.relation, part)
        elif found and not is_size and getattr(found[0], "SINGULAR", False):
            found.insert(0, part)  # ingredient-parser puts the can of "15 oz can" first
            last = 0
        else:
            found.append(part)
            last = last if ends_brackets else len(found) - 1
        is_size = is_size and not ends_brackets
    return found


def composite(first, relation, second):
    """A sum of three is flat. With a "minus" in it, the first two are one part."""
    join = f" {relation} "
    is_sum = relation == "plus" and getattr(first, "join", "") == join
    parts = [*first.amounts, second] if is_sum else [first, second]
    return CompositeIngredientAmount(
        amounts=parts,
        join=join,
        subtractive=relation == "minus",
        text=join.join(part.text for part in parts),
        confidence=mean(part.confidence for part in parts),
    )


if __name__ == "__main__":
    for line in sys.argv[1:]:
        print(parse_ingredient(line))
