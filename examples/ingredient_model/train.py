"""Train the ingredient model with python-crfsuite, and export it at full precision.

python examples/ingredient_model/train.py -o full.json.gz --sentences all.jsonl train.jsonl.gz...
"""

import argparse
import gzip
import json
import multiprocessing
import random
import sys
import tempfile
from pathlib import Path
from statistics import fmean

import pycrfsuite
from compose import HIDDEN, composed
from respell import relabelled, respelled

import purecrf
from purecrf.core.templates import Template
from purecrf.features.columns import expand, padded_columns
from purecrf.ingredients import tokenizer
from purecrf.ingredients.columns import COLUMNS

# Each feature joins columns of the tokenizer; `word-1` is the word one token back. A template
# is named by its place in this list, so new ones go at the end. None reads `joined`, so that the
# model can be taught from tokens alone.
FEATURES = [
    "",
    *("word-3", "word-2", "word-1", "word", "word+1", "word+2", "word+3"),
    *("prefix", "suffix", "ending", "ending-1", "ending+1", "head", "tail", "action"),
    *("word-1 word", "word word+1", "shape-1 word", "word shape+1", "shape-1 shape shape+1"),
    *("word-1 kind", "word seen", "word link", "word depth clause"),
    *("shape link seen", "ending place clause", "seen place clause depth"),
    *("head depth clause", "link depth clause", "previous_head depth clause"),
    *("action depth clause", "measure depth clause", "kind word+1"),
    *("kind link depth named", "kind action named noun_ahead"),
    *("kind named noun_ahead depth", "word named", "kind-1 kind kind+1", "kind unit_before named"),
    *("word-2 word-1", "word+1 word+2", "kind-2 kind-1 kind", "kind kind+1 kind+2"),
    "ending kind+1 unit_before named",
]
SETTINGS = {
    "lbfgs": {"c1": 0.3, "c2": 0.1, "max_iterations": 100},
    "ap": {"max_iterations": 4, "feature.possible_states": True},  # the averaged perceptron
}
PERCEPTRON_SCALE = 32  # its leads over rival labels are about this many times those of lbfgs
COPIES, KEPT = 4, 0.7  # for dropout: copies of each sentence, and the share of attributes in each


def macro(cell):
    column = cell.rstrip("+-0123456789")
    return f"%x[{int(cell.removeprefix(column) or 0)},{COLUMNS.index(column)}]"


def token_labels(tokens, spans):
    """A mark that lies in no span, as in `1-inch`, joins its neighbours if they agree."""
    at = {offset: label for start, end, label in spans for offset in range(start, end)}
    labels = [at.get(start) for start, _ in tokens]
    around = zip([None, *labels], labels, [*labels[1:], None])
    return [own or (before == after and before) or "PUNC" for before, own, after in around]


def fit(examples, algorithm):
    settings = {**SETTINGS[algorithm], "feature.possible_transitions": True}
    trainer = pycrfsuite.Trainer(algorithm, settings, verbose=False)
    for items, labels in examples:
        trainer.append(items, labels)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.crfsuite")
        trainer.train(str(path))
        return purecrf.load(path.read_bytes()).copy()


def with_dropout(examples, attributes, rng):
    """Copies that each lack some attributes, so that the model cannot lean on just a few."""
    for items, labels in examples:
        items = [[a for a in item if a in attributes] for item in items]
        for _ in range(COPIES):
            yield [{a: 1 / KEPT for a in item if rng.random() < KEPT} for item in items], labels


def perceptron(examples, attributes, labels, seed):
    """Its weights and transitions, with the labels in the order given."""
    rng = random.Random(seed)
    model = fit(with_dropout(rng.sample(examples, len(examples)), attributes, rng), "ap")
    order = list(map(model.labels.index, labels))
    weights = {name: [row[i] for i in order] for name, row in model.weights.items()}
    return weights, [[model.transitions[i][j] for j in order] for i in order]


def mixed(lbfgs, *perceptrons):
    """One row of weights: a third from lbfgs, and two thirds from the perceptrons' mean."""
    return [(a + 2 * fmean(rest) / PERCEPTRON_SCALE) / 3 for a, *rest in zip(lbfgs, *perceptrons)]


def train(sentences):
    """A mixture of five models. The first also chooses which attributes are worth their space."""
    templates = [f"U{i}:" + "/".join(map(macro, text.split())) for i, text in enumerate(FEATURES)]
    parsed = list(map(Template, templates))
    width = len(COLUMNS)
    examples = []
    for sentence in sentences:
        tokens = tokenizer.tokenize(sentence["text"])
        columns = padded_columns(tokenizer.rows(sentence["text"], tokens), width)
        labels = token_labels(tokens, sentence["spans"])
        items = expand(parsed, columns, len(tokens))
        items = [[sys.intern(a) for a in item if HIDDEN not in a] for item in items]
        examples.append((items, labels))
    first = fit(examples, "lbfgs")
    # Allrecipes counts twice here, since its lines are the most like those of other recipe sites.
    again = [pair for pair, one in zip(examples, sentences) if one.get("source") == "allrecipes"]
    # A perceptron's weights depend much on chance, so four are averaged. CRFsuite shuffles with
    # C's rand(), so each gets a new process: the result is then the same on any number of cores.
    jobs = [(examples + again, set(first.weights), first.labels, seed) for seed in range(4)]
    with multiprocessing.Pool(2, maxtasksperchild=1) as pool:
        weights, transitions = zip(*pool.starmap(perceptron, jobs, chunksize=1))
    zeros = [0.0] * len(first.labels)
    return first.replace(
        weights={
            name: mixed(row, *(other.get(name, zeros) for other in weights))
            for name, row in first.weights.items()
        },
        transitions=list(map(mixed, first.transitions, *transitions)),
        templates=templates,
        columns=width,
        tokenizer="ingredient-3",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="+", help="gzipped lines of {source, text, spans}")
    parser.add_argument("-o", "--output", required=True)
    parser.add_argument(
        "--sentences", required=True, help="gets all that it trains on, as JSON lines"
    )
    args = parser.parse_args()
    sentences = []
    for path in args.data:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            sentences += map(json.loads, lines)
    sentences = list(map(relabelled, sentences))
    sentences += [*respelled(sentences), *composed(sentences)]
    Path(args.sentences).write_text("".join(json.dumps(one) + "\n" for one in sentences))
    purecrf.save(train(sentences), args.output)
