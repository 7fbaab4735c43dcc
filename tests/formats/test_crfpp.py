"""CRF++'s files and crf_test's formats."""

import pickle
import random
import re
import struct
from array import array

import pytest
from fixtures import make
from support import FIXTURES, assert_same_but_for_rounding, column_sentences, failure, output, peer

import purecrf
from purecrf import ModelError, Tagger
from purecrf.compat import CRFPP

MODEL = FIXTURES / "constant.crfpp"
COLUMNS = FIXTURES / "columns.txt"
TAG = ("tag", "-m", MODEL)


@pytest.mark.parametrize("name", ["constant.crfpp", "varying.crfpp", "varying.crfpp.txt"])
def test_recorded_answers_before_and_after_converting(name, tmp_path):
    output("convert", FIXTURES / name, tmp_path / "model.json")
    assert purecrf.load(tmp_path / "model.json") == purecrf.load(FIXTURES / name)
    for model in (FIXTURES / name, tmp_path / "model.json"):
        for run, flags in make.CRF_TEST_RUNS.items():
            expected = (FIXTURES / f"{name.partition('.')[0]}.{run}.out").read_bytes()
            assert_same_but_for_rounding(
                output("tag", "-m", model, *flags, COLUMNS), expected, 1e-5
            )


def test_only_the_program_name_changes(tmp_path):
    flags = ["--verbose=1", "--nbest", "3", "--cost-factor=0.5", "--model", MODEL]
    assert output(*flags, COLUMNS, "--output", tmp_path / "out") == b""
    expected = (FIXTURES / "constant.n3.out").read_bytes()
    assert_same_but_for_rounding((tmp_path / "out").read_bytes(), expected, 1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_random_templates_against_crf_test(seed, tmp_path):
    peer("CRFPP")
    rng = random.Random(seed)

    def template(kind):
        cells = [(rng.randint(-8, 8) // rng.choice([1, 4]), rng.randint(0, 1)) for _ in range(3)]
        return f"{kind}{rng.randint(0, 3)}:" + "/".join(
            f"%x[{row},{column}]" for row, column in cells[: rng.randint(0, 3)]
        )

    templates = ["U:%x[0,0]", "U:%x[0,1]", *map(template, "UUUUUU")]
    templates += [[], ["B", "B", "B2"], ["B", *map(template, "BB")], ["B:%x[-1,1]"]][seed]
    encoding = ["utf-8", "latin-1"][seed % 2]
    make.train_crfpp(tmp_path / "m", templates, make.as_columns(make.sentences(seed, 60)), encoding)
    (tmp_path / "in").write_bytes(make.as_columns(make.sentences(99, 25)).encode(encoding))
    for flags in ([], ["-v2", "-c2"], ["-n4"]):
        expected = make.crfpp_tool("test", "-m", tmp_path / "m", *flags, tmp_path / "in")
        for model in ("m", "m.txt"):
            encodings = "--encoding", encoding, "--model-encoding", encoding
            ours = output("tag", "-m", tmp_path / model, *flags, *encodings, tmp_path / "in")
            assert_same_but_for_rounding(ours, expected, 1e-5)


@pytest.mark.parametrize("name", ["constant.crfpp", "varying.crfpp"])
def test_tied_paths_come_in_crf_tests_order(name, tmp_path):
    peer("CRFPP")
    (tmp_path / "in").write_text(make.as_columns(rows * 4 for rows in column_sentences()), "utf-8")
    expected = make.crfpp_tool("test", "-m", FIXTURES / name, "-n8", tmp_path / "in")
    assert_same_but_for_rounding(
        output("-m", FIXTURES / name, "-n8", tmp_path / "in"), expected, 1e-5
    )
    probabilities = [line.split()[2] for line in expected.splitlines() if line.startswith(b"#")]
    assert sum(a == b for a, b in zip(probabilities, probabilities[1:])) > 10


def test_nbest_ends_where_every_path_ties(tmp_path):
    flat = purecrf.Model(["X", "Y"], {"U:a": [1, 1]}, [[0, 0], [0, 0]], templates=["U:%x[0,0]"])
    purecrf.save(flat, tmp_path / "flat.json")
    blocks = output("-m", tmp_path / "flat.json", "-n3", stdin="a\n" * 200).split(b"# ")[1:]
    assert len({block[1:] for block in blocks}) == 3


def test_keys_that_do_not_decode_name_the_flag(tmp_path):
    peer("CRFPP")
    make.train_crfpp(tmp_path / "m", ["U:%x[0,0]"], "café X\nbar Y\n\n", "latin-1")
    for model in (tmp_path / "m", tmp_path / "m.txt"):
        assert "--model-encoding" in failure("tag", "-m", model, stdin="bar")
        tagged = output("tag", "-m", model, "--model-encoding=latin-1", stdin="café\nbar")
        assert tagged.decode() == "café\tX\nbar\tY\n\n"


def test_a_rare_undecodable_key_in_a_large_model_is_not_skipped(tmp_path):
    peer("CRFPP")
    filler = "".join(f"z{i}word{i} Y\n\n" for i in range(3000))
    make.train_crfpp(tmp_path / "m", ["U:%x[0,0]"], f"café X\n\n{filler}", "latin-1")
    model = purecrf.load(tmp_path / "m")
    assert Tagger(model).tag([["z7word7"]]) == ["Y"]
    for use in (lambda: Tagger(model).tag([["café"]]), model.copy):
        with pytest.raises(ModelError, match="--model-encoding"):
            use()


def test_keys_are_looked_up_not_listed(monkeypatch):
    model = purecrf.load(FIXTURES / "varying.crfpp")
    monkeypatch.setattr("purecrf.formats.crfpp.Trie.items", lambda _: pytest.fail("listed"))
    for variant in (model, purecrf.adjust(model, {"new": {"O": 1}})):
        assert Tagger(variant).tag([["the", "D"], ["river", "N"]]) == ["B-NP", "I-NP"]
    assert "U00:the" in model.weights
    assert not any(key in model.weights for key in ("U00:th", "U00:thee", "B", "", "U\udcff", 5))


def test_a_big_endian_file():
    data = MODEL.read_bytes()
    *header, labels = struct.unpack_from("<IIdIIII", data)
    (templates,) = struct.unpack_from("<I", data, 32 + labels)
    end = 36 + labels + templates
    words = array("I", data[end:])
    words.byteswap()
    swapped = struct.pack(">IIdIIII", *header, labels) + data[32 : 32 + labels]
    swapped += struct.pack(">I", templates) + data[36 + labels : end] + words.tobytes()
    assert purecrf.load(swapped) == purecrf.load(data)


def test_a_text_model_with_tabs_or_no_version():
    data = (FIXTURES / "varying.crfpp.txt").read_bytes()
    tabbed = re.sub(rb"(?m)^(\d+|[a-z-]+:) ", rb"\1\t", data)
    for variant in (tabbed, data.split(b"\n", 1)[1], data.split(b"\n", 2)[2]):
        assert purecrf.load(variant) == purecrf.load(data)


@pytest.mark.parametrize(
    ("written", "meant"),
    [("%x[0,1", "%x[0,1]"), ("%x[-1", "%x[-1,0]"), ("%x[+1,0]", "%x[1,0]")],
)
def test_loosely_written_macros(written, meant):
    data = (FIXTURES / "varying.crfpp.txt").read_bytes()
    first, second = (
        Tagger(
            purecrf.load(data.replace(b"U00:%x[0,0]", f"U00:%x[0,0]\nU03:{m}\nU00:{m}".encode()))
        )
        for m in (written, meant)
    )
    for rows in column_sentences():
        assert first.decode(rows).marginals == second.decode(rows).marginals


@pytest.mark.parametrize("text", ["U:%x[0,1/%x[0,0]", "U:%x[0,1x", "U:%x[1]", "U:%x"])
def test_only_the_end_closes_a_macro(text):
    with pytest.raises(ModelError, match="has a % that is not"):
        purecrf.Model(["X"], {}, [[0]], templates=[text])


def test_a_text_model_saved_on_windows():
    data = (FIXTURES / "varying.crfpp.txt").read_bytes()
    assert purecrf.load(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")) == purecrf.load(data)


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("constant.crfpp", 7958, "expected 15916 bytes, found 7958"),
        ("constant.crfpp", 20, "expected at least 28 bytes, found 20"),
        ("varying.crfpp.txt", 14000, r"expected \d+ weights, found \d+"),
        ("varying.crfpp.txt", 1000, "ends before its weights"),
    ],
)
def test_a_model_cut_short(name, size, message):
    with pytest.raises(ModelError, match=message):
        purecrf.load((FIXTURES / name).read_bytes()[:size])


def test_a_model_without_weights():
    with pytest.raises(ModelError, match="trained on nothing"):
        purecrf.load(struct.pack("<IIdIIIII", 100, 0, 1.0, 0, 0, 0, 0, 0))


@pytest.mark.parametrize("name", ["varying.crfpp", "varying.crfpp.txt"])
def test_a_tagger_pickles_to_no_more_than_its_file(name):
    tagger = Tagger(purecrf.load(FIXTURES / name))
    expected = [tagger.decode(rows).marginals for rows in column_sentences()]
    data = pickle.dumps(tagger)
    assert [pickle.loads(data).decode(rows).marginals for rows in column_sentences()] == expected
    assert len(data) < (FIXTURES / name).stat().st_size + 2000


def test_a_short_row_is_an_error_and_an_indented_one_is_read():
    assert "line 4: too few columns: found 1, need 2" in failure(
        *TAG, stdin="a D\n\nthe D\n river\n"
    )
    assert output(*TAG, stdin="the D\n \triver  N\n") == b"the\tD\tB-NP\nriver\tN\tI-NP\n\n"


def test_a_long_line_is_tagged():
    word = b"x" * 20_000
    assert output(*TAG, stdin=word + b" N\n\nthe D") == word + b"\tN\tB-NP\n\nthe\tD\tB-NP\n\n"


def test_a_row_of_other_white_space_is_a_token(tmp_path):
    model = purecrf.Model(["X"], {"U:a": [1]}, [[0]], templates=["U:%x[0,0]"])
    purecrf.save(model, tmp_path / "m.json")
    text = "a\n\u3000\n\xa0\n\ufeff\nb\n"
    expected = text.replace("\n", "\tX\n") + "\n"
    assert output("-m", tmp_path / "m.json", stdin=text).decode() == expected
    assert CRFPP.Tagger(f"-m {tmp_path / 'm.json'}").parse(text) == expected


def test_latin_1_passes_any_bytes_through(tmp_path):
    peer("CRFPP")
    data = b"\x87\x90 X\n\x81\xe0 Y\n\x85\xa0 X\n\n"  # in cp932, the first two are one character
    make.train_crfpp(
        tmp_path / "m", ["U:%x[0,0]"], data.decode("latin-1") * 9 + "a X\n\n", "latin-1"
    )
    (tmp_path / "in").write_bytes(data)
    args = ("-m", tmp_path / "m", tmp_path / "in")
    assert output(*args, "--encoding=latin-1", "--model-encoding=latin-1") == make.crfpp_tool(
        "test", *args
    )


def test_only_spaces_and_tabs_separate_columns():
    assert output(*TAG, stdin="\u3000 D\na\xa0b N").decode().split("\n")[:2] == [
        "\u3000\tD\tB-NP",
        "a\xa0b\tN\tI-NP",
    ]
