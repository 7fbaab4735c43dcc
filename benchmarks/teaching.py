"""`teach` beside retraining with python-crfsuite on everything."""

import json
import random
import time

import workloads

import purecrf
from purecrf import Tagger
from purecrf.decoding.plain import features_of


def trained(examples, path):
    workloads.train_crfsuite(path, *zip(*examples))
    return Tagger(purecrf.load(path))


def right(tagger, examples):
    return [tagger.tag(items) == labels for items, labels in examples]


def both_ways(name, old, training, lessons, alike, others, scratch):
    """`alike` are unseen examples of the lessons' kinds; `others` show what breaks."""
    was_right = [example for example, ok in zip(others, right(old, others)) if ok]
    before = sum(right(old, alike))
    print(f"  {name}: {len(lessons)} lessons; of {len(alike)} unseen, {before} right")
    ways = {
        "teach": lambda: Tagger(purecrf.teach(old, lessons).model),
        "retrain": lambda: trained(training + lessons, scratch / "again.crfsuite"),
    }
    for way, make in ways.items():
        began = time.perf_counter()
        new = make()
        seconds = time.perf_counter() - began
        broken = right(new, was_right).count(False)
        print(
            f"    {way:8} learnt {sum(right(new, lessons)):3}   "
            f"unseen {sum(right(new, alike)):3}   "
            f"broken {broken / len(was_right):5.1%} of {len(was_right):,}   {seconds:.1f} s"
        )


def by_commonest_mistakes(name, examples, training_size, scratch):
    """Train on some; teach 10 sentences of each of the 3 commonest confusions in the rest."""
    random.Random(0).shuffle(examples)
    training, rest = examples[:training_size], examples[training_size:]
    old = trained(training, scratch / "old.crfsuite")
    kinds = {}  # (the right label, the wrong one) of a sentence's first mistake -> sentences
    for items, labels in rest:
        if wrong := [pair for pair in zip(labels, old.tag(items)) if pair[0] != pair[1]]:
            kinds.setdefault(wrong[0], []).append((items, labels))
    commonest = sorted(kinds.values(), key=len, reverse=True)[:3]
    lessons = [example for kind in commonest for example in kind[:10]]
    alike = [example for kind in commonest for example in kind[10:]]
    both_ways(name, old, training, lessons, alike, rest, scratch)


def as_attributes(model, items):
    return [list(names) for names in features_of(model).named(items)[0]]


def teaching(data, scratch):
    """Lessons learnt, unseen examples of their kinds made right, and right answers broken"""
    import usaddress

    lines = (data / "usaddress/mistakes.jsonl").read_text("utf-8").splitlines()
    hard = [(workloads.address_features(r["text"]), r["labels"]) for r in map(json.loads, lines)]
    # Its training data is not to be had, so its own labels for made-up addresses stand in.
    shipped = Tagger(purecrf.load(usaddress.MODEL_PATH))
    ordinary = [
        (x, shipped.tag(x)) for x in map(workloads.address_features, workloads.addresses(4500))
    ]
    lessons, alike = [example for i, example in enumerate(hard) if i % 3], hard[::3]
    both_ways("usaddress", shipped, ordinary[:3000], lessons, alike, ordinary[3000:], scratch)

    bundled, examples = Tagger(purecrf.load()), []
    for row in workloads.json_lines(data / "ingredients/train.jsonl.gz")[::3]:
        spans, rows = bundled.tokenize(row["text"])
        at = {i: label for start, end, label in row["spans"] for i in range(start, end)}
        examples.append((as_attributes(bundled.model, rows), [at.get(a, "PUNC") for a, _ in spans]))
    by_commonest_mistakes("ingredients", examples, 6000, scratch)

    conll = purecrf.load(data / "crfpp/conll2000/model.gz")
    sentences = workloads.column_sentences(data / "crfpp/conll2000/input.txt")
    examples = [(as_attributes(conll, rows), [row[-1] for row in rows]) for rows in sentences]
    by_commonest_mistakes("CoNLL-2000", examples, 1000, scratch)

    print("  Time to teach usaddress that many mistakes:")
    mistakes = list(workloads.address_mistakes(map(json.loads, lines), shipped, 600))
    for count in 60, 200, 600:
        began = time.perf_counter()
        purecrf.teach(shipped, mistakes[:count])
        print(f"    {count:3} addresses: {time.perf_counter() - began:.1f} s")
