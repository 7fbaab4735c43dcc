"""What a release stored still opens, and today's pickles do not depend on the package's layout.

fixtures/released/make.py made the fixtures with the released code. They are never remade.
"""

import copy
import io
import json
import pickle
import re
import runpy
from types import SimpleNamespace

import pytest
from support import DECODERS, FIXTURES, python, read_bytes

import purecrf
from purecrf.compat import pycrfsuite

RELEASED = FIXTURES / "released"
RELEASES = [RELEASED / commit for commit in ("8b148d7", "d64bbb0", "1d28af6", "08a3762")]
FIRST = RELEASES[0]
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


@each(ANSWERS, "texts")
def test_a_pickled_tagger_and_its_copies_read_text_as_released(release, name, expected):
    for tagger in unpickled(release, name), *copies(release, name):
        assert make.ask_text(tagger) == close_to(expected)


@pytest.mark.parametrize("release", RELEASES[2:], ids=lambda release: release.name)
def test_a_pickled_bundles_model_keeps_its_functions_and_readings(release):
    name = "text-bundled-functions"
    model = unpickled(release, name).model
    for again in model, pickle.loads(pickle.dumps(model)):
        assert make.ask_text(purecrf.Tagger(again)) == close_to(ANSWERS[release]["texts"][name])


def names_in(data):
    """The (module, name) of each class and function of purecrf that a pickle asks for."""
    names = set()

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            names.add((module, name))
            return super().find_class(module, name)

    Recorder(io.BytesIO(data)).load()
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
    stored = map(read_bytes, RELEASED.glob("*/*.pickle.gz"))
    names = dict(sorted(set().union(*map(names_in, stored))))
    assert len(names) >= 20
    printed = python(code, *map(":".join, names.items()))
    assert printed.split() == ["True"] * len(names)


@each(ANSWERS, "pickles")
def test_todays_pickles_name_only_the_constructor(release, name, expected):
    names = names_in(pickle.dumps(unpickled(release, name)))
    public = {("purecrf.compat.CRFPP", "Model"), ("purecrf.compat.CRFPP", "Tagger")}
    assert names - public == {("purecrf.pickles", "rebuild")}


@pytest.mark.parametrize("file", ["chunks.crfsuite", "varying.crfpp"])
def test_a_binary_model_pickles_as_its_bytes(file):
    data = read_bytes(FIXTURES / file)
    assert pickle.dumps(purecrf.Tagger(purecrf.load(data))).count(data) == 1


@pytest.mark.parametrize("file", ["chunks.crfsuite", "varying.crfpp.txt", "macros.wapiti"])
def test_a_pickle_keeps_adjustments_search_and_readings(file):
    model = purecrf.load(FIXTURES / file).replace(search="greedy", read_as={"O": "B-REST"})
    model = purecrf.adjust(model, {"U00:new": {"O": 2}})
    model.note = "mine"
    again = pickle.loads(pickle.dumps(model))
    assert (again, again.note) == (model, "mine")
    tagger = pickle.loads(pickle.dumps(purecrf.Tagger(model)))
    assert (tagger.model, tagger.search, tagger.read_as) == (model, "greedy", {"O": "B-REST"})


class OwnModel(purecrf.Model):
    pass


class OwnTagger(pycrfsuite.Tagger):
    pass


def test_a_subclass_survives_pickling():
    assert type(pickle.loads(pickle.dumps(OwnModel(["O"], {}, [[0]])))) is OwnModel
    tagger = OwnTagger()
    tagger.open(FIXTURES / "chunks.crfsuite")
    labels = tagger.tag(make.ITEMS[0])
    again = pickle.loads(pickle.dumps(tagger))
    assert (type(again), again.tag()) == (OwnTagger, labels)


@DECODERS
def test_a_pickled_tagger_keeps_its_decoder(decoder):
    assert unpickled(FIRST, f"tagger-{decoder}").decoder == decoder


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


@each(ANSWERS, "options")
def test_a_model_file_keeps_its_search_readings_and_encoding(release, name, expected):
    assert make.ask_options(purecrf.load(release / name)) == expected


@each(ANSWERS, "rules")
def test_a_rules_file_gives_the_released_answers(release, name, expected):
    tagger = purecrf.Tagger(purecrf.load(release / "chunks.json.gz"), release / name)
    assert make.ask(tagger, release) == close_to(expected)


# Earlier names of the recipes' tokenizer. tests/slow/test_released_models.py scores their models.
RENAMED = "ingredient-1", "ingredient-2"
NO_UNITS = r"(?i)\b(leave|[cgl]s)\b"  # these were wrongly taken for plurals of leaf, c, g and l


@each(ANSWERS, "tokenizers")
def test_a_tokenizer_is_unchanged(release, name, expected):
    for text, rows in expected.items():
        if name in RENAMED:
            rows = make.ask_named_tokenizer("ingredient-3", text)
        assert make.ask_named_tokenizer(name, text) == rows


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda release: release.name)
def test_the_tokenizers_know_the_same_words(release):
    for text, checksums in ANSWERS[release]["checksums"].items():
        for name, expected in checksums.items():
            if name not in RENAMED and not (name == "ingredient-3" and re.search(NO_UNITS, text)):
                found = make.checksum(make.ask_named_tokenizer(name, text))
                assert found == expected, (name, text)


def test_the_first_releases_columns_begin_todays():
    model = purecrf.load(FIRST / "text.json")
    assert (model.tokenizer, model.columns) == ("ingredient-1", 16)
    for text, rows in ANSWERS[FIRST]["tokenizer"].items():
        found = [row.split()[:17] for row in make.ask_tokenizer(model, text)]  # with the offsets
        assert found == list(map(str.split, rows))
