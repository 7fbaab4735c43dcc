"""What `teach` mends and breaks, and how that compares with retraining on everything."""

import json
import os
import random
import time

import packages
import workloads

import purecrf
from purecrf import Tagger
from purecrf.decoding.plain import features_of

DRAWS = range(201, 211)  # the solver's settings were chosen on other draws


def right(tagger, examples):
    return [tagger.tag(items) == labels for items, labels in examples]


def those(examples, flags, wanted):
    return [example for example, flag in zip(examples, flags) if flag == wanted]


def taught(old, lessons):
    return Tagger(purecrf.teach(old, lessons).model)


def trained(examples, path):
    workloads.train_crfsuite(path, *zip(*examples))
    return Tagger(purecrf.load(path))


def report(name, old, draws, others, make=taught):
    """Each draw is some lessons, and unseen examples like them. `others` show what breaks."""
    was_right = those(others, right(old, others), True)
    mended = wrong = 0
    broken = []
    for lessons, alike in draws:
        new, missed = make(old, lessons), those(alike, right(old, alike), False)
        mended, wrong = mended + sum(right(new, missed)), wrong + len(missed)
        broken.append(right(new, was_right).count(False) / len(was_right))
    print(
        f"  {name:44} mended {mended:3} of {wrong:4}   broken {sum(broken) / len(broken):5.2%}"
        f" of {len(was_right):,}, at worst {max(broken):5.2%}"
    )


def drawn(examples, count):
    """That many lessons, and the rest."""
    for seed in DRAWS:
        shuffled = random.Random(seed).sample(examples, len(examples))
        yield shuffled[:count], shuffled[count:]


def plain_json_lines(path):
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


def addresses(data, scratch):
    import usaddress

    old = Tagger(purecrf.load(usaddress.MODEL_PATH))
    # Its training data is not to be had, so its own labels for made-up addresses stand in, but
    # for those that are plainly wrong: a town with no state, or a crossing with a house number.
    ordinary = []
    for text in workloads.addresses(4500):
        labels = old.tag(items := workloads.address_features(text))
        has_state = ("PlaceName" in labels) == ("StateName" in labels)
        if has_state and not ("&" in text and "AddressNumber" in labels):
            ordinary.append((items, labels))
    training, others = ordinary[:-1500], ordinary[-1500:]
    rows = plain_json_lines(data / "usaddress/mistakes.jsonl")
    mistakes = list(workloads.address_mistakes(rows, old, 600))
    report("usaddress, 60 mistakes", old, drawn(mistakes, 60), others)

    def retrained(old, lessons):
        return trained(training + lessons, scratch / "again.crfsuite")

    report("  retraining, one draw", old, [next(drawn(mistakes, 60))], others, retrained)
    shapes = [rows[i : i + 3] for i in range(0, len(rows), 3)]
    shapes = [
        list(workloads.address_mistakes(shape, old, 12))
        for shape in shapes
        if sum(map(shape[0]["text"].count, "123456789")) > 3  # enough to vary
        and all(old.tag(workloads.address_features(r["text"])) != r["labels"] for r in shape)
    ]
    report("usaddress, 4 of one kind", old, [(kind[:4], kind[4:]) for kind in shapes], others)
    for count in 60, 600:
        began = time.perf_counter()
        purecrf.teach(old, mistakes[:count])
        print(f"  teaching {count} addresses: {time.perf_counter() - began:.1f} s")


def names(data):
    import probablepeople as people

    folder = os.path.dirname(people.__file__)
    old = Tagger(purecrf.load(os.path.join(folder, people.MODEL_FILE)))

    def labelled(name):
        rows = plain_json_lines(data / f"probablepeople/{name}.jsonl")
        return [(people.tokens2features(row["tokens"]), row["labels"]) for row in rows]

    made_up = [people.tokens2features(people.tokenize(name)) for name in packages.names(2500)]
    others = labelled("companies") + [(items, old.tag(items)) for items in made_up[1200:]]
    report("probablepeople, 10 names", old, [(labelled("lessons"), [])], others)
    given = "Mary John Linda Peter Susan Oscar Helen Frank Nora Carl Irene Hugo".split()
    family = "Walker Brandt Okafor Lindqvist Moreno Hale Fenwick Duarte Kowalski Nash".split()

    def titled(rng, title):
        tokens = [title, rng.choice(given), rng.choice(family)]
        return people.tokens2features(tokens), ["PrefixOther", "GivenName", "Surname"]

    titles = "Judge Rabbi Dame Sir Imam Chef Coach Mayor Pastor Lady".split()
    report("probablepeople, 3 each of 3 titles", old, of_kinds(titles, 3, titled), others)


