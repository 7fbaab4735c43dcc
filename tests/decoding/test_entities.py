"""Entities and their probabilities, against brute force."""

import csv
import io
import itertools
import json
import math
import pickle
import random
import re
import shlex
import subprocess
import sys
from collections import Counter

import oracle
import pytest
import workloads
from pytest import approx
from support import DECODERS, FIXTURES, PAGES, POSIX, environment, failure, output, peer, run, sweep

import purecrf
from purecrf import Model, Tagger

SCHEMES = {
    "BIO": "O B-x I-x B-y I-y",
    "IO": "O I-x I-y",
    "IOE": "O I-x E-x",
    "BIOES": "O B-x I-x E-x S-x E-y",
    "BILOU": "O B-x I-x L-x U-x",
    "BMES": "B M E S",
    "BI": "I B",
    "mixed": "B_x I_x x QTY O",
}


def entities(labels):
    """seqeval's reading of the chunk labels, which is conlleval's; and the runs of the others."""
    spelling = str.maketrans("MLU_", "IES-")
    chunked = [
        y.translate(spelling) if y[1:2] in ("", "-", "_") and y != "x" else "O" for y in labels
    ]
    get_entities = peer("seqeval.metrics.sequence_labeling").get_entities
    found = [(kind.strip("_"), first, last + 1) for kind, first, last in get_entities(chunked)]
    for label, group in itertools.groupby(range(len(labels)), labels.__getitem__):
        if label in ("x", "QTY"):
            positions = list(group)
            found.append((label, positions[0], positions[-1] + 1))
    return sorted(found, key=lambda entity: entity[1])


def assert_exact(result, paths, rng):
    expected = Counter()
    for (labels, _), probability in zip(paths, oracle.probabilities(paths)):
        expected.update(dict.fromkeys(entities(labels), probability))
    for labelling in [result, *(result.labelling(y) for y, _ in rng.choices(paths, k=10))]:
        found = labelling.entities
        assert [entity[:3] for entity in found] == entities(labelling.labels)
        assert [e.probability for e in found] == approx([expected[e[:3]] for e in found], abs=1e-8)


