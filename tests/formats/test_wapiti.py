"""Wapiti models, against libwapiti's recorded answers and against brute force."""

import json
import pickle
import random
import re
import subprocess
import sys
import time
import tracemalloc
from collections import Counter
from functools import partial
from itertools import chain

import oracle
import pytest
import wapiti_oracle
from fixtures.make import as_columns, as_observations
from pytest import approx
from support import DECODERS, FIXTURES, column_sentences, failure, is_fast, output, slow, sweep
from wapiti_oracle import all_paths, model_file, random_file, random_rows

import purecrf
from purecrf import ConstraintError, InputError, Model, ModelError, Tagger
from purecrf.decoding.plain import features_of
from purecrf.features.wapiti import compiled, search, searcher
from purecrf.formats.json_model import dump
from purecrf.weights import SparseMatrices

PATH = FIXTURES / "macros.wapiti"
MACROS = PATH.read_bytes()
ANSWERS = json.loads((FIXTURES / "wapiti.json").read_text())
SENTENCES = [[row[:2] for row in rows] for rows in column_sentences()]
BEST = [paths[0].split() for paths in ANSWERS["macros"]]


def converted(model):
    return purecrf.load(dump(model, compress=False))


def assert_agrees(result, paths):
    assert (result.labels, result.score) == (paths[0][0], approx(float(paths[0][1]), abs=1e-7))
    assert result.probability == approx(oracle.probabilities(paths)[0], abs=1e-7)
    labels = list(result.marginals[0])
    expected = oracle.marginals(Model(labels, {}, [[0] * len(labels)] * len(labels)), paths)
    assert result.marginals == [approx(row, abs=1e-7) for row in expected]


@DECODERS
@pytest.mark.parametrize("form", [Model.replace, Model.copy, converted])
@pytest.mark.parametrize("name", ANSWERS)
def test_three_best_are_wapitis_and_numbers_are_brute_forces(name, form, decoder):
    data = (FIXTURES / f"{name}.wapiti").read_bytes()
    encoding = name if name == "latin-1" else "utf-8"
    model = purecrf.load(data, encoding=encoding)
    assert form(model) == model
    tagger = pickle.loads(pickle.dumps(Tagger(form(model), decoder=decoder)))
    for rows, best in zip(SENTENCES, ANSWERS[name]):
        rows = as_observations(rows) if name == "bare" else rows
        assert [" ".join(path.labels) for path in tagger.decode(rows).nbest(3)] == best
    assert_agrees(tagger.decode(rows[:4]), all_paths(data, rows[:4], encoding))
    assert tagger.tag([]) == []


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("u%x[-1,0]/%X[ 1, 1]", "u_x-1/n uThe/v uCAFÉ/_x+1"),
        ("u%X[0,0]", "uthe ucafÉ u12:30"),
        ("u%x[-5,0]%x[4,0]", "u_x-#_x+2 u_x-4_x+3 u_x-3_x+4"),
        ("u%x[-9,0]%x[999999,0]", "u_x-#_x+# u_x-#_x+# u_x-#_x+#"),
        ("u%x[@1,1]%x[@-1,1]%x[@5,1]%x[@-4,1]", "uDV_x+2_x-1 uDV_x+2_x-1 uDV_x+2_x-1"),
        (r'u%t[0,0,"\d"]%T[1,0,"^_"]', "ufalsefalse ufalsefalse utruetrue"),
        (r'u%m[0,0,"\u\u*"]/%M[0,0,"\u\u?"]', "uT/t uC/ca u/"),
        ('u%m[0,0,".$"]', "ue u\udc89 u0"),
        ('u%m[0,0,"^...."]%m[0,0,".$"]', "ue uCAFÉ u12:30"),  # two halves make a character
    ],
)
def test_macros(pattern, expected):
    model = Model(["P"], {}, [[0]], templates=[pattern])
    attributes, _ = features_of(model).attributes([["The", "D"], ["CAFÉ", "N"], ["12:30", "V"]])
    assert [name for ((name, _),) in attributes] == expected.split()


def test_an_observation_need_not_be_utf_8():
    assert b"u:end=\xa9," in MACROS
    model = converted(purecrf.load(MACROS))
    parts = purecrf.explain(Tagger(model), [["café", "N"]]).decisions[0].contributions
    assert "u:end=\udca9" in [part.name for part in parts]


