"""What the full vendored file opens, and what it refuses."""

import codecs
import gzip
import json
import math
import pickle
import random
import subprocess
import sys
import zipfile

import fuzz
import oracle
import pytest
from lone_copy import CORE, CRFSUITE, EVERY_KEY, PLAIN, ROWS, alone, as_json, assert_close, edited
from pytest import approx
from support import FIXTURES, column_sentences, json_lines, sweep

import purecrf
from purecrf import Model


def test_every_cut_of_a_crfsuite_file_is_refused(crf):
    data = CRFSUITE.read_bytes()
    for size in range(len(data)):
        with pytest.raises(ValueError, match="cut short" if size >= 4 else "model"):
            crf.load(data[:size])


def test_a_mutated_crfsuite_file_gives_a_value_error_or_a_working_decoder(crf):
    data, items = CRFSUITE.read_bytes(), json_lines(FIXTURES / "items.jsonl")[0]["items"]
    refused = 0
    for seed in range(1500):
        try:
            decoder = crf.load(fuzz.mutated(random.Random(seed), data))
        except ValueError:
            refused += 1
            continue
        assert len(decoder.tag(items)) == len(items), seed
        sums = [sum(row.values()) for row in decoder.marginals(items)]
        assert sums == approx([1] * len(items)), seed
    assert 100 < refused < 1400


