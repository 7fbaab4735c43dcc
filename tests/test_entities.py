"""Entities and their probabilities, against brute force."""

import itertools
import random
from collections import Counter

import oracle
import pytest
from pytest import approx
from support import DECODERS, peer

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
    for label, run in itertools.groupby(range(len(labels)), labels.__getitem__):
        if label in ("x", "QTY"):
            positions = list(run)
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


@DECODERS
@pytest.mark.parametrize("scheme", SCHEMES)
def test_probabilities_match_brute_force(scheme, decoder):
    for seed in range(12):
        rng = random.Random(seed)
        model = oracle.random_model(rng, SCHEMES[scheme].split())
        items = oracle.random_items(rng, rng.randint(1, 4))
        if seed % 4 == 0:
            items[0] = {"a": 1e200}  # exact arithmetic
        result = Tagger(model, decoder=decoder).decode(items)
        assert_exact(result, oracle.all_paths(model, items), rng)


@DECODERS
@pytest.mark.parametrize("scheme", SCHEMES)
def test_with_transitions_that_vary_by_position(scheme, decoder):
    for seed in range(5):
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


def test_the_work_grows_with_the_length_alone(monkeypatch):
    from purecrf.decoding.posterior import LogPosterior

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
