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


# ---- Tokens that are already cut

ROWS = [("The", "DT"), ("river", "NN")]


def from_rows(rows):
    return [{"word": word.lower(), "pos": pos} for word, pos in rows]


def test_items_are_what_the_function_makes_of_words_or_rows():
    tagger = Tagger(MODEL, features=from_rows)
    assert tagger.items(iter(ROWS)) == from_rows(ROWS)
    assert tagger.items([]) == []
    assert Tagger(MODEL, features=lambda ws: [[w * 2] for w in ws]).items(["a"]) == [["aa"]]
    with pytest.raises(InputError, match="tag_text"):
        tagger.items("The river")


def test_items_without_a_function_are_those_of_the_text():
    bare = purecrf.Model(["A"], {"the": [1]}, [[0]], tokenizer="words")
    for tagger in Tagger(purecrf.load()), Tagger(bare):
        assert tagger.items(["2", "cups", "flour"]) == tagger.tokenize("2 cups flour")[1]
    assert Tagger(purecrf.load(FIXTURES / "constant.crfpp")).items(map(list, ROWS)) == ROWS
    for tokens in ["a", ("b", "c")], [1], [""]:
        with pytest.raises(InputError, match="all words or all rows"):
            Tagger(bare).items(tokens)


@pytest.mark.parametrize("tokenizer", [None, "words"])
@pytest.mark.parametrize("tokens", [["The"], ROWS])
def test_items_says_when_a_function_is_missing(tokens, tokenizer):
    with pytest.raises(InputError, match="add a feature function"):
        Tagger(MODEL, tokenizer=tokenizer).items(tokens)


@pytest.mark.parametrize("method", ["tag", "decode", "lattice"])
@pytest.mark.parametrize(
    "tokens",
    [
        ROWS,
        ROWS[:1],
        list(map(list, ROWS)),
        [("first", "JJ"), ("at", "IN"), ("12:30", "CD"), (":", ":"), ("http://a.org", "NN")],
        [("The",), ("river",)],
        ["The", "river"],
    ],
)
def test_raw_tokens_are_not_taken_for_items(tokens, method):
    with pytest.raises(InputError, match=r"tagger\.items"):
        getattr(Tagger(MODEL, features=from_rows), method)(tokens)


def test_rows_too_short_for_the_templates_name_items_too():
    tagger = Tagger(purecrf.load(FIXTURES / "constant.crfpp"), features=lambda rows: rows)
    assert len(tagger.tag(ROWS)) == 2
    with pytest.raises(InputError, match=r"tagger\.items"):
        tagger.tag([("The",)])


@pytest.mark.parametrize(
    ("model", "items"),
    [
        (MODEL, [("bias", "word:Hello"), ("bias", "word:there")]),
        (MODEL, [["UNK", "CAP"], ["word:river"]]),
        (MODEL, [["first", "length"], ["UNK"]]),
        (MODEL, [["UNK"], ["UNK"]]),
        (MODEL, [[], ["UNK", "CAP"]]),
        (MODEL, [[b"word:the"]]),
        (purecrf.Model(["A"], {"the": [1], "NN": [1]}, [[0]]), [("Hello", "UH")]),
    ],
)
def test_lists_of_attribute_names_are_still_items(model, items):
    assert Tagger(model, features=from_rows).tag(items) == Tagger(model).tag(items)


def test_a_functions_own_output_is_never_taken_for_tokens():
    tagger = Tagger(MODEL, tokenizer="words", features=lambda ws: [(w, "X") for w in ws])
    assert [token.label for token in tagger.tag_text("Hi")] == Tagger(MODEL).tag([("Hi", "X")])
