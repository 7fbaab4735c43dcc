"""The CRF++ files that purecrf writes, run by crf_test and by its binding."""

import random

import pytest
from fixtures import make
from pytest import approx
from support import FIXTURES, column_sentences, failure, output, peer, read_bytes, sweep

import purecrf
from purecrf import Model, ModelError, Tagger

CONSTANT, COLUMNS = FIXTURES / "constant.crfpp", FIXTURES / "columns.txt"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.crfpp"


def assert_binding_agrees(model, path, sentences):
    ours, theirs = Tagger(model), peer("CRFPP").Tagger(f"-m {path} -v2")
    for rows in sentences:
        theirs.clear()
        assert all(theirs.add(" ".join(row)) for row in rows)
        assert theirs.parse()
        for t, marginals in enumerate(ours.decode(rows).marginals):
            found = {theirs.yname(y): theirs.prob(t, y) for y in range(theirs.ysize())}
            assert found == approx(marginals, abs=1e-5)


@pytest.mark.parametrize("name", ["constant.crfpp", "varying.crfpp", "varying.crfpp.txt"])
def test_crf_test_prints_what_it_did_for_the_original(name, path):
    peer("CRFPP")
    output("convert", FIXTURES / name, path)
    assert purecrf.load(path) == purecrf.load(FIXTURES / name)
    for run, flags in make.CRF_TEST_RUNS.items():
        expected = (FIXTURES / f"{name.partition('.')[0]}.{run}.out").read_bytes()
        assert make.crfpp_tool("test", "-m", path, *flags, COLUMNS) == expected


def test_equal_models_give_equal_bytes(path, tmp_path):
    model = purecrf.load(FIXTURES / "varying.crfpp")
    purecrf.save(model, path)
    purecrf.save(model, tmp_path / "m.json")
    backwards = model.replace(weights=dict(reversed(list(model.weights.items()))))
    for same in backwards, purecrf.load(tmp_path / "m.json"), purecrf.load(path):
        purecrf.save(same, tmp_path / "again.crfpp.gz")
        assert read_bytes(tmp_path / "again.crfpp.gz") == path.read_bytes()


@sweep(300, 12)
def test_the_trie_holds_its_keys_and_no_others(seeds, path):
    for seed in seeds:
        rng = random.Random(seed)
        wide = "".join(map(chr, [1, *range(33, 127), *range(161, 400), 0x6771, 0x1F600]))
        letters = rng.choice(["a", "ab", "abcé東", wide])
        count = rng.choice([1, 10, 2000])
        words = {"".join(rng.choices(letters, k=rng.randint(1, 9))) for _ in range(count)}
        weights = {f"U{word}": [n, -n] for n, word in enumerate(sorted(words), 1)}
        purecrf.save(Model(["X", "Y"], weights, [[0, 0]] * 2, templates=["U%x[0,0]"]), path)

        near = {other for word in words for other in (word[:-1], word + rng.choice(wide)) if other}
        ours, theirs = purecrf.load(path), peer("CRFPP").Tagger(f"-m {path}")
        asked = sorted(words | near)
        assert all(map(theirs.add, asked))
        assert theirs.parse()
        for t, word in enumerate(asked):
            expected = weights.get(f"U{word}", [0, 0])
            assert [theirs.emission_cost(t, y) for y in (0, 1)] == expected
        assert dict(ours.weights) == weights


def test_a_key_may_hold_any_byte_but_zero(path):
    weights = {f"U{chr(a)}{chr(b)}": [a * b] for a in range(1, 256) for b in (1, a, 255)}
    origin = {"encoding": "latin-1"}
    purecrf.save(Model(["X"], weights, [[0]], templates=["U%x[0,0]"], origin=origin), path)
    assert dict(purecrf.load(path, encoding="latin-1").weights) == weights


