import importlib
import json
import math
import re
import runpy
import sys

import pytest
from support import FIXTURES, ROOT, failure, output, peer, run, slow

import purecrf
from purecrf import InputError, Model, Tagger
from purecrf.cli import main
from purecrf.tools.compare import Answer, Comparison, Figure

TAGGER = Tagger(Model(["X", "Y"], {"x": [math.log(3), 0], "y": [0, math.log(4)]}, [[0, 0]] * 2))
WORK = [[["x"], ["y"]], [["y"]], [["x"], ["x"]]]  # every X has 0.75, and every Y 0.8
CRFPP = ("-m", FIXTURES / "constant.crfpp", FIXTURES / "columns.txt")
CRFSUITE = ("-m", FIXTURES / "chunks.crfsuite", FIXTURES / "items.txt")


def test_differences_are_counted_and_shown():
    def always_x(items):
        return [("X", 0.75)] * len(items)

    report = purecrf.compare(TAGGER, always_x, iter(WORK), show=1)
    assert (report.sequences, report.differing, report.tokens, report.differing_tokens) == (
        3,
        2,
        5,
        2,
    )
    assert report.largest_gap == pytest.approx(0.05)
    assert len(report.differences) == 1
    shown = r"sequence 1\n  position 1 'y': ours Y \(0.800000\), theirs X \(0.750000\)"
    with pytest.raises(AssertionError, match=shown):
        report.check()
    for differing, gap, failures in [(2, 0.06, 0), (1, 0.06, 1), (2, 0.04, 1)]:
        report = purecrf.compare(TAGGER, always_x, WORK, max_differing=differing, max_gap=gap)
        assert len(report.failures) == failures


@pytest.mark.parametrize(
    ("answer", "work", "message"),
    [
        ([("X", 0.75002)], [[["x"]]], "confidences differ by more than 1e-05"),
        ([("X", math.nan)], [[["x"]]], "confidences differ"),
        ([], [[["x"]]], "number of labels differs"),
        (["X", "X"], [[["x"]]], "number of labels differs"),
        (["X"], [], "nothing was compared"),
        ([], [[]], "nothing was compared"),
    ],
)
def test_what_never_passes(answer, work, message):
    report = purecrf.compare(TAGGER, lambda _: answer, work, max_differing=9)
    assert json.dumps(report.as_dict(), allow_nan=False).startswith('{"passed": false')
    with pytest.raises(AssertionError, match=message):
        report.check()


def test_differences_in_labels_are_listed_first():
    near, other = ("X", 0.76), ("Y", 0.75)
    answers = [[near] * 7] * 4 + [[near] * 6 + [other], [near] * 7, [other] * 7]
    for show, listed in (3, [5, 7, 1]), (1, [5]):
        theirs = iter(answers)
        report = purecrf.compare(TAGGER, lambda _, a=theirs: next(a), [[["x"]] * 7] * 7, show=show)
        assert [found.where for found in report.differences] == [f"sequence {n}" for n in listed]
        assert "sequence 5\n  position 6 'x': ours X (0.750000), theirs Y" in str(report)


def test_a_label_takes_the_place_of_another_figure():
    report, same = Comparison(show=1), Answer(["X"])
    report.add(same, same, "first", figures=[Figure("probability", 0.5, 0.6)])
    report.add(same, Answer(["Y"]), "second")
    assert "second" in str(report) and "first" not in str(report)


def test_the_other_taggers_features_are_used_without_a_tokenizer():
    def all_y(tokens):
        return [["y"]] * len(tokens)

    ours = Tagger(TAGGER.model, tokenizer="whitespace")
    other = Tagger(TAGGER.model, features=all_y)
    assert purecrf.compare(ours, other, ["x y x", ""]).differing_tokens == 2
    purecrf.compare(ours, other, WORK).check()  # items are already features
    purecrf.compare(ours, TAGGER, ["x y x"]).check()


@pytest.mark.parametrize("step", [1, -1])
def test_confidences_for_only_some_sequences(step):
    answers = iter([["X"], [("X", 0.75)]][::step])
    with pytest.raises(InputError, match=r"sequence 3: .* confidences for all sequences or none"):
        purecrf.compare(TAGGER, lambda _: next(answers), [[["x"]], [], [["x"]]])


