"""Raw text with any model: tokenizers, the user's functions, bundles and warnings."""

import json
import pickle
import re
import runpy
import shutil
import subprocess
import sys

import pytest
from support import FIXTURES, ROOT, documented, environment, failure, json_lines, output, peer, run

import purecrf
from purecrf import InputError, Model, Tagger

CHUNKS = FIXTURES / "chunks.crfsuite"
FEATURES_FILE = ROOT / "examples/chunk_features.py"
features = runpy.run_path(str(FEATURES_FILE))["features"]
MINE = f"""{FEATURES_FILE.read_text("utf-8")}
def split(text):
    if "boom" in text:
        return 1 / 0
    return (token for token in text.split("|"))
"""
FLAGS = ("-m", CHUNKS, "--tokenizer", "mine.py:split", "--features", "mine.py:features")
LINES = "the|river|boils\nevery|café|still|boils\n"
SPAWN = "import multiprocessing as m, purecrf.cli as c; m.set_start_method('spawn'); c.main()"

# A word begins at every character but those in "京都ん".
SEGMENTER = Model(
    ["B", "I"],
    {f"U:{c}": [0, 1] if c in "京都ん" else [1, 0] for c in "東京都に住んだ。\u3000"},
    [[0, 0], [0, 0]],
    templates=["U:%x[0,0]"],
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_bytes(MINE.encode())
    purecrf.save(SEGMENTER, tmp_path / "seg.json")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def bare_python(*args, stdin=""):
    """With no site packages, and no purecrf but what the arguments bring."""
    command = [sys.executable, "-S", "-E", *args]
    return subprocess.check_output(command, input=stdin.encode(), timeout=300)


# Saved models name these tokenizers, so no expected value here may change.
@pytest.mark.parametrize(
    ("tokenizer", "text", "tokens"),
    [
        ("characters", " 東京\u3000a b\t😀\xa0\r\n", "東|京|\u3000|a|b|😀|\xa0"),
        ("whitespace", " a,b\u3000c\xa0d\t(e)\n", "a,b|c|d|(e)"),
        ("words", "Don't e-mail O’Neil, (now)!", "Don't|e-mail|O’Neil|,|(|now|)|!"),
        ("words", "$1,000.5 or 3. U.S. 1/2", "$|1,000.5|or|3|.|U|.|S|.|1|/|2"),
        ("words", "'a' b- -c d--e x_y ...", "'|a|'|b|-|-|c|d|-|-|e|x_y|.|.|."),
        ("words", "cafe\u0301s हिन्दी 東京。", "cafe\u0301s|हिन्दी|東京|。"),
        ("words", "co\xadop می\u200cروم 👩\u200d🎨!", "co\xadop|می\u200cروم|👩\u200d🎨|!"),
    ],
)
def test_built_in_tokenizers(tokenizer, text, tokens):
    tagger = Tagger(SEGMENTER, tokenizer=tokenizer)
    offsets, items = tagger.tokenize(text)
    assert [text[start:end] for start, end in offsets] == tokens.split("|")
    assert items == [(token,) for token in tokens.split("|")]
    assert tagger.extract("") == tagger.extract(" \t") == []


@pytest.mark.parametrize("tokenizer", ["words", str.split, lambda _: [(1, 2), [4, 5], (6, 11)]])
def test_offsets_are_those_of_the_text_as_typed(tokenizer):
    text, tagger = " A  a\triver", Tagger(SEGMENTER, None, tokenizer=tokenizer)
    assert tagger.tokenize(text)[0] == [(1, 2), (4, 5), (6, 11)]
    tagger = Tagger(purecrf.load(CHUNKS), tokenizer=tokenizer, features=features)
    result = tagger.decode(features(["A", "a", "river"]))
    assert [token.label for token in tagger.tag_text(text)] == result.labels
    entities = tagger.extract(text)
    assert [e.probability for e in entities] == [e.probability for e in result.entities]
    assert all(text[e.start : e.end] == e.text == e.text.strip() for e in entities)


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        ({}, "no tokenizer"),
        ({"tokenizer": "wrods"}, "did you mean 'words'"),
        ({"tokenizer": 3}, "a name or a function"),
        ({"tokenizer": str.lower}, "must return a list"),
        ({"tokenizer": lambda text: text.lower().split()}, "not in the rest of the text"),
        ({"tokenizer": lambda _: [(2, 3), (0, 1)]}, "in order"),
        ({"tokenizer": lambda _: [(0, 9)]}, "within the text"),
        ({"tokenizer": lambda _: [("A", "D"), "b"]}, "rows for only some"),
        ({"tokenizer": lambda _: [("A", 1)]}, "a row of strings"),
        ({"tokenizer": lambda _: [()]}, "a row of strings"),
        ({"tokenizer": lambda _: [("D", "A")]}, "not in the rest of the text"),
        ({"tokenizer": "words", "features": "f"}, "must be a function"),
        ({"tokenizer": "words", "features": lambda _: None}, "a list of items"),
        ({"tokenizer": "words", "features": lambda _: [["x"]]}, "1 items for 2 tokens"),
    ],
)
def test_unusable_functions(functions, message):
    with pytest.raises(InputError, match=message):
        Tagger(SEGMENTER, **functions).extract("A b")


