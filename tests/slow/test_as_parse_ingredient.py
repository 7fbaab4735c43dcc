"""purecrf/compat/ingredient_parser/__init__.py, against the real `parse_ingredient`."""

import runpy

import peers
import pytest
from support import ROOT

LEFT_OUT = {"starting_index", "unit_system", "APPROXIMATE", "MULTIPLIER", "PREPARED_INGREDIENT"}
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
            if field == "confidence" or (is_wording and "Amount" in type(ours).__name__):
                assert type(value) is type(getattr(theirs, field))
            else:
                assert_same_shape(value, getattr(theirs, field))
    else:
        assert ours == theirs


@pytest.mark.parametrize("line", [line.strip() for line in LINES.split(";")])
def test_the_shape(line, monkeypatch):
    monkeypatch.setenv("NLTK_DATA", str(peers.nltk_data()))
    from ingredient_parser import parse_ingredient

    adapted = runpy.run_path(str(ROOT / "purecrf/compat/ingredient_parser/__init__.py"))[
        "parse_ingredient"
    ]
    assert_same_shape(adapted(line), parse_ingredient(line, string_units=True))