def test_macros_see_the_bytes_of_the_models_encoding():
    def attribute(pattern, cell, encoding):
        model = Model(["P"], {}, [[0]], templates=[pattern], encoding=encoding)
        return features_of(model).attributes([[cell]])[0][0][0][0]

    assert attribute("u%X[0,0]", "ア", "shift_jis") == "u" + b"\x83a".decode("shift_jis")  # 83 41
    assert attribute(r'u%t[0,0,"\p"]', "Ω", "latin-1") == "ufalse"
    assert attribute('u%m[0,0,"^.."]', "日", "iso2022_jp") == "u\ufffd"
    assert attribute('u%m[0,0,"^."]', "\ud800", None) == "u\udced"


def in_decimals(data):
    return re.sub(rb"(?m)=(-?0x.*)$", lambda m: b"=%r" % float.fromhex(m[1].decode()), data)


def backwards(data):
    lines, count = data.splitlines(True), int(data.split()[0].split(b"#")[-1])
    return b"".join(lines[:-count] + lines[-count:][::-1])


@pytest.mark.parametrize(
    "change",
    [
        in_decimals,
        backwards,
        lambda data: data.replace(b"#mdl#2#", b"#mdl#0#"),
        lambda data: re.sub(rb"(#rdr#\d+/\d+)/0", rb"\1", data.replace(b"#mdl#2#", b"#mdl#")),
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.rstrip(),
        lambda data: data + b"\n\n",
    ],
)
def test_other_spellings_of_one_model(change):
    assert change(MACROS) != MACROS
    assert purecrf.load(change(MACROS)) == purecrf.load(MACROS)


@DECODERS
def test_with_the_flag_each_line_stands_alone_and_cells_get_a_u(decoder):
    bare = (FIXTURES / "bare.wapiti").read_bytes()
    model = purecrf.load(bare.replace(b"#rdr#0/0/0", b"#rdr#0/0/1"))
    words = ["the", "light", "boils", "today"]
    alone = [all_paths(bare, [[f"u{word}"]]) for word in words]
    for form in model, converted(model):
        result = Tagger(form, decoder=decoder).decode([[word] for word in words])
        assert result.labels == [paths[0][0][0] for paths in alone]
        assert result.confidences == approx([oracle.probabilities(paths)[0] for paths in alone])


def test_with_the_flag_patterns_give_no_pair_weights_and_may_not_read_other_rows():
    weights = {0: 1, 3: 9}
    data = model_file([b"u%x[0,0]", b"b"], "PQ", [b"ua", b"b"], weights, flag=1)
    assert Tagger(purecrf.load(data)).tag([["a"], ["a"]]) == ["P", "P"]
    with pytest.raises(ModelError, match="each line alone"):
        purecrf.load(model_file([b"u%x[0,0]%x[1,0]"], "PQ", [], {}, flag=1))


def test_eval_hides_the_reference_from_a_model_that_reads_every_cell(tmp_path):
    (tmp_path / "m").write_bytes(model_file([], "PQ", [b"ua", b"uQ"], {0: 1, 3: 9}, flag=1))
    report = output("eval", "-m", tmp_path / "m", "--json", "-", stdin="a Q\n")
    assert json.loads(report)["token_accuracy"] == 0


SMALL = model_file([b"u%x[0,0]", b"b"], "PQ", [b"ua", b"b"], {0: 1, 5: 2})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"#mdl#2", b"#mdl#1", "MEMM"),
        (b"#mdl#2", b"#mdl#3", "type 3"),
        (b"#mdl#2#2", b"#mdl#2#999999999999", "cut short"),
        (b"#mdl#2#2", b"#mdl#2#1", "more than the 1 weights"),
        (b"#rdr#2", b"#rdr#1", "expected a heading"),
        (b"#qrk#2\n1:P", b"#qrk#9999\n1:P", "limit"),
        (b"1:Q", b"1:P", "listed twice"),
        (b"2:ua", b"3:ua", "right length"),
        (b"2:ua", b"1:b", "listed twice"),
        (b"u%x", b"U%x", "start with u, b or"),
        (b"u%x", b"u%y", "in full"),
        (b"u%x", b"u%t", "take an expression"),
        (b"8:u%x[0,0]", b'14:u%t[0,0,"a**"]', "stray"),
        (b"\n5=", b"\n6=", "no observation"),
        (b"\n0=", b"\n-1=", "no observation"),
        (b"\n5=", b"\n5 ", "NUMBER=VALUE"),
        (b"p+1", b"", "no exponent"),
        (b"p+1", b"p+9999", "NUMBER=VALUE"),
        (b"0x1.0000000000000p+1", b"nan", "unusable weight nan"),
    ],
)
def test_damaged_files(old, new, cause):
    assert old in SMALL
    with pytest.raises(ModelError, match=cause):
        purecrf.load(SMALL.replace(old, new))


