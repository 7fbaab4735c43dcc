"""Quantize, prune, adjust, evaluate, sweep and explain."""

import json
import random
from xml.etree import ElementTree

import pytest
from pytest import approx
from support import FIXTURES, column_sentences, failure, json_lines, output, peer, run

import purecrf
from purecrf import InputError, Model, ModelError, Tagger
from purecrf.tools.evaluate import Evaluation

SMALL = Model(["X", "Y"], {"a": [1.0, -0.26], "b": [0.01, 0.0]}, [[-2.0, 0.1], [0.0, 0.5]])
DATA = {
    "chunks.crfsuite": "items.txt",
    "constant.crfpp": "columns.txt",
    "varying.crfpp": "columns.txt",
    "varying.crfpp.txt": "columns.txt",
    "../../purecrf/data/ingredients-en.json.gz": None,
}
EVERY_FORMAT = pytest.mark.parametrize("name", DATA)


def model_and_items(name):
    model = purecrf.load(FIXTURES / name)
    if model.tokenizer:
        return model, Tagger(model).tokenize("2 large eggs, beaten")[1]
    if model.templates:
        return model, column_sentences()[0]
    return model, json_lines(FIXTURES / "items.jsonl")[0]["items"]


def test_quantize():
    small = purecrf.quantize(SMALL, 4)
    assert small == Model(["X", "Y"], {"a": [4, -1]}, [[-7, 0], [0, 2]], scale=3.5)
    assert Tagger(small).decode([["a"]]).score == approx(4 / 3.5)
    assert purecrf.quantize(small, 4) == small
    assert purecrf.quantize(small, 2) == Model(
        ["X", "Y"], {"a": [1, 0]}, [[-1, 0], [0, 0]], scale=0.5
    )
    assert purecrf.quantize(SMALL, 32).transitions[0][0] == 1 - 2**31
    assert purecrf.quantize(Model(["X"], {"a": [0.0]}, [[0.0]]), 8) == Model(["X"], {}, [[0]])


def test_prune_compares_real_weights_and_keeps_the_threshold_itself():
    assert purecrf.prune(SMALL, 0.5) == Model(["X", "Y"], {"a": [1, 0]}, [[-2, 0], [0, 0.5]])
    pruned = purecrf.prune(purecrf.quantize(SMALL, 4), 1)
    assert pruned == Model(["X", "Y"], {"a": [4, 0]}, [[-7, 0], [0, 0]], scale=3.5)


@pytest.mark.parametrize("bad", [-1, float("nan"), float("inf"), "8", None])
def test_bad_settings(bad):
    for tool in (purecrf.quantize, purecrf.prune):
        with pytest.raises(InputError):
            tool(SMALL, bad)


@EVERY_FORMAT
def test_shrinking_keeps_real_values(name):
    model, items = model_and_items(name)
    result = Tagger(model).decode(items)
    for smaller in (purecrf.quantize(model, 24), purecrf.prune(model, 1e-6)):
        assert Tagger(smaller).decode(items).confidences == approx(result.confidences, abs=1e-4)
        assert (smaller.rules, smaller.templates) == (model.rules, model.templates)
    tiny = purecrf.quantize(model, 3)
    rows = [
        *tiny.weights.values(),
        *tiny.transitions,
    ]
    rows += [row for matrix in tiny.bigrams.values() for row in matrix]
    assert max(abs(weight) for row in rows for weight in row) == 3
    assert {type(weight) for row in rows for weight in row} == {int}


def test_convert_prunes_first(tmp_path):
    purecrf.save(SMALL, tmp_path / "m.json")
    output("convert", tmp_path / "m.json", tmp_path / "n.json", "--quantize", 4, "--prune", 0.27)
    assert purecrf.load(tmp_path / "n.json").weights == {"a": [4, 0]}  # -0.26 would become -0.29


@pytest.mark.parametrize("flag", ["--quantize=1", "--quantize=33", "--prune=-1", "--prune=nan"])
def test_convert_refuses_bad_settings_before_any_work(tmp_path, flag):
    assert flag[:7] in failure("convert", "no such model", tmp_path / "out.json", flag, code=2)
    assert not list(tmp_path.iterdir())


def test_convert_stores_rules(tmp_path):
    output("convert", FIXTURES / "constant.crfpp", tmp_path / "m.json", "--constraints", "bio")
    assert purecrf.load(tmp_path / "m.json").rules["not_first"] == ["I-NP", "I-VP"]


