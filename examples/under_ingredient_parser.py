"""ingredient-parser 2.10, with purecrf in place of its NumPy decoder.

PYTHONPATH=. python examples/under_ingredient_parser.py "2 cups plain flour, sifted"
"""

import sys

import numpy
from ingredient_parser import parse_ingredient
from ingredient_parser.en import _loaders
from ingredient_parser.inference import NumpyCRFInference

import purecrf


class Decoder:
    """What NumpyCRFInference asks of its `model`."""

    emission_weights = transition_weights = numpy.ones(1)  # only checked for being empty

    def __init__(self, path):
        model = purecrf.load(path)
        self.ruled = purecrf.Tagger(model, "ingredient-2.10")
        self.free = purecrf.Tagger(model, "none")
        self.idx_to_label = dict(enumerate(model.labels))
        self.label_to_idx = {label: i for i, label in enumerate(model.labels)}
        self.n_labels = len(model.labels)
        self.latest = self.free.decode([])

    def predict_sequence(self, features, constrain_transitions=True):
        tagger = self.ruled if constrain_transitions else self.free
        self.latest = result = tagger.decode([list(names) for names in features])
        return list(result.labels), list(result.confidences)  # copies: the caller edits them

    @property
    def marginals(self):
        labels = self.free.labels
        return numpy.array([[row[label] for label in labels] for row in self.latest.marginals])


class Inference(NumpyCRFInference):
    """Keeps the library's own steps after decoding, which guess and repair names."""

    def load(self, path):
        self.model = Decoder(path)


def install():
    """Make `parse_ingredient` decode with purecrf, in this process."""
    _loaders.NumpyCRFInference = Inference
    _loaders.load_parser_model.cache_clear()


if __name__ == "__main__":
    install()
    for line in sys.argv[1:]:
        print(parse_ingredient(line))