def with_weights(first, last):
    return SMALL[: SMALL.index(b"\n0=")] + b"\n0=%s\n5=%s" % (first, last)


@pytest.mark.parametrize(
    "data",
    [
        SMALL.rstrip(),
        with_weights(b"0x1p+0", b"-0X1.AP-3"),
        with_weights(b"1.000000e+00", b"-1.354541e-02"),
    ],
)
def test_a_file_cut_anywhere_but_for_its_last_newline(data):
    assert purecrf.load(data) == purecrf.load(data + b"\n")
    for size in range(len(data)):
        with pytest.raises(ModelError):
            purecrf.load(data[:size])


@pytest.mark.parametrize("first", [b"0x1p+0", b"1.5", b"1e-05"])
@pytest.mark.parametrize("last", [b"2", b"0.5", b"-2.5e-7"])
def test_other_decimals_need_no_last_newline(first, last):
    assert purecrf.load(with_weights(first, last)).transitions[1][1] == float(last)


@DECODERS
@pytest.mark.parametrize("name", ["macros", "bare"])
def test_bad_rows_are_named(name, decoder):
    tagger = Tagger(purecrf.load(FIXTURES / f"{name}.wapiti"), decoder=decoder)
    for row in "ab", ["a", 1], None, *[["a"]] * (name == "macros"):
        with pytest.raises(InputError, match="item 1"):
            tagger.tag([["a", "D"], row])


@sweep(3000, sample=600)
def test_expressions_match_as_in_re(seeds):
    rng, matches = random.Random(0), 0
    for _ in seeds:
        expression = wapiti_oracle.random_expression(rng).encode()
        for _ in range(4):
            text = "".join(rng.choices([*wapiti_oracle.CELLS, " ", "\n"], k=rng.randint(0, 3)))
            expected = wapiti_oracle.search(expression, text.encode())
            assert search(compiled(expression), text.encode()) == expected, (expression, text)
            assert searcher(expression)(text.encode()) == expected, (expression, text)
            matches += bool(expected)
    assert matches > len(seeds) / 3


@pytest.mark.parametrize("expression", ["a*" * 100 + "b", "a?" * 100 + "a" * 100 + "b"])
def test_a_hostile_expression_is_quick(expression):
    data = model_file([f'u%t[0,0,"{expression}"]'.encode()], "PQ", [b"ufalse"], {1: 1})
    start = time.process_time()
    assert Tagger(purecrf.load(data)).tag([["a" * 1000]]) == ["Q"]
    assert time.process_time() - start < 5


@sweep(120, sample=30)
@DECODERS
def test_random_models_and_rules_against_brute_force(decoder, seeds):
    packed = 0
    for seed in seeds:
        rng = random.Random(seed)
        labels, rows = list("PQRS"[: rng.randint(1, 4)]), random_rows(rng, rng.randint(1, 4))
        data = random_file(rng, labels, [rows])
        model, paths = purecrf.load(data), all_paths(data, rows)
        result = Tagger(converted(model) if seed % 2 else model, decoder=decoder).decode(rows)
        assert_agrees(result, paths)
        packed += is_fast(result)

        rules, allowed = oracle.random_rules(rng, labels), {0: rng.choices(labels, k=3)}
        legal = [(y, s) for y, s in paths if oracle.obeys(y, rules) and y[0] in allowed[0]]
        tagger = Tagger(model, rules, decoder=decoder)
        if not legal:
            with pytest.raises(ConstraintError):
                tagger.decode(rows, allowed)
            continue
        best = tagger.decode(rows, allowed).nbest(6)
        assert best[0].labels == tagger.tag(rows, allowed) == legal[0][0]
        assert [path.score for path in best] == approx([s for _, s in legal[:6]], abs=1e-7)
        assert all(path.labels in [y for y, _ in legal] for path in best)
    assert packed == (len(seeds) if decoder == "packed" else 0)