@EVERY_FORMAT
def test_adjust_then_tag_and_save(name, tmp_path):
    model, items = model_and_items(name)
    before = Tagger(model).decode(items)
    first, second = before.labels[:2]
    parts = purecrf.explain(Tagger(model), items[:1]).decisions[0].contributions
    attribute = next(part.name for part in parts if part.name != "length")
    old_step = model.transitions[model.labels.index(first)][model.labels.index(second)]

    stepped = purecrf.adjust(model, transitions={first: {second: old_step / model.scale + 2}})
    uses = list(zip(before.labels, before.labels[1:])).count((first, second))
    assert Tagger(stepped).decode(items).score == approx(before.score + 2 * uses)
    changed = purecrf.adjust(stepped, {attribute: {second: 99}, "Unew": {first: -1}})
    assert Tagger(changed, "none").tag(items[:1]) == [second]
    assert changed.weights["Unew"][model.labels.index(first)] == -model.scale
    removed = purecrf.adjust(changed, {attribute: dict.fromkeys(model.labels, 0)})
    assert set(removed.weights) == set(model.weights) - {attribute} | {"Unew"}
    assert removed.weights.get(attribute) is None

    purecrf.save(changed, tmp_path / "changed.json")
    assert purecrf.load(tmp_path / "changed.json") == changed
    assert model == purecrf.load(FIXTURES / name)


def test_adjust_names_a_mistake():
    with pytest.raises(ModelError, match=r"weights\['a'\]: unknown label 'Z'"):
        purecrf.adjust(SMALL, {"a": {"Z": 1}})
    with pytest.raises(ModelError, match="is nan"):
        purecrf.adjust(SMALL, transitions={"X": {"Y": float("nan")}})


@pytest.mark.parametrize("prefixes", ["BI", "BIES"])
def test_metrics_against_seqeval_and_scikit_learn(prefixes):
    seqeval, sklearn = peer("seqeval.metrics"), peer("sklearn.metrics")
    rng = random.Random(0)
    labels = ["O"] + [f"{prefix}-{kind}" for prefix in prefixes for kind in ("NP", "V-P")]
    truth = [rng.choices(labels, k=rng.randint(1, 9)) for _ in range(400)]
    guess = [[y if rng.random() < 0.8 else rng.choice(labels) for y in row] for row in truth]
    ours = Evaluation()
    for pair in zip(truth, guess):
        ours.add(*pair)

    def rates(tally):
        return approx([tally.precision, tally.recall, tally.f1, tally.expected])

    flat = [[label for row in rows for label in row] for rows in (truth, guess)]
    for report, tallies in [
        (
            seqeval.classification_report(truth, guess, output_dict=True),
            {**ours.chunk_types, "micro avg": ours.chunks},
        ),
        (sklearn.classification_report(*flat, output_dict=True), ours.labels),
    ]:
        assert len(tallies) >= 3
        for name, tally in tallies.items():
            assert list(report[name].values()) == rates(tally)
    assert ours.token_accuracy == approx(seqeval.accuracy_score(truth, guess))
    assert ours.sentence_accuracy == sum(a == b for a, b in zip(truth, guess)) / 400


def test_evaluate_obeys_the_taggers_rules():
    data = [([["a"]], ["X"])]
    taggers = Tagger(SMALL), Tagger(SMALL, {"not_first": ["X"]})
    assert [purecrf.evaluate(tagger, data).token_accuracy for tagger in taggers] == [1, 0]


@pytest.mark.parametrize("command", ["eval", "sweep"])
def test_scoring_commands_obey_rules(command, tmp_path):
    purecrf.save(SMALL, tmp_path / "m.json")
    (tmp_path / "rules.json").write_text('{"not_first": ["X"]}')
    args = [command, "-m", "m.json", "--json", "-"]
    for flags, accuracy in [([], 1), (["--constraints=rules.json"], 0)]:
        report = json.loads(output(*args, *flags, stdin="X\ta", cwd=tmp_path))
        assert report.get("recommended", report)["token_accuracy"] == accuracy