def test_a_model_of_two_columns_needs_a_feature_function():
    model = purecrf.load(FIXTURES / "constant.crfpp")
    with pytest.raises(InputError, match="add a feature function"):
        Tagger(model, tokenizer="words").extract("the")
    tagger = Tagger(model, tokenizer="words", features=lambda ts: [[t, "D"] for t in ts])
    assert tagger.tag_text("the")[0].label == "B-NP"


def test_a_tokenizers_rows_go_to_the_feature_function_or_else_to_the_model():
    def rows(text):
        return [[word, "D"] for word in text.split()]

    model, expected = purecrf.load(FIXTURES / "constant.crfpp"), [("the", "D"), ("a", "D")]
    assert Tagger(model, tokenizer=rows).tokenize(" the  a") == ([(1, 4), (6, 7)], expected)
    tagger = Tagger(model, tokenizer=rows, features=lambda given: [row[::-1] for row in given])
    assert tagger.tokenize("the a")[1] == [("D", "the"), ("D", "a")]
    with pytest.raises(InputError, match="add a feature function"):
        Tagger(purecrf.load(CHUNKS), tokenizer=rows).extract("the")


def test_whole_rows_reach_the_function_without_the_answer(folder):
    (folder / "spy.py").write_text("def f(rows): raise ValueError(rows)\n")
    (folder / "in.txt").write_text("the D B-NP\n")
    flags = "-m", CHUNKS, "--features=spy.py:f", "--whole-rows", "in.txt"
    assert "[('the', 'D', 'B-NP')]" in run("tag", *flags, "--jobs=2").stderr
    assert "[('the', 'D')]" in run("eval", *flags).stderr
    assert "is for --input-format columns" in failure("tag", *flags, "--input-format=text", code=2)
    assert "--features" in failure("tag", "--whole-rows", "in.txt", code=2)


def test_paragraphs_run_to_a_blank_line():
    flags = "-m", CHUNKS, "--tokenizer=words", "--features=mine.py:features"
    flags += "--input-format=paragraphs", "--output-format=jsonl"
    rows = json_lines(output("tag", *flags, stdin="\ufeff\r\nThe\r\n river\r\n\f\r\n\r\nboils"))
    assert [(row["line"], *row["tokens"]) for row in rows] == [(2, "The", "river"), (6, "boils")]
    assert [entity["text"] for entity in rows[0]["entities"]] == ["The\r\n river"]