@sweep(12, sample=3)
@DECODERS
@pytest.mark.parametrize("scheme", SCHEMES)
def test_probabilities_match_brute_force(scheme, decoder, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        model = oracle.random_model(rng, SCHEMES[scheme].split())
        items = oracle.random_items(rng, rng.randint(1, 4))
        if seed % 4 == 0:
            items[0] = {"a": 1e5}  # too large to pack
        result = Tagger(model, decoder=decoder).decode(items)
        assert_exact(result, oracle.all_paths(model, items), rng)


@sweep(5, sample=1)
@DECODERS
@pytest.mark.parametrize("scheme", SCHEMES)
def test_with_transitions_that_vary_by_position(scheme, decoder, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        base, other = (oracle.random_model(rng, SCHEMES[scheme].split(), "real") for _ in range(2))
        model = base.replace(
            weights={f"U:{name}": row for name, row in base.weights.items()},
            templates=["U:%x[0,0]", "B1:%x[0,0]"],
            columns=1,
            bigrams={"B1:a": other.transitions},
        )
        words = rng.choices("ab", k=4)
        both = [list(map(sum, zip(*rows))) for rows in zip(base.transitions, other.transitions)]
        steps = [both if word == "a" else base.transitions for word in words[1:]]
        paths = oracle.ranked(model, [base.weights[word] for word in words], steps)
        assert_exact(Tagger(model, decoder=decoder).decode([[w] for w in words]), paths, rng)


@pytest.mark.parametrize(
    ("tag_set", "labels", "expected"),
    [
        ("N V S M I", "S S M I I", [("S", 0, 2), ("M", 2, 3), ("I", 3, 5)]),
        ("N V B I E", "B I E", [("B", 0, 1), ("I", 1, 2), ("E", 2, 3)]),
        ("S M L", "S S L", [("S", 0, 2), ("L", 2, 3)]),
        ("N S-adv M_x", "S-adv S-adv", [("S-adv", 0, 2)]),
        ("B-x I-x S", "B-x S S", [("x", 0, 1), ("S", 1, 3)]),
        ("B B2 B3 M E S", "B B2 E S", [("", 0, 3), ("", 3, 4)]),
        ("O S-PER S-LOC", "S-PER S-PER", [("PER", 0, 1), ("PER", 1, 2)]),
        ("O U-PER [PAD]", "U-PER U-PER [PAD]", [("PER", 0, 1), ("PER", 1, 2)]),
        ("O E-PER E-LOC", "E-PER E-PER", [("PER", 0, 1), ("PER", 1, 2)]),
        ("O PER-S LOC-S", "PER-S PER-S", [("PER", 0, 1), ("PER", 1, 2)]),
        ("O E-MAIL", "E-MAIL E-MAIL", [("E-MAIL", 0, 2)]),
        ("O S-BAHN U-BAHN", "S-BAHN S-BAHN", [("S-BAHN", 0, 2)]),
    ],
)
def test_ordinary_labels_are_not_chunk_labels(tag_set, labels, expected):
    names = tag_set.split()
    tagger = Tagger(
        Model(names, {y: [y == x for x in names] for y in names}, [[0] * len(names)] * len(names))
    )
    items = [[label] for label in labels.split()]
    assert tagger.decode(items).entity_spans == expected
    chunks = purecrf.evaluate(tagger, [(items, labels.split())]).chunks
    assert (chunks.correct if chunks else 0) == sum(kind not in names for kind, _, _ in expected)


def told(tag_set, *rules, **options):
    """A tagger that gives each item the label that it names."""
    names = tag_set.split()
    weights = {y: [9 * (y == x) for x in names] for y in names}
    return Tagger(Model(names, weights, [[0] * len(names)] * len(names)), *rules, **options)


def as_items(labels):
    return [[label] for label in labels.split()]


@pytest.mark.parametrize(
    ("tag_set", "labels", "expected"),
    [
        ("B B1 B2 M E S", "S S S B B1 E", [("", 0, 1), ("", 1, 2), ("", 2, 3), ("", 3, 6)]),
        ("B1 B2 B3 M E S", "B1 B2 E B1 E", [("", 0, 3), ("", 3, 5)]),
        ("O B-x B2-x M1-x E-x S-x", "B-x B2-x M1-x E-x O", [("x", 0, 4)]),
        ("[PAD] B M E S", "B E S S", [("", 0, 2), ("", 2, 3), ("", 3, 4)]),
        ("START B M E S STOP", "START B E S S", [("", 1, 3), ("", 3, 4), ("", 4, 5)]),
        ("<pad> <START> <STOP> <unk> B I O", "<START> B I <STOP> <pad>", [("", 1, 3)]),
        ("O B-PER I-PER [CLS] [SEP]", "[CLS] B-PER I-PER [SEP]", [("PER", 1, 3)]),
        ("O PER-B PER-I", "PER-B PER-I O", [("PER", 0, 2)]),
        (
            "O E_MAIL_B E_MAIL_I S-BAHN_B",
            "E_MAIL_B E_MAIL_I S-BAHN_B",
            [("E_MAIL", 0, 2), ("S-BAHN", 2, 3)],
        ),
        ("o b-per i-per", "b-per i-per o", [("per", 0, 2)]),
        ("o per_b per_i", "per_b per_i per_b o", [("per", 0, 2), ("per", 2, 3)]),
        ("b m e s", "b e s s", [("", 0, 2), ("", 2, 3), ("", 3, 4)]),
    ],
)
def test_other_spellings_are_read_unaided(tag_set, labels, expected):
    preset = "bioes" if {"E", "e", "E-x"} & set(tag_set.split()) else "bio"
    tagger = told(tag_set, preset)
    result = tagger.decode(as_items(labels))
    assert (result.labels, result.entity_spans) == (labels.split(), expected)
    assert tagger.entity_labels == list(dict.fromkeys(kind for kind, _, _ in expected))
    count = len(expected)
    assert purecrf.evaluate(tagger, [(as_items(labels), labels.split())]).chunks == (count,) * 3
    start = next(start for _, start, end in expected if end - start > 1)
    assert tagger.broken_rules(labels.split()[start + 1 :])  # a chunk without its beginning


@pytest.mark.parametrize(
    "tag_set",
    [
        "a b e i m n o s u v",  # the Peking University's parts of speech
        "A1 A2 B1 B2 C1",
        "B1 B2",
        "name e-mail i-pod o",
        "NN NN-S VB-B JJ",
        "START END PADDLE X",
        "PAD CAD",
        "<s> <head> <p>",
        "b i u o",
    ],
)
def test_ordinary_labels_that_only_resemble_those(tag_set):
    doubled = " ".join(f"{y} {y}" for y in tag_set.split())
    spans = told(tag_set).decode(as_items(doubled)).entity_spans
    assert spans == [(y, 2 * i, 2 * i + 2) for i, y in enumerate(tag_set.split())]


def test_grobids_labels_are_never_bookkeeping():
    result = told("I-<start> <start> <other>").decode(as_items("I-<start> <start> <other>"))
    assert result.entity_spans == [("<start>", 0, 2), ("<other>", 2, 3)]


def test_read_as():
    read_as = {"head": "B-WORD", "tail": "I-WORD", "none": "O"}
    tagger = told("head tail none other", "bio", read_as=read_as)
    labels = "head tail head none other"
    for one in tagger, pickle.loads(pickle.dumps(tagger)):
        result = one.decode(as_items(labels))
        assert result.labels == labels.split()
        again = pickle.loads(pickle.dumps(result))
        for path in (
            result,
            again,
            result.nbest(1)[0],
            result.given_rules().labelling(result.labels),
        ):
            assert path.entity_spans == [("WORD", 0, 2), ("WORD", 2, 3), ("other", 4, 5)]
        assert one.entity_labels == ["WORD", "other"]
        assert one.broken_rules(["none", "tail"])
        assert purecrf.evaluate(one, [(as_items(labels), labels.split())]).chunks == (2, 2, 2)


@pytest.mark.parametrize(
    ("read_as", "message"),
    [
        ({"haed": "B"}, "did you mean 'head'"),
        ({"head": ""}, "no reading"),
        ({"head": "b-x"}, "no reading"),
        (["head"], "must map"),
    ],
)
def test_a_bad_read_as(read_as, message):
    with pytest.raises(purecrf.InputError, match=message):
        told("head tail", read_as=read_as)


def test_read_as_can_keep_what_looks_like_bookkeeping():
    assert told("O B-x PAD", read_as={"PAD": "PAD"}).entity_labels == ["x", "PAD"]


def test_a_preset_takes_bare_letters_for_chunk_labels_among_others():
    assert told("B I O X", "bio").broken_rules(["X", "I"])


LETTERS = {"IOB1": "BI", "IOB2": "BI", "IOE1": "IE", "IOE2": "IE", "IOBES": "BIES", "BILOU": "BILU"}
# Where seqeval drops a valid chunk or makes one up. They have a test of their own.
SEQEVALS_SLIPS = {
    "IOB1": r"(?<!-x )B-x I-x|(?<!-y )B-y I-y|B-x B-y|B-y B-x",
    "IOE1": r"(?<!-x )E-x .-x|(?<!-y )E-y .-y",
}


def well_formed(rng, scheme):
    kinds, labels = ["O", *rng.choices("Oxy", k=rng.randint(1, 5)), "O"], []
    for before, kind, after in zip(kinds, kinds[1:], kinds[2:]):
        letters = ["I"] * rng.randint(1, 3)
        if "B" in scheme and (scheme != "IOB1" or before == kind):
            letters[0] = "B"
        if scheme in ("IOE2", "IOBES", "BILOU") or (scheme == "IOE1" and after == kind):
            last, alone = "LU" if scheme == "BILOU" else "ES"
            letters[-1] = alone if letters == ["B"] else last
        labels += ["O" if kind == "O" else f"{letter}-{kind}" for letter in letters]
    return labels


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("scheme", LETTERS)
def test_chunk_counts_are_seqevals(scheme, strict):
    names = ["O", *(f"{letter}-{kind}" for letter in LETTERS[scheme] for kind in "xy")]
    rng = random.Random(scheme)

    def noisy(labels):
        return [rng.choice([y] * 5 + [rng.choice(names)]) for y in labels]

    # The first references have no chunk, so they leave the scheme open.
    truths = [["O"] * 6] * 20 + [well_formed(rng, scheme) for _ in range(400)]
    pairs = [(truth if strict else noisy(truth), noisy(truth)) for truth in truths]
    if strict and scheme in SEQEVALS_SLIPS:
        slip = re.compile(SEQEVALS_SLIPS[scheme])
        pairs = [pair for pair in pairs if not any(slip.search(" ".join(y)) for y in pair)]
    assert len(pairs) > 250
    expected, found = map(list, zip(*pairs))
    data = [(as_items(" ".join(labels)), truth) for labels, truth in zip(found, expected)]
    ours = purecrf.evaluate(told(" ".join(names)), data, strict=strict)
    how = {"mode": "strict", "scheme": getattr(peer("seqeval.scheme"), scheme)}
    if not strict:  # this mode knows only BIOES's letters
        how, usual = {}, str.maketrans("LU", "ES")
        found, expected = ([[y.translate(usual) for y in s] for s in x] for x in (found, expected))
    theirs = peer("seqeval.metrics").classification_report(expected, found, output_dict=True, **how)
    for kind, tally in [*ours.chunk_types.items(), ("micro avg", ours.chunks)]:
        assert [tally.precision, tally.recall, tally.f1, tally.expected] == approx(
            [theirs[kind][key] for key in ("precision", "recall", "f1-score", "support")]
        )


def strictly(tag_set, *pairs):
    data = [(as_items(predicted), references.split()) for references, predicted in pairs]
    return purecrf.evaluate(told(tag_set), data, strict=True).chunks


def test_strict_scoring_where_seqeval_slips():
    assert strictly("O I-x E-x", ("O E-x I-x", "O E-x I-x")) == (2, 2, 2)
    assert strictly("O I-x B-x", ("O O I-x", "O B-x I-x")) == (0, 0, 1)
    assert strictly("I-x B-x I-y B-y", ("I-x B-x I-y", "I-x B-x B-y")) == (2, 2, 3)


@pytest.mark.parametrize(
    ("tag_set", "references", "message"),
    [
        ("O B-x I-x", ["B-x", "O I-x"], "sequence 2: .* 'I-x' is ill formed in IOB2"),
        ("O B-x I-x", ["I-x", "O B-x"], "sequence 2: .* 'B-x' is ill formed in IOB1"),
        ("O B-x I-x", ["B-x O I-x"], "in IOB2, and the sequence is not IOB1 either"),
        ("O I-x E-x", ["E-x", "I-x O"], "ill formed in IOE2"),
        ("O B-x I-x E-x S-x", ["B-x I-x"], "'B-x I-x' is ill formed in BIOES"),
    ],
)
def test_strict_scoring_never_discards_a_reference(tag_set, references, message):
    with pytest.raises(purecrf.InputError, match=f"{message}.* without --strict"):
        strictly(tag_set, *zip(references, references))


@sweep(150, sample=40)
@DECODERS
def test_probabilities_given_the_rules_match_brute_force(decoder, seeds):
    checked = changed = 0
    for seed in seeds:
        rng = random.Random(seed)
        labels = rng.choice(["O B-x I-x", "O I-x E-x", "B M E S", "B_x I_x x QTY"]).split()
        model, rules = oracle.random_model(rng, labels), oracle.random_rules(rng, labels)
        items = oracle.random_items(rng, rng.randint(1, 4))
        if seed % 10 == 0:
            items[0] = {"a": 1e5}  # too large to pack
        allowed = {t: rng.sample(labels, 2) for t in range(len(items)) if rng.random() < 0.2}
        paths = oracle.all_paths(model, items)
        legal = [
            (path, score)
            for path, score in paths
            if oracle.obeys(path, rules) and all(path[t] in allowed[t] for t in allowed)
        ]
        if not legal:
            continue
        result = Tagger(model, rules, decoder=decoder).decode(items, allowed)
        given = result.given_rules()
        if seed % 3 == 0:
            given = pickle.loads(pickle.dumps(given))
        checked, changed = checked + 1, changed + (given.probability > result.probability + 0.01)
        assert (given.labels, given.score) == (result.labels, result.score)
        assert given.marginals == [approx(row, abs=1e-8) for row in oracle.marginals(model, legal)]
        assert given.confidences == [row[y] for row, y in zip(given.marginals, given.labels)]
        chances = dict(zip((tuple(y) for y, _ in legal), oracle.probabilities(legal)))
        assert given.log_z == approx(float(legal[0][1]) - math.log(max(chances.values())))
        for other in [*given.nbest(3), *(given.labelling(y) for y, _ in rng.choices(paths, k=10))]:
            assert other.probability == approx(chances.get(tuple(other.labels), 0), abs=1e-8)
        assert_exact(given, legal, rng)
        assert result.marginals == [approx(row, abs=1e-8) for row in oracle.marginals(model, paths)]
    assert checked > 0.6 * len(seeds)
    assert changed > len(seeds) * 40 / 150


def test_given_an_automaton_of_ones_own():
    one_o = purecrf.Automaton(0, lambda seen, y: seen + (y == "O"), lambda seen: seen == 1)
    given = told("O x", one_o).decode([[], [], []]).given_rules()
    assert given.marginals == [approx({"O": 1 / 3, "x": 2 / 3})] * 3
    assert told("O x", one_o).decode([]).given_rules().probability == 1


def test_given_rules_stops_at_the_limit_of_rule_states(monkeypatch):
    result = told("a b c d e f", "contiguous").decode(as_items("a b c d e f"))
    monkeypatch.setattr(purecrf.limits, "RULE_STATES", 20)
    with pytest.raises(purecrf.ConstraintError, match="more than 20 rule states"):
        result.given_rules()


def test_given_rules_refuses_many_contiguous_labels_before_any_work(monkeypatch):
    labels = " ".join(f"label{i}" for i in range(29))
    tagger = told(labels, "contiguous")
    long, short = (tagger.decode(as_items(labels)[:length]) for length in (8, 2))
    assert short.given_rules().labels == short.labels
    # Now the first position that is worked on passes another limit.
    monkeypatch.setattr(purecrf.limits, "RULE_STATES_IN_ALL", 0)
    monkeypatch.setattr(purecrf.limits, "RULE_STATES_UNCOUNTED", 0)
    with pytest.raises(purecrf.ConstraintError, match="more than 0 rule states in all"):
        tagger.decode(as_items(labels)[:2]).given_rules()
    with pytest.raises(purecrf.ConstraintError, match="more than 100,000 rule states"):
        long.given_rules()


def test_the_work_grows_with_the_length_alone(monkeypatch):
    from purecrf.decoding.lattice import LogPosterior

    calls, original = [], LogPosterior.next_label
    monkeypatch.setattr(LogPosterior, "next_label", lambda *a: calls.append(a) or original(*a))
    model = Model(["B", "I"], {"b": [9, 0], "i": [0, 9]}, [[0, 0], [0, 0]])
    items = [["b"], *[["i"]] * 499] * 2
    first, second = Tagger(model, decoder="plain").decode(items).entities
    assert (first.end, second.end) == (500, 1000)
    assert 1000 < len(calls) <= 2 * 1001


def test_extract_counts_characters():
    tagger, text = Tagger(purecrf.load()), " 2 cups plain  flour"
    found = tagger.extract(text)
    assert [(e.label, e.text, e.start, e.end) for e in found] == [
        ("QTY", "2", 1, 2),
        ("UNIT", "cups", 3, 7),
        ("NAME_TOK", "plain  flour", 8, 20),
    ]
    by_item = tagger.decode(tagger.tokenize(text)[1]).entities
    assert [e.probability for e in found] == [e.probability for e in by_item]
    assert tagger.extract("") == []


def saved(tagger, tmp_path):
    purecrf.save(tagger.model, tmp_path / "model.json")
    return "-m", tmp_path / "model.json"


def test_the_commands_share_the_reading(tmp_path):
    model = saved(told("head tail none [PAD] other"), tmp_path)
    flags = *model, *(f"--read-as={pair}" for pair in ("head=B-W", "tail=I-W", "none=O"))
    readings = {"head": "B-W", "tail": "I-W", "none": "O", "[PAD]": "O", "other": "other"}
    assert json.loads(output("info", "--json", *flags))["read_as"] == readings
    assert re.search(rb"are in none +none=O \[PAD\]=O\n", output("info", *flags))
    rows = "tail\ttail\nnone\tnone\nhead\thead\ntail\ttail\n"
    report = json.loads(output("eval", "-", "--json", *flags, stdin=rows))
    assert (report["chunks"]["expected"], report["chunks"]["correct"]) == (2, 2)
    message = failure("eval", "-", "--strict", *flags, stdin=rows)
    assert "line 1: the reference chunk 'tail' is ill formed" in message


def test_whole_entity_spans_are_references_in_any_spelling(tmp_path):
    flags = *saved(told("o per-b per-i [PAD]"), tmp_path), "--tokenizer=whitespace"
    line = json.dumps({"text": "per-b per-i o o", "spans": [[0, 11, "per"], [14, 15, "loc"]]})
    (tmp_path / "a.jsonl").write_text(line)
    chunks = json.loads(output("eval", tmp_path / "a.jsonl", "--json", *flags))["chunks"]
    assert (chunks["correct"], chunks["predicted"], chunks["expected"]) == (1, 1, 2)


def test_given_rules_on_the_command_line(tmp_path):
    flags = "-m", FIXTURES / "chunks.crfsuite", "--constraints=bio", FIXTURES / "items.jsonl"
    output("tag", *flags, "--given-rules", "-v2", "-n2", "-o", tmp_path / "out.jsonl")
    tagger = Tagger(purecrf.load(flags[1]), "bio")
    lines = (path.read_text("utf-8").splitlines() for path in (flags[3], tmp_path / "out.jsonl"))
    for given, printed in zip(*(map(json.loads, some) for some in lines)):
        result = tagger.decode(given["items"]).given_rules()
        assert printed["marginals"] == result.marginals
        assert printed["nbest"][1]["probability"] == result.nbest(2)[1].probability
        assert [e["probability"] for e in printed["entities"]] == [e[3] for e in result.entities]
    compare = "compare", *flags, "--against-output", tmp_path / "out.jsonl"
    assert (run(*compare, "--given-rules").returncode, run(*compare).returncode) == (0, 3)


def test_trimming_moves_the_offsets(tmp_path):
    model = Model(["a", "b"], {";a,": [9, 0], "a;,": [9, 0], ",": [0, 9]}, [[0, 0], [0, 0]])
    flags = *saved(Tagger(model), tmp_path), "--tokenizer=whitespace", "--trim", "--output-format"
    found = json.loads(output("tag", *flags, "jsonl", stdin=" ;a, a;, , ;a,"))["entities"]
    assert [(e["text"], e["start"], e["end"]) for e in found] == [
        ("a, a", 2, 6),
        ("a", 12, 13),
    ]
    assert output("tag", *flags, "words", stdin="a;, , ;a,") == b"a a\n"


@POSIX
def test_the_manuals_address_columns_are_usaddresss(tmp_path):
    usaddress, addresses = peer("usaddress"), workloads.addresses(600)
    addresses += ["48 Elm Avenue,\nSpringfield; MA 01103"]
    (tmp_path / "examples").mkdir()
    with open(tmp_path / "examples/addresses.csv", "w", newline="") as file:
        csv.writer(file).writerows([["id", "address"], *enumerate(addresses)])
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    (line,) = re.findall(r"`(purecrf tag [^`]*import usaddress[^`]*)`", manual)
    names = f'python3() {{ {shlex.quote(sys.executable)} "$@"; }}; '
    names += 'purecrf() { python3 -m purecrf "$@"; }; '
    printed = subprocess.check_output(["sh", "-ec", names + line], cwd=tmp_path, env=environment())
    compared = 0
    for row in csv.DictReader(io.StringIO(printed.decode())):
        runs = [y for y, _ in itertools.groupby(y for _, y in usaddress.parse(row["address"]))]
        if len(runs) == len(set(runs)) and "IntersectionSeparator" not in runs:
            # usaddress.tag leaves a line break on the end of a value.
            theirs = {y: v.strip(",\n") for y, v in usaddress.tag(row["address"])[0].items()}
            assert {y: row[y] for y in usaddress.LABELS if row.get(y)} == theirs
            compared += 1
    assert compared > 500
