"""The classes of `ingredient_parser.dataclasses`.

A unit is always a string, so there is no `convert_to`, `combined` or `unit_system`. Nor are there
the flags `APPROXIMATE`, `MULTIPLIER` and `PREPARED_INGREDIENT`. A `starting_index` counts purecrf's
tokens.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Optional, Union


@dataclass
class IngredientText:
    text: str
    confidence: float
    starting_index: int


@dataclass
class IngredientAmount:
    quantity: Union[Fraction, str]  # "" if there is no usable number
    quantity_max: Union[Fraction, str]
    unit: str
    text: str
    confidence: float
    starting_index: int
    SINGULAR: bool = False  # it is the size of each thing counted
    RANGE: bool = False


@dataclass
class CompositeIngredientAmount:
    amounts: list[IngredientAmount]
    join: str
    subtractive: bool
    text: str = field(init=False)
    confidence: float = field(init=False)
    starting_index: int = field(init=False)

    def __post_init__(self) -> None:
        self.text = (self.join or " ").join(part.text for part in self.amounts)
        self.confidence = sum(part.confidence for part in self.amounts) / len(self.amounts)
        self.starting_index = min(part.starting_index for part in self.amounts)


@dataclass
class ParsedIngredient:
    name: list[IngredientText]
    size: Optional[IngredientText]
    amount: list[Union[IngredientAmount, CompositeIngredientAmount]]
    preparation: Optional[IngredientText]
    comment: Optional[IngredientText]
    purpose: Optional[IngredientText]
    foundation_foods: list[Any]
    sentence: str
