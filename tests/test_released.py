"""What a release wrote still opens, and what it accepted is still accepted.

fixtures/released/make.py made the fixtures with the released code. They are never remade.
"""

import copy
import io
import json
import pickle
import runpy
from types import SimpleNamespace

import pytest
from support import DECODERS, FIXTURES, failure, output, python, read_bytes

import purecrf
from purecrf.features import ingredients, ingredients_2

RELEASED = FIXTURES / "released"
FIRST, SECOND = RELEASES = RELEASED / "8b148d7", RELEASED / "d64bbb0"
ANSWERS = {release: json.loads(read_bytes(release / "answers.json")) for release in RELEASES}
make = SimpleNamespace(**runpy.run_path(str(RELEASED / "make.py")))


def each(records, section=None, prefix=""):
    """Run a test on every entry that any release recorded."""
    cases = [
        pytest.param(release, name, expected, id=f"{release.name}-{name}")
        for release, record in records.items()
        for name, expected in (record.get(section, {}) if section else record).items()
        if name.startswith(prefix)
    ]
    assert cases
    return pytest.mark.parametrize(("release", "name", "expected"), cases)


def close_to(expected):
    """The same structure, with numbers that may differ by 1e-8."""
    if isinstance(expected, dict):
        return {key: close_to(value) for key, value in expected.items()}
    if isinstance(expected, list):
        return list(map(close_to, expected))
    return pytest.approx(expected, rel=1e-12, abs=1e-8) if type(expected) is float else expected


def unpickled(release, name):
    return pickle.loads(read_bytes(release / f"{name}.pickle.gz"))


def copies(release, name):
    again = pickle.loads(pickle.dumps(unpickled(release, name)))
    return again, copy.deepcopy(unpickled(release, name))


@each(ANSWERS, "pickles")
def test_a_pickle_gives_the_released_answers(release, name, expected):
    assert make.ask(unpickled(release, name), release) == close_to(expected)


@each(ANSWERS, "pickles")
def test_a_pickle_can_be_pickled_again_and_copied(release, name, expected):
    for again in copies(release, name):
        assert make.ask(again, release) == close_to(expected)


@each(ANSWERS, "objects")
def test_any_other_pickle_and_its_copies_give_the_released_answers(release, name, expected):
    for thing in unpickled(release, name), *copies(release, name):
        assert make.ask_object(thing) == close_to(expected)


def names_in(path):
    """The (module, name) of each class and function of purecrf that a pickle asks for."""
    names = set()

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            names.add((module, name))
            return super().find_class(module, name)

    Recorder(io.BytesIO(read_bytes(path))).load()
    return {pair for pair in names if pair[0].startswith("purecrf")}


def test_pickles_open_before_purecrf_is_imported():
    """Each module path must be found though no other has been asked for."""
    code = """if True:
        import pickle, sys
        for pair in sys.argv[1:]:
            for name in [name for name in sys.modules if name.startswith("purecrf")]:
                del sys.modules[name]
            module, name = pair.split(":")
            print(callable(pickle.loads(f"c{module}\\n{name}\\n.".encode())))
    """
    names = dict(sorted(set().union(*map(names_in, RELEASED.glob("*/*.pickle.gz")))))
    assert len(names) >= 21
    printed = python(code, *map(":".join, names.items()))
    assert printed.split() == ["True"] * len(names)


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
@DECODERS
def test_a_pickled_tagger_keeps_its_decoder(release, decoder):
    assert unpickled(release, f"tagger-{decoder}").decoder == decoder


@each(ANSWERS, "pickles", prefix="model")
def test_a_pickled_model_can_be_edited_and_saved(release, name, expected, tmp_path):
    model = unpickled(release, name)
    assert model.replace() == model
    purecrf.save(purecrf.adjust(model), tmp_path / "model.json")
    answer = make.ask(purecrf.load(tmp_path / "model.json"), release)
    assert answer["results"] == close_to(expected["results"])


@each(ANSWERS, "models")
def test_a_model_file_gives_the_released_answers(release, name, expected):
    assert make.ask(purecrf.load(release / name), release) == close_to(expected)


@each(ANSWERS, "rules")
def test_a_rules_file_gives_the_released_answers(release, name, expected):
    tagger = purecrf.Tagger(purecrf.load(release / "chunks.json.gz"), release / name)
    assert make.ask(tagger, release) == close_to(expected)


@each(ANSWERS, "tokenizers")
def test_a_tokenizer_is_unchanged(release, name, expected):
    for text, rows in expected.items():
        assert make.ask_named_tokenizer(name, text) == rows


def test_the_tokenizers_know_the_same_words():
    for text, checksums in ANSWERS[SECOND]["checksums"].items():
        for name, expected in checksums.items():
            assert make.checksum(make.ask_named_tokenizer(name, text)) == expected, (name, text)


def test_the_first_tokenizer_is_unchanged():
    model = purecrf.load(FIRST / "text.json")
    assert model.tokenizer == "ingredient-1"
    for text, rows in ANSWERS[FIRST]["tokenizer"].items():
        assert make.ask_tokenizer(model, text) == rows


LINES = ["2 cups plain flour, sifted", "1½ lbs. (680g) Ripe tomatoes; chopped", "one 8-oz tin"]


def first_rows(text):
    return ingredients.rows(text, ingredients.tokenize(text))


@DECODERS
@pytest.mark.parametrize("text", LINES)
def test_the_bundled_model_takes_the_released_tokenizers_rows(text, decoder):
    tagger = purecrf.Tagger(purecrf.load(), decoder=decoder)
    expected = tagger.decode(tagger.tokenize(text)[1])
    released = [first_rows(text), ingredients_2.rows(text, ingredients_2.tokenize(text))]
    labelled = [[[*row, "QTY"] for row in rows] for rows in released]
    for rows in released + labelled:
        result = tagger.decode(rows)
        assert (result.labels, result.score) == (expected.labels, expected.score)
    with pytest.raises(purecrf.InputError, match="15 columns"):
        tagger.tag([row[:15] for row in first_rows(text)])


def test_the_commands_take_the_first_tokenizers_rows():
    labels = [token.label for token in purecrf.Tagger(purecrf.load()).tag_text(LINES[0])]
    rows = "".join(" ".join(row) + "\n" for row in first_rows(LINES[0]))
    tagged = output("tag", "--input-format", "columns", stdin=rows)
    assert [line.split()[-1] for line in tagged.decode().strip().split("\n")] == labels
    output("eval", "-", "--input-format", "columns", "--min-token-accuracy", "100", stdin=tagged)
    assert "need 17 with the reference" in failure(
        "eval", "-", "--input-format", "columns", stdin=rows
    )


def test_flags_with_no_command():
    flags = ["-m", FIRST / "varying.json.gz", "-v1", FIRST / "columns.txt"]
    assert output(*flags) == output("tag", *flags) != b""
    assert output("--version").startswith(b"purecrf ")
