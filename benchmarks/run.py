"""purecrf against the tools it replaces. docs/reference.md has the method and the last figures.

.venv/bin/python benchmarks/run.py ../shared/data [SECTION...]
pypy3 benchmarks/run.py ../shared/data hard
"""

import argparse
import functools
import gc
import gzip
import itertools
import json
import math
import os
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import workloads
from everyday import everyday
from one_file import one_file
from packages import packages
from teaching import teaching
from timing import (
    ENVIRONMENT,
    PURECRF,
    ROOT,
    cold_and_warm,
    in_turn,
    peak_mebibytes,
    processes,
    report,
)
from workloads import address_features, column_sentences, ingredient_data

import purecrf
from purecrf import Tagger


def with_confidences(tagger):
    def tag(items):
        result = tagger.decode(items)
        return result.labels, result.confidences

    return tag


def numpy(data, scratch):
    """NumPy decoder's time ÷ purecrf's"""
    from ingredient_parser.inference import NumpyCRFInference

    path, corpus = ingredient_data(data)

    def sides():
        ours = with_confidences(Tagger(purecrf.load(path), "ingredient-2.10"))
        return NumpyCRFInference(path).tag_from_features, ours

    def agree(sentence, theirs, ours):
        # tag_from_features goes on to relabel a few names; the corpus has its labels before that.
        return ours[0] == corpus[sentence] and all(
            label == own or "NAME" in label + own for (label, _), own in zip(theirs, ours[0])
        )

    figures = cold_and_warm(sides, list(corpus), agree=agree, fresh=json.loads)
    report("feature dicts, rules on, labels and confidences", figures)


def crfsuite(data, scratch):
    """python-crfsuite's time ÷ purecrf's"""
    import pycrfsuite
    import usaddress

    def compare(name, path, work, fresh):
        def sides():
            theirs = pycrfsuite.Tagger()
            theirs.open(str(path))
            return theirs.tag, Tagger(purecrf.load(path)).tag

        report(name, cold_and_warm(sides, list(work), fresh=fresh))

    corpus, model = ingredient_data(data)[1], scratch / "ingredients.crfsuite"
    workloads.train_crfsuite(model, map(json.loads, corpus), corpus.values())
    compare("ingredient feature dicts", model, corpus, json.loads)
    compare("the same as attribute lists", model, corpus, workloads.attribute_lists)
    addresses = workloads.addresses(3000)
    compare("usaddress's nested dicts", usaddress.MODEL_PATH, addresses, address_features)


def crfpp(data, scratch):
    """CRF++'s time ÷ purecrf's"""
    import CRFPP

    model = workloads.gunzip(data / "crfpp/conll2000/model.gz", scratch)
    text = data / "crfpp/conll2000/input.txt"

    def sides():
        binding, tagger = CRFPP.Tagger(f"-m {model}"), Tagger(purecrf.load(model))

        def theirs(forms):
            binding.clear()
            for line in forms[0]:
                binding.add(line)
            binding.parse()
            return list(map(binding.y2, range(len(forms[0]))))

        return theirs, lambda forms: tagger.tag(forms[1])

    def as_lines_and_rows(rows):  # each side is handed the form that it takes
        lines = list(map(" ".join, rows))
        return lines, list(map(str.split, lines))

    figures = cold_and_warm(sides, column_sentences(text), fresh=as_lines_and_rows)
    report("CoNLL-2000, against the CRFPP binding", figures)
    crf_test = Path(sys.executable).with_name("crf_test")
    commands = [crf_test, "-m", model, text], [*PURECRF, "tag", "-m", model, text]
    theirs, ours = processes(*commands, same_output=True)
    print(f"  {'CoNLL-2000 test file, whole process':58} {theirs / ours:.2f}   ({ours:.2f} s)")