def test_read_as_reaches_entities_presets_and_bundles(folder):
    weights = {"U:a": [2, 0], "U:b": [0, 2]}
    model = Model(["is=head", "tail"], weights, [[0, 0], [0, 0]], templates=["U:%x[0,0]"])
    purecrf.save(model.replace(tokenizer="characters"), "m.json")
    readings = "--read-as=is=head=B-W", "--read-as=tail=I-W"
    words = output("tag", "-m", "m.json", *readings, "--output-format=words", stdin="abba")
    assert words.split() == [b"abb", b"a"]
    output("convert", "m.json", "bio.json", *readings, "--constraints=bio")
    assert Tagger(purecrf.load("bio.json")).tag([["b"], ["b"]]) == ["is=head", "tail"]
    output("bundle", "-m", "m.json", *readings, "--constraints=bio", "-o", "a.pyz")
    assert bare_python("a.pyz", "tag", "--output-format=words", stdin="bba").split() == [
        b"bb",
        b"a",
    ]
    use = "import purecrf as p; print(p.Tagger(p.load()).entity_labels)"
    assert bare_python("-c", f"import sys; sys.path.insert(0, 'a.pyz'); {use}").strip() == b"['W']"
    assert "LABEL=READING" in failure("tag", "--read-as=tail", code=2)


def test_a_pickled_tagger_keeps_its_functions():
    tagger = Tagger(SEGMENTER, tokenizer=str.split, features=list)
    copy = pickle.loads(pickle.dumps(tagger))
    assert (copy.tokenizer, copy.features) == (str.split, list)


@pytest.mark.parametrize("place", ["mine.py", "mine"])
def test_tag_gives_what_the_library_gives(place):
    flags = [str(flag).replace("mine.py", place) for flag in FLAGS]
    rows = json_lines(output("tag", *flags, "--output-format=jsonl", stdin=LINES))
    tagger = Tagger(purecrf.load(CHUNKS), tokenizer=lambda t: t.split("|"), features=features)
    assert [row["entities"] for row in rows] == [
        [entity._asdict() for entity in tagger.extract(line)] for line in LINES.splitlines()
    ]


def test_features_alone_take_a_token_from_each_line():
    flags = ("-m", CHUNKS, "--features", "mine.py:features")
    assert output("tag", *flags, stdin=LINES.replace("\n", "\n\n").replace("|", "\n")) == output(
        "tag", *FLAGS, stdin=LINES
    )


def test_eval_explain_and_sweep_take_functions(folder):
    labels = json_lines(output("tag", *FLAGS, "--output-format=jsonl", stdin=LINES))[0]["labels"]
    (folder / "gold.jsonl").write_text(json.dumps({"text": "the|river|boils", "labels": labels}))
    assert json.loads(output("eval", *FLAGS, "--json", "gold.jsonl"))["token_accuracy"] == 1
    explained = json.loads(output("explain", *FLAGS, "--json", "the|river|boils"))
    assert [decision["label"] for decision in explained["decisions"]] == labels
    swept = output("sweep", *FLAGS, "--bits=16", "--thresholds=0", "--json", "gold.jsonl")
    assert [row["token_accuracy"] for row in json.loads(swept)["settings"]] == [1, 1]


def test_jobs_take_functions():
    lines = LINES * 600
    expected = output("tag", *FLAGS, stdin=lines)
    assert output("tag", *FLAGS, "--jobs=2", stdin=lines) == expected
    command = [sys.executable, "-S", "-c", SPAWN, "tag", *map(str, FLAGS), "--jobs=2"]
    assert subprocess.check_output(command, input=lines.encode(), env=environment()) == expected


@pytest.mark.parametrize("jobs", ["--jobs=1", "--jobs=2"])
def test_an_exception_gets_the_input_line_and_only_the_users_traceback(jobs):
    done = run("tag", *FLAGS, jobs, stdin=f"{LINES}boom\n{LINES}")
    assert (done.returncode, done.stdout) == (1, output("tag", *FLAGS, stdin=LINES))
    assert done.stderr.startswith("purecrf: standard input, line 3: split raised ZeroDivision")
    assert done.stderr.count('File "') == 1
    assert "in split\n    return 1 / 0\n" in done.stderr


def test_a_bundles_traceback_is_only_the_users_too():
    output("bundle", *FLAGS, "-o", "a.pyz")
    done = subprocess.run([sys.executable, "a.pyz", "tag"], input=b"boom", capture_output=True)
    assert done.stderr.count(b'File "') == done.stderr.count(b"mine_") == 1