@pytest.mark.parametrize("separator", ["\x1f", "|"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("start", [b"", codecs.BOM_UTF8])
def test_every_way_to_store_a_model(crf, tmp_path, separator, pack, start):
    # Only the last separator in a key is one.
    model = Model(["Pé", "Q"], {"a\x1fb|c": [0, 2], "é|Q": [3, 0]}, [[0, 1], [0.5, 0]], scale=2)
    items = [["a\x1fb|c"], ["é|Q"], []]
    paths = oracle.all_paths(model, items)
    text = json.dumps(json.loads(as_json(model, separator)), ensure_ascii=False, indent=1)
    data = pack(start + text.replace("\n", "\r\n").encode())
    (tmp_path / "model").write_bytes(data)
    for source in data, tmp_path / "model", str(tmp_path / "model"):
        assert crf.load(source).tag(items) == paths[0][0]
        assert_close(crf.load(source).marginals(items), oracle.marginals(model, paths), 1e-12)


@pytest.mark.parametrize("ids", [{"Q": 1, "P": 0}, {"Q": "1", "P": "0"}])
def test_labels_come_in_the_order_of_their_ids(crf, ids):
    decoder = crf.load(edited(as_json(PLAIN), "labels", to=ids))
    assert (decoder.labels, decoder.tag([[]])) == (["P", "Q"], ["P"])


def test_with_no_source_it_reads_the_model_beside_it(tmp_path):
    purecrf.save(PLAIN, tmp_path / "_crf.json.gz")
    [[(labels, _)]] = alone(tmp_path, [(None, None, [[["q"], ["p"]]])])
    assert labels == ["Q", "P"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["_crf.py"],
        ["-m", "_crf"],
        ["-c", "import runpy; runpy.run_path('_crf.py')"],
        ["-c", "import sys; sys.path.insert(0, 'app.zip'); import app._crf"],
    ],
    ids=["script", "module", "runpy", "zip"],
)
def test_the_model_is_found_however_the_copy_is_run(tmp_path, arguments):
    (tmp_path / "_crf.py").write_bytes(CORE + b'print(*load().tag([["q"], ["p"]]))')
    purecrf.save(PLAIN, tmp_path / "_crf.json.gz")
    with zipfile.ZipFile(tmp_path / "app.zip", "w") as archive:
        archive.writestr("app/__init__.py", "")
        for name in "_crf.py", "_crf.json.gz":
            archive.write(tmp_path / name, f"app/{name}")
    printed = subprocess.check_output([sys.executable, "-S", "-E", *arguments], cwd=tmp_path)
    assert printed.split() == [b"Q", b"P"]


def test_models_that_a_release_saved(crf):
    saved = FIXTURES / "released/8b148d7"
    recorded = json_lines(FIXTURES / "items.jsonl")
    for name, sequences in [
        ("pipe.json.gz", [row["items"] for row in recorded]),
        ("chunks.json.gz", [row["items"] for row in recorded]),
        ("ruled.json.gz", column_sentences()),
        ("varying.json.gz", column_sentences()),
    ]:
        decoder, tagger = crf.load(saved / name), purecrf.Tagger(purecrf.load(saved / name))
        assert list(map(decoder.tag, sequences)) == list(map(tagger.tag, sequences))


@pytest.mark.parametrize("template", ["U:%x[+1,0]", "U:%x[-8,0]/%x[8,1]", "U:%x[-1,1", "U{0}:%x[0"])
def test_templates_in_crfpps_rarer_spellings(crf, template):
    names = ["U:b", "U:_B+1", "U:_B-8/_B+7", "U:_B-7/_B+8", "U:_B-1", "U:x", "U{0}:a"]
    weights = {name: [0, i + 1] for i, name in enumerate(names)}
    model = Model(["P", "Q"], weights, [[0, 0]] * 2, templates=[template])
    rows = [["a", "x"], ["b", "y"]]
    marginals = crf.load(as_json(model)).marginals(rows)
    assert marginals[0]["Q"] > 0.7
    expected = purecrf.Tagger(model).decode(rows).confidences[0]
    assert marginals[0]["Q"] == approx(expected)


@pytest.mark.parametrize("name", ["macros", "bare"])
def test_wapitis_models_are_refused_by_name(crf, name):
    with pytest.raises(ValueError, match="Wapiti"):
        crf.load(as_json(purecrf.load(FIXTURES / f"{name}.wapiti")))


@pytest.mark.parametrize(
    ("keys", "value", "where"),
    [
        (["purecrf", "version"], 4, "version"),
        (["purecrf", "rules", "version"], 2, "version"),
        (["purecrf", "surprise"], 1, "surprise"),
        (["purecrf", "templates"], ["u:%x[0,0]"], "Wapiti"),
        (["purecrf", "templates"], ["*:%x[0,0]"], "Wapiti"),
        (["purecrf", "templates"], ["U7:%t[0,0]"], "U7"),
        (["purecrf", "templates"], ["X7:%x[0,0]"], "X7"),
        (["purecrf", "templates"], "U", "templates"),
        (["purecrf", "columns"], "two", "columns"),
        (["purecrf", "bigrams", "B1:unit"], {"Z\x1fP": 1}, "Z"),
        (["purecrf", "bigrams", "B1:unit"], [], "B1:unit"),
        (["purecrf", "rules"], [], "rules"),
        (["purecrf", "rules", "surprise"], ["P"], "surprise"),
        (["purecrf", "rules", "not_last"], ["Z"], "Z"),
        (["purecrf", "rules", "not_last"], {"P": 1}, "not_last"),
        (["purecrf", "rules", "forbid"], {"Z": ["P"]}, "Z"),
        (["purecrf", "rules", "forbid"], ["P"], "forbid"),
        (["purecrf", "rules", "history", 0, "rest"], ["P"], "rest"),
        (["purecrf", "rules", "history", 0, "after"], [], "after"),
        (["purecrf", "rules", "obligation"], [{"label": "P"}], "followed_by"),
        (["purecrf", "rules", "at_least_one"], [[]], "at_least_one"),
        (["labels"], {}, "label"),
        (["labels"], {"P": 0, "Q": 0}, "labels"),
        (["labels"], {"P": 0, "Q": 2}, "labels"),
        (["labels"], ["P", "Q"], "labels"),
        (["state_features", "U0:egg\x1fP"], "3", "U0:egg"),
        (["state_features", "U0:egg\x1fP"], True, "U0:egg"),
        (["state_features", "U0:egg\x1fP"], math.nan, "U0:egg"),
        pytest.param(["state_features", "U0:egg\x1fP"], 10**400, "U0:egg", id="huge"),
        (["state_features", "U0:egg\x1fZ"], 1, "Z"),
        (["state_features", "P"], 1, "state_features"),
        (["transitions", "Z\x1fP"], 1, "Z"),
        (["transitions"], None, "transitions"),
        (["quantization_scale"], 0, "scale"),
        (["quantization_scale"], -1, "scale"),
        (["quantization_scale"], math.inf, "scale"),
    ],
)
def test_a_malformed_model_is_refused_at_once_saying_where(crf, keys, value, where):
    with pytest.raises(ValueError, match=where):
        crf.load(edited(EVERY_KEY, *keys, to=value))


NOT_MODELS = {
    "empty": b"",
    "a list": b"[]",
    "no keys": b"{}",
    "cut short": EVERY_KEY[:-9],
    "gzip cut short": gzip.compress(EVERY_KEY)[:-20],
    "deep": b"[" * 100_000,
    "binary": (FIXTURES / "constant.crfpp").read_bytes(),
}


@pytest.mark.parametrize("name", NOT_MODELS)
def test_other_files_are_refused(crf, name):
    with pytest.raises(ValueError, match=r"model|labels"):
        crf.load(NOT_MODELS[name])


@sweep(3000, sample=1000)
def test_a_mutated_model_gives_a_value_error_or_the_packages_answer(crf, seeds):
    refused = agreed = 0
    for seed in seeds:
        rng = random.Random(seed)
        if seed % 10:
            data = fuzz.mutated_json(rng, EVERY_KEY)
        else:
            data = fuzz.mutated(rng, gzip.compress(EVERY_KEY, mtime=0))
        try:
            decoder = crf.load(data)
            labels, marginals = decoder.tag(ROWS), decoder.marginals(ROWS)
        except ValueError:
            refused += 1
            continue
        assert [sum(row.values()) for row in marginals] == approx([1, 1, 1]), seed
        try:
            expected = purecrf.Tagger(purecrf.load(data)).tag(ROWS)
        except purecrf.Error:  # it also checks what the copy has no use for, such as "attributes"
            continue
        assert labels == expected, seed
        agreed += 1
    assert min(refused, agreed) > len(seeds) / 60


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_names_the_command_that_converts_it(crf, protocol, pack):
    data = pickle.dumps({"__FILE_RESOURCE_DATA__": CRFSUITE.read_bytes()}, protocol)
    with pytest.raises(ValueError, match="purecrf convert"):
        crf.load(pack(data))


def test_gzip_unpacks_only_as_far_as_the_packages_limit(crf, monkeypatch):
    assert crf.MAX_MODEL_BYTES == purecrf.limits.MODEL_BYTES
    monkeypatch.setattr(crf, "MAX_MODEL_BYTES", 2**20)
    model = as_json(PLAIN)
    assert crf.load(gzip.compress(model.ljust(2**20))).labels == PLAIN.labels
    just_over = gzip.compress(model.ljust(2**20 + 1))
    cut_short = gzip.compress(model.ljust(2**22))[:-20]  # it must stop before it sees that
    for data in just_over, cut_short:
        with pytest.raises(ValueError, match="limit of 1 MiB"):
            crf.load(data)


@pytest.mark.parametrize("mask", [-1e300, -sys.float_info.max])
def test_a_mask_forbids_a_pair(crf, mask):
    decoder = crf.load(edited(as_json(PLAIN), "transitions", "P\x1fQ", to=mask))
    items = [["p"], ["q"], ["q"]]
    paths = oracle.all_paths(PLAIN, items)
    legal = [(path, score) for path, score in paths if "PQ" not in "".join(path)]
    assert decoder.tag(items) == legal[0][0] != paths[0][0]
    assert_close(decoder.marginals(items), oracle.marginals(PLAIN, legal), 1e-9)
