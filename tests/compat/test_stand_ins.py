"""The stand-ins, call for call against the modules they stand in for."""

import copy
import gc
import inspect
import json
import pickle
import threading
from math import inf, nan

import pytest
from fixtures import make
from pytest import approx
from support import (
    FIXTURES,
    assert_same_but_for_rounding,
    column_sentences,
    json_lines,
    peer,
    python,
)

import purecrf
from purecrf import ModelError
from purecrf.compat import CRFPP, pycrfsuite

MODEL = FIXTURES / "chunks.crfsuite"
ANSWERS = json_lines(FIXTURES / "items.jsonl")
ITEMS = ANSWERS[0]["items"]


def opened(module=pycrfsuite, path=MODEL):
    tagger = module.Tagger()
    tagger.open(str(path))
    return tagger


def outcome(call, tagger):
    """A call's result, or which of the documented exceptions it raised."""
    try:
        return call(tagger)
    except RuntimeError:
        return RuntimeError
    except FileNotFoundError:
        return FileNotFoundError
    except ValueError:
        return ValueError


QUERIES = [
    lambda t: t.labels(),
    lambda t: t.tag(),
    lambda t: round(t.probability(["O"] * len(ITEMS)), 9),
    lambda t: t.probability(["O"]),
    lambda t: t.probability(["nope"] * len(ITEMS)),
    lambda t: round(t.marginal("I-NP", 1), 9),
    lambda t: t.marginal("O", -1),
    lambda t: t.marginal("nope", len(ITEMS)),
    lambda t: t.marginal("nope", 0),
    lambda t: vars(t.info()),
]


@pytest.mark.parametrize(
    "prepare",
    [
        lambda t: None,
        lambda t: t.set(ITEMS),
        lambda t: t.tag([]),
        lambda t: (t.close(), t.close()),
        lambda t: t.open("no such file"),
    ],
)
def test_tagger_answers_as_python_crfsuite_does(prepare):
    ours, theirs = opened(), opened(peer("pycrfsuite"))
    calls = [prepare, *QUERIES]
    assert [outcome(call, ours) for call in calls] == [outcome(call, theirs) for call in calls]


def test_dump(tmp_path, capsys):
    opened(peer("pycrfsuite")).dump(str(tmp_path / "theirs"))
    (tmp_path / "ours").write_text("x" * 100_000)
    opened().dump(tmp_path / "ours")
    opened().dump()
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    assert capsys.readouterr().out.encode() == (tmp_path / "theirs").read_bytes()


@pytest.mark.parametrize("lines", [["stray"], ["LABELS = {", "0"], ["TRANSITIONS = {", "(1) a: 1"]])
def test_the_dump_parser_names_a_bad_line(lines):
    with pytest.raises(ValueError, match="not a line of a CRFsuite dump"):
        list(map(pycrfsuite._dumpparser.CRFsuiteDumpParser().feed, lines))


def test_item_sequence():
    real = peer("pycrfsuite")
    items = [*ITEMS, ["word:the", "word:the"], {"length": 2, b"length": 0.5}]
    ours, theirs = pycrfsuite.ItemSequence(items), real.ItemSequence(items)
    assert (ours.items(), len(ours), repr(ours)) == (theirs.items(), len(theirs), repr(theirs))
    tagger, reference = opened(), opened(real)
    labels = tagger.tag(ours)
    assert labels == reference.tag(theirs)
    assert tagger.probability(labels) == approx(reference.probability(labels))


def test_info_keeps_an_attribute_with_a_newline(tmp_path):
    peer("pycrfsuite")
    make.train_crfsuite(tmp_path / "m", [[["w=\n"], [" a --> b: 1 "]]], [["X", "Y"]])
    assert opened(path=tmp_path / "m").info().attributes == {"w=\n": "0", " a --> b: 1 ": "1"}


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_an_open_tagger_can_be_copied(clone):
    tagger = opened()
    tagger.set(ITEMS)
    twin = clone(tagger)
    tagger.close()
    assert twin.tag() == twin.tag(ITEMS) == ANSWERS[0]["labels"]
    assert outcome(QUERIES[0], clone(tagger)) is ValueError


