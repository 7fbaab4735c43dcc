"""How a tagger calls a feature function."""

import pytest
from support import FIXTURES

import purecrf
from purecrf import InputError, Tagger

MODEL = purecrf.load(FIXTURES / "chunks.crfsuite")


def test_a_function_is_called_once_for_each_sequence_and_on_nothing_else():
    calls = []

    def features(words):
        calls.append(words)
        return [{"word": word} for word in words]

    tagger = Tagger(MODEL, tokenizer="words", features=features)
    tagger.tag_text("the river")
    tagger.extract("boils")
    purecrf.compare(tagger, Tagger(MODEL), ["every kettle"])
    assert calls == [["the", "river"], ["boils"], ["every", "kettle"]]


@pytest.mark.parametrize("collect", [list, iter])
def test_reading_past_a_words_end_is_explained(collect):
    def features(rows):
        return collect({"word": row[0], "pos": row[1]} for row in rows)

    with pytest.raises(InputError, match="written for rows") as caught:
        Tagger(MODEL, tokenizer="words", features=features).tag_text("a river")
    assert isinstance(caught.value.__cause__, IndexError)


@pytest.mark.parametrize(
    ("tokenizer", "features"),
    [
        ("words", lambda words: [{"next": words[i + 1]} for i in range(len(words))]),
        (lambda text: [(text, "D")], lambda rows: [{"chunk": row[2]} for row in rows]),
        (lambda text: [(text, "D")], lambda rows: [{"second": row[0][1]} for row in rows]),
    ],
)
def test_any_other_index_error_is_left_as_it_is(tokenizer, features):
    with pytest.raises(IndexError):
        Tagger(MODEL, tokenizer=tokenizer, features=features).tag_text("a")
