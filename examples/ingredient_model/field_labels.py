"""A label for each token, from the fields of a row of ingredient-parser's CSV files.

A row says that its name is `red onion`, but not which tokens those are, nor how a name divides into
the five name labels. The fields decide what they can, and ingredient-parser's model the rest.
"""

import re
from functools import cache

from ingredient_parser.en._loaders import load_parser_model

from purecrf.core import Matrix, viterbi

# Each field, and its column. Where a token fits several, the model's choice wins, then the first.
FIELDS = {
    "NAME": "name",
    "QTY": "quantity",
    "UNIT": "unit",
    "SIZE": "size",
    "PREP": "preparation",
    "COMMENT": "comment",
    "PURPOSE": "purpose",
}
FORBIDDEN = -1e9


def field_of(label):
    return "NAME" if "NAME" in label else label


def token_fields(tokens, guesses, contents, left_to_model):
    """Deal the tokens out so that, in order, they spell each field of {field: text}, or give None.

    A mark may go to PUNC instead, and any token to its guess if that is in `left_to_model`.
    """
    fields = list(contents)

    # unspelt has, for each field, what tokens[:i] have not spelt of its text.
    @cache
    def deal(i, unspelt):
        if i == len(tokens):
            return None if any(unspelt) else []
        token = tokens[i].lower()
        choices = {}  # where this token can go, and what is then unspelt
        for k, (field, text) in enumerate(zip(fields, unspelt)):
            if text.startswith(token):
                choices[field] = (*unspelt[:k], text.removeprefix(token), *unspelt[k + 1 :])
        if guesses[i] in left_to_model:
            choices[guesses[i]] = unspelt
        if not re.search(r"\w", token):
            choices["PUNC"] = unspelt
        for field in sorted(choices, key=lambda field: field != guesses[i]):
            rest = deal(i + 1, choices[field])
            if rest is not None:
                return [field, *rest]
        return None

    return deal(0, tuple("".join(text.lower().split()) for text in contents.values()))


def best_labels_within(fields, features):
    """The model's best path among those that keep each token in its field."""
    tagger = load_parser_model()
    model = tagger.model  # its weights are integers, so ties fall the same way on any machine
    labels = [model.idx_to_label[y] for y in range(model.n_labels)]
    states = []
    for i, (field, item) in enumerate(zip(fields, features)):
        allowed = {label for label in labels if field_of(label) == field}
        if "NAME" not in fields[:i]:
            allowed -= {"I_NAME_TOK", "NAME_SEP"}
        attributes = model._features_to_idx_array(tagger._convert_features(item))
        scores = model.emission_weights[attributes].sum(axis=0).tolist()
        states.append([s if label in allowed else FORBIDDEN for label, s in zip(labels, scores)])
    transitions = [Matrix(model.transition_weights.tolist())] * (len(states) - 1)
    return [labels[y] for y in viterbi(states, transitions)]


def every_name_has_a_start(labels):
    started = False
    for label in labels:
        if label == "B_NAME_TOK":
            started = True
        elif label == "NAME_SEP":
            started = False
        elif label == "I_NAME_TOK" and not started:
            return False
    return True


def token_labels(tokens, features, row, left_to_model):
    """Labels that agree with the row, or None. The fields in `left_to_model` are not read."""
    labels = [label for label, _ in load_parser_model().tag_from_features(features)]
    guesses = list(map(field_of, labels))
    contents = {field: row[name] for field, name in FIELDS.items() if field not in left_to_model}
    fields = token_fields(tokens, guesses, contents, left_to_model)
    if fields is None:
        return None
    if fields != guesses:
        labels = best_labels_within(fields, features)
    return labels if every_name_has_a_start(labels) else None
