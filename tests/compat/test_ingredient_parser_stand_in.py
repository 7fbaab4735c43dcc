"""purecrf.compat.ingredient_parser, as an app uses it."""

from fractions import Fraction

import pytest

from purecrf.compat.ingredient_parser import parse_ingredient, parse_multiple_ingredients
from purecrf.compat.ingredient_parser.dataclasses import (
    CompositeIngredientAmount,
    IngredientAmount,
    ParsedIngredient,
)


@pytest.mark.parametrize(
    ("line", "texts"),
    [
        ("1 cup (120 g) plus 2 tbsp (15 g) flour", ["1 cup plus 2 tbsp", "120 g plus 15 g"]),
        ("500 g (1 lb 2 oz) beef", ["500 g", "1 lb plus 2 oz"]),
        ("1 cup plus 2 tbsp minus 1 tsp milk", ["1 cup plus 2 tbsp minus 1 tsp"]),
        ("2 (14 oz) cans plus 1 (8 oz) can beans", ["2 cans plus 1 can", "14 oz", "8 oz"]),
        ("1 cup and 2 tbsp flour", ["1 cup plus 2 tbsp"]),
    ],
)
def test_it_adds_to_the_right_amount(line, texts):
    record = parse_ingredient(line, string_units=True)
    assert ([amount.text for amount in record.amount], record.comment) == (texts, None)


@pytest.mark.parametrize("first", ["plus", "minus"])
@pytest.mark.parametrize("second", ["plus", "minus"])
def test_sums_are_flat_and_add_up(first, second):
    (amount,) = parse_ingredient(f"1 cup {first} 4 tbsp {second} 2 tsp flour").amount
    whole, *rest = (part.quantity for part in amount.amounts)
    signs = {"plus": 1, "minus": -1}
    assert whole == 1
    assert [-q if amount.subtractive else q for q in rest] == [4 * signs[first], 2 * signs[second]]


def test_it_scales_all_but_sizes():
    record = parse_ingredient("2 (14 oz) cans or 1 (28 oz) can tomatoes")
    assert [amount.SINGULAR for amount in record.amount] == [False, True, False, True]


def test_it_takes_custom_units():
    (amount,) = parse_ingredient("1 katori rice", custom_units={"katoris": "katori"}).amount
    assert amount.unit == "katori"


def test_it_is_read_as_mealie_reads_it():
    units = {"cups": "Cup", "tbsps": "tbsp", "": "pinch", "dashes": ""}
    parsed = parse_ingredient("1 cup plus 2 tbsp flour, sifted", custom_units=units)
    assert isinstance(parsed, ParsedIngredient)
    assert isinstance(parsed.amount[0], CompositeIngredientAmount)
    first, second = parsed.amount[0].amounts
    assert isinstance(first, IngredientAmount)
    assert (first.quantity, str(first.unit), second.unit) == (1, "Cup", "tbsp")
    texts = parsed.name[0], parsed.preparation
    assert [(part.text, part.starting_index) for part in texts] == [("flour", 5), ("sifted", 7)]
    assert all(0.5 < part.confidence <= 1 for part in (first, parsed.amount[0], *texts))
    zero = {"quantity": Fraction(0), "quantity_max": Fraction(0), "confidence": 0}
    assert IngredientAmount(**zero, unit="", text="", starting_index=-1).quantity == 0


def test_names_may_stay_together():
    line = "1 cup chicken or beef stock"
    assert [name.text for name in parse_ingredient(line).name] == ["chicken stock", "beef stock"]
    (name,) = parse_ingredient(line, separate_names=False).name
    assert name.text == "chicken or beef stock"


def test_stop_words_may_stay():
    line = "2 cups of flour"
    assert parse_ingredient(line).comment is None
    assert parse_ingredient(line, discard_isolated_stop_words=False).comment.text == "of"


def test_many_lines_share_their_options():
    options = {"string_units": True, "volumetric_units_system": "imperial"}
    parsed = parse_multiple_ingredients(["2 cups flour", "1 pint milk"], **options)
    assert [line.amount[0].unit for line in parsed] == ["cup", "pint"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sentence": ""}, "empty"),
        ({"lang": "fr"}, "language"),
        ({"foundation_foods": True}, "foundation foods"),
        ({"string_units": False}, "pint"),
        ({"imperial_units": True}, "pint"),
        ({"volumetric_units_system": "metric"}, "pint"),
        ({"volumetric_units_system": "martian", "string_units": True}, "martian"),
        ({"custom_units": {"cups": 1}}, "strings"),
    ],
)
def test_what_cannot_be_honoured_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        parse_ingredient(**{"sentence": "2 cups flour", **options})


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("2 x 400g tins plus 2 tbsp milk", ["2 tins plus 2 tbsp", "400g"]),
        ("400g tin plus 200g tin tomatoes", ["tin plus tin", "400g", "200g"]),
    ],
)
def test_a_size_ends_at_its_container(line, expected):
    assert [amount.text for amount in parse_ingredient(line).amount] == expected


def test_a_custom_unit_leaves_no_adjective_as_the_food():
    parsed = parse_ingredient("4 whole cloves", custom_units={"cloves": "clove"})
    assert ([name.text for name in parsed.name], parsed.amount[0].unit) == (["whole cloves"], "")