def wapiti(data, scratch):
    """Wapiti's time ÷ purecrf's"""
    from wapiti import Model

    sys.path.insert(0, str(ROOT / "tests"))
    import peers

    def as_text_and_rows(text):
        return text, list(map(str.split, text.split("\n")))

    def compare(name, path, work, use=Tagger.tag):
        model = purecrf.load(path)

        def sides():
            binding, tagger = Model(model=str(path)), Tagger(model)
            return (
                lambda forms: binding.label_sequence(forms[0]).decode().split(),
                lambda forms: use(tagger, forms[1]),
            )

        how = {"warm_up": len(work) // 2, "fresh": as_text_and_rows, "batch": 5}
        report(name, cold_and_warm(sides, work, **how))

    def with_entities(tagger, rows):
        result = tagger.decode(rows)
        assert result.entities
        return result.labels

    for name in ("grobid-table", "anystyle"):
        model = workloads.gunzip(data / f"wapiti/{name}/model.gz", scratch)
        blocks = gzip.decompress((data / f"wapiti/{name}/input.txt.gz").read_bytes()).decode()
        compare(name, model, blocks.strip().split("\n\n"))
    work = workloads.sinica_sentences(peers.nltk_data() / "corpora", 2000)
    model = workloads.genius_model(peers.CACHE)
    compare("genius: * patterns, 44 labels, real text", model, work)
    compare("the same, while purecrf finds entities too", model, work[:1000], with_entities)
    large = str(workloads.large_wapiti(scratch / "large.wapiti"))
    commands = [
        [sys.executable, "-c", f"import wapiti; wapiti.Model(model={large!r})"],
        [sys.executable, "-c", f"import purecrf; purecrf.Tagger(purecrf.load({large!r}))"],
    ]
    theirs, ours = processes(*commands, rounds=3)
    peaks = ", ".join(f"{peak_mebibytes(command):.0f} MiB" for command in commands)
    name = f"opening {os.path.getsize(large) / 1e6:.0f} MB, whole process"
    print(f"  {name:58} {theirs / ours:.2f}   ({theirs:.2f} s, {ours:.2f} s; {peaks})")


def ingredients(data, scratch):
    """parse_ingredient's time ÷ purecrf.ingredients.parse's"""
    sys.path.insert(0, str(ROOT / "tests"))
    import peers

    ENVIRONMENT["NLTK_DATA"] = os.environ["NLTK_DATA"] = str(peers.nltk_data())
    from ingredient_parser import parse_ingredient

    from purecrf.compat import ingredient_parser as stand_in
    from purecrf.ingredients.lexicon import UNITS

    # As Mealie calls it: with a table of the usual units, which is made anew for each line.
    units = {spelling: unit.name for spelling, unit in UNITS.items() if spelling.endswith("s")}

    # Each line is met once: parse_ingredient's caches last, so it gets new lines for each row.
    lines = workloads.unseen_ingredients(data)
    parse = purecrf.ingredients.parse
    in_turn(parse_ingredient, parse, lines[:500], agree=lambda *_: True)
    gc.freeze()  # the models are not either side's garbage
    uses = {
        "records": (parse_ingredient, parse),
        "reading each confidence too": (parse_ingredient, lambda line: parse(line).confidence),
        f"the stand-in, with {len(units)} custom units and confidences": (
            lambda line: parse_ingredient(line, custom_units=dict(units)),
            lambda line: stand_in.parse_ingredient(line, custom_units=dict(units)),
        ),
    }
    seconds = {name: [0, 0, 0] for name in uses}
    for start, name in zip(range(500, len(lines), 100), itertools.cycle(uses)):
        batch = lines[start : start + 100]
        spent = in_turn(*uses[name], batch, agree=lambda *_: True)
        seconds[name] = list(map(sum, zip(seconds[name], [*spent, len(batch)])))
    for name, (theirs, ours, count) in seconds.items():
        print(f"  {name:58} {theirs / ours:.1f}   ({ours / count * 1e6:.0f} us a line)")
    imports = (
        "ingredient_parser import parse_ingredient as parse",
        "purecrf.ingredients import parse",
    )
    commands = ([sys.executable, "-c", f"from {names}; parse('2 cups flour')"] for names in imports)
    theirs, ours = processes(*commands, rounds=5)
    print(f"  {'one line, whole process':58} {theirs / ours:.1f}   ({theirs:.2f} s, {ours:.2f} s)")
    theirs = workloads.installed_bytes("ingredient-parser-nlp")
    theirs += workloads.folder_bytes(peers.nltk_data())
    ours = workloads.folder_bytes(ROOT / "purecrf")
    print(f"  {'installed, without bytecode':58} {theirs / 1e6:.0f} MB, {ours / 1e6:.2f} MB")


def rules(data, scratch):
    """Time with rules ÷ time without"""
    import usaddress

    def compare(name, path, work, fresh, *how, use=lambda tagger: tagger.tag):
        def sides():
            model = purecrf.load(path)
            return use(Tagger(model, *how)), use(Tagger(model, "none"))

        ruled, free = sides()
        changed = sum(ruled(items) != free(items) for items in map(fresh, work[1000:]))
        figures = cold_and_warm(sides, work, agree=lambda _, a, b: len(a) == len(b), fresh=fresh)
        report(f"{name} ({changed} of {len(work) - 1000:,} changed)", figures)

    path, corpus = ingredient_data(data)
    case = path, list(corpus), json.loads, "ingredient-2.10"
    compare("ingredient-2.10, greedy", *case)
    compare("ingredient-2.10, exact", *case, "exact")
    compare("greedy, with confidences", *case, use=with_confidences)
    case = usaddress.MODEL_PATH, workloads.addresses(2000), address_features
    compare("contiguous, addresses", *case, "contiguous")


def startup(data, scratch):
    """Whole process, one sentence"""

    def tag(name, content, *flags):
        (scratch / name).write_text(content, "utf-8")
        return [*PURECRF, "tag", *flags, scratch / name]

    def sentence(folder):
        return (data / "crfpp" / folder / "input.txt").read_text("utf-8").split("\n\n")[0]

    small = workloads.gunzip(data / "crfpp/seg/model.gz", scratch)
    conll = workloads.gunzip(data / "crfpp/conll2000/model.gz", scratch)
    workloads.enlarged_crfpp(conll, scratch / "large.model", 49_000_000)
    path, corpus = ingredient_data(data)
    parse = f"import gzip, json; json.loads(gzip.decompress(open({str(path)!r}, 'rb').read()))"
    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        f"CRF++, {small.stat().st_size / 1e6:.1f} MB": tag("a.txt", sentence("seg"), "-m", small),
        "CRF++, 49 MB": tag("b.txt", sentence("conll2000"), "-m", scratch / "large.model"),
        "only unzip and parse the 2.10.0 model": [sys.executable, "-c", parse],
        "the 2.10.0 model": tag("c.jsonl", next(iter(corpus)), "-m", path),
        "the bundled model": tag("d.txt", "2 cups plain flour, sifted"),
    }
    seconds = processes(*commands.values(), rounds=21)
    for i, name in enumerate(commands):
        ratio = f"   {seconds[i] / seconds[i - 1]:.2f} times the line above" if i in (2, 4) else ""
        print(f"  {name:58} {seconds[i] * 1000:4.0f} ms{ratio}")

    bundle, line = scratch / "purecrf.pyz", scratch / "d.txt"
    subprocess.run([*PURECRF, "bundle", "-o", bundle], env=ENVIRONMENT, check=True)
    bundled = str(ROOT / "purecrf/data/ingredients-en.json.gz")
    parse = "import argparse, gzip, json; "
    parse += f"json.loads(gzip.decompress(open({bundled!r}, 'rb').read()))"
    bare = {
        "-S: only import argparse, unzip and parse that model": ["-c", parse],
        "-S: the bundled model": ["-m", "purecrf", "tag", line],
        "-S: the bundled model, from a .pyz": [bundle, "tag", line],
    }
    seconds = processes(*([sys.executable, "-S", *args] for args in bare.values()), rounds=21)
    for i, name in enumerate(bare):
        ratio = f"   only parsing ÷ this: {seconds[0] / seconds[i]:.2f}" if i else ""
        print(f"  {name:58} {seconds[i] * 1000:4.0f} ms{ratio}")