def test_a_function_that_exits_is_no_success(folder):
    (folder / "quits.py").write_text("def split(text): raise SystemExit\n")
    done = run(
        "tag",
        "-m",
        CHUNKS,
        "--features=mine.py:features",
        "--tokenizer=quits.py:split",
        stdin=LINES,
    )
    assert (done.returncode, "line 1: split raised SystemExit" in done.stderr) == (1, True)


def test_functions_that_cannot_be_found(folder):
    for function, message in [
        ("mine.py", "file.py:name"),
        ("gone.py:f", "gone.py: No such file"),
        ("mine.py:featurs", "did you mean 'features'"),
        ("mine.py:__name__", "not a function"),
    ]:
        assert message in failure("tag", "-m", CHUNKS, "--features", function)
    (folder / "broken.py").write_text("\nimport not_installed\n")
    done = run("tag", "-m", CHUNKS, "--features", "broken.py:f")
    assert (done.returncode, 'broken.py", line 2' in done.stderr) == (1, True)


def test_convert_stores_a_built_in_tokenizer_and_no_other():
    output("convert", "seg.json", "text.json", "--tokenizer=characters")
    assert [e.text for e in Tagger(purecrf.load("text.json")).extract("東京に")] == ["東京", "に"]
    assert "characters" in failure("convert", "seg.json", "x", "--tokenizer=mine:split", code=2)


@pytest.mark.parametrize("name", ["marker.py:split", "marker:split"])
def test_a_model_file_cannot_name_code(name, folder):
    (folder / "marker.py").write_text("open('imported', 'w')\nsplit = str.split\n")
    purecrf.save(SEGMENTER.replace(tokenizer=name), "named.json")
    assert "unknown tokenizer" in failure("tag", "-m", "named.json", stdin="a\n")
    assert "unknown tokenizer" in failure("bundle", "-m", "named.json", "-o", "named.pyz")
    assert not (folder / "imported").exists()


def test_words_output_answers_every_line():
    flags = ("-m", "seg.json", "--tokenizer=characters", "--output-format=words")
    printed = output("tag", *flags, stdin="東京都に住んだ。\n\n東\u3000に\n")
    assert printed.decode() == "東京都 に 住ん だ 。\n\n東 \u3000 に\n"


@pytest.mark.parametrize(("rows", "text"), [("東\n京\nに\n", "東京"), ("東\n京\nlong\n", "東 京")])
def test_columns_are_joined_without_spaces_only_if_they_are_characters(rows, text):
    (row,) = json_lines(output("tag", "-m", "seg.json", "--output-format=jsonl", stdin=rows))
    assert row["entities"][0]["text"] == text


@pytest.mark.parametrize(
    ("spans", "references"),
    [
        ([[0, 9, "NP"], [10, 15, "VP"]], ["B-NP", "I-NP", "B-VP"]),
        ([[0, 3, "NP"], [4, 9, "NP"]], ["B-NP", "B-NP", "O"]),
        ([], ["O", "O", "O"]),
        ([[4, 15, "PER"]], ["O", "B-PER", "I-PER"]),
        ([[0, 3, "B-NP"], [4, 9, "I-NP"]], ["B-NP", "I-NP", None]),
    ],
)
def test_spans_as_references(spans, references):
    line = json.dumps({"text": "the|river|boils", "spans": spans})
    assert json.loads(output("tag", *FLAGS, "-r", stdin=line))["reference"] == references


def test_eval_scores_entity_spans():
    entities = json_lines(output("tag", *FLAGS, "--output-format=jsonl", stdin=LINES))[0][
        "entities"
    ]
    spans = [[e["start"], e["end"], e["label"]] for e in entities]
    line = json.dumps({"text": "the|river|boils", "spans": spans})
    report = json.loads(output("eval", *FLAGS, "--json", "-", stdin=line))
    assert (report["token_accuracy"], report["chunks"]["f1"]) == (1, 1)


