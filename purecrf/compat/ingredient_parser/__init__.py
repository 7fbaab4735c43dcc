"""A stand-in for ingredient-parser 2.10.0: purecrf's records in that package's shape."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Optional, Union

from ...errors import InputError, brief
from ...ingredients.record import TEXT_LABELS, Ingredient, parse, sources_of
from ...ingredients.words import NAME_LABELS, Line
from .dataclasses import (
    CompositeIngredientAmount,
    IngredientAmount,
    IngredientText,
    ParsedIngredient,
)

__all__ = [
    "CompositeIngredientAmount",
    "IngredientAmount",
    "IngredientText",
    "ParsedIngredient",
    "parse_ingredient",
    "parse_multiple_ingredients",
]

_SYSTEMS = ("us_customary", "imperial", "metric", "australian", "japanese")
_Sum = list[tuple[str, IngredientAmount]]  # each term, after "plus", "minus" or nothing


def parse_ingredient(
    sentence: str,
    lang: str = "en",
    separate_names: bool = True,
    discard_isolated_stop_words: bool = True,
    expect_name_in_output: bool = True,
    string_units: Optional[bool] = None,
    imperial_units: bool = False,
    volumetric_units_system: str = "us_customary",
    foundation_foods: bool = False,
    custom_units: Optional[Mapping[str, str]] = None,
) -> ParsedIngredient:
    """The record for one line.

    Units are singular strings, such as "pound". `custom_units` maps each plural to its singular,
    and both become spellings. No name is ever guessed, whatever `expect_name_in_output` says.
    """
    if not sentence:
        raise InputError("cannot parse an empty string")
    if lang != "en":
        raise InputError(f'the only language is "en", not {brief(lang)}')
    if foundation_foods:
        raise InputError("purecrf has no foundation foods; leave out foundation_foods=True")
    _check_unit_options(string_units, "imperial" if imperial_units else volumetric_units_system)
    record = parse(sentence, _units(custom_units) if custom_units else None)
    line, positions = sources_of(record)
    confidences = record.confidences

    names = list(map(_text, record.names, confidences["names"], positions["names"]))
    texts = {}
    for field, label in TEXT_LABELS.items():
        if not discard_isolated_stop_words and label in line.labels:
            texts[field] = _as_typed(record, line, [label], ", ", confidences[field])
        elif text := getattr(record, field):
            texts[field] = _text(text, confidences[field], positions[field])
    if names[1:] and not separate_names:
        confidence = sum(confidences["names"]) / len(names)
        names = [_as_typed(record, line, [*NAME_LABELS, "NAME_SEP"], " ", confidence)]
    return ParsedIngredient(
        name=names,
        size=texts.get("size"),
        amount=_amounts(record, line, positions["amounts"]),
        preparation=texts.get("preparation"),
        comment=texts.get("comment"),
        purpose=texts.get("purpose"),
        foundation_foods=[],
        sentence=sentence,
    )


def parse_multiple_ingredients(
    sentences: Iterable[str], *options: Any, **keywords: Any
) -> list[ParsedIngredient]:
    """`parse_ingredient` for each line, with the same options."""
    return [parse_ingredient(sentence, *options, **keywords) for sentence in sentences]


def _check_unit_options(string_units: Optional[bool], system: str) -> None:
    """As in ingredient-parser, the system has no effect on units that are asked for as strings."""
    if system not in _SYSTEMS:
        raise InputError(f"volumetric_units_system is one of {_SYSTEMS}, not {brief(system)}")
    if not string_units and (string_units is not None or system != "us_customary"):
        raise InputError("purecrf has no pint units, of any system; pass string_units=True")


def _units(custom_units: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(custom_units, Mapping):
        raise TypeError(f"custom_units is a dict, not {brief(custom_units)}")
    return _spellings(tuple(custom_units), tuple(custom_units.values()))


@lru_cache(maxsize=16)
def _spellings(plurals: tuple[str, ...], singulars: tuple[str, ...]) -> dict[str, str]:
    """A blank spells nothing. An app's table has one for a unit with no plural or abbreviation."""
    pairs = [*zip(singulars, singulars), *zip(plurals, singulars)]
    return {word: unit for word, unit in pairs if not (_is_blank(word) or _is_blank(unit))}


def _is_blank(text: object) -> bool:
    return not str(text or "").strip()


def _text(text: str, confidence: float, positions: list[int]) -> IngredientText:
    return IngredientText(text, confidence, positions[0] if positions else 0)


def _as_typed(
    record: Ingredient, line: Line, labels: list[str], join: str, confidence: Optional[float]
) -> IngredientText:
    """Every token with one of these labels."""
    positions = [i for i, label in enumerate(line.labels) if label in labels]
    return _text(join.join(line.pieces(positions)), confidence or record.confidence, positions)


def _amounts(
    record: Ingredient, line: Line, positions: list[list[int]]
) -> list[Union[IngredientAmount, CompositeIngredientAmount]]:
    sums: list[_Sum] = []
    latest: dict[bool, _Sum] = {}  # the latest sum of sizes (True), and of anything else (False)
    is_size = False
    last_tokens = {own[-1] for own in positions}
    for amount, confidence, own in zip(record.amounts, record.confidences["amounts"], positions):
        is_size = amount.relation == "each" or (is_size and amount.relation is not None)
        part = IngredientAmount(
            quantity="" if amount.quantity is None else amount.quantity,
            quantity_max="" if amount.quantity_max is None else amount.quantity_max,
            unit=amount.unit or "",
            text=amount.text,
            confidence=confidence,
            starting_index=own[0],
            SINGULAR=is_size,
            RANGE=amount.quantity != amount.quantity_max,
        )
        if amount.relation in ("plus", "minus") and is_size in latest:
            latest[is_size].append((amount.relation, part))
        else:  # ingredient-parser puts the can of "15 oz can" first
            goes_first = not is_size and False not in latest
            latest[is_size] = [("", part)]
            sums.insert(0 if goes_first else len(sums), latest[is_size])
        after = own[-1] + 1
        after += line.word(after) == "."
        if line.word(after) == ")" or after in last_tokens:
            is_size = False  # a size ends with its bracket, or at its thing: "400g tin"
    return [_composite(terms) if terms[1:] else terms[0][1] for terms in sums]


def _composite(terms: _Sum) -> CompositeIngredientAmount:
    """It has one sign for all its parts, so a part with the other sign becomes negative."""
    sign = terms[1][0]
    for relation, part in terms[2:]:
        low, high = part.quantity, part.quantity_max
        if relation != sign and not isinstance(low, str) and not isinstance(high, str):
            part.quantity, part.quantity_max = -low, -high
    whole = CompositeIngredientAmount([part for _, part in terms], f" {sign} ", sign == "minus")
    whole.text = " ".join(f"{relation} {part.text}" for relation, part in terms).lstrip()
    return whole