@pytest.mark.parametrize("count", [2, 9, 44, *slow(70)])
@pytest.mark.parametrize("spread", [0, 0.01, 2, 40])
def test_packed_equals_plain(count, spread):
    rng = random.Random(count + spread)
    sequences = [random_rows(rng, length) for length in (1, 2, 9, 40)]
    draw = (lambda: rng.gauss(0, spread)) if spread else (lambda: rng.randint(-1, 1))
    model = purecrf.load(random_file(rng, [f"L{y}" for y in range(count)], sequences[:3], draw))
    packed, plain = Tagger(model, decoder="packed"), Tagger(model, decoder="plain")
    for rows in sequences:
        expected = plain.decode(rows)
        for _ in range(6):  # dense matrices that often come together are summed
            result = packed.decode(rows)
            assert is_fast(result)
            assert result.labels == expected.labels
        assert result.score == approx(expected.score, abs=1e-7)
    assert result.confidences == approx(expected.confidences, abs=1e-7)
    assert pickle.loads(pickle.dumps(result)).labels == expected.labels


def mixed_model(rng, count, spread, scale):
    """Dense matrices for tests and sparse ones for words, as L1 training leaves them."""

    def weight():
        return rng.gauss(0, spread) * scale if spread else rng.randint(-1, 1)

    def entries(share):
        pairs = [(p, y) for p in range(count) for y in range(count)]
        return [(p, y, weight()) for p, y in pairs if rng.random() < share]

    def row():
        return [weight() for _ in range(count)]

    words = [start + end for start in "aB1" for end in "xY2."]
    templates = ["*w%x[0,0]", 'b2%m[-1,0,"^."]/%m[0,0,".$"]', r'bu%t[0,0,"\u"]', r'bd%t[1,0,"\d"]']
    pairs = {f"b{test}{value}": entries(0.6) for test in "ud" for value in ("true", "false")}
    pairs |= {f"*w{word}": entries(0.1) for word in words[1:]}
    pairs |= {f"b2{word[0]}/{word[1]}": entries(0.02) for word in words[::2]}
    model = Model(
        [f"{'BI'[y % 2]}-{y // 2}" for y in range(count)],
        {f"*w{word}": row() for word in words},
        [row() for _ in range(count)],
        templates=templates,
        bigrams=SparseMatrices(pairs, count),
        scale=scale,
    )
    return model, words


@pytest.mark.parametrize("count", [1, 3, 14])
@pytest.mark.parametrize(("spread", "scale"), [(0, 1), (0.01, 1), (2, 1), (2, 1000), (60, 1)])
@pytest.mark.parametrize("budget", [20_000, 2**26])
def test_dense_and_sparse_matrices_together_equal_plain(count, spread, scale, budget, monkeypatch):
    monkeypatch.setattr(purecrf.limits, "TABLE_BYTES", budget)
    rng = random.Random(count + spread)
    model, words = mixed_model(rng, count, spread, scale)
    packed, plain = Tagger(model, decoder="packed"), Tagger(model, decoder="plain")
    for _ in range(12):
        rows = [[word] for word in rng.choices(words, k=rng.randint(1, 12))]
        result, expected = packed.decode(rows), plain.decode(rows)
        assert is_fast(result)
        assert result.labels == expected.labels
        assert result.score == approx(expected.score, abs=1e-7)
        assert result.probability == approx(expected.probability, abs=1e-8)
        assert result.marginals == [approx(row, abs=1e-8) for row in expected.marginals]
        assert [e.probability for e in result.entities] == approx(
            [e.probability for e in expected.entities], abs=1e-8
        )
    assert Tagger(model).decode(rows).marginals == result.marginals  # whatever came before


