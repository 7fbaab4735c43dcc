"""The work that most users bring: tutorial features, word vectors, and a network's CRF layer."""

import gzip
import json
import random
import sys

import workloads
from timing import cold_and_warm, report

import purecrf
from purecrf import Tagger


def beside_crfsuite(path, work, fresh, warm_up):
    import pycrfsuite

    def sides():
        theirs = pycrfsuite.Tagger()
        theirs.open(str(path))
        return theirs.tag, Tagger(purecrf.load(path)).tag

    return cold_and_warm(sides, work, warm_up, fresh=fresh)


def tutorial_features(rows):
    """The attributes that sklearn-crfsuite's tutorial makes of a word and its neighbours."""

    def of_any(word, pos, at):
        return {
            f"{at}word.lower()": word.lower(),
            f"{at}word.istitle()": word.istitle(),
            f"{at}word.isupper()": word.isupper(),
            f"{at}postag": pos,
            f"{at}postag[:2]": pos[:2],
        }

    items = []
    for t, (word, pos, _) in enumerate(rows):
        own = {"word[-3:]": word[-3:], "word[-2:]": word[-2:], "word.isdigit()": word.isdigit()}
        before = of_any(*rows[t - 1][:2], "-1:") if t else {"BOS": True}
        after = of_any(*rows[t + 1][:2], "+1:") if t + 1 < len(rows) else {"EOS": True}
        item = {"bias": 1.0, **own, **of_any(word, pos, ""), **before, **after}
        items.append({sys.intern(key): value for key, value in item.items()})  # as literals are
    return items


def tutorial(data, path):
    """It is trained on the sentences that warm it up, so the timed ones have new words."""
    sentences = workloads.column_sentences(data / "crfpp/conll2000/input.txt")
    labels = purecrf.load(data / "crfpp/conll2000/model.gz").labels
    # The rarest of the corpus's 22 labels are not in these sentences, so each gets a token.
    training = [*sentences[:1000], *([["-", "-", label]] for label in labels)]
    if not path.exists():
        right = [[row[-1] for row in rows] for rows in training]
        workloads.train_crfsuite(path, map(tutorial_features, training), right)
    return path, sentences, tutorial_features, 1000


def word_vectors(path):
    """Made-up words of nine kinds, each a noisy copy of its kind's vector."""
    rng = random.Random(0)
    centres = [[rng.gauss(0, 0.1) for _ in range(100)] for _ in range(9)]
    words = [(str(n % 9), [rng.gauss(x, 0.4) for x in centres[n % 9]]) for n in range(5000)]
    sentences = [rng.choices(words, k=rng.randint(8, 25)) for _ in range(400)]

    def features(sentence):
        return [{f"v{i}": x for i, x in enumerate(vector)} for _, vector in sentence]

    if not path.exists():
        right = [[label for label, _ in sentence] for sentence in sentences[:200]]
        workloads.train_crfsuite(path, map(features, sentences[:200]), right)
    return path, sentences, features, 200


def given_rules(data):
    layer = json.loads(gzip.decompress((data / "pytorch-crf/chunker.json.gz").read_bytes()))
    ends = layer["start_transitions"], layer["end_transitions"]

    def sides():
        tagger = Tagger(purecrf.Model(layer["labels"], {}, layer["transitions"]), "bio")
        return (
            lambda rows: tagger.decode_scores(rows, *ends).entities,
            lambda rows: tagger.decode_scores(rows, *ends).given_rules().entities,
        )

    def agree(_, first, second):
        return [entity[:3] for entity in first] == [entity[:3] for entity in second]

    work = [sentence["emissions"] for sentence in layer["sentences"]]
    return cold_and_warm(sides, work, 20, agree=agree, batch=5)


def everyday(data, scratch):
    """python-crfsuite's time ÷ purecrf's; in the last row, the time without ÷ that with"""
    figures = beside_crfsuite(*tutorial(data, scratch / "tutorial.crfsuite"))
    report("the sklearn-crfsuite tutorial's dicts, 22 labels", figures)
    figures = beside_crfsuite(*word_vectors(scratch / "vectors.crfsuite"))
    report("word vectors: 100 floats an item, 9 labels", figures)
    report("entities of the pytorch-crf chunker, given_rules() under bio", given_rules(data))