def of_kinds(kinds, count, example):
    """Three lessons of each of that many kinds, and ten more of each."""
    for rng in map(random.Random, DRAWS):
        chosen = rng.sample(kinds, count)
        yield [[example(rng, kind) for kind in chosen for _ in range(each)] for each in (3, 10)]


def ingredient_examples(tagger, rows):
    for row in rows:
        spans, items = tagger.tokenize(row["text"])
        at = {i: label for start, end, label in row["spans"] for i in range(start, end)}
        yield items, [at.get(start, "PUNC") for start, _ in spans]


def unlike_mistakes(name, old, examples):
    wrong = those(examples, right(old, examples), False)
    legal = [x for x in wrong if set(x[1]) <= set(old.labels) and not old.broken_rules(x[1])]
    report(f"{name}, 30 unlike mistakes", old, drawn(legal, 30), examples)


def beside_retraining(old, examples, training_size, scratch):
    """Train on some; teach 10 sentences of each of the 3 commonest confusions in the rest."""
    named = features_of(old.model).named
    examples = [(list(map(list, named(items)[0])), labels) for items, labels in examples]
    random.Random(0).shuffle(examples)
    training, rest = examples[:training_size], examples[training_size:]
    small = trained(training, scratch / "old.crfsuite")
    kinds = {}  # (the right label, the wrong one) of a sentence's first mistake -> sentences
    for items, labels in rest:
        if wrong := [pair for pair in zip(labels, small.tag(items)) if pair[0] != pair[1]]:
            kinds.setdefault(wrong[0], []).append((items, labels))
    commonest = sorted(kinds.values(), key=len, reverse=True)[:3]
    draw = (
        [x for kind in commonest for x in kind[:10]],
        [x for kind in commonest for x in kind[10:]],
    )

    def retrained(old, lessons):
        return trained(training + lessons, scratch / "again.crfsuite")

    report("  a smaller model, 30 common mistakes", small, [draw], rest)
    report("  retraining it", small, [draw], rest, retrained)


def ingredients(data, scratch):
    old = Tagger(purecrf.load())
    unseen = list(
        ingredient_examples(old, workloads.json_lines(data / "ingredients/test.jsonl.gz"))
    )
    foods = "rice|black beans|milk|fresh dill|sugar|olive oil|oats|cocoa|water|peas".split("|")

    def measured(rng, unit):
        items = old.tokenize(f"{rng.randint(1, 6)} {unit} {rng.choice(foods)}")[1]
        return items, ["QTY", "UNIT", "B_NAME_TOK", "I_NAME_TOK"][: len(items)]

    units = "katori gulden vati chittak gill dram peck tola mudu cyathus".split()
    report("the bundled model, 3 each of 4 units", old, of_kinds(units, 4, measured), unseen)
    unlike_mistakes("the bundled model", old, unseen)
    training = workloads.json_lines(data / "ingredients/train.jsonl.gz")[::3]
    beside_retraining(old, ingredient_examples(old, training), 6000, scratch)


def chunks(data, scratch):
    old = Tagger(purecrf.load(data / "crfpp/conll2000/model.gz"))
    sentences = workloads.column_sentences(data / "crfpp/conll2000/input.txt")
    examples = [(rows, [row[-1] for row in rows]) for rows in sentences]
    unlike_mistakes("CoNLL-2000", old, examples)
    beside_retraining(old, examples, 1000, scratch)


def teaching(data, scratch):
    """Unseen mistakes of the lessons' kinds that are mended, and right answers that are broken"""
    addresses(data, scratch)
    names(data)
    ingredients(data, scratch)
    chunks(data, scratch)
