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


class ParsedIngredient(SimpleNamespace):
    pass


class IngredientText(SimpleNamespace):
    pass


class IngredientAmount(SimpleNamespace):
    pass


class CompositeIngredientAmount(SimpleNamespace):
    pass


def parse_ingredient(sentence, custom_units=None):
    """`custom_units` maps each plural to its singular, and both become spellings."""
    units = dict(custom_units or {})
    record = parse(sentence, units={**{unit: unit for unit in units.values()}, **units})
    confidences = record.confidences
    # A composite amount holds its own "plus" or "minus", so the comment need not.
    relations = {amount.relation for amount in record.amounts} & {"plus", "minus"}
    pieces = (record.comment or "").split(", ")
    record.comment = ", ".join(piece for piece in pieces if piece not in relations)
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
    found, is_size = [], False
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
        if amount.relation in ("plus", "minus") and isinstance(found[-1], IngredientAmount):
            found[-1] = composite([found[-1], part], amount.relation)
        elif amount.relation == "plus" and not found[-1].subtractive:
            found[-1] = composite([*found[-1].amounts, part], "plus")
        elif found and not is_size and getattr(found[0], "SINGULAR", False):
            found.insert(0, part)  # ingredient-parser puts the can of "15 oz can" first
        else:
            found.append(part)
    return found


def composite(parts, relation):
    join = f" {relation} "
    return CompositeIngredientAmount(
        amounts=parts,
        join=join,
        subtractive=relation == "minus",
        text=join.join(part.text for part in parts),
        confidence=mean(part.confidence for part in parts),
    )


if __name__ == "__main__":
    print(parse_ingredient(sys.argv[1]))
