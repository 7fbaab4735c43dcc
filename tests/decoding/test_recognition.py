"""Unknown words are normal; unknown keys are the mistake."""

import pytest
from support import FIXTURES

import purecrf
from purecrf.decoding.recognition import Recognition


def model_of(names, **more):
    return purecrf.Model(["A", "B"], {name: [1, 0] for name in names}, [[0, 0], [0, 0]], **more)


def complaint(model, *sequences):
    recognition = Recognition(model)
    for items in sequences:
        recognition.add(items)
    return recognition.complaint()


@pytest.mark.parametrize("key", ["word:", "word=", "w[0]=", "-1:word.lower():", "слово:"])
def test_a_known_key_is_enough(key):
    model = model_of(["bias", f"{key}the", f"{key}a"])
    for word in "Hello", "12:30", "a=b", ":", "http://example.org":
        assert complaint(model, [[key + word]]) is None
    assert "'wrod:the'" in complaint(model, [{"wrod": "the"}])
    assert "'the'" in complaint(model, [["the"]])


def test_a_key_is_matched_whole():
    model = model_of(["word:the", "-1:word:the"])
    for name in "word=the", "wor:the", "words:the", "-1:wrod:the":
        assert "knows none" in complaint(model, [[name]])


def test_a_key_is_found_wherever_the_model_has_it():
    model = model_of([*(f"a:{n}" for n in range(6000)), "z:1"])
    assert complaint(model, [["z:new"]]) is None
    assert complaint(model, [["wrong:1"]], [["a:new"]]) is None


@pytest.mark.parametrize(
    "names",
    [
        ["the"],
        ["the", "a", "prev=the", "prev=a", "next=a"],
        [*(f"pair={n}" for n in range(500)), *(f"w{n}" for n in range(101))],
    ],
)
def test_a_model_of_bare_words_takes_any_word(names):
    for word in "Hello", "12:30", "Note:", "http://example.org":
        assert complaint(model_of(names), [[word]]) is None
    assert "knows none" in complaint(model_of(names), [{"word": "the"}])


@pytest.mark.parametrize(
    "model",
    [
        model_of([]),
        model_of(["U:the"], templates=["U:%x[0,0]"]),
        model_of(["u:the"], templates=["u:%x[0,0]"]),
        purecrf.load(FIXTURES / "constant.crfpp"),
    ],
)
def test_templates_and_empty_models_refuse_nothing(model):
    assert Recognition(model).is_settled
    assert complaint(model, [["Hello", "wrod:the"]]) is None


def test_cells_that_are_attributes_have_keys_like_any_other():
    model = model_of(["uword=the", "uword=a"], templates=["u%c"])
    assert complaint(model, [["word=Hello"]]) is None
    assert "knows none" in complaint(model, [["wrod=the"]])


def test_one_known_attribute_is_enough_wherever_it_is():
    model, strangers = model_of(["word:the"]), [["wrod:the"]] * 2500
    assert "knows none" in complaint(model, strangers)
    for at in 0, 999, 1000, 2500:
        assert complaint(model, [*strangers[:at], ["word:the"], *strangers[at:]]) is None


def test_a_long_sequence_is_not_read_to_its_end():
    unreadable = object()
    assert complaint(model_of(["known"]), [["known"]] * 2500 + [unreadable]) is None