@pytest.mark.parametrize(
    ("templates", "added"),
    [
        ("", "B"),
        ("B", ""),
        ("B B B", ""),
        ("B1 B2 B1 B2 B3", ""),
        ("B:%x[0,0] B:%x[0,0]", "B"),
        ("B B2 B:%x[-1,0]", ""),
        ("B%x[0,0] B", ""),
        ("B:a B:%x[0,0]", "B"),  # B:a is a constant, and also what the macro makes of an a
        ("B:a B:%x[0,0] B2", ""),
    ],
)
@pytest.mark.parametrize("change", [lambda model: model, lambda model: purecrf.quantize(model, 5)])
def test_any_transitions_with_any_templates(templates, added, change, path):
    rng = random.Random(templates)

    def matrix():
        return [[rng.gauss(0, 1) for _ in range(3)] for _ in range(3)]

    templates = ["U:%x[0,0]", "U:%x[0,0]", *templates.split()]
    weights = dict(zip(["U:a", "U:b", "U:c"], matrix()))
    bigrams = {name: matrix() for name in ["B", "B1", "B2", "B:a", "B:b", "Ba"]}
    model = change(Model(list("XYZ"), weights, matrix(), templates=templates, bigrams=bigrams))
    purecrf.save(model, path)
    sentences = [[[word] for word in rng.choices("abcd", k=8)] for _ in range(5)]
    assert_binding_agrees(model, path, sentences)
    assert_binding_agrees(purecrf.load(path), path, sentences)
    assert purecrf.load(path).templates == templates + added.split()


def test_a_model_with_no_weights(path):
    model = Model(["X", "Y"], {}, [[0, 0], [0, 0]], templates=["U:%x[0,0]"])
    purecrf.save(model, path)
    assert_binding_agrees(purecrf.load(path), path, [[["a"], ["b"]]])


def test_templates_are_spelt_as_crf_test_needs(path):
    weights = {"U1:a": [2, 0], "U2:b": [0, 1]}
    model = Model(
        ["X", "Y"], weights, [[0, 1], [0, 0]], templates=["B", "U1:%x[+1,0]", "U2:%x[0,0"]
    )
    purecrf.save(model, path)
    assert_binding_agrees(model, path, [[["b"], ["a"], ["b"]]])


def test_teach_writes_what_crf_test_then_gets_right(path, tmp_path):
    peer("CRFPP")
    lesson = tmp_path / "lesson.txt"
    lesson.write_bytes(b"the\tD\tB-NP\nzorp\tN\tB-VP\n\n")
    output("teach", "-m", CONSTANT, lesson, "-o", path)
    assert "U00:zorp" in purecrf.load(path).weights
    right = b"the\tD\tB-NP\tB-NP\nzorp\tN\tB-VP\tB-VP\n\n"
    assert make.crfpp_tool("test", "-m", CONSTANT, lesson) != right
    assert make.crfpp_tool("test", "-m", path, lesson) == right
    assert_binding_agrees(purecrf.load(path), path, column_sentences())


@pytest.mark.parametrize("flags", [[], ["--prune=0.001", "--quantize=12"]])
def test_the_encoding_is_kept(flags, path, tmp_path):
    peer("CRFPP")
    make.train_crfpp(tmp_path / "old", ["U:%x[0,0]"], "東 名\nbar Y\n\n", "euc-jp")
    output("convert", tmp_path / "old", path, "--model-encoding=euc-jp", *flags)
    (tmp_path / "in").write_bytes("東\n".encode("euc-jp"))
    assert make.crfpp_tool("test", "-m", path, tmp_path / "in").decode("euc-jp") == "東\t名\n\n"


ROW = [1] * 5


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"templates": []}, "needs templates"),
        ({"templates": ["u:%x[0,0]"]}, "Wapiti"),
        ({"rules": {"not_first": ["O"]}}, "drop the rules"),
        ({"tokenizer": "words"}, "tokenizer"),
        ({"read_as": {"O": "B-X"}}, "read_as"),
        ({"weights": {"U:a": [-1e39] * 5}}, "float32.*-1e\\+39 of 'U:a'"),
        ({"transitions": [[1e39] * 5] * 5}, "float32"),
        ({"weights": {"U:a\0b": ROW}}, "cannot hold the name"),
        ({"labels": ["", *"ABCD"]}, "cannot hold the name"),
        ({"weights": {"U:€": ROW}, "origin": {"encoding": "euc_jp"}}, "euc_jp cannot hold"),
        ({"weights": {"U¥": ROW, "U\\": ROW}, "origin": {"encoding": "euc_jp"}}, "another name"),
        ({"weights": {"Bias": ROW}}, "no U template"),
    ],
)
def test_what_the_format_cannot_hold_is_refused(change, named, path):
    with pytest.raises(ModelError, match=rf"{named}.*\.json\.gz|\.json\.gz.*{named}"):
        purecrf.save(purecrf.load(CONSTANT).replace(**change), path)
    assert not list(path.parent.iterdir())


def test_a_refusal_leaves_the_old_file(path):
    output("convert", CONSTANT, path)
    before = path.read_bytes()
    assert "drop the rules" in failure("convert", CONSTANT, path, "--constraints=bio")
    assert path.read_bytes() == before