def test_an_empty_sequence_needs_no_confidences():
    purecrf.compare(TAGGER, lambda _: [("X", 0.75)], [[], [["x"]], []]).check()


def test_errors_from_either_side_name_the_sequence():
    strict = Tagger(TAGGER.model, {"not_first": "X", "not_last": "Y"})  # needs two items
    for sides in (TAGGER, strict), (strict, TAGGER), (TAGGER, strict.tag):
        with pytest.raises(purecrf.ConstraintError, match=r"^sequence 2: "):
            purecrf.compare(*sides, WORK)
    for bad in 7, "text without a tokenizer":
        with pytest.raises(InputError, match=r"^sequence 4: "):
            purecrf.compare(TAGGER, TAGGER, [*WORK, bad])
    with pytest.raises(IndexError) as caught:
        purecrf.compare(TAGGER, lambda items: items[1], WORK)
    assert sys.version_info < (3, 11) or caught.value.__notes__ == ["while comparing sequence 2"]


@pytest.mark.parametrize("answer", [None, "XY", (["X", "Y"], [0.5, 0.5]), [0, 1]])
def test_a_function_that_returns_something_else(answer):
    with pytest.raises(InputError, match="sequence 1: the function must return"):
        purecrf.compare(TAGGER, lambda _: answer, WORK)


@pytest.mark.parametrize(
    ("name", "tool"),
    [
        ("test_python_crfsuite", "pycrfsuite"),
        ("test_crfpp", "CRFPP"),
        pytest.param(
            "test_ingredient_parsers_numpy_decoder", "ingredient_parser", marks=pytest.mark.slow
        ),
    ],
)
def test_the_example_passes_and_notices_a_changed_model(name, tool, monkeypatch):
    peer(tool)
    test, load = runpy.run_path(str(ROOT / "examples/test_parity.py"))[name], purecrf.load
    test()
    monkeypatch.setattr(purecrf, "load", lambda path: purecrf.quantize(load(path), 6))
    with pytest.raises(AssertionError, match="FAILED"):
        test()


@pytest.mark.parametrize(
    ("name", "tool"), [("test_python_crfsuite", "pycrfsuite"), ("test_crfpp", "CRFPP")]
)
def test_the_example_refuses_a_stand_in(name, tool, monkeypatch):
    monkeypatch.setitem(sys.modules, tool, importlib.import_module(f"purecrf.compat.{tool}"))
    with pytest.raises(AssertionError, match="own stand-in"):
        runpy.run_path(str(ROOT / "examples/test_parity.py"))[name]()


def compared(*args, **options):
    done = run("compare", "--json", *args, **options)
    return done.returncode, json.loads(done.stdout)


def test_against_what_crf_test_printed():
    for run_name, has_confidences in [("plain", False), ("v2", True)]:
        status, report = compared(*CRFPP, "--against-output", FIXTURES / f"constant.{run_name}.out")
        assert (status, report["tokens"], report["largest_gap"] is not None) == (
            0,
            67,
            has_confidences,
        )
    three_best = ("--against-output", FIXTURES / "constant.n3.out")  # which had another cost factor
    status, report = compared(*CRFPP, *three_best)
    assert (status, report["differing"], report["sequences"]) == (3, 0, 12)


@pytest.mark.parametrize("model", [CRFPP, *slow(CRFSUITE, (ROOT / "examples/input.txt",))])
@pytest.mark.parametrize("layout", ["columns", "crfsuite", "jsonl"])
@pytest.mark.parametrize("flags", ["-v0", "-v2", "-l", "-pi"])
def test_against_what_purecrf_printed(model, layout, flags):
    printed = output("tag", *model, flags, "--output-format", layout).replace(b"\n", b"\r\n")
    status, report = compared(
        *model, "--against-output=-", stdin=b"\xef\xbb\xbf" + printed.rstrip()
    )
    assert (status, report["differing"]) == (0, 0)
    assert (report["largest_gap"] is None) == (flags == "-v0" and layout != "jsonl")


