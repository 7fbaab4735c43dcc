"""Teaching, in Python and as a command. Brute force and python-crfsuite say what is right."""

import json
import os
import random
import shlex
import shutil

import oracle
import pytest
from pytest import approx
from support import FIXTURES, ROOT, failure, json_lines, output, peer, run

import purecrf
from purecrf import InputError, Model, Tagger
from purecrf.ingredients import ingredient_tagger, parse

CHUNKS = FIXTURES / "chunks.crfsuite"
FLAT = [[0, 0], [0, 0]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("search", ["exact", "greedy"])
@pytest.mark.parametrize("bits", [None, 8, 2])
def test_each_example_becomes_the_best_legal_labelling(search, bits):
    corrected = 0
    for seed in range(25):
        rng = random.Random(seed)
        labels = list("PQR")
        model, rules = oracle.random_model(rng, labels), oracle.random_rules(rng, labels)
        model = purecrf.quantize(model, bits) if bits else model
        tagger, before, examples = Tagger(model, rules, search), model.copy(), []
        for n in range(4):  # each item has one attribute of its own, so any labels can be learnt
            items = [[*rng.sample([*model.weights, "x", "y"], 2), f"own {n} {t}"] for t in range(4)]
            legal = [
                path for path, _ in oracle.all_paths(model, items) if oracle.obeys(path, rules)
            ]
            examples += [(items, rng.choice(legal[: rng.choice([1, 99])]))] if legal else []
        lesson = purecrf.teach(tagger, examples)
        assert tagger.model == before and lesson.model.transitions == before.transitions
        assert lesson.corrected == sum(tagger.tag(items) != right for items, right in examples)
        for items, right in examples:
            ranked = (path for path, _ in oracle.all_paths(lesson.model, items))
            assert next(path for path in ranked if oracle.obeys(path, rules)) == right, seed
            assert Tagger(lesson.model).tag(items) == right, seed
        tables = before.weights, lesson.model.weights
        rows = [[table.get(name, [0] * 3) for table in tables] for name in {*tables[0], *tables[1]}]
        moved = [a != b for old, new in rows for a, b in zip(old, new)]
        assert lesson.changed_weights == sum(moved)
        corrected += lesson.corrected
    assert corrected > 20


def test_the_change_is_the_smallest_and_falls_on_the_rarer_attribute():
    """Q must gain 2 + 1 on P. The eases are 1/2 and 1, so the four weights share it as 1:1:2:2."""
    model = Model(["P", "Q"], {"common": [2, 0]}, FLAT)
    lesson = purecrf.teach(Tagger(model), [([["common", "new"]], ["Q"])])
    assert lesson.model.weights == {
        "common": approx([1.5, 0.5], abs=0.01),
        "new": approx([-1, 1], abs=0.01),
    }


def test_examples_that_are_right_change_nothing_and_guard_against_a_lesson():
    tagger = Tagger(Model(["P", "Q"], {"common": [0.5, 0]}, FLAT))
    mistake, good = ([["common", "new"]], ["Q"]), ([["new"], ["common"]], ["P", "P"])
    assert purecrf.teach(tagger, [good]) == (tagger.model, 0, 0)
    assert Tagger(purecrf.teach(tagger, [mistake]).model).tag(good[0]) != good[1]
    mistake[0][0].append("own")
    guarded = Tagger(purecrf.teach(tagger, [mistake, good]).model)
    assert [guarded.tag(items) for items, _ in (mistake, good)] == [["Q"], ["P", "P"]]


def test_examples_that_only_transitions_tell_apart_may_both_be_right():
    model = Model(["P", "Q"], {"p": [9, 0], "q": [0, 9], "x": [3, 0]}, [[0.2, 0], [0, 0.2]])
    examples = [([["p"], ["x"]], ["P", "P"]), ([["q"], ["x"]], ["Q", "Q"])]
    taught = Tagger(purecrf.teach(Tagger(model), examples).model)
    assert all(taught.tag(items) == labels for items, labels in examples)


def test_a_quantized_model_keeps_whole_numbers_if_it_can():
    tagger = Tagger(purecrf.quantize(purecrf.load(CHUNKS), 12))
    taught = purecrf.teach(tagger, [([{"word": "the"}, {"word": "yak"}], ["O", "B-VP"])]).model
    assert {type(weight) for row in taught.weights.values() for weight in row} == {int}


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([(["a"], "P"), (["b"], "P"), (["a"], "Q")], "example 1 and example 3 contradict"),
        ([(["c"], "Q"), (["a", "b"], "PP"), (["a", "d"], "QP")], "example [23] and example [23] c"),
        ([(["a", "a"], "QP")], "example 1 cannot be learnt"),
        ([(["a"], "P"), (["a", "b"], "PQ")], r"example 2: .* rule forbid\(Q right after P\)"),
        ([(["a"], "Z")], "example 1: .*unknown label 'Z'"),
        ([(["a"], "PP")], "example 1: 2 labels were given for 1 items"),
    ],
)
def test_an_example_that_cannot_be_learnt_is_named(examples, message):
    tagger = Tagger(Model(["P", "Q"], {}, FLAT), {"forbid": {"P": "Q"}})
    with pytest.raises(InputError, match=message):
        purecrf.teach(tagger, [([[x] for x in items], list(labels)) for items, labels in examples])


