"""What a release wrote still opens, and what it accepted is still accepted.

fixtures/released/make.py made the fixtures with the released code. They are never remade.
"""

import copy
import json
import pickle
import runpy
import shutil
from types import SimpleNamespace

import pytest
from support import DECODERS, FIXTURES, failure, output, python, read_bytes

import purecrf
from purecrf.features import ingredients, ingredients_2

RELEASE = FIXTURES / "released/8b148d7"
ANSWERS, MEMBERS, FLAGS = (
    json.loads(read_bytes(RELEASE / f"{name}.json")) for name in ("answers", "members", "flags")
)
PICKLES = pytest.mark.parametrize("name", ANSWERS["pickles"])
make = SimpleNamespace(**runpy.run_path(str(RELEASE.parent / "make.py")))


def close_to(expected):
    """The same structure, with numbers that may differ by 1e-8."""
    if isinstance(expected, dict):
        return {key: close_to(value) for key, value in expected.items()}
    if isinstance(expected, list):
        return list(map(close_to, expected))
    return pytest.approx(expected, rel=1e-12, abs=1e-8) if type(expected) is float else expected


def unpickled(name):
    return pickle.loads(read_bytes(RELEASE / f"{name}.pickle.gz"))


@PICKLES
def test_a_pickle_gives_the_released_answers(name):
    assert make.ask(unpickled(name), RELEASE) == close_to(ANSWERS["pickles"][name])


@PICKLES
def test_a_pickle_can_be_pickled_again_and_copied(name):
    for again in (pickle.loads(pickle.dumps(unpickled(name))), copy.deepcopy(unpickled(name))):
        assert make.ask(again, RELEASE) == close_to(ANSWERS["pickles"][name])


def test_pickles_open_before_purecrf_is_imported():
    code = """if True:
        import gzip, pickle, sys
        for path in sys.argv[1:]:
            for name in [name for name in sys.modules if name.startswith("purecrf")]:
                del sys.modules[name]
            print(type(pickle.load(gzip.open(path))).__name__)
    """
    names = ["model-crfsuite-adjusted", "tagger-automaton", "pycrfsuite-current", "crfpp-model"]
    printed = python(code, *(RELEASE / f"{name}.pickle.gz" for name in names))
    assert printed.split() == ["Model", "Tagger", "Tagger", "Model"]


@pytest.mark.parametrize("decoder", ["plain", "packed"])
def test_a_pickled_tagger_keeps_its_decoder(decoder):
    assert unpickled(f"tagger-{decoder}").decoder == decoder


@pytest.mark.parametrize("name", [name for name in ANSWERS["pickles"] if name.startswith("model")])
def test_a_pickled_model_can_be_edited_and_saved(name, tmp_path):
    model = unpickled(name)
    assert model.replace() == model
    purecrf.save(purecrf.adjust(model), tmp_path / "model.json")
    answer = make.ask(purecrf.load(tmp_path / "model.json"), RELEASE)
    assert answer["results"] == close_to(ANSWERS["pickles"][name]["results"])


@pytest.mark.parametrize("name", ANSWERS["models"])
def test_a_model_file_gives_the_released_answers(name):
    assert make.ask(purecrf.load(RELEASE / name), RELEASE) == close_to(ANSWERS["models"][name])


def test_the_rules_file_gives_the_released_answers():
    tagger = purecrf.Tagger(purecrf.load(RELEASE / "chunks.json.gz"), RELEASE / "rules.json")
    assert make.ask(tagger, RELEASE) == close_to(ANSWERS["rules"]["rules.json"])


def test_the_first_tokenizer_is_unchanged():
    model = purecrf.load(RELEASE / "text.json")
    assert model.tokenizer == "ingredient-1"
    for text, rows in ANSWERS["tokenizer"].items():
        assert make.ask_tokenizer(model, text) == rows


LINES = ["2 cups plain flour, sifted", "1½ lbs. (680g) Ripe tomatoes; chopped", "one 8-oz tin"]