@pytest.mark.parametrize("flags", ["-rpilt", "-t", "-qt"])
@pytest.mark.parametrize("model", [CRFSUITE, CRFPP])
def test_a_true_report_passes_whatever_the_time(model, flags):
    printed = re.sub(rb"time: \S+", b"time: 9.9", output("tag", *model, flags))
    status, report = compared(*model, "--against-output=-", stdin=printed.replace(b"\n", b"\r\n"))
    assert (status, report["report"]["differing"]) == (0, 0)


@pytest.mark.parametrize("flags", ["-t", "-qt"])
def test_every_figure_of_a_report_is_checked(flags, tmp_path, capsys):
    printed, path = output("tag", *CRFSUITE, flags).decode(), tmp_path / "t.out"
    start, end = printed.index("F1):\n") + 5, printed.index("Elapsed")
    digits = [found.start() for found in re.compile(r"\d(?=[,) ])").finditer(printed, start, end)]
    edits = [f"{printed[:at]}{int(printed[at]) ^ 1}{printed[at + 1 :]}" for at in digits]
    for edited in [*edits[:6], *edits[-9:], printed[: printed.index("Item accuracy")]]:
        path.write_text(edited)
        assert main(["compare", *map(str, CRFSUITE), f"--against-output={path}"]) == 3
        assert "FAILED: the accuracy report's figures differ" in capsys.readouterr().out


def test_a_report_may_count_unknown_references_as_crfsuite_does(tmp_path):
    purecrf.save(TAGGER.model, tmp_path / "m.json")
    (tmp_path / "in.txt").write_text("X\tx\nNEW\tx\nX\ty\n\nX\tx\nX\ty\n\n")
    flags = "-m", tmp_path / "m.json", "--input-format=crfsuite", tmp_path / "in.txt"
    real = """X\tX\n(null)\tX\nX\tY\n\nX\tX\nX\tY\n
Performance by label (#match, #model, #ref) (precision, recall, F1):
    X: (2, 2, 3) (1.0000, 0.6667, 0.8000)
    Y: (0, 1, 0) (******, ******, ******)
Macro-average precision, recall, F1: (0.500000, 0.333333, 0.400000)
Item accuracy: 2 / 3 (0.6667)
Instance accuracy: 0 / 1 (0.0000)
Elapsed time: 0.000010 [sec] (200000.0 [instance/sec])
"""
    for printed in real, output("tag", *flags, "-rt"):
        assert compared(*flags, "--against-output=-", stdin=printed)[0] == 0
    status, report = compared(*flags, "--against-output=-", stdin=real.replace("0 / 1", "0 / 2"))
    assert status == 3
    assert report["report"]["differences"] == [
        {
            "where": "standard input, line 13",
            "ours": "Instance accuracy: 0 / 1 (0.0000)",
            "theirs": "Instance accuracy: 0 / 2 (0.0000)",
        }
    ]


