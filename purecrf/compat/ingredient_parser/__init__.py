"""purecrf's records in the shape of ingredient-parser's `parse_ingredient(string_units=True)`.

PYTHONPATH=. python examples/as_parse_ingredient.py "1 lb 2 oz potatoes, peeled"

Units have purecrf's names, such as "pound". There is no `starting_index`, `unit_system`,
`APPROXIMATE`, `MULTIPLIER` or `PREPARED_INGREDIENT`. To tell a composite amount from a plain one,
use `isinstance` with the classes here.
"""

import re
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
    sums = []  # each is an amount, then those that are added to it or taken from it
    latest = {}  # the latest sum of sizes (True), and of anything else (False)
    is_size = False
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
        if amount.relation in LINKS and is_size in latest:
            latest[is_size].append((amount.relation, part))
        else:  # ingredient-parser puts the can of "15 oz can" first
            goes_first = not is_size and False not in latest
            latest[is_size] = [(None, part)]
            sums.insert(0 if goes_first else len(sums), latest[is_size])
        if re.search(rf"{re.escape(amount.text)}\.?\s?\)", record.text):
            is_size = False  # a size ends with its bracket
    return [composite(terms) if terms[1:] else terms[0][1] for terms in sums]


def composite(terms):
    """It has one sign for all its parts, so a part with the other sign becomes negative."""
    sign = terms[1][0]
    for relation, part in terms[2:]:
        if relation != sign and part.quantity:
            part.quantity, part.quantity_max = -part.quantity, -part.quantity_max
    return CompositeIngredientAmount(
        amounts=[part for _, part in terms],
        join=f" {sign} ",
        subtractive=sign == "minus",
        text=" ".join(filter(None, (word for link, part in terms for word in (link, part.text)))),
        confidence=mean(part.confidence for _, part in terms),
    )


if __name__ == "__main__":
    for line in sys.argv[1:]:
        print(parse_ingredient(line))
