"""Models and inputs for the benchmark. Everything random is seeded."""

import gzip
import json
import random
import struct
import subprocess
import sys
import tarfile
from array import array
from importlib import metadata

import purecrf


def json_lines(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def gunzip(path, folder):
    target = folder / f"{path.parent.name}.model"
    target.write_bytes(gzip.decompress(path.read_bytes()))
    return target


def unseen_ingredients(data):
    """Distinct lines from the two test files, shuffled."""
    files = (data / f"ingredients/{name}.jsonl.gz" for name in ("test", "allrecipes-test"))
    lines = sorted({row["text"] for file in files for row in json_lines(file)})
    random.Random(0).shuffle(lines)
    return lines


def folder_bytes(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return sum(path.stat().st_size for path in files)


def installed_bytes(name):
    """The size of a distribution and of all that it requires."""
    from packaging.requirements import Requirement

    sizes, pending = {}, [name]
    while pending:
        found = metadata.distribution(pending.pop())
        if found.name not in sizes:
            sizes[found.name] = sum(file.size or 0 for file in found.files)
            needs = map(Requirement, found.requires or ())
            pending += [r.name for r in needs if not r.marker or r.marker.evaluate({"extra": ""})]
    return sum(sizes.values())


def attribute_lists(sentence):
    return [
        [
            key if value is True else f"{key}:{value}"
            for key, value in item.items()
            if value is not False
        ]
        for item in json.loads(sentence)
    ]


def train_crfsuite(path, sentences, labels):
    import pycrfsuite

    trainer = pycrfsuite.Trainer(verbose=False, params={"c1": 0.2, "c2": 0.3, "max_iterations": 80})
    for pair in zip(sentences, labels):
        trainer.append(*pair)
    trainer.train(str(path))


def addresses(count):
    """Distinct, made-up US addresses of many forms, some of them untidy."""
    rng = random.Random(0)
    pick = rng.choice
    streets = """Main,Oak,Maple,Cedar,Washington,Lake Shore,Martin Luther King Jr,St Marks,
        Mill,Park,
        Old Post,Highland,Sunset,Church,River,Spring Valley,Jefferson,Canal,El Camino,Grand,Union,
        Fox Run,Madison,Prospect,Van Buren,Cherry Hill,Broad,Lincoln,Airport,Court""".split(",")
    kinds = "St,Street,Ave,Avenue,Rd,Road,Blvd,Dr.,Ln,Place,Way,Ct,Pkwy,Terrace,Circle".split(",")
    towns = """New York NY,Chicago IL,San Luis Obispo CA,Fort Worth TX,St. Paul MN,Dayton OH,
        Nome AK,
        Salt Lake City UT,West Palm Beach FL,Oak Park Illinois,Santa Fe NM,Portland Oregon,Troy MI,
        Lake Charles LA,North Bend WA,College Station TX,Erie PA,Mount Vernon NY""".split(",")

    def maybe(chance, text):
        return text if rng.random() < chance else ""

    def syllables():
        return "".join(pick("bcdfghklmnprstw") + pick("aeiou") for _ in range(3)).title()

    def street():
        name = pick([pick(streets).strip()] * 3 + [f"{rng.randint(4, 199)}th", syllables()])
        return f"{maybe(0.3, pick('N S E W North South NE'.split()))} {name} {pick(kinds)}"

    def address():
        number = rng.randint(1, 10 ** rng.randint(2, 5))
        first = pick(
            [f"{number} {street()}"] * 12
            + [f"PO Box {number}", f"{street()} & {street()}", f"{number} Highway {number % 97}"]
            + [f"RR {number % 9} Box {number}", f"{syllables()} Tower, {number} {street()}"]
        )
        unit = maybe(
            0.3, f" {pick(['Apt', 'Suite', 'Unit', '#', 'Fl'])} {number % 40}{pick(' AB')}"
        )
        town, _, state = pick(towns).strip().rpartition(" ")
        comma, zip_code = pick([",", ""]), maybe(0.85, f"{rng.randint(1000, 99950):05}")
        text = f"{first}{unit}" + maybe(0.9, f"{comma} {town}{comma} {state} {zip_code}")
        return pick([str, str, str.upper, str.lower])(" ".join(text.split()))

    return list(dict.fromkeys(address() for _ in range(2 * count)))[:count]


def crowded_addresses(features, labels, count=10):
    """Fields of about 30 tokens that hold three addresses, each with two random labels pinned."""
    rng = random.Random(0)
    long_ones = (address for address in addresses(2000) if 9 <= len(address.split()) <= 11)
    for three in list(zip(*[long_ones] * 3))[:count]:
        items = features(" ".join(three))
        yield items, dict(zip(rng.sample(range(len(items)), 2), rng.sample(labels, 2)))


def random_case(labels, sentences, *, spread=2.0, links=1.0, real=False):
    """A dense model, and sentences of 12 items with 10 features each."""
    rng = random.Random(labels)

    def row(size):
        return [rng.gauss(0, size) for _ in range(labels)]

    names = [f"a{i}" for i in range(300)]
    weights = {name: row(spread) for name in names}
    model = purecrf.Model(map(str, range(labels)), weights, [row(links) for _ in range(labels)])

    def item():
        chosen = rng.sample(names, 10)
        return {name: rng.gauss(0, 1) for name in chosen} if real else chosen

    return model, [[item() for _ in range(12)] for _ in range(sentences)]


def enlarged_crfpp(small, target, size):
    """A CRF++ model grown to `size` bytes with trie slots and weights that no key uses."""
    data = small.read_bytes()
    *head, weights, columns, trie = struct.unpack_from("<IIdIII", data)
    trie_end = len(data) - 4 * weights
    extra = (size - len(data)) // 16
    header = struct.pack("<IIdIII", *head, weights + 2 * extra, columns, trie + 8 * extra)
    spare = array("f", [0.5]).tobytes() * 2 * extra
    target.write_bytes(header + data[28:trie_end] + bytes(8 * extra) + data[trie_end:] + spare)


def genius_model(cache):
    """The part-of-speech model in genius 3.1.7: Wapiti, `*` patterns, 44 labels."""
    archive, model = cache / "genius-3.1.7.tar.gz", cache / "crf_pos_model.txt"
    if not model.exists():
        if not archive.exists():
            download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", cache]
            subprocess.run([*download, "genius==3.1.7"], check=True)
        with tarfile.open(archive) as files:
            content = files.extractfile(f"genius-3.1.7/genius/library/{model.name}").read()
        model.write_bytes(content)
    return model


def sinica_sentences(corpora, count):
    """Chinese sentences as that model takes them: on each line, a word and `CJK`."""
    lines = (corpora / "sinica_treebank/raw").read_text("utf-8").splitlines()
    sentences = filter(None, (line.split()[1:] for line in lines))  # each starts with its number
    return ["\n".join(f"{word} CJK" for word in words) for words in sentences][:count]


def large_wapiti(path, labels=44, observations=160_000, weights=520_000):
    """Random weights, in the size of a large published model. One observation in fifty is a `*`."""
    rng = random.Random(0)
    patterns = ["u:word=%x[0,0]", "*:word=%x[0,0]", "b"]
    names = ["b", *(f"{'u*'[i % 50 == 0]}:word=w{i:07}" for i in range(1, observations))]
    size = sum(labels * ((name[0] != "b") + labels * (name[0] != "u")) for name in names)
    numbers = sorted(rng.sample(range(size), weights))

    def strings(texts):
        return "".join(f"{len(text)}:{text},\n" for text in texts)

    path.write_text(
        f"#mdl#2#{weights}\n#rdr#3/0/0\n{strings(patterns)}"
        f"#qrk#{labels}\n{strings(f'L{y}' for y in range(labels))}"
        f"#qrk#{observations}\n{strings(names)}"
        + "".join(f"{number}={rng.gauss(0, 1).hex()}\n" for number in numbers)
    )
    return path


def ingredient_data(data):
    """The 2.10.0 model's path, and its corpus as {feature dicts in JSON: labels}."""
    folder = data / "numpy-reference"
    rows = json_lines(folder / "corpus-2.10.0.jsonl.gz")
    return folder / "model-2.10.0.json.gz", {
        json.dumps(row["items"]): row["labels"] for row in rows
    }


def column_sentences(path):
    blocks = path.read_text("utf-8").strip().split("\n\n")
    return [[line.split() for line in block.split("\n")] for block in blocks]


def address_features(address):
    import usaddress

    return usaddress.tokens2features(usaddress.tokenize(address))


def address_mistakes(rows, tagger, count):
    """Labelled addresses that the tagger gets wrong: these, with other digits and long words."""
    import usaddress

    rng, rows, seen = random.Random(0), list(rows), set()

    def varied(token):
        if token.isalpha() and len(token) > 7 and token.lower() not in usaddress.STREET_NAMES:
            return "".join(rng.choice("bdklmnprst") + rng.choice("aeiou") for _ in range(4)).title()
        return "".join(rng.choice("123456789") if c in "123456789" else c for c in token)

    while len(seen) < count:
        row = rng.choice(rows)
        tokens = tuple(map(varied, usaddress.tokenize(row["text"])))
        items = usaddress.tokens2features(tokens)
        if tokens not in seen and tagger.tag(items) != row["labels"]:
            seen.add(tokens)
            yield items, row["labels"]