def with_other_labels(printed, change):
    """What tag printed, with each labelling changed as an editor would change it."""
    if printed.startswith(b"{"):
        lines = [{**line, "labels": change(line["labels"])} for line in json_lines(printed)]
        return "".join(json.dumps(line) + "\n" for line in lines)
    text = ""
    for block in printed.decode().strip("\n").split("\n\n"):
        cells, labels = zip(*(row.rsplit("\t", 1) for row in block.split("\n")))
        text += "".join(f"{a}\t{b}\n" for a, b in zip(cells, change(list(labels)))) + "\n"
    return text


FEATURES = f"--features={ROOT / 'examples/chunk_features.py'}:features"
TEXT, ROWS = "The yak boils\nA river, still\n", "the D\nyak N\n\nstill A\nwalk V\n"
SETUPS = {
    "bundled": ([], "100g/4oz plain flour, well-sifted\n2 table spoons oil (cold)\n", "COMMENT"),
    "text": (["-m", CHUNKS, "--tokenizer=words", FEATURES], TEXT, "B-VP"),
    "own tokenizer": (["-m", CHUNKS, "--tokenizer=shlex:split", FEATURES], TEXT, "B-VP"),
    "columns and features": (["-m", CHUNKS, FEATURES], ROWS, "B-VP"),
    "crfpp": (["-m", FIXTURES / "varying.crfpp", "--constraints=bio"], ROWS, "B-VP"),
    "wapiti": (["-m", FIXTURES / "macros.wapiti"], ROWS, "B-VP"),
    "wapiti without patterns": (
        ["-m", FIXTURES / "bare.wapiti"],
        "uthe *D\nuyak\n\nuopen\n*N ux\n",
        "B-VP",
    ),
}


@pytest.mark.parametrize("layout", ["columns", "jsonl"])
@pytest.mark.parametrize("setup", SETUPS)
def test_the_loop_of_three_commands(setup, layout, folder):
    flags, text, label = SETUPS[setup]
    (folder / "hard.txt").write_text(text)
    printed = output("tag", *flags, "hard.txt", "--output-format", layout)
    fixes = with_other_labels(printed, lambda labels: [*labels[:-1], label])
    (folder / "fixes.txt").write_bytes(("\ufeff" + fixes.replace("\n", "\r\n")).encode())
    report = output("teach", *flags, "fixes.txt", "-o", "mine.json.gz").decode()
    assert " of 2. All are right now" in report and "wrong: 0" not in report
    own_flags = ["-m", "mine.json.gz", *flags[2:]]
    again = output("tag", *own_flags, "hard.txt", "--output-format", layout)
    if layout == "jsonl":
        assert [x["labels"] for x in json_lines(again)] == [
            x["labels"] for x in json_lines(fixes.encode())
        ]
    else:
        assert again.decode() == fixes
    command = ["hard.txt" if w == "INPUT" else w for w in shlex.split(report.splitlines()[-1])]
    compared = run(*command[1:])
    assert compared.returncode == 3 and f"theirs {label}" in compared.stdout.decode()