def test_a_difference_is_shown_with_its_line():
    printed = (FIXTURES / "constant.plain.out").read_text("utf-8").split("\n")
    at = printed.index("") + 1
    token, label = printed[at].split("\t")[::3]
    other = "I-VP" if label == "O" else "O"
    printed[at] = printed[at].removesuffix(label) + other
    done = run("compare", *CRFPP, "--against-output=-", stdin="\n".join(printed))
    assert done.returncode == 3
    assert f"line {at + 1}\n  position 0 {token!r}: ours {label} (" in done.stdout.decode()
    assert f"theirs {other}\n" in done.stdout.decode()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda blocks: blocks[:-1], "ends before this sequence"),
        (lambda blocks: [], "ends before this sequence"),
        (lambda blocks: [*blocks, blocks[0]], "goes on after the input has ended"),
        (lambda blocks: [blocks[0].partition("\n")[2], *blocks[1:]], "labels for the"),
        (lambda blocks: ["x" + blocks[0], *blocks[1:]], "is not"),
        (lambda blocks: [blocks[0].replace("\tD\t", "\tN\t"), *blocks[1:]], "'N' is not 'D'"),
        (lambda blocks: [blocks[0].replace("every", "O"), *blocks[1:]], "'O' is not 'every'"),
        (lambda blocks: [blocks[0].replace("every", "D"), *blocks[1:]], "'D' is not 'every'"),
        (lambda blocks: [blocks[0].replace("D\tB-NP", "D\tO"), *blocks[1:]], "'O' is not 'B-NP'"),
        (lambda blocks: [blocks[0][:-1], *blocks[1:]], "the model has no label"),
        (lambda blocks: ['{"labels": ["OTHER"]}'], "has no label 'OTHER'"),
        (lambda blocks: [blocks[0] + "/0.5", *blocks[1:]], "others have none"),
        (lambda blocks: [re.sub("(?m)$", "/0.5", blocks[0]), *blocks[1:]], "others have none"),
        (lambda blocks: [block.replace("\t", " ") for block in blocks], "parted by tabs"),
        (lambda blocks: ['{"labels": 7}'], 'with "labels"'),
    ],
)
def test_output_that_does_not_line_up(change, message):
    blocks = (FIXTURES / "constant.plain.out").read_text("utf-8").strip().split("\n\n")
    args = ("compare", *CRFPP, "--against-output=-", "--max-differing=99")
    assert message in failure(*args, stdin="\n\n".join(change(blocks)))


@pytest.mark.parametrize("rows", ["the D\nriver N\n", "the D\nriver N\n\nthe D\n"])
def test_output_cut_among_the_marginals(rows, tmp_path):
    (tmp_path / "rows").write_text(rows)
    args = (*CRFPP[:2], tmp_path / "rows")
    printed = output("tag", *args, "-v2").rpartition(b"\t")[0]
    assert "cut short" in failure("compare", *args, "--against-output=-", stdin=printed)


@pytest.mark.parametrize("layout", ["columns", "crfsuite"])
def test_reference_labels_beside_columns(layout, tmp_path):
    (tmp_path / "labelled").write_text("the D B-NP\nriver N NEW\n")
    (tmp_path / "bare").write_text("the D\nriver N\n")
    printed = output("tag", *CRFPP[:2], tmp_path / "labelled", "-r", "--output-format", layout)
    for name in ["labelled", "bare"] if layout == "columns" else ["labelled"]:
        assert compared(*CRFPP[:2], tmp_path / name, "--against-output=-", stdin=printed)[0] == 0


def test_against_a_model(tmp_path):
    for bits, status in [(32, 0), (2, 3)]:
        output("convert", CRFSUITE[1], tmp_path / "m.json", f"--quantize={bits}")
        assert compared(*CRFSUITE, "--against", tmp_path / "m.json")[0] == status
    assert "no sequences" in failure("compare", "-", *CRFSUITE[:2], "--against", CRFSUITE[1])
    assert "either" in failure("compare", *CRFSUITE, code=2)


def test_a_gap_equal_to_the_threshold_passes_and_is_not_listed():
    for max_gap, listed in [(0.25, 0), (0.2499, 1)]:
        by_confidence, by_figure = Comparison(max_gap=max_gap), Comparison(max_gap=max_gap)
        by_confidence.add(Answer(["X"], [0.5]), Answer(["X"], [0.75]), "here")
        by_figure.add(Answer(["X"]), Answer(["X"]), "here", ["a"], [Figure("p", 0.5, 0.75, 0)])
        for report in by_confidence, by_figure:
            assert len(report.failures) == str(report).count("position 0") == listed