@pytest.mark.slow
def test_a_bundle_runs_imports_and_bundles_itself(folder):
    expected = output("tag", *FLAGS, stdin=LINES)
    output("bundle", *FLAGS, "-o", "a.pyz")
    (folder / "mine.py").unlink()
    assert bare_python("a.pyz", "tag", stdin=LINES) == expected

    path = "import sys; sys.path.insert(0, 'a.pyz'); "
    assert bare_python("-c", path + SPAWN, "tag", "--jobs=2", stdin=LINES) == expected
    use = "import purecrf as p; print(p.Tagger(p.load()).extract('the|river|boils')[0].text)"
    assert bare_python("-c", path + use).strip() == b"the|river"

    bare_python("a.pyz", "bundle", "-o", "b.pyz")
    assert (folder / "b.pyz").read_bytes() == (folder / "a.pyz").read_bytes()
    (folder / "other.py").write_text("def split(text): return text.split('+')\n")
    bare_python("a.pyz", "bundle", "--tokenizer=other.py:split", "-o", "c.pyz")
    assert bare_python("c.pyz", "tag", stdin=LINES.replace("|", "+")) == expected

    # The functions belong to the packed model, and to no other.
    bare_python("a.pyz", "bundle", "-m", "seg.json", "-o", "d.pyz")
    for args in (["a.pyz", "tag", "-m", "seg.json"], ["d.pyz", "tag"]):
        assert bare_python(*args, stdin="東\n京\n").decode() == "東\tB\n京\tI\n\n"


def test_a_bundle_refuses_a_file_that_needs_its_neighbour(folder):
    (folder / "outer.py").write_text("from mine import features\n")
    flags = ("-m", CHUNKS, "--features=outer.py:features")
    assert "imports mine; add --include mine.py" in failure("bundle", *flags, "-o", "a.pyz")


@pytest.mark.slow
@pytest.mark.parametrize("place", ["outer.py", "outer"])
def test_a_bundle_includes_modules_packages_and_data(folder, place):
    files = {
        "outer.py": "from mine import features\nfrom lib.cut import split\n",
        "lib/cut.py": "from . import mark\ndef split(text): return text.split(mark.MARK)\n",
        "lib/mark.py": "import pkgutil\nMARK = pkgutil.get_data(__name__, 'mark.txt').decode()\n",
        "lib/mark.txt": "|",
    }
    (folder / "lib").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    expected = output("tag", *FLAGS, stdin=LINES)
    command = ["bundle", "-m", CHUNKS, f"--tokenizer={place}:split", f"--features={place}:features"]
    command += ["-o", "a.pyz", "--include=outer.py", "--include=mine.py", "--include=lib/cut.py"]
    assert "add --include lib" in failure(*command)
    command.append("--include=lib/mark.py")
    assert "gone.txt: No such file" in run(*command, "--include=gone.txt").stderr
    assert "names the file mark.txt" in run(*command).stderr
    output(*command, "--include=lib/mark.txt")
    shutil.rmtree("lib")
    for name in ("outer.py", "mine.py"):
        (folder / name).unlink()
    assert bare_python("a.pyz", "tag", stdin=LINES) == expected
    bare_python("a.pyz", "bundle", "-o", "b.pyz")
    assert (folder / "b.pyz").read_bytes() == (folder / "a.pyz").read_bytes()


