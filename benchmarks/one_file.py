"""core.py alone, as a library that vendors it would run it."""

import json
import random
from pathlib import Path
from types import SimpleNamespace

import workloads
from packages import names, opened, probablepeople_parse, usaddress_parse
from timing import cold_and_warm, in_turn, report

import purecrf
from purecrf import core
from purecrf.formats.json_model import dump


def vendored(model):
    return core.load(dump(model, compress=False))


class _Tagger:
    """What `packages.opened` needs, so that a package can be given the one file's decoder."""

    def open(self, path):
        self.tag = core.load(path).tag


def one_file(data, scratch):
    """The C extension's time ÷ core.py's"""
    import CRFPP
    import probablepeople
    import pycrfsuite
    import usaddress

    def compare(name, make, path, work, **how):
        def sides():
            return make(pycrfsuite, str(path)), make(SimpleNamespace(Tagger=_Tagger), str(path))

        report(name, cold_and_warm(sides, list(work), 300, **how))

    addresses = workloads.addresses(1500)
    compare("usaddress.parse", usaddress_parse, usaddress.MODEL_PATH, addresses)
    path = Path(probablepeople.__file__).with_name(probablepeople.MODEL_FILES["generic"])
    compare("probablepeople.parse", probablepeople_parse, path, names(1500))
    corpus, path = workloads.ingredient_data(data)[1], scratch / "ingredients.crfsuite"
    workloads.train_crfsuite(path, map(json.loads, corpus), corpus.values())
    compare("ingredient feature dicts", lambda *a: opened(*a).tag, path, corpus, fresh=json.loads)

    theirs, ours = opened(pycrfsuite, usaddress.MODEL_PATH), core.load(usaddress.MODEL_PATH)

    def marginals(items):
        theirs.set(items)
        return [{y: theirs.marginal(y, t) for y in ours.labels} for t in range(len(items))]

    def close(_, first, second):
        return all(abs(a[y] - b[y]) < 1e-9 for a, b in zip(first, second) for y in a)

    how = {"agree": close, "fresh": workloads.address_features}
    figures = cold_and_warm(lambda: (marginals, ours.marginals), addresses[:300], 100, **how)
    report("every marginal, of addresses", figures)

    path = workloads.gunzip(data / "crfpp/conll2000/model.gz", scratch)
    binding, decoder = CRFPP.Tagger(f"-m {path}"), vendored(purecrf.load(path))

    def by_binding(rows):
        binding.clear()
        for row in rows:
            binding.add(" ".join(row))
        binding.parse()
        return list(map(binding.y2, range(len(rows))))

    work = workloads.column_sentences(data / "crfpp/conll2000/input.txt")[:400]
    report("CoNLL-2000's templates", cold_and_warm(lambda: (by_binding, decoder.tag), work, 100))
    under_rules(data)


def under_rules(data):
    import usaddress

    print("  Under rules, core.py's time ÷ the package's plain decoder's:")
    for kinds in 18, 30:
        labels = ["O", *(f"{role}-{kind}" for kind in range(kinds) for role in "BIES")]
        model, rng = workloads.random_case(len(labels), 0)[0], random.Random(0)
        model = model.replace(labels=labels)
        work = [[rng.sample(list(model.weights), 10) for _ in range(25)] for _ in range(20)]
        plain = purecrf.Tagger(model, "bioes", decoder="plain")
        decoder = vendored(model.replace(rules=plain.rules.rules))
        ours, theirs = in_turn(decoder.tag, plain.tag, work, batch=2)
        name = f"bioes, {len(labels)} labels, 25 items"
        print(f"  {name:58} {ours / theirs:.2f}   ({ours / len(work) * 1000:.0f} ms a sentence)")

    tagger = purecrf.Tagger(purecrf.load(usaddress.MODEL_PATH), "contiguous", decoder="plain")
    decoder, seconds = vendored(tagger.model.replace(rules=tagger.rules.rules)), []
    for line in (data / "usaddress/mistakes.jsonl").read_text("utf-8").splitlines():
        items = workloads.address_features(json.loads(line)["text"])
        seconds.append(in_turn(decoder.tag, tagger.tag, [items]))
    ours, theirs = map(sum, zip(*seconds))
    name, longest = f"contiguous, {len(seconds)} hard addresses", max(seconds)[0]
    print(f"  {name:58} {ours / theirs:.2f}   (at most {longest * 1000:.0f} ms)")
