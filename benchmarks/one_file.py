"""The files that `vendor` writes, as a library would run them."""

import json
import random
import subprocess
import sys
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import workloads
from packages import names, opened, probablepeople_parse, usaddress_parse
from timing import ENVIRONMENT, PURECRF, cold_and_warm, in_turn, report

import purecrf
from purecrf.formats.json_model import dump


def vendored(folder, name, *flags):
    command = [*PURECRF, "vendor", *flags, "-o", folder / f"{name}.py"]
    subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
    sys.path.append(str(folder))
    return import_module(name)


def one_file(data, scratch):
    """The C extension's time ÷ a vendored file's"""
    import CRFPP
    import probablepeople
    import pycrfsuite
    import usaddress

    small, full = vendored(scratch, "small_crf", "--pycrfsuite"), vendored(scratch, "full_crf")

    def decoder_of(model):
        return full.load(dump(model, compress=False))

    def compare(name, make, path, work, **how):
        def sides():
            return make(pycrfsuite, str(path)), make(small, str(path))

        report(name, cold_and_warm(sides, list(work), 300, **how))

    addresses = workloads.addresses(1500)
    compare("usaddress.parse", usaddress_parse, usaddress.MODEL_PATH, addresses)
    path = Path(probablepeople.__file__).with_name(probablepeople.MODEL_FILES["generic"])
    compare("probablepeople.parse", probablepeople_parse, path, names(1500))
    corpus, path = workloads.ingredient_data(data)[1], scratch / "ingredients.crfsuite"
    workloads.train_crfsuite(path, map(json.loads, corpus), corpus.values())
    compare("ingredient feature dicts", lambda *a: opened(*a).tag, path, corpus, fresh=json.loads)

    def marginals_by(module):
        tagger = opened(module, usaddress.MODEL_PATH)
        labels = tagger.labels()

        def marginals(items):
            tagger.set(items)
            return [{y: tagger.marginal(y, t) for y in labels} for t in range(len(items))]

        return marginals

    def close(_, first, second):
        return all(abs(a[y] - b[y]) < 1e-9 for a, b in zip(first, second) for y in a)

    how = {"agree": close, "fresh": workloads.address_features}
    sides = marginals_by(pycrfsuite), marginals_by(small)
    figures = cold_and_warm(lambda: sides, addresses[:300], 100, **how)
    report("every marginal, of addresses", figures)

    path = workloads.gunzip(data / "crfpp/conll2000/model.gz", scratch)
    binding, decoder = CRFPP.Tagger(f"-m {path}"), decoder_of(purecrf.load(path))

    def by_binding(rows):
        binding.clear()
        for row in rows:
            binding.add(" ".join(row))
        binding.parse()
        return list(map(binding.y2, range(len(rows))))

    work = workloads.column_sentences(data / "crfpp/conll2000/input.txt")[:400]
    report("CoNLL-2000's templates", cold_and_warm(lambda: (by_binding, decoder.tag), work, 100))
    under_rules(data, decoder_of)


def under_rules(data, decoder_of):
    import usaddress

    print("  Under rules, the full file's time ÷ the package's plain decoder's:")
    for kinds in 18, 30:
        labels = ["O", *(f"{role}-{kind}" for kind in range(kinds) for role in "BIES")]
        model, rng = workloads.random_case(len(labels), 0)[0], random.Random(0)
        model = model.replace(labels=labels)
        work = [[rng.sample(list(model.weights), 10) for _ in range(25)] for _ in range(20)]
        plain = purecrf.Tagger(model, "bioes", decoder="plain")
        decoder = decoder_of(model.replace(rules=plain.rules.rules))
        ours, theirs = in_turn(decoder.tag, plain.tag, work, batch=2)
        name = f"bioes, {len(labels)} labels, 25 items"
        print(f"  {name:58} {ours / theirs:.2f}   ({ours / len(work) * 1000:.0f} ms a sentence)")

    tagger = purecrf.Tagger(purecrf.load(usaddress.MODEL_PATH), "contiguous", decoder="plain")
    decoder, seconds = decoder_of(tagger.model.replace(rules=tagger.rules.rules)), []
    for line in (data / "usaddress/mistakes.jsonl").read_text("utf-8").splitlines():
        items = workloads.address_features(json.loads(line)["text"])
        seconds.append(in_turn(decoder.tag, tagger.tag, [items]))
    ours, theirs = map(sum, zip(*seconds))
    name, longest = f"contiguous, {len(seconds)} hard addresses", max(seconds)[0]
    print(f"  {name:58} {ours / theirs:.2f}   (at most {longest * 1000:.0f} ms)")

    print("  The full file's longest CPU time to answer or refuse, in 10 tries:")
    texts = workloads.addresses(80)
    for count in 2, 3, 4, 5, 8:
        answered, seconds = 0, []
        for start in range(0, 10 * count, count):
            items = workloads.address_features(" ".join(texts[start : start + count]))
            began = time.process_time()
            with suppress(ValueError):
                decoder.tag(items)
                answered += 1
            seconds.append(time.process_time() - began)
        name = f"contiguous, {count} addresses in one field"
        print(f"  {name:58} {max(seconds):.2f} s   ({answered} answered)")