def test_each_thread_has_its_own_sequence():
    tagger, barrier, got = opened(), threading.Barrier(2), {}

    def work(i):
        labels = tagger.tag(ANSWERS[i]["items"])
        barrier.wait(10)
        got[i] = [tagger.marginal(label, t) for t, label in enumerate(labels)]

    threads = [threading.Thread(target=work, args=[i]) for i in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert got == {i: approx(ANSWERS[i]["confidences"]) for i in range(2)}


def test_a_bare_tag_leaves_marginals_alone():
    tagger = opened()
    label = tagger.tag(ITEMS)[1]
    first = tagger.marginal(label, 1)
    tagger.tag()
    assert tagger.marginal(label, 1) == first == approx(ANSWERS[0]["confidences"][1])


def test_opening_a_path_or_a_temporary():
    with pycrfsuite.Tagger().open(MODEL) as tagger:
        assert tagger.tag(ITEMS) == ANSWERS[0]["labels"]
    assert outcome(QUERIES[0], tagger) is ValueError
    data = bytearray(MODEL.read_bytes())
    tagger.open_inmemory(data)
    data[:] = bytes(len(data))
    gc.collect()
    assert tagger.tag(ITEMS) == ANSWERS[0]["labels"]
    with pytest.raises(ModelError, match="cut short"):
        tagger.open_inmemory(MODEL.read_bytes()[:999])


def test_the_trainer_explains_itself():
    class Mine(pycrfsuite.Trainer):
        pass

    with pytest.raises(NotImplementedError, match="does not train"):
        Mine(verbose=False)


def test_the_stand_ins_take_constraints():
    rules = {"not_first": ["B-NP", "I-NP", "B-VP", "I-VP"]}
    with pycrfsuite.Tagger(constraints=rules).open(MODEL) as tagger:
        assert tagger.tag(ITEMS)[0] == "O"
    binding = CRFPP.Tagger(f"-m {FIXTURES / 'constant.crfpp'}", constraints=rules)
    assert binding.parse("the D") == "the\tD\tO\n\n"
    code = f"""if True:
        import sys, purecrf.compat, purecrf.compat.pycrfsuite
        assert "pycrfsuite" not in sys.modules
        purecrf.compat.install({rules})
        import CRFPP, pycrfsuite
        with pycrfsuite.Tagger().open("chunks.crfsuite") as tagger:
            print(*tagger.tag([["word:the"]]), CRFPP.Tagger("-m constant.crfpp").parse("the D"))
    """
    assert python(code, cwd=FIXTURES).split() == ["O", "the", "D", "O"]


LIBRARIES = """if True:
    import json, pickle, sys
    if sys.argv[1] == "purecrf":
        import purecrf
        purecrf.compat.install()
    import probablepeople, usaddress
    crf, data = pickle.load(open(sys.argv[2], "rb"))
    addresses = ["12 Elm St Apt 4, Dayton, OH 45402", "PO Box 77 Nome AK", "5th Ave & Pine Street"]
    names = ["Dr. Ada M. Example Jr.", "Example, Ben and Cleo", "Sample Holdings LLC"]
    print(json.dumps({
        "labels": [
            [usaddress.tag(text) for text in addresses],
            [probablepeople.tag(text) for text in names],
            [list(labels) for labels in crf.predict(data)],
            crf.classes_, crf.attributes_, crf.size_, sorted(crf.state_features_.items()),
            crf.training_log_.last_iteration["scores"]["O"].ref,
        ],
        "marginals": [p for rows in crf.predict_marginals(data) for r in rows for p in r.values()],
        "native": any("pycrfsuite" in (getattr(m, "__file__", "") or "").rpartition("/")[2]
                      for m in list(sys.modules.values())),
    }))
"""


@pytest.mark.slow
def test_unmodified_libraries_without_the_c_extension(tmp_path):
    peer("usaddress"), peer("probablepeople")
    data = make.sentences(1, 40)
    x, y = list(map(make.as_features, data)), [[row[2] for row in rows] for rows in data]
    crf = peer("sklearn_crfsuite").CRF(max_iterations=10).fit(x[:30], y[:30], x[30:], y[30:])
    (tmp_path / "crf").write_bytes(pickle.dumps((crf, x[30:])))
    ours, theirs = (json.loads(python(LIBRARIES, s, tmp_path / "crf")) for s in ("purecrf", "C"))
    assert (ours["native"], theirs["native"]) == (False, True)
    assert ours["labels"] == theirs["labels"]
    assert ours["marginals"] == approx(theirs["marginals"], abs=1e-9)


def crfpp_readings(tagger, rows):
    assert tagger.clear() and tagger.empty()
    assert all(tagger.add(" ".join(row)) for row in rows) and not tagger.add("short")
    assert tagger.what()
    assert tagger.parse()
    size, labels = tagger.size(), range(tagger.ysize())
    cells = [(i, j) for i in range(size) for j in labels]
    exact = [tagger.xsize(), tagger.dsize(), tagger.vlevel(), tagger.nbest(), tagger.cost_factor()]
    exact += [tagger.yname(j) for j in labels] + [tagger.x(1, 2), tagger.answer(0)]
    close = [tagger.Z(), tagger.prob()]
    for name in ("prob", "alpha", "beta", "emission_cost", "best_cost"):
        close += [getattr(tagger, name)(i, j) for i, j in cells]
    close += [tagger.next_transition_cost(i, j, 1) for i, j in cells if i < size - 1]
    close += [tagger.prev_transition_cost(i, j, 1) for i, j in cells if i]
    for _ in range(7):
        exact += [(tagger.y(i), tagger.result(i), tagger.y2(i)) for i in range(size)]
        close += [tagger.prob(), tagger.prob(1)]
        exact.append(tagger.next())
    return exact, close


@pytest.mark.parametrize("name", ["constant", "varying"])
@pytest.mark.parametrize("variation", ["as opened", "from a model", "changed"])
def test_crfpp_answers_as_the_binding_does(name, variation):
    def readings(module):
        args = f"-m {FIXTURES / name}.crfpp -v2 -n 2 -c1.5"
        model = module.Model(args)
        tagger = module.Tagger(args) if variation == "as opened" else model.createTagger()
        if variation == "changed":
            tagger.set_cost_factor(0.5), tagger.set_nbest(3), tagger.set_vlevel(1)
            for _ in range(12):
                tagger.add("a D")
            tagger.set_penalty(1, 2, 3.25)
        sentences = [crfpp_readings(tagger, rows) for rows in column_sentences()[:4]]
        return model.getTemplate(), sentences, tagger.parse("a D\nriver N\n\nthe D\n")

    ours, theirs = readings(CRFPP), readings(peer("CRFPP"))
    assert ours[0] == theirs[0]
    assert ours[1] == [(exact, approx(close, abs=1e-5)) for exact, close in theirs[1]]
    assert_same_but_for_rounding(ours[2].encode(), theirs[2].encode(), 1e-5)


def test_penalties_are_added_to_unrounded_scores(tmp_path):
    model = purecrf.Model(
        ["X", "Y"], {"U:a": [0.1, 0.1 + 1e-13]}, [[0, 0]] * 2, templates=["U:%x[0,0]"]
    )
    purecrf.save(model, tmp_path / "m.json")
    tagger = CRFPP.Tagger(f"-m {tmp_path / 'm.json'}")
    tagger.add("a"), tagger.set_penalty(0, 0, -1), tagger.set_penalty(0, 1, -1), tagger.parse()
    assert tagger.y2(0) == "Y"


def test_crfpp_takes_every_keyword_of_the_bindings():
    real, flags = peer("CRFPP"), f"-m {FIXTURES / 'constant.crfpp'} -v1"
    given = {"arg": flags, "model": CRFPP.Model(arg=flags), "str": "a D", "i": 1}
    for name, method in inspect.getmembers(real.Tagger, inspect.isfunction):
        tagger = CRFPP.Tagger(flags)
        tagger.parse("the D\nriver N\nboils V")
        keywords = inspect.getfullargspec(method).args[1:]
        getattr(tagger, name)(**{key: given.get(key, 1) for key in keywords})


def test_crfpp_drops_line_ends_and_starts_next_again():
    tagger = CRFPP.Tagger(f"-m {FIXTURES / 'constant.crfpp'} -n2")
    assert tagger.add("the D\n") and tagger.x(0, 1) == "D"
    printed = tagger.parse("the D\nriver N")
    assert tagger.next() and printed.startswith(f"# 0 {tagger.prob():f}")


def forbidding(module, cells, name="constant", *rules):
    tagger = module.Tagger(f"-m {FIXTURES / name}.crfpp -v2 -n2 -c1.5", *rules)
    tagger.add("the D"), tagger.add("river N"), tagger.add("boils V")
    for i, j in cells:
        tagger.set_penalty(i, j, -inf)
    return tagger


@pytest.mark.parametrize("name", ["constant", "varying"])
def test_a_penalty_of_minus_infinity_forbids_as_in_the_binding(name):
    banned = [(0, 0), (1, 2), (1, 4), (2, 3)]
    cells = [(i, j) for i in range(3) for j in range(5)]

    def readings(module):
        tagger = forbidding(module, banned, name)
        assert tagger.parse()
        found = [tagger.Z(), *(tagger.prob(*cell) for cell in cells if cell not in banned)]
        for method in ("penalty", "alpha", "beta", "emission_cost", "best_cost"):
            found += [getattr(tagger, method)(*cell) for cell in cells]
        for _ in range(9):
            found += [tagger.prob(), *map(tagger.y, range(3)), int(tagger.next())]
        return found

    assert readings(CRFPP) == approx(readings(peer("CRFPP")), abs=1e-5)


def test_forbidden_labels_where_the_binding_gives_nan():
    tagger = forbidding(CRFPP, [(1, 0), (1, 1)])
    assert tagger.parse() and tagger.prob(1, 0) == tagger.prob(1, 1) == 0
    paths = [tagger.prob() for _ in iter(tagger.next, False)]
    assert (len(paths), sum(paths)) == (5 * 3 * 5, approx(1))
    tagger = forbidding(CRFPP, [(1, j) for j in range(5)])
    assert not tagger.parse() and tagger.what()
    for penalty in (inf, nan):
        with pytest.raises(ValueError, match="the penalty"):
            tagger.set_penalty(0, 0, penalty)


def test_forbidden_labels_and_rules_both_hold():
    tagger = forbidding(CRFPP, [], "constant", "bio")
    tagger.set_penalty(0, [tagger.yname(j) for j in range(5)].index("B-NP"), -inf)
    assert tagger.parse()
    starts = {(tagger.y2(0), tagger.y2(1)) for _ in iter(tagger.next, False)}
    assert {first for first, _ in starts} == {"B-VP", "O"}
    assert "I-NP" not in {second for _, second in starts}


def test_crfpp_where_the_binding_gives_garbage():
    tagger = CRFPP.Tagger(f"--model={FIXTURES / 'constant.crfpp'}")
    assert (tagger.parse("short"), tagger.parse("")) == (None, "")
    assert tagger.parse("\r\nthe D\r\n") == "the\tD\tB-NP\n\n"
    twin = pickle.loads(pickle.dumps(tagger))
    assert sum(twin.prob(0, j) for j in range(5)) == approx(1)
    assert [twin.next() for _ in range(7)] == [True] * 5 + [False] * 2
    with pytest.raises(IndexError):
        tagger.y2(1)


@pytest.mark.parametrize("args", ["", "-m missing", f"-m {MODEL}", "-z", "-m x -c 0", "-m x -n y"])
def test_crfpp_fails_to_open_with_runtime_error(args):
    with pytest.raises(RuntimeError):
        CRFPP.Tagger(args)
