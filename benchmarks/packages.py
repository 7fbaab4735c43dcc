"""Published packages, unmodified, on the C extension and on the stand-in."""

import importlib
import random
import sys
from pathlib import Path

import workloads
from timing import cold_and_warm

from purecrf.compat import pycrfsuite as standin


def packages(data, scratch):
    """Time on python-crfsuite ÷ time on the stand-in; cold is the first 300 calls"""
    import pycrfsuite
    import usaddress

    def compare(name, sides, work, **how):
        cold, warm, microseconds = cold_and_warm(sides, work, warm_up=300, **how)
        print(f"  {name:58} warm {warm:5.2f}   cold {cold:5.2f}   ({microseconds:,.0f} us a call)")

    def on_both(make, model):
        """Each round's copy of the model has another length, or it would share warm tables."""

        def sides():
            number = len(list(scratch.iterdir())) + 1
            path = scratch / f"{number}.crfsuite"
            path.write_bytes(Path(model).read_bytes() + bytes(number))
            return make(pycrfsuite, str(path)), make(standin, str(path))

        return sides

    def nested(address):
        return usaddress.tokens2features(usaddress.tokenize(address))

    def listed(address):
        items = pycrfsuite.ItemSequence(nested(address)).items()
        return [[name for name, value in item.items() if value] for item in items]

    addresses, model = workloads.addresses(1500), usaddress.MODEL_PATH
    installed = reopening(pycrfsuite, model), reopening(standin, model)
    compare("a new Tagger, open and tag on every call", lambda: installed, addresses, fresh=nested)
    compare("the same, of a file just written", on_both(reopening, model), addresses, fresh=nested)
    sides = on_both(lambda module, path: opened(module, path).tag, model)
    compare("usaddress's features as attribute lists", sides, addresses, fresh=listed)
    compare("usaddress.parse", on_both(usaddress_parse, model), addresses)

    import probablepeople

    model = Path(probablepeople.__file__).with_name(probablepeople.MODEL_FILES["generic"])
    compare("probablepeople.parse", on_both(probablepeople_parse, model), names(1500))
    try:
        import gruut_lang_en
    except ImportError:
        print(f"  {'gruut, parts of speech':58} not measured: gruut is not installed")
        return
    blocks = (data / "crfpp/conll2000/input.txt").read_text("utf-8").strip().split("\n\n")
    sentences = [" ".join(row.split()[0] for row in block.split("\n")) for block in blocks[:600]]
    sides = on_both(gruut_tagger, gruut_lang_en.get_lang_dir() / "pos/model.crf")
    compare("gruut, parts of speech", sides, sentences, fresh=str.split)


def opened(module, path):
    tagger = module.Tagger()
    tagger.open(path)
    return tagger


def reopening(module, path):
    return lambda items: opened(module, path).tag(items)


def usaddress_parse(module, path):
    package = another("usaddress")
    package.TAGGER = opened(module, path)
    return package.parse


def probablepeople_parse(module, path):
    package = another("probablepeople")
    package.TAGGERS["generic"] = opened(module, path)
    return package.parse


def gruut_tagger(module, path):
    tagger = importlib.import_module("gruut.pos").PartOfSpeechTagger(path)
    tagger.crf_tagger = opened(module, path)
    return tagger


def another(name):
    """A second copy of a package, since it keeps its tagger in a global."""
    del sys.modules[name]
    return importlib.import_module(name)


def names(count):
    """Made-up people, couples and companies, from probablepeople's own list of names."""
    rng = random.Random(0)
    pick = rng.choice
    ratios = importlib.import_module("probablepeople.ratios").ratios
    # Most of the list is rare names. A common one is both a first and a last name.
    common = [word for word, ratio in ratios.items() if ratio % 1]
    words = [word.title() for word in common + rng.sample(list(ratios), len(common))]
    forms = """{} {}|{} {}|{} {} {}|{}, {}|Mr. {} {} Jr.|Dr {} J. {}|{} and {} {}|{} "{}" {}
        |{} & {} LLC|{} Holdings, Inc.|The {} {} Company""".split("|")
    return [pick(forms).strip().format(*rng.sample(words, 3)) for _ in range(count)]