def test_a_taught_model_runs_on_python_crfsuite_and_has_the_same_bytes_each_time(folder):
    printed = output("tag", "-m", CHUNKS, FIXTURES / "items.txt", "--output-format=jsonl")
    first = printed.split(b"\n")[0]
    (folder / "fixes").write_text(with_other_labels(first, lambda labels: labels[::-1]))
    for seed in "12":
        env = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONHASHSEED": seed}
        output("teach", "-m", CHUNKS, "fixes", "-o", f"{seed}.crfsuite", env=env)
    assert (folder / "1.crfsuite").read_bytes() == (folder / "2.crfsuite").read_bytes()
    (example,) = json_lines(folder / "fixes")
    with peer("pycrfsuite").Tagger().open("1.crfsuite") as theirs:
        assert theirs.tag(example["items"]) == example["labels"] != json.loads(first)["labels"]


@pytest.mark.parametrize(
    ("fixes", "message"),
    [
        ("2\tQTY\n\n\n2\tCOMMENT\n", "fixes.txt, line 1 and fixes.txt, line 4 contradict"),
        ("2\tQTY\n\n2\tQTY\neggs\tI_NAME_TOK\n", "fixes.txt, line 3: the labels break the rule"),
        ("2\tQTY\ncups\tUNTI\n", "fixes.txt, line 2: unknown label 'UNTI'; did you mean 'UNIT'?"),
        ("2\tQTY\ncups\n", "fixes.txt, line 2: expected a token and its label"),
        ("2\tQTY\nplain flour\tB_NAME_TOK\n", "edit only the labels"),
        ("\n", "no examples"),
    ],
)
def test_a_bad_file_names_its_lines_and_writes_nothing(fixes, message, folder):
    (folder / "fixes.txt").write_text(fixes)
    assert message in failure("teach", "fixes.txt", "-o", "mine.json")
    assert os.listdir() == ["fixes.txt"]


def test_an_output_that_cannot_hold_the_lesson_is_refused(folder):
    shutil.copy(CHUNKS, "m.crfsuite")
    flags = "teach", "-m", "m.crfsuite", FIXTURES / "items.txt", "-o"
    assert "same file" in failure(*flags, "m.crfsuite")
    assert "cannot hold this model's rules" in failure(*flags, "x.crfsuite", "--constraints=bio")
    assert os.listdir() == ["m.crfsuite"]


def test_four_examples_teach_the_recipe_model_a_unit(folder):
    foods = "rice|black beans|milk|fresh dill|sugar|olive oil|oats|cocoa|water|lentils".split("|")
    lines = [f"{n} gulden {food}" for n, food in enumerate(foods, 2)]
    assert not any(parse(line).amounts[0].unit for line in lines)
    taught = ["3 gulden flour", "1 gulden honey", "2 gulden brown rice", "4 gulden peas"]
    printed = output("tag", stdin="\n".join(taught))
    fixes = with_other_labels(printed, lambda y: ["QTY", "UNIT", "B_NAME_TOK", "I_NAME_TOK"])
    output("teach", "-", "-o", "mine.json.gz", stdin=fixes)
    model = purecrf.load("mine.json.gz")
    records = [parse(line, model=model) for line in lines]
    learnt = sum(record.amounts[0].unit is not None for record in records)
    assert learnt >= 8
    assert ingredient_tagger(model) is ingredient_tagger(model)
    printed = output("ingredients", "-m", "mine.json.gz", stdin="\n".join(lines))
    assert [line["names"] for line in json_lines(printed)] == [one.names for one in records]
    assert "came from the bundled" in failure("ingredients", "-m", CHUNKS, stdin="2 eggs")


def test_a_file_that_is_no_examples_is_explained(tmp_path):
    model = ["-m", FIXTURES / "chunks.crfsuite"]
    (tmp_path / "labels.txt").write_bytes(output("tag", *model, FIXTURES / "items.txt"))
    out = ["-o", tmp_path / "new.json"]
    assert "only labels" in failure("teach", *model, tmp_path / "labels.txt", *out)
    (tmp_path / "text.txt").write_text("2 cups flour\n")
    assert "label 'flour'" in failure("teach", tmp_path / "text.txt", *out)


@pytest.mark.parametrize(("layout", "is_guessed"), [("columns", True), ("jsonl", False)])
def test_the_report_says_when_spacing_was_guessed(layout, is_guessed, tmp_path):
    (tmp_path / "in").write_bytes(output("tag", "--output-format", layout, stdin="2tbsp oil"))
    report = output("teach", tmp_path / "in", "-o", tmp_path / "new.json")
    assert (b"usually spaced" in report) == is_guessed
