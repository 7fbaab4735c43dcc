"""What the full vendored file says about input that it cannot tag."""

import math
import pickle

import pytest
from lone_copy import EVERY_KEY, PLAIN, ROWS, as_json, edited

import purecrf


def endless():
    item = {}
    item["p"] = item
    return item


@pytest.mark.parametrize("method", ["tag", "marginals"])
@pytest.mark.parametrize(
    ("item", "what"),
    [
        *(({"odd": v}, "odd") for v in (None, math.nan, math.inf, 10**400, ("p",), object(), 1j)),
        pytest.param({"odd": 10**5000}, "odd", id="too long to print"),
        ({"outer": {"odd": None}}, "odd"),
        ({"p": [77]}, "77"),
        ({77: "p"}, "77"),
        ([77], "77"),
        ([["p"]], "p"),
        (77, "77"),
        (None, "None"),
        (endless(), ""),
    ],
)
def test_a_bad_item_is_refused_saying_where(crf, method, item, what):
    with pytest.raises(ValueError, match=f"item 2.*{what}"):
        getattr(crf.load(as_json(PLAIN)), method)([["p"], {"q": 1}, item])


@pytest.mark.parametrize("row", [["egg"], ["egg", 7, *"-" * 14], "x" * 16, {"egg": 1}, None])
def test_a_bad_row_is_refused_saying_where(crf, row):
    with pytest.raises(ValueError, match="item 3"):
        crf.load(EVERY_KEY).tag([*ROWS, row])


@pytest.mark.parametrize("items", ["some text", b"some text", None])
def test_a_sequence_must_be_one_of_items(crf, items):
    with pytest.raises(ValueError, match="items"):
        crf.load(as_json(PLAIN)).tag(items)


@pytest.mark.parametrize("method", ["tag", "marginals"])
def test_scores_past_a_floats_range_are_refused(crf, method):
    for weights in [4, 8], [1, -1]:
        decoder = crf.load(as_json(PLAIN, weights={"p": weights}))
        with pytest.raises(ValueError, match="item 1"):
            getattr(decoder, method)([{"p": 1}, {"p": 1e308}])


def test_transitions_past_a_floats_range_are_refused(crf):
    with pytest.raises(ValueError):
        crf.load(edited(as_json(PLAIN), "quantization_scale", to=1e-320)).marginals([[], []])
    model = edited(EVERY_KEY, "transitions", "Q\x1fP", to=10**308)
    with pytest.raises(ValueError):
        crf.load(edited(model, "purecrf", "bigrams", "B1:unit", "Q\x1fP", to=10**308)).tag(ROWS)


def test_one_feature_dict_is_not_a_sequence(crf):
    with pytest.raises(ValueError, match="a list of items"):
        crf.load(as_json(PLAIN)).tag({"p": 1})


def test_a_decoder_can_be_sent_to_another_process():
    decoder = purecrf.core.load(EVERY_KEY)
    assert pickle.loads(pickle.dumps(decoder)).tag(ROWS) == decoder.tag(ROWS)


def test_items_may_come_from_a_generator(crf):
    assert crf.load(as_json(PLAIN)).tag(iter([name]) for name in "qp") == ["Q", "P"]
    assert crf.load(EVERY_KEY).tag(map(tuple, ROWS)) == crf.load(EVERY_KEY).tag(ROWS)


def test_an_unknown_search_is_refused(crf):
    assert crf.load(EVERY_KEY, search="exact").tag(ROWS) == crf.load(EVERY_KEY).tag(ROWS)
    with pytest.raises(ValueError, match="beam"):
        crf.load(EVERY_KEY, search="beam")