def test_eval_counts_what_crf_test_got_right():
    rows = [
        line.split() for line in (FIXTURES / "constant.plain.out").read_text("utf-8").split("\n")
    ]
    right = [row[2] == row[3] for row in rows if row]
    args = ("eval", "-m", FIXTURES / "constant.crfpp", FIXTURES / "columns.txt")
    report = json.loads(output(*args, "--json"))
    assert (report["tokens"], report["token_accuracy"]) == (len(right), sum(right) / len(right))
    assert sum(row["count"] for row in report["confusions"]) == right.count(False)
    assert f"{sum(right)} of {len(right)}" in output(*args).decode()
    assert "all chunks" in output(*args).decode()


def test_eval_reads_spans_and_labels():
    lines = [
        {"text": "1 1/2 cups milk", "spans": [[0, 5, "QTY"], [6, 10, "NEW"]]},
        {"text": "2 eggs", "labels": ["QTY", "B_NAME_TOK"]},
    ]
    report = json.loads(output("eval", "--json", "-", stdin="\n".join(map(json.dumps, lines))))
    assert (report["tokens"], report["token_accuracy"], report["sentence_accuracy"]) == (
        5,
        0.8,
        0.5,
    )
    assert report["unscored_tokens"] == 1
    assert report["confusions"] == [{"reference": "NEW", "predicted": "UNIT", "count": 1}]


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (None, '{"text": "2 eggs"}', "line 1: no reference labels"),
        (None, '{"text": "2 eggs", "labels": ["QTY"]}', "has 1 entries, but there are 2"),
        (None, '{"text": "2", "spans": [[0, 5, "QTY"]]}', "within the text"),
        (None, '{"text": "22", "spans": [[0, 2, "A"], [1, 2, "B"]]}', "overlaps"),
        (None, "\n", "no labelled sequences"),
        ("constant.crfpp", "a D\n", "need 3 with the reference label"),
        ("constant.crfpp", "a D x O\nb N x\n", "line 2: 3 columns, where line 1 has 4"),
    ],
)
def test_eval_on_bad_data(model, data, message):
    assert message in failure("eval", "-", *(["-m", FIXTURES / model] if model else []), stdin=data)


@pytest.mark.parametrize("name", ["chunks.crfsuite", "varying.crfpp"])
def test_sweep_reports_what_convert_and_eval_give(name, tmp_path):
    args = ("sweep", "-m", FIXTURES / name, FIXTURES / DATA[name])
    report = json.loads(output(*args, "--json", "--bits=8,2", "--thresholds=0.3", "--max-loss=2"))
    settings = report["settings"]
    assert [(s["bits"], s["threshold"]) for s in settings] == [
        (bits, threshold) for threshold in (0, 0.3) for bits in (None, 8, 2)
    ]
    good = [s for s in settings if s["token_accuracy"] >= settings[0]["token_accuracy"] - 0.02]
    assert len(good) < len(settings)
    assert report["recommended"] == min(good, key=lambda s: s["size"])
    small = tmp_path / "small.json.gz"
    output("convert", FIXTURES / name, small, "--prune=0.3", "--quantize=2")
    scores = json.loads(output("eval", "--json", "-m", small, FIXTURES / DATA[name]))
    assert settings[-1]["size"] == small.stat().st_size
    assert settings[-1]["token_accuracy"] == scores["token_accuracy"]


def test_sweep_shows_damage_to_chunks_and_can_be_judged_by_it(tmp_path):
    weights = {"o": [9, 0], "name": [0, 0.01]}
    purecrf.save(Model(["O", "B-PER"], weights, [[0, 0], [0, 0]]), tmp_path / "m.json")
    data = "B-PER\tname\n" + "O\to\n" * 99
    args = ("sweep", "-m", tmp_path / "m.json", "-", "--bits=2", "--thresholds=0", "--max-loss=1")
    by_tokens = run(*args, "--json", stdin=data)
    recommended = json.loads(by_tokens.stdout)["recommended"]
    assert [recommended[key] for key in ("bits", "token_accuracy", "chunk_f1")] == [2, 0.99, 0]
    assert "loses 100.00 points of chunk F1" in by_tokens.stderr
    table = output(*args, "--judge-by=chunks", "--plot", tmp_path / "p.svg", stdin=data).decode()
    assert table.endswith("points of chunk F1:\n  purecrf convert MODEL OUT.json.gz\n")
    assert "Recommended: full precision, not pruned" in (tmp_path / "p.svg").read_text()
    assert "/m.json on standard input</text>" in (tmp_path / "p.svg").read_text()
    purecrf.save(SMALL, tmp_path / "m.json")
    assert "no chunk F1" in failure(*args, "--judge-by=chunks", stdin="X\ta")