def first_rows(text):
    return ingredients.rows(text, ingredients.tokenize(text))


@DECODERS
@pytest.mark.parametrize("text", LINES)
def test_the_bundled_model_takes_the_first_tokenizers_rows(text, decoder):
    tagger = purecrf.Tagger(purecrf.load(), decoder=decoder)
    expected = tagger.decode(ingredients_2.rows(text, ingredients.tokenize(text)))
    for rows in first_rows(text), [[*row, "QTY"] for row in first_rows(text)]:
        result = tagger.decode(rows)
        assert (result.labels, result.score) == (expected.labels, expected.score)
    with pytest.raises(purecrf.InputError, match="15 columns"):
        tagger.tag([row[:15] for row in first_rows(text)])


def test_the_commands_take_the_first_tokenizers_rows():
    labels = ["QTY", "UNIT", "B_NAME_TOK", "I_NAME_TOK", "PUNC", "PREP"]
    rows = "".join(" ".join(row) + "\n" for row in first_rows(LINES[0]))
    tagged = output("tag", "--input-format", "columns", stdin=rows)
    assert [line.split()[-1] for line in tagged.decode().strip().split("\n")] == labels
    output("eval", "-", "--input-format", "columns", "--min-token-accuracy", "100", stdin=tagged)
    assert "need 17 with the reference" in failure(
        "eval", "-", "--input-format", "columns", stdin=rows
    )


@pytest.fixture(scope="module")
def owners():
    return make.owners(RELEASE)


def assert_takes_the_same_calls(function, released, name):
    today = make.parameters(function)
    positional = [text for text in released if "POSITIONAL" in text]
    assert today[: len(positional)] == positional, name
    assert set(released) <= set(today), name
    added = set(today) - set(released)
    assert [text for text in added if " = " not in text and " VAR_" not in text] == [], name


@pytest.mark.parametrize("owner", MEMBERS)
def test_every_released_member_is_still_there(owner, owners):
    for name, facts in MEMBERS[owner].items():
        member = getattr(owners[owner], name)
        if "parameters" in facts:
            assert_takes_the_same_calls(member, facts["parameters"], name)
        if "bases" in facts:
            assert set(facts["bases"]) <= {base.__name__ for base in member.__mro__}, name
        if "value" in facts:
            assert json.loads(json.dumps(member)) == facts["value"], name


def test_a_star_import_gives_every_released_name():
    assert set(MEMBERS["purecrf"]) <= set(purecrf.__all__)


def test_the_imports_of_the_released_examples():
    code = """if True:
        import purecrf.compat
        from purecrf.features import ingredients
        from purecrf.features.columns import expand, padded_columns
        from purecrf.template import Template
        from purecrf.errors import ModelError

        rows = ingredients.rows("2 Eggs", ingredients.tokenize("2 Eggs"))
        columns = padded_columns(rows, len(ingredients.COLUMNS))
        print(expand([Template("U0:%x[-1,0]/%x[0,1]"), Template("U1:%x[0,0]")], columns, 2))
        purecrf.compat.install()
        import CRFPP, pycrfsuite
        print(pycrfsuite is purecrf.compat.pycrfsuite, CRFPP is purecrf.compat.CRFPP)
        print(ModelError is purecrf.ModelError)
    """
    assert python(code).splitlines() == [
        "[('U0:_B-1/integer', 'U1:2'), ('U0:2/word', 'U1:eggs')]",
        "True True",
        "True",
    ]


@pytest.mark.parametrize("command", FLAGS)
def test_every_released_flag_is_still_accepted(command, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "release"))
    for line, released in FLAGS[command].items():
        status, printed = make.call(line)
        # Status 1 is a flag that was accepted but does not suit this data. A refusal is 2.
        assert status in (0, released), (line, printed)


def test_flags_with_no_command():
    flags = ["-m", RELEASE / "varying.json.gz", "-v1", RELEASE / "columns.txt"]
    assert output(*flags) == output("tag", *flags) != b""
    assert output("--version").startswith(b"purecrf ")
