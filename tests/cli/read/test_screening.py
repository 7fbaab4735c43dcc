"""Input is refused only if it cannot be what the model reads."""

import json

import pytest
from support import FIXTURES, failure, json_lines, output, run, slow_rows

from purecrf.cli import main

CHUNKS, CRFPP = FIXTURES / "chunks.crfsuite", FIXTURES / "constant.crfpp"


def lines_of(*sequences):
    return "".join(json.dumps({"items": s, "labels": ["O"] * len(s)}) + "\n" for s in sequences)


MISTYPED, KNOWN = [{"wrod": "the"}, {"wrod": "kettle"}], [{"word": "the"}]


@pytest.mark.parametrize(
    "line", ["tag", "eval", "sweep", "explain", "teach -o new.json", f"compare --against {CHUNKS}"]
)
def test_commands_stop_if_the_model_knows_no_attribute(line, folder):
    (folder / "in.jsonl").write_text(lines_of(MISTYPED, MISTYPED))
    done = run(*line.split(" ", 2), "-m", CHUNKS, "in.jsonl")
    assert (done.returncode, done.stdout) == (1, b"")
    assert "'wrod:the'" in done.stderr and "'word:the'" in done.stderr


@pytest.mark.parametrize(("unknown", "status"), [(1, 0), (99, 0), (100, 1)])
def test_the_first_hundred_sequences_decide(unknown, status):
    lines = lines_of(*[MISTYPED] * unknown, KNOWN, MISTYPED)
    done = run("tag", "-m", CHUNKS, "--input-format", "jsonl", stdin=lines)
    assert done.returncode == status
    assert status or len(json_lines(done.stdout)) == unknown + 2


@pytest.mark.parametrize("line", ["tag", "tag --jobs=2", "eval", "teach -o new.json"])
def test_every_file_is_screened(line, folder):
    (folder / "good.jsonl").write_text(lines_of(KNOWN, KNOWN))
    (folder / "bad.jsonl").write_text(lines_of(MISTYPED))
    message = failure(*line.split(), "-m", CHUNKS, "good.jsonl", "bad.jsonl")
    assert "bad.jsonl: " in message and "'wrod:the'" in message
    assert not (folder / "new.json").exists()


@pytest.mark.parametrize(
    "text",
    [
        "Hello UH B-NP O\n\nThe DT B-NP O\nriver NN I-NP O\n",
        "Hello UH x y\n\nBye UH x y\n",
        "-DOCSTART- -X- O\n\nHello UH x y\n\nThe DT x y\nriver NN x y\n",
        "river NN x B-NP\n",
    ],
)
def test_columns_may_open_with_a_sentence_of_one_token(text, folder):
    flags = "tag", "-m", CHUNKS, "--features=f.py:features"
    (folder / "in.txt").write_text(text)
    expected = output(*flags, "--input-format=columns", "in.txt")
    assert output(*flags, "in.txt") == output(*flags, stdin=text) == expected


def test_sentences_with_blank_lines_between_are_not_columns(folder, capsys):
    (folder / "in.txt").write_text("The river still boils\n\nIt does\n")
    assert main(["tag", "-m", str(CHUNKS), "--features=f.py:features", "in.txt"]) == 1
    printed = capsys.readouterr()
    assert (printed.out, "--tokenizer" in printed.err) == ("", True)


@pytest.mark.parametrize("jobs", ["--jobs=1", "--jobs=2"])
def test_screening_shows_a_function_no_sequence_twice(jobs, folder):
    (folder / "counts.py").write_text(
        "seen = []\n"
        "def features(words):\n"
        "    seen.append(words)\n"
        "    return [{'word': word, 'call': len(seen)} for word in words]\n"
    )
    (folder / "in.txt").write_text("the D\nriver N\n\nthe D\n")
    flags = "-m", CHUNKS, "--features=counts.py:features", "--output-format=jsonl"
    rows = json_lines(output("tag", *flags, "in.txt", jobs))
    assert [row["items"][0]["call"] for row in rows] == [1, 2]


@pytest.mark.parametrize("line", ["tag", "tag --jobs=2", "eval"])
def test_a_function_for_rows_is_refused_though_no_word_is_short(line, folder):
    (folder / "g.py").write_text("def f(rows): return [{'word': r[0], 'pos': r[1]} for r in rows]")
    (folder / "in.txt").write_text("the DT B-NP\nriver NN I-NP\n")
    flags = *line.split(), "-m", CHUNKS, "--features=g.py:f", "in.txt", "-o", "out.txt"
    done = run(*flags)
    assert (done.returncode, "written for rows" in done.stderr) == (1, True)
    assert not (folder / "out.txt").exists()
    output(*flags, "--whole-rows")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("def f(words, i): return []", "argument"),
        *slow_rows(
            ("def f(words): pass", "must return a list"),
            ("def f(rows): return [[word] for word, pos in rows]", "to unpack"),
            ("def f(words):\n    import not_installed", "needs these installed: not_installed"),
        ),
    ],
)
def test_bundle_warns_of_a_function_that_can_never_work(body, said, folder):
    (folder / "g.py").write_text(body)
    done = run("bundle", "-m", CHUNKS, "--tokenizer=words", "--features=g.py:f", "-o", "x.pyz")
    assert (done.returncode, said in done.stderr) == (0, True)


def test_a_json_array_is_not_tagged_as_text(folder):
    output("tag", "text.txt", "-o", "out.json")
    assert "give JSON lines" in failure("tag", "out.json")


@pytest.mark.parametrize("model", [CRFPP, FIXTURES / "macros.wapiti"])
def test_the_models_encoding_is_not_assumed_from_the_inputs(model, folder):
    text = (folder / "columns.txt").read_text("utf-8")
    assert not text.isascii()
    (folder / "old.txt").write_bytes(text.encode("cp1252", "replace"))
    (folder / "new.txt").write_text((folder / "old.txt").read_text("cp1252"), "utf-8")
    flags = "tag", "-v1", "-m", model, "old.txt", "--encoding", "cp1252"
    assert "--model-encoding" in failure(*flags)
    expected = output("tag", "-v1", "-m", model, "new.txt").decode()
    assert output(*flags, "--model-encoding", "utf-8").decode("cp1252") == expected


def test_ascii_input_needs_no_model_encoding():
    flags = "tag", "-m", CRFPP, "-v1"
    assert output(*flags, "--encoding=ascii", stdin="the D\n") == output(*flags, stdin="the D\n")
