"""purecrf.compat.ingredient_parser, against the real `parse_ingredient`."""

import inspect

import peers
import pytest

from purecrf.compat import ingredient_parser as stand_in

LEFT_OUT = {"unit_system", "APPROXIMATE", "MULTIPLIER", "PREPARED_INGREDIENT"}
LINES = """1 lb 2 oz large potatoes, peeled; 2 (14 oz) cans beans; 15 oz can beans; 2-3 eggs;
    1 cup minus 2 tbsp flour; 1 cup plus 2 tbsp (250 g) sugar;
    salt, to taste; parsley, for garnish"""


def assert_same_shape(ours, theirs):
    assert type(ours).__name__ == type(theirs).__name__
    if isinstance(theirs, list):
        assert len(ours) == len(theirs)
        for pair in zip(ours, theirs):
            assert_same_shape(*pair)
    elif hasattr(theirs, "__dataclass_fields__"):
        assert set(vars(ours)) == set(vars(theirs)) - LEFT_OUT
        for field, value in vars(ours).items():
            is_wording = field in ("unit", "join", "text")
            if field in ("confidence", "starting_index") or (
                is_wording and "Amount" in type(ours).__name__
            ):
                assert type(value) is type(getattr(theirs, field))
            else:
                assert_same_shape(value, getattr(theirs, field))
    else:
        assert ours == theirs


@pytest.mark.parametrize("line", [line.strip() for line in LINES.split(";")])
def test_the_shape(line, monkeypatch):
    monkeypatch.setenv("NLTK_DATA", str(peers.nltk_data()))
    from ingredient_parser import parse_ingredient

    assert_same_shape(stand_in.parse_ingredient(line), parse_ingredient(line, string_units=True))


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("1 cup chicken or beef stock", {"separate_names": False}),
        ("2 cups of flour", {"discard_isolated_stop_words": False}),
        ("2 katoris rice", {"custom_units": {"katoris": "katori"}}),
    ],
)
def test_the_keywords(line, options, monkeypatch):
    monkeypatch.setenv("NLTK_DATA", str(peers.nltk_data()))
    from ingredient_parser import parse_ingredient

    both = stand_in.parse_ingredient, parse_ingredient
    ours, theirs = (list(inspect.signature(parse).parameters) for parse in both)
    assert ours == theirs
    assert_same_shape(*(parse(line, string_units=True, **options) for parse in both))