def text_file(data, path, lines):
    texts = [row["text"] for row in workloads.json_lines(data / "ingredients/train.jsonl.gz")]
    path.write_text("\n".join(itertools.islice(itertools.cycle(texts), lines)), "utf-8")
    return path


def growth(data, scratch):
    """Time for ten times as much ÷ time for one"""
    files = [text_file(data, scratch / f"{n}.txt", n) for n in (3_000, 30_000)]
    short, long = processes(*([*PURECRF, "tag", file] for file in files), rounds=3)
    print(f"  {'3,000 and 30,000 lines, whole process':58} {long / short:.1f}")
    model = purecrf.load(workloads.gunzip(data / "crfpp/conll2000/model.gz", scratch))
    rows = list(itertools.chain(*column_sentences(data / "crfpp/conll2000/input.txt")))[:40_000]
    pieces = [rows[start : start + 4000] for start in range(0, len(rows), 4000)]
    free, ruled = Tagger(model), Tagger(model, ["bio", {"forbid": {"B-PP": "B-VP"}}])
    assert all(free.tag(piece) != ruled.tag(piece) for piece in pieces)
    uses = {"labels": free.tag, "labels and confidences": with_confidences(free)}
    uses |= {"labels under rules": ruled.tag, "3-best": lambda x: free.decode(x).nbest(3)}
    for name, use in uses.items():
        use(rows)
        sides = [lambda _, use=use, work=work: all(map(use, work)) for work in ([rows], pieces)]
        rounds = [in_turn(*sides, range(2), batch=1) for _ in range(5)]
        ratio = statistics.median(10 * whole / cut for whole, cut in rounds)
        print(f"  {f'40,000 items and each 4,000 of them: {name}':58} {ratio:.1f}")