@pytest.mark.parametrize(
    ("flag", "status"),
    [
        *[("token-accuracy=95.5", 0), ("token-accuracy=95.6", 3), ("token-accuracy=0", 0)],
        *[("token-accuracy=95%", 0), ("token-accuracy=0.96", 2), ("token-accuracy=1", 2)],
        *[("sentence-accuracy=91", 0), ("sentence-accuracy=92", 3)],
        *[("chunk-f1=92", 0), ("chunk-f1=92.1", 3), ("chunk-f1=nan", 2)],
    ],
)
def test_eval_fails_below_a_minimum(flag, status):
    done = run("eval", "-m", FIXTURES / "constant.crfpp", FIXTURES / "columns.txt", f"--min-{flag}")
    assert (done.returncode, "below the minimum" in done.stderr) == (status, status == 3)
    assert (b"64 of 67" in done.stdout) == (status != 2)


def test_sweep_plots_every_setting(tmp_path):
    model = tmp_path / "a&b.model"
    model.write_bytes((FIXTURES / "constant.crfpp").read_bytes())
    table = output("sweep", "-m", model, FIXTURES / "columns.txt", "--plot", tmp_path / "p.svg")
    assert table.count(b"%") == 16 * 4
    assert table.count(b"<- recommended") == 1
    titles = [e.text for e in ElementTree.parse(tmp_path / "p.svg").findall(".//{*}title")]
    assert titles[0] == f"Size and accuracy of {tmp_path.name}/a&b.model on fixtures/columns.txt"
    assert len(titles) == 17


@EVERY_FORMAT
def test_contributions_add_up(name):
    model, items = model_and_items(name)
    tagger = Tagger(model)
    result, explanation = tagger.decode(items), purecrf.explain(tagger, items)
    assert explanation.labels == result.labels
    assert sum(decision.score for decision in explanation.decisions) == approx(result.score)
    for t, decision in enumerate(explanation.decisions):
        likeliest = sorted(result.marginals[t], key=result.marginals[t].get, reverse=True)
        assert decision.runner_up == next(y for y in likeliest if y != decision.label)
        assert decision.confidence == result.confidences[t]
        swapped = result.labelling(
            [*result.labels[:t], decision.runner_up, *result.labels[t + 1 :]]
        )
        assert decision.margin == approx(result.score - swapped.score)


def test_explain_says_when_a_rule_changed_the_answer(tmp_path):
    (tmp_path / "rules.json").write_text('{"not_first": ["QTY"]}')
    assert b"Rules changed" not in output("explain", "2 eggs")
    text = output("explain", "2 eggs", "--constraints", tmp_path / "rules.json").decode()
    assert "Rules changed the answer: not_first(QTY)" in text
    assert "without rules it would be QTY" in text
    assert purecrf.explain(Tagger(SMALL), [["a"]], {0: "Y"}).rules == ["allowed"]


def test_explain_reads_files():
    args = ("explain", "-m", FIXTURES / "chunks.crfsuite", FIXTURES / "items.txt")
    labels = [[d["label"] for d in row["decisions"]] for row in json_lines(output(*args, "--json"))]
    assert labels == [answer["labels"] for answer in json_lines(FIXTURES / "items.jsonl")]
    assert output(*args).count(b"probability") == 12
    assert "No such file" in failure("explain", "missing.txt")


def test_explain_with_one_label():
    (decision,) = purecrf.explain(Tagger(Model(["X"], {"a": [2]}, [[0]])), [["a"]]).decisions
    assert (decision.runner_up, decision.score, decision.margin) == (None, 2, 0)


@EVERY_FORMAT
def test_info(name):
    model = purecrf.load(FIXTURES / name)
    facts = json.loads(output("info", FIXTURES / name, "--json", "--top=3"))
    weights = [w / model.scale for row in model.weights.values() for w in row if w]
    assert (facts["labels"], facts["state_weights"]) == (model.labels, len(weights))
    assert [abs(row[0]) for row in facts["strongest_weights"]] == sorted(map(abs, weights))[:-4:-1]
    text = output("info", FIXTURES / name).decode()
    assert all(part in text for part in [facts["format"], *model.labels, *model.templates])
