"""Decoding checks for any runtime: standard library only, and no subprocess.

The expected answers are the real tools' recorded output, and brute force.
    python tests/known_answers.py
"""

import importlib.util
import inspect
import json
import pickle
import random
import sys
import tempfile
import typing
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE), str(HERE.parent)]

import oracle  # noqa: E402

import purecrf  # noqa: E402
from purecrf.compat import CRFPP, pycrfsuite  # noqa: E402
from purecrf.formats.json_model import dump  # noqa: E402
from purecrf.tools.vendor import joined  # noqa: E402


def read(name):
    return (HERE / "fixtures" / name).read_text(encoding="utf-8")


def taggers(model, constraints=None):
    for decoder in (None, "packed", "plain"):
        yield pickle.loads(pickle.dumps(purecrf.Tagger(model, constraints, decoder=decoder)))


def near(ours, theirs, tolerance):
    return len(ours) == len(theirs) and all(abs(a - b) <= tolerance for a, b in zip(ours, theirs))


def crfsuite_answers():
    path = HERE / "fixtures/chunks.crfsuite"
    answers = list(map(json.loads, read("items.jsonl").splitlines()))
    for tagger in taggers(purecrf.load(path)):
        for answer in answers:
            result = tagger.decode(answer["items"])
            yield result.labels == answer["labels"]
            yield near(result.confidences, answer["confidences"], 1e-9)
    with pycrfsuite.Tagger().open(path) as stand_in:
        yield stand_in.tag(answers[0]["items"]) == answers[0]["labels"]


def printed_by_crf_test(name):
    """The rows, labels and confidences of each sentence."""
    for block in read(f"{name.partition('.')[0]}.v2.out").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n")[1:]]
        labels, confidences = zip(*(row[3].split("/") for row in rows))
        yield rows, list(labels), list(map(float, confidences))


def crfpp_answers():
    for name in ("constant.crfpp", "varying.crfpp", "varying.crfpp.txt"):
        for tagger in taggers(purecrf.load(HERE / "fixtures" / name)):
            for rows, labels, confidences in printed_by_crf_test(name):
                result = tagger.decode(rows)
                yield result.labels == labels
                yield near(result.confidences, confidences, 1e-5)
    binding = CRFPP.Tagger(f"-m {HERE / 'fixtures/constant.crfpp'}")
    yield read("constant.plain.out").startswith(binding.parse(read("columns.txt")))


def wapiti_answers():
    blocks = read("columns.txt").strip().split("\n\n")
    for name, encoding in ("macros", "utf-8"), ("latin-1", "latin-1"):
        for tagger in taggers(purecrf.load(HERE / f"fixtures/{name}.wapiti", encoding=encoding)):
            for block, best in zip(blocks, json.loads(read("wapiti.json"))[name]):
                result = tagger.decode([line.split() for line in block.split("\n")])
                yield [" ".join(path.labels) for path in result.nbest(3)] == best


def brute_force_cases():
    for seed in range(40):
        rng = random.Random(seed)
        model, items = oracle.random_model(rng, list("PQR"), "whole"), oracle.random_items(rng, 4)
        rules = {"contiguous": model.labels, "at_least_one": [["P"]]}
        legal = [path for path, _ in oracle.all_paths(model, items) if oracle.obeys(path, rules)]
        yield model, rules, items, legal


def brute_force_answers():
    for model, rules, items, legal in brute_force_cases():
        for tagger in taggers(model, rules):
            yield [path.labels for path in tagger.decode(items).nbest(9)] == legal[:9]


def vendored(entry="decoder", path="_crf.py"):
    return joined(entry, path, purecrf.__version__).encode()


def copied_core(entry="decoder"):
    """What `vendor` writes, imported from a file that is in no package."""
    name = f"_vendored_{entry}"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.py")
        path.write_bytes(vendored(entry))
        spec = importlib.util.spec_from_file_location(name, path)
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    return module


def small_file_answers():
    with copied_core("pycrfsuite").Tagger().open(HERE / "fixtures/chunks.crfsuite") as tagger:
        for answer in map(json.loads, read("items.jsonl").splitlines()):
            yield tagger.tag(answer["items"]) == answer["labels"]
            ours = [tagger.marginal(label, t) for t, label in enumerate(answer["labels"])]
            yield near(ours, answer["confidences"], 1e-9)


def one_file_answers():
    crf = copied_core()
    recorded = map(json.loads, read("items.jsonl").splitlines())
    for name, answers, tolerance in (
        ("chunks.crfsuite", [(a["items"], a["labels"], a["confidences"]) for a in recorded], 1e-9),
        ("varying.crfpp", printed_by_crf_test("varying.crfpp"), 1e-5),
    ):
        decoder = crf.load(dump(purecrf.load(HERE / "fixtures" / name), compress=True))
        for items, labels, confidences in answers:
            yield decoder.tag(items) == labels
            ours = [row[label] for row, label in zip(decoder.marginals(items), labels)]
            yield near(ours, confidences, tolerance)
    for model, rules, items, legal in brute_force_cases():
        yield crf.load(dump(model.replace(rules=rules), compress=False)).tag(items) == legal[0]


def bundled_answers():
    expected = "QTY UNIT B_NAME_TOK I_NAME_TOK PUNC PREP".split()
    for tagger in taggers(purecrf.load()):
        yield [
            token.label for token in tagger.tag_text("1½ cups crème fraîche, whisked")
        ] == expected


def ingredient_answers():
    record = purecrf.ingredients.parse("1,5 T olive or sunflower oil")
    yield (record.names, record.amounts[0][:3]) == (
        ["olive oil", "sunflower oil"],
        (1.5, 1.5, "tablespoon"),
    )


def public_functions(module):
    for value in (getattr(module, name) for name in module.__all__):
        members = vars(value).items() if inspect.isclass(value) else [("", value)]
        for name, member in members:
            function = getattr(member, "fget", getattr(member, "__func__", member))
            if inspect.isfunction(function) and (name == "__init__" or name[:1] != "_"):
                yield function


def readable_annotations():
    for function in public_functions(purecrf):
        yield "return" in typing.get_type_hints(function)


def main():
    total = 0
    answers = crfsuite_answers, crfpp_answers, wapiti_answers, brute_force_answers, bundled_answers
    copies = one_file_answers, small_file_answers
    for check in (*answers, *copies, ingredient_answers, readable_annotations):
        outcomes = list(check())
        if not all(outcomes):
            raise AssertionError(f"{check.__name__}: answer {outcomes.index(False)} is wrong")
        total += len(outcomes)
    version = "{}.{}".format(*sys.version_info)
    print(f"{total} answers right on {sys.implementation.name} {version} {sys.platform}")


if __name__ == "__main__":
    main()