@pytest.mark.slow
def test_tables_of_matrices_stay_within_the_budget(monkeypatch):
    monkeypatch.setattr(purecrf.limits, "TABLE_BYTES", 500_000)
    rng, labels = random.Random(0), [f"L{y}" for y in range(22)]
    pairs = {
        f"b{word}": [(i // 22, i % 22, rng.random()) for i in rng.sample(range(484), size)]
        for word, size in enumerate([10, 40, 130] * 40)
    }
    model = Model(
        labels, {}, [[0] * 22] * 22, templates=["b%x[0,0]"], bigrams=SparseMatrices(pairs, 22)
    )
    tagger = Tagger(model, decoder="packed")
    assert tagger.decode([["0"], ["0"]]).confidences
    tracemalloc.start()
    try:
        for word in range(len(pairs)):
            assert tagger.decode([[str(word)]] * 2).confidences
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 500_000


@sweep(25, sample=6)
@DECODERS
@pytest.mark.parametrize("power", [-42, -36, 12, 15, 24, 45])
def test_weights_that_packing_would_round_or_overflow(power, decoder, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        rows, sizes = random_rows(rng, 4), [0, 0, 1, -1, 2.0**power, -(2.0**power)]
        data = random_file(rng, list("PQR"), [rows], partial(rng.choice, sizes))
        tagger = Tagger(purecrf.load(data), decoder=decoder)
        result, paths = tagger.decode(rows), all_paths(data, rows)
        if abs(paths[0][1]) < 1e10:
            assert_agrees(result, paths)
        else:
            assert (result.labels, result.score) == paths[0]
            with pytest.raises(purecrf.InputError, match="floats cannot give this probability"):
                _ = result.probability


def grobid_entities(labels):
    found = []
    for t, label in enumerate(labels):
        if found and label == found[-1][0]:
            found[-1] = (label, found[-1][1], t + 1)
        else:
            found.append((label.removeprefix("I-"), t, t + 1))
    return found


@DECODERS
def test_grobid_entities_against_brute_force(decoder):
    for seed in range(15):
        rng = random.Random(seed)
        rows = random_rows(rng, 4)
        data = random_file(rng, ["<a>", "I-<a>", "I-<b>", "<b>"], [rows])
        paths, expected = all_paths(data, rows), Counter()
        for (labels, _), probability in zip(paths, oracle.probabilities(paths)):
            expected.update(dict.fromkeys(grobid_entities(labels), probability))
        tagger = Tagger(purecrf.load(data), decoder=decoder)
        assert tagger.entity_labels == ["<a>", "<b>"]
        for labels, _ in paths[:1] + rng.choices(paths, k=8):
            found = tagger.decode(rows).labelling(labels).entities
            assert [entity[:3] for entity in found] == grobid_entities(labels)
            assert [e.probability for e in found] == approx(
                [expected[e[:3]] for e in found], abs=1e-8
            )


@pytest.mark.parametrize(
    "reference",
    [
        {"labels": ["I-<a>", "<a>", "I-<a>"]},
        {"spans": [[0, 3, "<a>"], [4, 5, "<a>"]]},
        {"spans": [[0, 1, "I-<a>"], [2, 3, "<a>"], [4, 5, "I-<a>"]]},
    ],
)
def test_eval_counts_grobid_entities(reference, tmp_path):
    path = tmp_path / "model"
    path.write_bytes(model_file([b"u%x[0,0]"], ["I-<a>", "<a>"], [b"ux", b"uy"], {0: 1, 3: 1}))
    line = json.dumps({"text": "x y x", **reference})
    flags = "--tokenizer", "words", "--input-format", "jsonl", "--json"
    report = json.loads(output("eval", "-m", path, *flags, "-", stdin=line))
    assert (report["token_accuracy"], report["chunks"]["types"]["<a>"]["correct"]) == (1, 2)


def test_explain_adds_up_to_the_score():
    rows = SENTENCES[0][:4]
    explanation = purecrf.explain(Tagger(purecrf.load(PATH)), rows)
    paths = all_paths(MACROS, rows)
    assert sum(decision.score for decision in explanation.decisions) == approx(paths[0][1])
    for t, decision in enumerate(explanation.decisions):
        rival = [*explanation.labels[:t], decision.runner_up, *explanation.labels[t + 1 :]]
        assert decision.margin == approx(paths[0][1] - next(s for y, s in paths if y == rival))


def test_the_commands(tmp_path):
    def labels(text):
        blocks = text.decode().strip().split("\n\n")
        return [[line.split()[-1] for line in block.split("\n")] for block in blocks]

    columns = FIXTURES / "columns.txt"
    tagged = output("tag", "-m", PATH, columns)
    assert labels(tagged) == BEST
    assert output("tag", "-m", PATH, "--jobs", 2, columns) == tagged
    output("convert", PATH, tmp_path / "m.json.gz")
    assert output("tag", "-m", tmp_path / "m.json.gz", columns) == tagged
    output("bundle", "-m", PATH, "-o", tmp_path / "m.pyz")
    assert subprocess.check_output([sys.executable, tmp_path / "m.pyz", "tag", columns]) == tagged

    pairs = zip(chain(*BEST), chain(*column_sentences()))
    right = [label == row[2] for label, row in pairs]
    report = json.loads(output("eval", "-m", PATH, "--json", columns))
    assert report["token_accuracy"] == sum(right) / len(right)
    facts = json.loads(output("info", PATH, "--json", "--top", 9999))
    assert (facts["format"], facts["columns"], len(facts["templates"])) == ("Wapiti", 2, 15)
    assert rb"u:end=\udca9" in output("info", PATH, "--top", 9999)
    assert b"[*:part=" in output("explain", "-m", PATH, "--top", 0, columns)
    assert f"{sum(right) / len(right):.2%}".encode() in output("sweep", "-m", PATH, columns)
    assert "too few columns" in failure("tag", "-m", PATH, stdin="the\n")


def test_a_pattern_in_another_encoding_is_named():
    message = failure("info", FIXTURES / "latin-1.wapiti")
    assert "a pattern is not utf-8 text" in message and "--model-encoding" in message


def test_rows_of_any_length_are_scored_without_patterns():
    path, rows = FIXTURES / "bare.wapiti", [["uthe", "ulight"], ["uboils"], ["a", "b", "utoday"]]
    labels = Tagger(purecrf.load(path)).tag(rows)
    text = "".join(f"{' '.join(row)} {label}\n" for row, label in zip(rows, labels))
    assert b"Item accuracy: 3 / 3" in output("tag", "-qt", "-m", path, stdin=text)
    assert b"100.00" in output("eval", "-m", path, "-", stdin=text)
    assert "columns, where line 1" in failure("eval", "-m", PATH, "-", stdin="a b c O\na b O\n")


def test_a_latin_1_model_on_the_command_line(tmp_path):
    path, text = FIXTURES / "latin-1.wapiti", as_columns(SENTENCES)
    tagged = output("tag", "-m", path, "--model-encoding", "latin-1", stdin=text)
    assert tagged.decode().split()[2::3] == " ".join(p[0] for p in ANSWERS["latin-1"]).split()
    in_kind = output(
        "tag",
        "-m",
        path,
        "--encoding=latin-1",
        "--model-encoding=latin-1",
        stdin=text.encode("latin-1"),
    )
    assert in_kind.decode("latin-1") == tagged.decode()
    output("convert", path, tmp_path / "m.json", "--model-encoding", "latin-1")
    assert output("tag", "-m", tmp_path / "m.json", stdin=text) == tagged


@pytest.mark.parametrize("form", [Model.replace, converted])
def test_adjust_quantize_and_prune(form):
    model, rows = form(purecrf.load(PATH)), SENTENCES[0]
    adjusted = purecrf.adjust(model, {"u:bias": {"O": 99}})
    assert set(Tagger(adjusted).tag(rows)) == {"O"}
    assert Tagger(model).tag(rows) == BEST[0]
    score = Tagger(model).decode(rows).score
    for smaller in purecrf.quantize(model, 16), purecrf.prune(model, 1e-4):
        result = Tagger(converted(smaller)).decode(rows)
        assert (result.labels, result.score) == (BEST[0], approx(score, abs=0.01))
    assert not purecrf.prune(model, 99).bigrams


def test_version_2_is_written_only_when_needed():
    def version(name):
        return json.loads(dump(purecrf.load(FIXTURES / name), compress=False))["purecrf"]["version"]

    old = "chunks.crfsuite", "varying.crfpp", "format-1.json"
    assert list(map(version, [*old, "macros.wapiti", "bare.wapiti"])) == [1, 1, 1, 2, 2]


@pytest.mark.slow
def test_sparse_weights_stay_sparse():
    labels, names = [f"L{y}" for y in range(44)], [b"b%d" % i for i in range(1000)]
    data = model_file([b"b%x[0,0]"], labels, names, {i * 44 * 44 + i: 1.5 for i in range(1000)})
    tracemalloc.start()
    try:
        model = purecrf.load(data)
        for made in model, converted(model), pickle.loads(pickle.dumps(model)):
            assert made == model
            changed = purecrf.adjust(made, {"u": {"L0": 1}}), purecrf.quantize(made, 8)
            for each in made, purecrf.prune(made, 1), *changed:
                assert isinstance(each.bigrams, SparseMatrices)
                assert Tagger(each).tag([["0"], ["47"]]) == ["L1", "L3"]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1000 * 44 * 44 * 8 / 2  # half of what one copy as lists would take