def test_the_tutorials_tagger_finds_what_python_crfsuite_finds(folder, monkeypatch):
    peer("sklearn_crfsuite")
    page = (ROOT / "docs/guide.md").read_text("utf-8").split("## Example: names")[1]
    steps = re.findall(r"^\d\. .*`\w+ (.*)`$", page.split("\n## ")[0], re.MULTILINE)
    train, score, bundle, tag = map(str.split, steps)
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/ner", folder / "ner"))
    subprocess.run([sys.executable, *train], check=True)
    assert json.loads(output(*score, "--json"))["token_accuracy"] == 1
    output(*bundle)
    pos, ner = (peer("joblib").load(f"{name}.joblib") for name in ("pos", "ner"))
    functions = runpy.run_path("features.py")
    for name in ("ner.pyz", "document.txt"):
        shutil.move(name, folder)
    monkeypatch.chdir(folder)
    shutil.rmtree("ner")

    rows, found = json_lines(bare_python(*tag)), []
    paragraphs = (folder / "document.txt").read_text("utf-8").split("\n\n")
    assert len(rows) == len(paragraphs) == 2
    for row, text in zip(rows, paragraphs):
        tokens = row["tokens"]
        pairs = list(zip(tokens, pos.predict_single(functions["pos_features"](tokens))))
        labels = list(ner.predict_single(functions["sent2features"](pairs)))
        assert row["labels"] == labels
        theirs = []
        for token, label, previous in zip(tokens, labels, ["O", *labels]):
            if label.startswith("I-") and previous[2:] == label[2:]:
                theirs[-1][1].append(token)
            elif label != "O":
                theirs.append((label[2:], [token]))
        assert [(e["label"], e["text"].split()) for e in row["entities"]] == theirs
        found += [(e["label"], text[e["start"] : e["end"]]) for e in row["entities"]]
    assert {("LOC", "New\nYork"), ("LOC", "U.S."), ("PER", "Okafor")} <= set(found)


def test_a_sklearn_crfsuite_tagger_ships_as_one_file(folder):
    people, places = ["Ada Byron", "Bo", "Cy Young Li"], ["Oslo", "New York", "Rio"]

    def labelled(name, kind):
        return [(word, f"{'BI'[i > 0]}-{kind}") for i, word in enumerate(name.split())]

    sentences = [
        [*labelled(person, "PER"), ("visited", "O"), *labelled(place, "LOC"), (".", "O")]
        for person in people
        for place in places
    ]
    crf = peer("sklearn_crfsuite").CRF(c2=0.01, max_iterations=50)
    tokens, labels = zip(*(zip(*sentence) for sentence in sentences))
    crf.fit(list(map(features, tokens)), labels)
    (folder / "ner.pkl").write_bytes(pickle.dumps(crf))
    output(*documented("ner.pkl"))
    (folder / "mine.py").unlink()
    (folder / "ner.pkl").unlink()

    printed = bare_python("ner.pyz", "tag", "--output-format=jsonl", stdin="Bo visited New  York.")
    row = json.loads(printed)
    assert row["labels"] == list(crf.predict_single(features(row["tokens"])))
    found = [(e["label"], e["text"], e["start"], e["end"]) for e in row["entities"]]
    assert found == [("PER", "Bo", 0, 2), ("LOC", "New  York", 11, 20)]


def test_sentences_given_to_a_character_model_are_refused():
    text = "東京都に住んだ。\n\n" * 3
    assert "--tokenizer characters" in failure("tag", "-m", "seg.json", stdin=text)
    output("tag", "-m", "seg.json", "--input-format=columns", stdin=text + "東\n")
    output("tag", "-m", "seg.json", stdin="東\n京\n都\n")
    output("tag", "-m", "seg.json", stdin="unknown\nwords\n\n東\n")


def test_sentences_given_to_a_feature_function_are_refused():
    flags = "tag", "-m", CHUNKS, "--features=mine.py:features"
    for text in ("the river boils\nevery café\n", "the river still boils\n"):
        assert "pass --tokenizer" in failure(*flags, stdin=text)
        output(*flags, "--input-format=columns", stdin=text)
    output(*flags, stdin="the D\nriver N\n\nboils V\n")
    output(*flags, stdin="-DOCSTART- -X- -X- O\n\nthe D B-NP O\n")


@pytest.mark.parametrize("model", [CHUNKS, FIXTURES / "constant.crfpp"])
def test_a_missing_feature_function_is_named_before_deploying(model):
    flags = "-m", model, "--tokenizer=words"
    assert "add a feature function" in failure("tag", *flags, stdin="the river")
    assert "add a feature function" in failure("bundle", *flags, "-o", "a.pyz")