@pytest.mark.parametrize(
    ("model", "layout", "flags"),
    [
        (CRFPP, "columns", "-v2 -n2"),
        (CRFPP, "columns", "-p"),
        (CRFPP, "jsonl", "-v2 -n2"),
        (CRFSUITE, "jsonl", "-l"),
        (CRFSUITE, "crfsuite", "-pil"),
    ],
)
def test_every_printed_figure_is_checked(model, layout, flags, tmp_path, capsys):
    (tmp_path / "in").write_text("\n".join(model[2].read_text("utf-8").split("\n")[:2]))
    args = [*map(str, model[:2]), str(tmp_path / "in")]
    printed = output("tag", *args, *flags.split(), "--output-format", layout).decode()

    def status(text):
        (tmp_path / "out").write_text(text)
        return main(["compare", *args, "--against-output", str(tmp_path / "out")]) or 0

    assert status(printed) == 0
    items = [range(*found.span()) for found in re.finditer(r'"items": .*?"labels"', printed)]
    figures = re.finditer(r"-?\d+\.\d+(?:e-\d+)?", printed)
    figures = [found for found in figures if not any(found.start() in span for span in items)]
    assert figures
    for found in figures:
        changed = f"{printed[: found.start()]}{float(found[0]) + 0.01:f}{printed[found.end() :]}"
        assert status(changed) == 3, changed
        assert "theirs" in capsys.readouterr().out


@pytest.mark.parametrize("flags", ["-l", "-v0"])
def test_jsonl_from_another_cost_factor_fails(flags):
    printed = output("tag", *CRFSUITE, flags, "-c0.1", "--output-format=jsonl")
    status, report = compared(*CRFSUITE, "--against-output=-", stdin=printed)
    assert (status, report["differing"], len(report["figures"])) == (3, 0, 5)


@pytest.mark.parametrize(
    ("model", "layout", "made_from", "given"),
    [
        (CRFPP[:2], "jsonl", "the D\nriver N\n", "the D\nkettle N\n"),
        ((), "jsonl", "2 eggs", "2  eggs"),
        ((), "jsonl", "QTY eggs", "2 eggs"),
        ((), "columns", "QTY eggs", "2 eggs"),
        (("--column=text",), "jsonl", "id,text\n1,salt\n", "id,text\n2,salt\n"),
        (CRFSUITE[:2], "jsonl -r", "O\tfirst\n", "B-NP\tfirst\n"),
        (CRFSUITE[:2], "crfsuite -r", "O\tfirst\n", "B-NP\tfirst\n"),
    ],
)
def test_output_from_other_input_is_refused(model, layout, made_from, given, tmp_path):
    printed = output("tag", *model, "--output-format", *layout.split(), stdin=made_from)
    (tmp_path / "out").write_bytes(printed)
    args = ("compare", *model, "-", "--against-output", tmp_path / "out", "--max-gap=1")
    assert "Passed" in output(*args, stdin=made_from).decode()
    assert "from other input" in failure(*args, "--max-differing=9", stdin=given)


def test_the_runners_up_must_be_the_next_best():
    data = list(map(json.loads, output("tag", *CRFPP, "-n3", "--output-format=jsonl").splitlines()))
    del data[0]["nbest"][1]
    status, report = compared(*CRFPP, "--against-output=-", stdin="\n".join(map(json.dumps, data)))
    assert (status, report["figures"][0]["name"]) == (3, "score of the labels in labelling 2")


def test_items_are_named_by_their_word():
    items = [{"bias": 1, "length": 3, "word": "egg"}, ["bias", "y"], []]
    report = purecrf.compare(TAGGER, lambda _: ["Z"] * 3, [items])
    assert report.differences[0].tokens == ["word:egg", "y", "?"]
    printed = output("tag", *CRFSUITE, "-i", "-c0.1")
    done = run("compare", *CRFSUITE, "--against-output=-", stdin=printed)
    assert "position 1 'word:river': ours" in done.stdout.decode()


def test_output_that_lacks_its_last_runners_up_is_refused():
    blocks = output("tag", "-n3", *CRFPP).split(b"\n\n")
    for lost in 1, 2:
        cut = b"\n\n".join(blocks[: -1 - lost])
        assert "cut short" in failure("compare", "--against-output=-", *CRFPP, stdin=cut)


def test_json_from_elsewhere_may_leave_figures_out(tmp_path):
    (tmp_path / "in.txt").write_text("2\n")
    line = {"labels": ["QTY"], "probability": None, "entities": [{"label": "QTY", "text": "2"}]}
    done = run("compare", "--against-output=-", tmp_path / "in.txt", stdin=json.dumps(line))
    assert done.returncode == 0
