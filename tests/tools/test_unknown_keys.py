"""compare, evaluate and teach refuse items whose keys the model has never seen."""

from itertools import repeat

import pytest
from support import FIXTURES

import purecrf
from purecrf import InputError, Tagger, core
from purecrf.tools.sweep import sweep

MODEL = purecrf.load(FIXTURES / "chunks.crfsuite")
TAGGER = Tagger(MODEL)
MISTYPED, UNSEEN = [{"wrod": "the"}], [{"word": "Hello"}]


def compare(sequences):
    return purecrf.compare(TAGGER, TAGGER, sequences)


def evaluate(sequences):
    return purecrf.evaluate(TAGGER, ((items, ["O"]) for items in sequences))


def teach(sequences):
    return purecrf.teach(TAGGER, ((items, ["O"]) for items in sequences))


TOOLS = pytest.mark.parametrize("tool", [compare, evaluate, teach])


@TOOLS
def test_unknown_keys_are_refused(tool):
    for sequences in [MISTYPED], [*[MISTYPED] * 100, UNSEEN], repeat(MISTYPED):
        with pytest.raises(InputError, match=r"^the model knows none.*'wrod:the'.*'word:the'"):
            tool(sequences)


@TOOLS
def test_a_bad_item_is_still_named(tool):
    with pytest.raises(InputError, match="expected a feature dict"):
        tool([MISTYPED, ["the"]])


def test_unknown_words_pass_and_no_item_is_used_up():
    assert compare(map(iter, [*[MISTYPED] * 99, UNSEEN, MISTYPED])).tokens == 101
    assert evaluate(map(iter, [*[MISTYPED] * 99, UNSEEN, MISTYPED])).tokens == 101
    assert Tagger(teach([iter(UNSEEN)]).model).tag(UNSEEN) == ["O"]


def test_new_attributes_may_be_taught_beside_known_keys_or_to_an_empty_model():
    items = [{"word": "Hello", "shape": "Xx"}]
    for model in MODEL, MODEL.replace(weights={}):
        wrong = Tagger(model).tag(items)
        label = next(label for label in model.labels if [label] != wrong)
        assert "shape:Xx" in purecrf.teach(Tagger(model), [(items, [label])]).model.weights


def test_sweep_scores_a_model_that_pruning_left_with_none_of_the_keys():
    model = purecrf.Model(["A", "B"], {"word:b": [0, 1], "rare:x": [9, 0]}, [[0, 0], [0, 0]])
    results = sweep(model, [([{"word": "b"}], ["B"])], [(None, 0), (None, 5), (None, 50)])
    assert [result.token_accuracy for result in results] == [1, 0, 0]


def test_evaluate_takes_a_vendored_decoder():
    decoder = core.load(FIXTURES / "chunks.crfsuite")
    assert purecrf.evaluate(decoder, [([{"word": "the"}], ["B-NP"])]).token_accuracy == 1