def long(data, scratch):
    """Long sequences, and hard rules: time with rules ÷ time without; peak memory"""
    import usaddress

    def compare(name, make_sides, items):
        rounds = [in_turn(*make_sides(), [items], agree=lambda *_: True) for _ in range(3)]
        ruled, free = map(statistics.median, zip(*rounds))
        print(f"  {name:58} {ruled / free:.1f}   ({ruled:.2f} s, {free:.2f} s)")

    for scheme, roles, count, length in ("bioes", "BIES", 28, 100_000), ("bio", "BI", 2048, 20):
        model, sentences = workloads.random_case(count, length // 12 + 1)
        labels = [f"{role}-{kind}" for kind in range(count // len(roles)) for role in roles]
        model, items = model.replace(labels=labels), list(itertools.chain(*sentences))[:length]

        def sides(model=model, scheme=scheme):
            return Tagger(model, scheme).tag, Tagger(model).tag

        compare(f"{scheme}, {count:,} labels, {length:,} items", sides, items)

    new = (lambda x: Tagger(model, "bio").tag(x)), (lambda x: Tagger(model).tag(x))
    compare("the same, counting the making of the tagger", lambda: new, items)

    tagger = Tagger(purecrf.load(usaddress.MODEL_PATH), "contiguous")
    seconds = [0, 0]
    for items, pins in workloads.crowded_addresses(address_features, tagger.labels):
        sides = functools.partial(tagger.tag, allowed=pins), tagger.tag
        spent = in_turn(*sides, [items], agree=lambda *_: True)
        seconds = [a + b for a, b in zip(seconds, spent)]
    name = "contiguous, three addresses in a field: two pins ÷ none"
    print(f"  {name:58} {seconds[0] / seconds[1]:.1f}   ({seconds[0]:.2f} s, {seconds[1]:.2f} s)")

    model = workloads.gunzip(data / "crfpp/conll2000/model.gz", scratch)
    rows = (data / "crfpp/conll2000/input.txt").read_text("utf-8").split("\n")
    for count, flag in (100_000, "-v1"), (100_000, "-n2"), (1_000_000, "-v1"):
        lines = itertools.islice(itertools.cycle(filter(None, rows)), count)
        (scratch / "long.txt").write_text("\n".join(lines), "utf-8")
        began = time.perf_counter()
        peak = peak_mebibytes([*PURECRF, "tag", "-m", model, flag, scratch / "long.txt"])
        name = f"CoNLL-2000, {count:,} rows as one sequence, {flag}"
        print(f"  {name:58} {peak:.0f} MiB   ({time.perf_counter() - began:.1f} s)")


def memory(data, scratch):
    """Peak memory of `tag` when every word is new"""
    for lines in (1, 30_000, 100_000, 300_000):
        words = ("".join(letters) for letters in itertools.product("bcdfghjklmnp", repeat=7))
        text = "".join(f"2 cups {next(words)} {next(words)}, {next(words)}\n" for _ in range(lines))
        (scratch / "new.txt").write_text(text)
        peak = peak_mebibytes([*PURECRF, "tag", "-q", scratch / "new.txt"])
        print(f"  {f'{lines:,} lines':58} {peak:.0f} MiB")


def hard(data, scratch):
    """The plain decoder's time ÷ the default's"""

    def labels(tagger):
        return tagger.tag

    def nbest(tagger):
        return lambda items: [path.labels for path in tagger.decode(items).nbest(100)][:10]

    def confidences(tagger):
        return lambda items: len(tagger.decode(items).confidences)

    bigram = data / "crfpp/bigram"
    case = workloads.random_case
    cases = {
        "300 labels, dense transitions": (*case(300, 10), labels),
        "300 labels, with confidences": (*case(300, 2), confidences),
        "30 labels, flat scores where nothing prunes": (*case(30, 100, spread=0.01), labels),
        "30 labels, every path tied": (*case(30, 100, spread=0, links=0), labels),
        "12 labels, real-valued features": (*case(12, 400, real=True), labels),
        "3 labels, real-valued features": (*case(3, 400, real=True), labels),
        "position-dependent transitions": (
            purecrf.load(bigram / "model.gz"),
            column_sentences(bigram / "input.txt"),
            labels,
        ),
        "20 labels, 100-best": (*case(20, 60), nbest),
    }
    for name, (model, work, use) in cases.items():

        def sides(model=model, use=use):
            return use(Tagger(model, decoder="plain")), use(Tagger(model))

        figures = cold_and_warm(sides, work, warm_up=len(work) // 2)
        report(f"{name} ({Tagger(model).decoder})", figures)


def cliffs(data, scratch):
    """Time on awkward but ordinary input ÷ time on its easy twin"""
    rng = random.Random(0)

    def layer(count):
        labels = ["O", *(f"{role}-{kind}" for kind in range(count // 2) for role in "BI")]
        return purecrf.Model(labels, {}, [[rng.gauss(0, 1) for _ in labels] for _ in labels])

    def scores(count, length, lead):
        """Noise, in which each label of one legal path stands out by `lead`."""
        rows, y = [], 0
        for _ in range(length):
            goes_on = y % 2 and rng.random() < 0.6
            y = y + 1 if goes_on else rng.choice([0, 0, rng.randrange(1, count, 2)])
            rows.append([rng.gauss(lead * (label == y), 2) for label in range(count)])
        return rows

    def compare(name, first, second, work):
        figures = cold_and_warm(lambda: (first, second), work, 2, agree=lambda *_: True, batch=2)
        print(f"  {name:58} {figures[1]:.2f}")

    def entities(tagger):
        return lambda rows: tagger.decode_scores(rows).entities

    model, work = layer(37), [scores(37, 100, 8) for _ in range(30)]
    free = entities(Tagger(model))
    for mask in -1e9, -3.4028234663852886e38, -math.inf:

        def masked(rows, mask=mask):
            return free([*rows[:50], [mask, *rows[50][1:]], *rows[51:]])

        compare(f"entities, 37 labels, one score of {mask:.2g} ÷ none", masked, free, work)
    banned = [
        [-10_000 if y[0] == "I" and y[2:] != p[2:] else w for y, w in zip(model.labels, row)]
        for p, row in zip(model.labels, model.transitions)
    ]
    sides = Tagger(model.replace(transitions=banned)), Tagger(model, "bio")
    compare("entities, transitions of -10,000 ÷ bio", *map(entities, sides), work)
    compare("labels, the same", *(tagger.decode_scores for tagger in sides), work)

    large = layer(201)
    corner = [row[:199] for row in large.transitions[:199]]
    fewer, more = Tagger(purecrf.Model(large.labels[:199], {}, corner), "bio"), Tagger(large, "bio")
    compare(
        "3-best under bio, 199 labels ÷ 201",
        lambda rows: fewer.decode_scores([row[:199] for row in rows]).nbest(3),
        lambda rows: more.decode_scores(rows).nbest(3),
        [scores(201, 30, 0) for _ in range(12)],
    )

    (scratch / "line.txt").write_text("2 cups flour")
    parse = [sys.executable, "-c", "from purecrf.ingredients import parse; parse('2 cups flour')"]
    ours, tag = processes(parse, [*PURECRF, "tag", scratch / "line.txt"], rounds=21)
    print(f"  {'one line, whole process: ingredients.parse ÷ tag':58} {ours / tag:.2f}")


def jobs(data, scratch):
    """One process's time ÷ two's"""
    path = text_file(data, scratch / "large.txt", 150_000)
    commands = ([*PURECRF, "tag", f"--jobs={n}", path] for n in (1, 2))
    one, two = processes(*commands, rounds=3, same_output=True)
    print(f"  {'150,000 lines, the bundled model':58} {one / two:.2f}   ({one:.1f} s, {two:.1f} s)")


SECTIONS = {
    f.__name__: f
    for f in (
        everyday,
        numpy,
        one_file,
        crfsuite,
        packages,
        crfpp,
        wapiti,
        ingredients,
        rules,
        startup,
        growth,
        long,
        memory,
        hard,
        cliffs,
        jobs,
        teaching,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of reference data")
    parser.add_argument("sections", nargs="*", help=f"default: all of {', '.join(SECTIONS)}")
    args = parser.parse_args()
    if len(args.sections) == 1:
        print(f"\n{args.sections[0]}: {SECTIONS[args.sections[0]].__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            SECTIONS[args.sections[0]](args.data.resolve(), Path(folder))
    else:  # a process each, so that no section inherits another's heap
        print(platform.python_implementation(), platform.python_version(), flush=True)
        for name in args.sections or SECTIONS:
            subprocess.run([sys.executable, __file__, args.data, name], check=True)
