"""Teaching, in Python and as a command. Brute force and python-crfsuite say what is right."""

import json
import os
import random
import re
import shutil
import sys

import oracle
import pytest
from pytest import approx
from support import (
    FIXTURES,
    ROOT,
    documented,
    environment,
    failure,
    json_lines,
    output,
    peer,
    python,
    run,
    slow,
    sweep,
)

import purecrf
from purecrf import InputError, Model, Tagger
from purecrf.ingredients import parse
from purecrf.ingredients.record import ingredient_tagger

CHUNKS = FIXTURES / "chunks.crfsuite"
FLAT = [[0, 0], [0, 0]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@sweep(25, sample=6)
@pytest.mark.parametrize("search", ["exact", "greedy"])
@pytest.mark.parametrize("bits", [None, 8, 2])
def test_each_example_becomes_the_best_legal_labelling(search, bits, seeds):
    corrected = 0
    for seed in seeds:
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
    assert corrected > 0.8 * len(seeds)


def moved(tagger, examples, name):
    """How far teaching shifts an attribute towards Q."""
    before = tagger.model.weights.get(name, [0, 0])
    after = purecrf.teach(tagger, examples).model.weights.get(name, [0, 0])
    return (after[1] - after[0]) - (before[1] - before[0])


def test_the_change_is_just_enough_and_falls_on_the_rarer_attribute():
    """Q must gain 2 + 1.5 on P. The eases are (1/2 * 1/3) ** 2 and 1, so they share it 1 to 36."""
    tagger = Tagger(Model(["P", "Q"], {"common": [2, 0]}, FLAT))
    examples = [([["common", "new"]], ["Q"])]
    assert moved(tagger, examples, "common") == approx(3.5 / 37, abs=0.01)
    assert moved(tagger, examples, "new") == approx(3.5 * 36 / 37, abs=0.01)


def test_what_mistakes_share_carries_the_lesson_to_new_input():
    """Three mistakes make it 9 times as easy to move as each one's own: 27 to 1 in all."""
    tagger = Tagger(Model(["P", "Q"], {"x": [0, 0]}, [[9, 0], [9, 0]]))
    examples = [([["x"], ["unit", f"food {n}"]], ["P", "Q"]) for n in range(3)]
    assert moved(tagger, examples, "unit") == approx(10.5 * 27 / 28, abs=0.05)
    assert Tagger(purecrf.teach(tagger, examples).model).tag([["x"], ["unit"]]) == ["P", "Q"]


def test_an_attribute_of_items_that_were_right_is_spared():
    tagger = Tagger(Model(["P", "Q"], {"p": [50, 0]}, [[1, 0], [0, 0]]))
    examples = [([*[["p", "bias"]] * 9, ["bias", "new"]], [*"P" * 9, "Q"])]
    assert moved(tagger, examples, "new") == approx(10 * moved(tagger, examples, "bias"))


def test_a_push_that_a_later_one_makes_needless_is_taken_back():
    """The second example needs so much of `shared` that the first needs nothing of its own."""
    tagger = Tagger(Model(["P", "Q"], {}, FLAT))
    examples = [([["shared", "own"]], ["Q"]), ([{"shared": 0.25}], ["Q"])]
    assert moved(tagger, examples, "shared") == approx(6, abs=0.05)
    assert moved(tagger, examples, "own") == approx(0, abs=0.05)


def test_an_illegal_rival_need_not_be_beaten():
    """R may not come first, so `common` keeps its weights for R, however high they are."""
    model = Model(["P", "Q", "R"], {"common": [1, 0, 50]}, [[0] * 3] * 3)
    taught = purecrf.teach(Tagger(model, {"not_first": "R"}), [([["common"]], ["Q"])]).model
    assert taught.weights["common"] == approx([-0.25, 1.25, 50], abs=0.01)


def test_nor_need_an_illegal_part_of_a_legal_rival():
    """R P Q is legal, and differs from P P P in two places. R P P is not legal."""
    weights = {"a": [0, 0, 40], "b": [90, 0, 0], "last": [38, 0, 0]}
    model = Model(["P", "Q", "R"], weights, [[0] * 3] * 3)
    rules = {"obligation": [{"label": "R", "followed_by": "Q"}]}
    items = [["a", "first"], ["b"], ["last"]]
    tagger = Tagger(model, rules)
    assert tagger.tag(items) == ["R", "P", "Q"]
    taught = purecrf.teach(tagger, [(items, ["P", "P", "P"])]).model
    assert Tagger(taught).tag(items) == ["P", "P", "P"]
    assert Tagger(taught, "none").tag(items) == ["R", "P", "P"]


@pytest.mark.parametrize("value", [1e-3, 1e7, -1e9, 1e30])
@pytest.mark.parametrize("bits", [None, 8])
def test_a_feature_of_any_size_is_learnt(value, bits):
    model = Model(["P", "Q"], {"bias": [1, 0], "size": [0, 0]}, FLAT)
    tagger = Tagger(purecrf.quantize(model, bits) if bits else model)
    examples = [([{"bias": 1, "size": value}], ["Q"]), ([{"bias": 1}], ["P"])]
    taught = Tagger(purecrf.teach(tagger, examples).model)
    assert [taught.tag(items) for items, _ in examples] == [["Q"], ["P"]]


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
    report = output("teach", *flags, "fixes.txt", "-o", "mine.json.gz", "--check=hard.txt").decode()
    assert " of 2. All are right now" in report and "wrong: 0" not in report
    own_flags = ["-m", "mine.json.gz", *flags[2:]]
    again = output("tag", *own_flags, "hard.txt", "--output-format", layout)
    if layout == "jsonl":
        assert [x["labels"] for x in json_lines(again)] == [
            x["labels"] for x in json_lines(fixes.encode())
        ]
    else:
        assert again.decode() == fixes
    count = int(report.split("wrong: ")[1][0])
    assert f"that changed: {count} of 2" in report
    assert sum(line.split()[-1:] == [label] for line in report.splitlines()) == count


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
        ("# 0 0.912345\n2\tQTY\n", "line 1: this is the output of tag -n or -v2"),
        ("# 0.912345\n2\tQTY/0.900000\tQTY/0.900000\tUNIT/0.100000\n", "tag -n or -v2"),
        ("2\tQTY\ngulden\tflour\tUNIT\n", "line 2: expected a token and its label"),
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
    assert "plain text has no reference labels" in failure("teach", tmp_path / "text.txt", *out)


ODDLY_SPACED = """24.5 oz jar of tomato passata/puree (such as Mutti)
2-3 tbsp oil (cold ) , or 30 - 45ml
1 cupsalsa
1&frac12; lb. <b>beef</b>,cubed
"""


@pytest.mark.parametrize("flag", ["-v1", "--output-format=jsonl", *slow("-v0", "-p", "-i")])
def test_unedited_output_teaches_nothing_and_scores_in_full(flag, folder):
    (folder / "out.txt").write_bytes(output("tag", flag, stdin=ODDLY_SPACED))
    report = output("teach", "out.txt", "-o", "new.json.gz").decode()
    assert "wrong: 0 of 4" in report and "Weights changed: 0" in report
    assert json.loads(output("eval", "out.txt", "--json"))["sentence_accuracy"] == 1


def test_unedited_examples_add_nothing_to_an_unrelated_lesson():
    weights = {"p": [0.5, 0], "x": [1, 0]}
    tagger, mistake = Tagger(Model(["P", "Q"], weights, FLAT)), ([["x"]], ["Q"])
    assert purecrf.teach(tagger, [mistake, ([["p"]], ["P"])]) == purecrf.teach(tagger, [mistake])


def test_a_users_tokenizer_must_give_the_tokens_back(folder):
    (folder / "fixes.txt").write_text("the old\tB-NP\n")
    flags = SETUPS["own tokenizer"][0]
    assert "edit only the labels" in failure("teach", *flags, "fixes.txt", "-o", "mine.json")


def test_check_counts_every_change_and_shows_the_first_few(folder):
    flags = "-m", CHUNKS, "--tokenizer=words", FEATURES
    (folder / "fixes.txt").write_text("the\tB-NP\nyak\tB-VP\n")
    (folder / "in.csv").write_text("id,line\n0,The river\n" + "1,the yak\n" * 12)
    check = "--check", "in.csv", "--column", "line"
    report = output("teach", *flags, "fixes.txt", "-o", "new.crfsuite", *check).decode()
    assert "that changed: 12 of 13" in report and report.endswith("and 2 more\n")
    assert "in.csv, line 3: the yak\n       before  after\n  yak  I-NP    B-VP\n" in report
    assert "nope: No such" in failure("teach", *flags, "fixes.txt", "-o", "x.json", "--check=nope")
    assert not (folder / "x.json").exists()
    compared = run(
        "compare", *flags, "in.csv", "--column=line", "--against", folder / "new.crfsuite"
    )
    assert re.search(rb"chunks.crfsuite I-NP \S+, new.crfsuite B-VP", compared.stdout)


def test_the_manuals_route_for_a_library(folder):
    usaddress = peer("usaddress")
    shutil.copy(usaddress.MODEL_PATH, "usaddr.crfsuite")
    text = "4417 Quill Place La Mesa CA 91942"
    labels = "AddressNumber StreetName StreetNamePostType PlaceName PlaceName StateName ZipCode"
    right = list(zip(text.split(), labels.split()))
    assert usaddress.parse(text) != right
    (folder / "fixes.txt").write_text("".join(f"{token}\t{label}\n" for token, label in right))
    site = environment(PYTHONPATH=os.pathsep.join([str(ROOT), *sys.path]))
    output(*documented("usaddr.crfsuite", "teaching.md"), env=site)
    code = "import usaddress as u, sys; u.TAGGER.open('mine.crfsuite'); print(u.parse(sys.argv[1]))"
    assert python(code, text) == f"{right}\n"


def test_examples_that_differ_only_in_a_common_attribute_are_learnt():
    weights = {"comma": [40, 30], "word": [1, 0]}
    tagger = Tagger(Model(["P", "Q"], weights, FLAT))
    examples = [([["word", "rare"]], ["P"]), ([["word", "rare", "comma"]], ["Q"])]
    taught = Tagger(purecrf.teach(tagger, examples).model)
    assert [taught.tag(items) for items, _ in examples] == [["P"], ["Q"]]


def test_one_large_value_does_not_stop_an_attribute_being_learnt_at_small_ones():
    tagger = Tagger(Model(["P", "Q"], {"bias": [1, 0], "z": [0, 0]}, FLAT))
    examples = [([{"bias": 1, "z": z}], [y]) for z, y in [(1e7, "P"), (-1, "Q"), (1, "P")]]
    taught = Tagger(purecrf.teach(tagger, examples).model)
    assert all(taught.tag(items) == labels for items, labels in examples)


def test_a_json_line_may_give_tokens(folder):
    (folder / "fixes.jsonl").write_text('{"tokens": ["the", "yak"], "labels": ["B-NP", "B-VP"]}')
    output("teach", "-m", CHUNKS, FEATURES, "fixes.jsonl", "-o", "new.json")
    report = output("eval", "-m", "new.json", FEATURES, "fixes.jsonl", "--json")
    assert json.loads(report)["token_accuracy"] == 1
